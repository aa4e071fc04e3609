"""The ledger's file: its format, its one transaction, and what to say when it cannot be used."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec

from effortwise.support.errors import InputError

APPLICATION_ID = 0x45464657  # "EFFW"
# The format's version is the number of these that have been applied. Only ever add to the end.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE files (path BLOB PRIMARY KEY, bookmark BLOB NOT NULL) WITHOUT ROWID",
        "CREATE TABLE threads (id INTEGER PRIMARY KEY, head BLOB NOT NULL)",
        "CREATE TABLE calls (thread INTEGER PRIMARY KEY, keys TEXT NOT NULL, calls BLOB NOT NULL)",
    ),
]
_SET_ASIDE = (
    "It was left as it is. Restore it from a backup, or move it aside to start a new one"
    " from the transcripts that still exist."
)


class LedgerBusy(InputError):
    """Another audit has held the ledger for longer than we would wait."""


@contextmanager
def transaction(path: str, patience: float) -> Iterator[sqlite3.Connection]:
    """The ledger, for this process alone. Either all that the block writes is kept, or none of it."""
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        if not os.path.exists(path):  # SQLite's journal takes the same mode
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise InputError(
            f"the ledger cannot be made: {error.strerror}. Set XDG_DATA_HOME to a folder with room for it.",
            path,
        ) from error
    try:
        with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            _migrate(database, path)
            yield database
            database.execute("COMMIT")
    except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _explained(error, path) from error


def check_whole(database: sqlite3.Connection) -> None:
    """Comes before any write, as writing to a damaged file could spoil what can still be recovered."""
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("its pages do not add up")


def _migrate(database: sqlite3.Connection, path: str) -> None:
    (owner,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if owner != APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"not a ledger of effortwise. {_SET_ASIDE}", path)
    if version > len(MIGRATIONS):
        raise InputError(
            f"this ledger has format {version}, and this effortwise reads up to {len(MIGRATIONS)}."
            " It was left as it is. Upgrade effortwise.",
            path,
        )
    if version < len(MIGRATIONS):
        check_whole(database)
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _explained(error: Exception, path: str) -> InputError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return LedgerBusy("another audit is using the ledger. Try again when it has finished.", path)
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        advice = "Free some disk space and try again"
    elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        advice = "Check the permissions of the file and its folder"
    else:
        return InputError(f"the ledger is damaged ({error}). {_SET_ASIDE}", path)
    return InputError(f"the ledger cannot be written ({error}). Nothing in it was lost. {advice}.", path)
