"""Finding Codex and its home, and an environment in which it sees nothing of the person's."""

import os


def codex_home() -> str:
    return os.path.abspath(os.environ.get("CODEX_HOME") or os.path.expanduser(os.path.join("~", ".codex")))


def find() -> str | None:
    from shutil import which

    found = which("codex")
    return found and os.path.abspath(found)


def scratch_environment(client: str, home: str, temporary: str, path: str | None = None) -> dict[str, str]:
    """A client from npm is a script, so `path`, by default the person's, must lead to its `node`."""
    from effortwise.hosts.claude_code import client as claude_client

    common = claude_client.scratch_environment(client, home, temporary)
    return {name: value for name, value in common.items() if not name.startswith("CLAUDE")} | {
        "PATH": path or os.environ.get("PATH", os.defpath),
        "CODEX_HOME": os.path.join(home, ".codex"),
    }
