"""Which files a project has, and what is in them, inside git or outside it."""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from effortwise.loop.repository import ask, entries, top_of

CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"}
    | {".cache", ".coverage", ".nyc_output", ".eslintcache", ".DS_Store"}
)
DEPENDENCIES = frozenset({"node_modules", ".venv", "bower_components", "__pypackages__"})
SUBMODULE = "160000"
SETTLED_SECONDS = 2  # a file any younger can change again without its times changing


def is_litter(name: str) -> bool:
    """Whether an untracked path is a cache or an installed dependency, even if nothing ignores it."""
    parts = name.split("/")
    return not (CACHES.isdisjoint(parts) and DEPENDENCIES.isdisjoint(parts))


def without_litter(untracked: list[str]) -> list[str]:
    environments = tuple(
        name.removesuffix("pyvenv.cfg") for name in untracked if name.endswith("/pyvenv.cfg")
    )
    return [name for name in untracked if not (is_litter(name) or name.startswith(environments))]


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def content_id(path: Path) -> str | None:
    """A file's or a link's mode and content, as git writes them. None for anything else, or for nothing."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(path))
            return f"120000 {hashlib.sha1(b'blob %d%c%s' % (len(target), 0, target)).hexdigest()}"
        if not stat.S_ISREG(status.st_mode):
            return None
        settled = time.time() - max(status.st_mtime, status.st_ctime) > SETTLED_SECONDS
        read = _blob_id if settled else _blob_id.__wrapped__
        blob = read(path, status.st_size, (status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
        return f"{'100755' if status.st_mode & stat.S_IXUSR else '100644'} {blob}"
    except PermissionError:
        return "unreadable"
    except OSError:
        return None


@lru_cache(maxsize=200_000)
def _blob_id(path: Path, size: int, version: object) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % size)).hexdigest()


def contents(folder: Path) -> dict[str, str]:
    """Each file that is neither ignored nor litter, with an id of its content. Git knows most of the ids."""
    listing = ask(folder, "ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard")
    found: dict[str, str] = {}
    unread: set[str] = set()
    if not listing and top_of(folder) is None:
        unread.update(name for name, is_own in walk(folder) if is_own)
    listed = entries(listing or "")
    unread.update(without_litter([entry[2:].rstrip("/") for entry in listed if entry.startswith("?")]))
    for entry in (entry for entry in listed if not entry.startswith("?")):
        facts, _, name = entry.partition("\t")
        if facts.startswith("H") and not facts.startswith(SUBMODULE, 2):
            found[name] = facts[2:-2]
        else:
            unread.add(name)
    for name in unread:
        found.pop(name, None)
        if content := content_id(folder / name):
            found[name] = content
        elif os.path.exists(folder / name / ".git"):
            found.update({f"{name}/{inner}": held for inner, held in contents(folder / name).items()})
    return found


def fingerprint(folder: Path) -> str:
    listing = "\0".join(map("\0".join, sorted(contents(folder).items())))
    return hashlib.sha1(os.fsencode(listing)).hexdigest()


def walk(folder: Path) -> Iterator[tuple[str, bool]]:
    """Outside git: each of the project's own files (True), and the top of each piece of litter (False)."""
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            path = Path(parent, name)
            is_folder = name in folders
            is_own = not (name == ".git" or is_litter(name) or (is_folder and is_environment(path)))
            if is_folder and is_own and not path.is_symlink():
                continue
            if is_folder:
                folders.remove(name)
            if name != ".git":
                yield path.relative_to(folder).as_posix(), is_own
