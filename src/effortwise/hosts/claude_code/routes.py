"""Whether a person's Claude Code can take the mod, or needs the command hook."""

import os
import shutil
from typing import NamedTuple

from effortwise.hosts.claude_code import client, install, obstacles
from effortwise.support.errors import InputError

# The mod needs `$.process.open`. Which version between these two first had it is not published.
LAST_WITHOUT_MOD = (2, 1, 292)
FIRST_KNOWN_WITH_MOD = (2, 1, 358)
USUAL_FOLDERS = (
    "~/.local/bin",
    "~/.claude/local",
    "~/.npm-global/bin",
    "~/.bun/bin",
    "~/AppData/Roaming/npm",
)


class Client(NamedTuple):
    path: str
    version: tuple[int, ...]

    def __str__(self) -> str:
        return f"Claude Code {'.'.join(map(str, self.version))}"


class Route(NamedTuple):
    name: str  # "mod" or "hook"
    why: str
    client: Client | None = None


def find_client() -> str | None:
    """The person's own `claude`."""
    folders = [*os.get_exec_path(), *map(os.path.expanduser, USUAL_FOLDERS)]
    # Whole paths, so that a `claude` in the current project is never taken for it.
    paths = (os.path.join(folder, name) for folder in folders for name in _client_names())
    return next((path for path in paths if os.path.isabs(path) and shutil.which(path)), None)


def choose(cwd: str) -> Route:
    try:
        path = find_client()
        found = Client(path, client.version(path)) if path else None
        doubt = "no `claude` was found"
    except InputError as error:
        found, doubt = None, f"{error.path} did not give its version"
    if blocker := obstacles.installed_mod_blocked_by(cwd):
        return Route("hook", f"allowManagedModsOnly is set in {blocker}", found)
    if found is None:
        return Route("mod", doubt)
    if found.version >= FIRST_KNOWN_WITH_MOD or (
        found.version > LAST_WITHOUT_MOD and _mod_works(found.path, cwd)
    ):
        return Route("mod", f"{found} can run the mod", found)
    return Route("hook", f"{found} is not able to run the mod", found)


def _client_names() -> tuple[str, ...]:
    return ("claude.exe", "claude.cmd") if os.name == "nt" else ("claude",)


def _mod_works(path: str, cwd: str) -> bool:
    """Rehearse with the mod and the built-in policy, which moves a search off the session's pair."""
    from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
    from effortwise.hosts.claude_code.rehearsal.sandbox import RehearsalError, Sandbox
    from effortwise.hosts.claude_code.rehearsal.script import marked, spawn

    if obstacles.leaks_into_rehearsal(cwd):
        return False
    search = spawn("probe", "Explore", "Find the files that load the settings.", description="Find files")
    with ScriptedApi({"main": [search]}) as api, Sandbox(api, client=path) as sandbox:
        install.install(str(sandbox.config_dir), str(sandbox.root / "plugin"), route="mod")
        try:
            sandbox.run(marked("Begin.", "main"), "--model", "opus", "--effort", "high", timeout=30)
        except RehearsalError:
            return False
    return api.pairs("probe") == ["sonnet/low"]
