"""Fresh attempts: each works on a copy of the tree as the run found it, and a passing one is adopted."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from effortwise.loop import dependencies
from effortwise.loop.repository import ask, git, top_of
from effortwise.loop.tree import content_id, contents
from effortwise.loop.workspace import slug
from effortwise.support.errors import InputError
from effortwise.support.files import write_atomically


class FreshTrees:
    """Saves the original when first made. Made again on the same `keep_in`, it uses what was saved."""

    def __init__(self, folder: Path, keep_in: Path) -> None:
        folder, self._keep_in = folder.resolve(), keep_in.resolve()
        self._top = top_of(folder) or folder
        self._inside = folder.relative_to(self._top)
        self._original = self._keep_in / "original"
        listing = self._keep_in / "original.json"
        with _reported():
            if not listing.exists():
                write_atomically(listing, json.dumps({"version": 1, "files": self._save_original()}))
            self._files: dict[str, str] = json.loads(listing.read_bytes())["files"]

    def copy(self, name: str) -> Path:
        """The folder to work in, in a new copy. No earlier copy is overwritten."""
        top, number = self._keep_in / f"attempt-{slug(name)}", 1
        while top.exists():
            number += 1
            top = self._keep_in / f"attempt-{slug(name)}-{number}"
        with _reported():
            shutil.copytree(self._original, top, symlinks=True)
            for file, content in self._files.items():
                if content.startswith("120000"):
                    (top / file).unlink()
                    (top / file).symlink_to(self._link_target(file, top))
            dependencies.provide(self._top, top, self._keep_in)
            (top / self._inside).mkdir(parents=True, exist_ok=True)
        return top / self._inside

    def variables(self, copy: Path) -> dict[str, str]:
        """What to add to the environment of the checks and the agent that work in `copy`."""
        return dependencies.variables(self._top, self._top_of(copy))

    def adopt(self, copy: Path) -> str | None:
        """Apply an attempt to the person's tree. If that would overwrite their work, apply nothing and say why."""
        top = self._top_of(copy)
        with _reported():
            changes = self._changes(top)
            if edited := sorted(name for name in changes if self._is_in_the_way(name, changes)):
                names = ", ".join(edited[:5]) + (f" and {len(edited) - 5} more" if len(edited) > 5 else "")
                return (
                    f"The attempt passed, but {names} changed in your tree meanwhile, so nothing was applied. "
                    f"Merge it by hand from {copy}."
                )
            for name in (name for name, content in changes.items() if content is None):
                (self._top / name).unlink()
                for parent in Path(name).parents[:-1]:
                    if not (top / parent).is_dir():
                        with suppress(OSError):  # it holds something else
                            (self._top / parent).rmdir()
            for name in (name for name, content in changes.items() if content):
                _replace(top / name, self._top / name)
        return None

    def _top_of(self, copy: Path) -> Path:
        return self._keep_in / copy.resolve().relative_to(self._keep_in).parts[0]

    def _link_target(self, name: str, top: Path) -> str:
        return dependencies.link_target(self._original / name, self._top, top, (self._top / name).parent)

    def _save_original(self) -> dict[str, str]:
        shutil.rmtree(self._original, ignore_errors=True)  # half of one, from an interrupted start
        names = [name for name in contents(self._top) if not (self._top / name).is_relative_to(self._keep_in)]
        self._keep_in.mkdir(mode=0o700, parents=True, exist_ok=True)
        _start_repository(self._top, self._original)
        for name in names:
            (self._original / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._top / name, self._original / name, follow_symlinks=False)
        return {name: content_id(self._original / name) or "" for name in names}

    def _changes(self, top: Path) -> dict[str, str | None]:
        """What the attempt changed and the person's tree still lacks. None is a deletion."""
        changes = {}
        for name in {*self._files, *contents(top)}:
            content, before = _own_content(top, name), self._files.get(name)
            links = content and before and content.startswith("120000") and before.startswith("120000")
            if content == before or (links and os.readlink(top / name) == self._link_target(name, top)):
                continue
            if content != _own_content(self._top, name):
                changes[name] = content
        return changes

    def _is_in_the_way(self, name: str, changes: dict[str, str | None]) -> bool:
        if _own_content(self._top, name) != self._files.get(name):
            return True
        if changes[name] is None:
            return False
        path = self._top / name
        blockers = [self._top / parent for parent in Path(name).parents[:-1]]
        if path.is_dir() and not path.is_symlink():
            blockers += path.rglob("*")
        return any(
            content_id(blocker) and blocker.relative_to(self._top).as_posix() not in changes
            for blocker in blockers
        )


def _own_content(top: Path, name: str) -> str | None:
    """A file that is only reached through a link is not this tree's."""
    path = top / name
    return content_id(path) if os.path.realpath(path.parent) == str(path.parent) else None


def _start_repository(source: Path, target: Path) -> None:
    """A repository with the source's history, which it reads in place, and with no remote to write to."""
    target.mkdir()
    if top_of(source) is None:
        ask(target, "init", "--quiet")  # without git, a plain folder will do
        return
    git(target, "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--", str(source), ".")
    git(target, "remote", "remove", "origin")
    if ask(target, "rev-parse", "--verify", "HEAD"):
        git(target, "read-tree", "HEAD")
    for key in ("user.name", "user.email", "core.autocrlf"):
        if value := ask(source, "config", key):
            git(target, "config", "--", key, value)
    if (excluded := source / git(source, "rev-parse", "--git-path", "info/exclude")).is_file():
        (target / ".git/info").mkdir(exist_ok=True)
        shutil.copyfile(excluded, target / ".git/info/exclude")


def _replace(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_dir() and not target.is_symlink():
        shutil.rmtree(target)  # only empty folders are left in it
    draft = target.with_name(f".{os.urandom(4).hex()}.tmp")
    try:
        shutil.copy(source, draft, follow_symlinks=False)  # dated now, so that build tools notice
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be copied: {error.strerror or error}. Fix that, or run without --fresh."
        raise InputError(cause, error.filename) from error
