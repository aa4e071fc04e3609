"""Which settings a phase runs under. Headless, the client would take any project's without asking."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from effortwise.hosts.claude_code.settings import (
    config_dir,
    project_folders,
    read_object,
    read_settings,
    table,
)


def is_trusted(folder: Path) -> bool:
    """Whether the person accepted Claude Code's trust question here, or above here in the same repository."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    projects = table(read_object(os.path.join(home, ".claude.json")), "projects")
    real = _in_main_checkout(folder.resolve())
    places = (real, *map(Path, project_folders(str(real))))
    return any(table(projects, place.as_posix()).get("hasTrustDialogAccepted") is True for place in places)


def settings_in_force(folder: Path) -> dict[str, Any]:
    # The config folder stands in for a project that has no settings.
    return read_settings(str(folder) if is_trusted(folder) else config_dir())


def variable(settings: Mapping[str, Any], name: str) -> str:
    return str(table(settings, "env").get(name, os.environ.get(name)) or "").strip()


def _in_main_checkout(folder: Path) -> Path:
    """A git worktree has the trust of its repository, provided that the repository names it in return."""
    try:
        root = Path(project_folders(str(folder))[-1])
        record = root / (root / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
        if (record / (record / "gitdir").read_text("utf-8").strip()).samefile(root / ".git"):
            worktrees = record.resolve().parent
            if worktrees.parts[-2:] == (".git", "worktrees"):
                return worktrees.parents[1] / folder.relative_to(root)
    except (OSError, ValueError, IndexError):
        pass
    return folder
