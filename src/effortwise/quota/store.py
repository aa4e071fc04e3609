"""An account's state, shared by its sessions and their restarts.

SQLite gives the locking and whole-or-nothing writes. Nothing waits for the disk: the worst that a
power cut can cost is a history, which the next readings rebuild.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from effortwise.quota.account import Account
from effortwise.quota.readings import SAMPLE, Reading, Window
from effortwise.quota.tracker import Standing
from effortwise.support.folders import state_folder

FORMAT = 1
WAIT_SECONDS = 0.25
_SETUP = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
PRAGMA wal_autocheckpoint = 100;
CREATE TABLE IF NOT EXISTS windows (latest TEXT NOT NULL, opened REAL NOT NULL, history BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS tracker (id INTEGER PRIMARY KEY, standings TEXT NOT NULL, unmetered_at REAL NOT NULL);
"""
_FAILURES = (sqlite3.Error, OSError, ValueError, TypeError, AttributeError)

Result = TypeVar("Result")


class Store:
    """Where the file cannot be used, the state lives on in memory."""

    def __init__(self, host: str, config_folder: str) -> None:
        name = hashlib.sha256(os.fsencode(os.path.realpath(config_folder))).hexdigest()[:16]
        self.path = os.path.join(state_folder(), "quota", f"{host}-{name}-{FORMAT}.sqlite")
        self._database: sqlite3.Connection | None = None
        self._inode = self._version = -1
        self._account = Account()

    def read(self) -> Account:
        try:
            if os.path.exists(self.path):
                self._refresh(self._open())
        except _FAILURES as error:
            self._give_up(error)
        return self._account

    def change(self, step: Callable[[Account], tuple[Account, Result]]) -> Result:
        """Apply a pure step to the latest state. The lock is taken only if the step changes something."""
        before = self.read()
        after, result = step(before)
        if after == before:
            return result
        try:
            with self._open() as database:
                database.execute("BEGIN IMMEDIATE")
                self._refresh(database)
                if self._account != before:
                    after, result = step(self._account)
                _save(database, self._account, after)
        except _FAILURES as error:
            self._give_up(error)
        self._account = after
        return result

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database, self._version = None, -1

    def _open(self) -> sqlite3.Connection:
        if self._database and os.path.exists(self.path) and os.stat(self.path).st_ino == self._inode:
            return self._database
        self.close()
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        self._database = sqlite3.connect(self.path, timeout=WAIT_SECONDS, isolation_level=None)
        self._database.executescript(_SETUP)
        self._inode = os.stat(self.path).st_ino
        return self._database

    def _refresh(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA data_version").fetchone()
        if version != self._version:
            self._account, self._version = _load(database), version

    def _give_up(self, error: Exception) -> None:
        """Start a damaged file afresh. One that is only busy, full or read-only is tried again later."""
        self.close()
        is_passing = isinstance(error, OSError | sqlite3.OperationalError)
        if not is_passing or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR:
            for suffix in ("-wal", "-shm", ""):
                with suppress(OSError):
                    os.unlink(self.path + suffix)


def _load(database: sqlite3.Connection) -> Account:
    rows = database.execute("SELECT latest, opened, history FROM windows").fetchall()
    windows = {window.latest.window: window for window in (_window(*row) for row in rows)}
    text, unmetered_at = database.execute("SELECT standings, unmetered_at FROM tracker").fetchone() or (
        "{}",
        0,
    )
    standings = {
        target: {name: (opened, _standing(*standing)) for name, (opened, standing) in by_window.items()}
        for target, by_window in json.loads(text).items()
    }
    return Account(windows, standings, float(unmetered_at))


def _window(latest: str, opened: float, history: bytes) -> Window:
    name, used, at, resets_at, length, shared = json.loads(latest)
    if not isinstance(history, bytes) or len(history) % SAMPLE.size or not history:
        raise ValueError("a damaged history")
    resets_at, length = (None if value is None else float(value) for value in (resets_at, length))
    return Window(Reading(str(name), float(used), float(at), resets_at, length, shared), opened, history)


def _standing(tier: int, pending: int | None, since: float) -> Standing:
    if not {tier, pending or 0} <= {0, 1, 2}:
        raise ValueError("a damaged tier")
    return Standing(tier, pending, float(since))


def _save(database: sqlite3.Connection, before: Account, after: Account) -> None:
    if after.windows != before.windows:
        database.execute("DELETE FROM windows")
        rows = [(json.dumps(w.latest), w.opened, w.history) for w in after.windows.values()]
        database.executemany("INSERT INTO windows VALUES (?, ?, ?)", rows)
    if after[1:] != before[1:]:
        row = json.dumps(dict(after.standings)), after.unmetered_at
        database.execute("REPLACE INTO tracker VALUES (1, ?, ?)", row)
