"""Where policy files are looked for. Paths are strings, as the fallback hook cannot afford pathlib."""

import os
import sys

from effortwise.support.folders import config_folder

PROJECT_FILE = "effortwise.toml"
MOAI_LLM = os.path.join(".moai", "config", "sections", "llm.yaml")
MOAI_WORKFLOW = os.path.join(".moai", "config", "sections", "workflow.yaml")
PROJECT_FILES = (MOAI_LLM, MOAI_WORKFLOW, PROJECT_FILE)  # lowest layer first
MAX_FILE_BYTES = 256 << 10


def user_file() -> str:
    return os.path.join(config_folder(), "config.toml")


def system_file() -> str:
    base = os.environ.get("PROGRAMDATA", r"C:\ProgramData") if sys.platform == "win32" else "/etc"
    return os.environ.get("EFFORTWISE_SYSTEM_CONFIG") or os.path.join(base, "effortwise", "config.toml")


def search_folders(cwd: str) -> list[str]:
    """`cwd` and its parents, up to the top of the repository and short of the home folder.

    A worktree or submodule has a `.git` file, not a folder, and so follows the repository around it.
    """
    home, folders = os.path.realpath(os.path.expanduser("~")), [os.path.realpath(cwd)]
    while folders[-1] != home and not os.path.isdir(os.path.join(folders[-1], ".git")):
        parent = os.path.dirname(folders[-1])
        if parent in (folders[-1], home):
            break
        folders.append(parent)
    return folders


def _nearest(folders: list[str], *names: str) -> str | None:
    holders = (folder for folder in folders for name in names if os.path.lexists(os.path.join(folder, name)))
    return next(holders, None)


def project_root(cwd: str) -> str:
    """The nearest folder with a policy file, else with a repository, else with `.claude`, else `cwd`."""
    folders = search_folders(cwd)
    found = _nearest(folders, *PROJECT_FILES) or _nearest(folders, ".git") or _nearest(folders, ".claude")
    return found or folders[0]


def project_files(cwd: str) -> list[str]:
    """The nearest file of each kind, lowest layer first."""
    folders = search_folders(cwd)
    return [os.path.join(folder, name) for name in PROJECT_FILES if (folder := _nearest(folders, name))]


def candidate_files(cwd: str) -> list[str]:
    """Every path whose appearance, change or removal can change the policy."""
    in_project = (os.path.join(folder, name) for folder in search_folders(cwd) for name in PROJECT_FILES)
    return [system_file(), user_file(), *in_project]
