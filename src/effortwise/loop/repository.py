"""Calling git, with names and messages as arguments and never through a shell."""

import os
import subprocess
from pathlib import Path

from effortwise.support.errors import InputError
from effortwise.support.text import printable

# Set inside a git hook, these would point every command at one repository, whatever its folder.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
# Reading never refreshes the index, and nothing waits for a password.
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1"}
MAX_SECONDS = 1800  # commit hooks may run a whole test suite


def call(folder: Path, *command: str, stdin: str = "") -> str:
    """What the command prints. If it fails, an InputError with what it said."""
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS} | _QUIET
    name = " ".join([word for word in command if not word.startswith("-")][:2])
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            input=os.fsencode(stdin),
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InputError(f"`{name}` could not run: {error}.", folder) from error
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()[-2000:]
        raise InputError("\n".join([f"`{name}` failed:", *map(printable, said.splitlines())]), folder)
    return os.fsdecode(done.stdout).removesuffix("\n")


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    return call(folder, "git", *arguments, stdin=stdin)


def ask(folder: Path, *arguments: str) -> str | None:
    """Git's answer to a question, or None for no."""
    try:
        return git(folder, *arguments)
    except InputError:
        return None


def entries(listing: str) -> list[str]:
    """The entries of what git prints under -z."""
    return listing.split("\0")[:-1]


def top_of(folder: Path) -> Path | None:
    """The top of the repository that `folder` is part of. A folder that git ignores is part of none."""
    if (top := ask(folder, "rev-parse", "--show-toplevel")) is None:
        return None
    found = Path(top).resolve()
    ignored = found != folder.resolve() and ask(folder, "check-ignore", "-q", ".") is not None
    return None if ignored else found


def current_branch(folder: Path) -> str | None:
    return ask(folder, "branch", "--show-current") or None
