"""What a run has finished and spent, saved as it goes so that it can be resumed."""

import hashlib
import sqlite3
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from effortwise.loop.program import Loop, Program
from effortwise.support.errors import InputError
from effortwise.support.folders import state_folder

VERSION = 1
# Moving a stage down the file, or changing its models, its cap or a limit of tries, does not undo its work.
_NOT_THE_WORK = ("line", "lines", "models", "max_cost", "after_tries")

T = TypeVar("T")


class Progress:
    """One SQLite file per program and folder. Its lock is the system's, so a killed run leaves none behind."""

    def __init__(self, program: Program) -> None:
        goals = [loop.goal for loop in program.definitions if isinstance(loop, Loop)]
        name = digest(program.path.resolve() if program.path else goals, program.folder.resolve())
        self.path = Path(state_folder(), "runs", f"{name}.sqlite")

    def __enter__(self) -> "Progress":
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=0, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"progress cannot be saved here: {error}.", self.path) from error
        try:
            self._lock()
        except InputError:
            self._database.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def get(self, key: str, kind: type[T]) -> T | None:
        row = self._database.execute("SELECT value FROM saved WHERE key = ?", (key,)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else None

    def save(self, values: Mapping[str, object]) -> None:
        rows = [(key, msgspec.json.encode(value)) for key, value in values.items()]
        try:
            with self._database:
                self._database.execute("BEGIN")
                self._database.executemany("REPLACE INTO saved VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            raise InputError(f"progress cannot be saved: {error}.", self.path) from error

    def forget(self, key: str) -> None:
        self._database.execute("DELETE FROM saved WHERE key = ?", (key,))

    def clear(self) -> None:
        self._database.execute("DELETE FROM saved")

    def _lock(self) -> None:
        try:
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "BEGIN EXCLUSIVE; COMMIT"
            )
            if self._database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise InputError(
                    "saved by a newer effortwise. Upgrade, or delete it to start anew.", self.path
                )
            self._database.executescript(
                f"CREATE TABLE IF NOT EXISTS saved (key TEXT PRIMARY KEY, value); PRAGMA user_version = {VERSION}"
            )
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(
                    "This loop is already running here. Wait for that run, or stop it."
                ) from error
            raise InputError(f"cannot be used: {error}. Delete it to start anew.", self.path) from error


def digest(*parts: object) -> str:
    """A short name for some work, which is the same in every process."""
    return hashlib.sha256(repr(_plain(parts)).encode()).hexdigest()[:16]


def _plain(value: object) -> object:
    if is_dataclass(value):
        # Without defaults, so that a field added by a later release changes no name.
        kept = (field for field in fields(value) if field.name not in _NOT_THE_WORK)
        return _plain({f.name: getattr(value, f.name) for f in kept if getattr(value, f.name) != f.default})
    if isinstance(value, Mapping):
        return [(key, _plain(value[key])) for key in sorted(value)]
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return str(value)
