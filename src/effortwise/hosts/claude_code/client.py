"""Finding a Claude Code client and asking for its version."""

import os
import re
import subprocess
import tempfile
from importlib.util import find_spec

from effortwise.support.errors import InputError

# Windows cannot start a process without these.
_WINDOWS_VARIABLES = ("SYSTEMROOT", "COMSPEC", "PATHEXT")


def bundled_client() -> str:
    """The client inside claude-agent-sdk, found without the cost of importing the SDK."""
    spec = find_spec("claude_agent_sdk")
    if spec and spec.origin:
        name = "claude.exe" if os.name == "nt" else "claude"
        path = os.path.join(os.path.dirname(spec.origin), "_bundled", name)
        if os.path.isfile(path):
            return path
    raise InputError("claude-agent-sdk has no Claude Code client here. Reinstall it from a wheel.")


def scratch_environment(client: str, home: str, temporary: str) -> dict[str, str]:
    """An environment built from nothing, so that a client sees none of the person's settings or keys."""
    return {
        **{name: os.environ[name] for name in _WINDOWS_VARIABLES if name in os.environ},
        # A client from npm is a script, and its `node` is usually beside it.
        "PATH": os.pathsep.join([os.path.dirname(os.path.abspath(client)), os.defpath]),
        "LANG": "C.UTF-8",
        **dict.fromkeys(("HOME", "USERPROFILE"), home),
        "CLAUDE_CONFIG_DIR": os.path.join(home, ".claude"),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), temporary),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def version(client: str) -> tuple[int, ...]:
    """For example (2, 1, 358)."""
    with tempfile.TemporaryDirectory(prefix="effortwise-") as scratch:
        try:
            answer = subprocess.run(
                [os.path.abspath(client), "--version"],
                env=scratch_environment(client, scratch, scratch),
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"cannot be run ({error}). Reinstall Claude Code.", client) from error
    if number := re.search(rb"(\d+)\.(\d+)\.(\d+)", answer.stdout):
        return tuple(map(int, number.groups()))
    raise InputError("gave no version for --version. Check that it is Claude Code.", client)
