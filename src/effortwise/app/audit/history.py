"""A person's history of model calls: the ledger, brought up to date with the hosts' logs."""

import gc
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from math import inf
from typing import NamedTuple

from effortwise.hosts.claude_code.logs import reader as claude_logs
from effortwise.hosts.codex import logs as codex_logs
from effortwise.hosts.pi import logs as pi_logs
from effortwise.ledger.answers import threads_and_spends
from effortwise.ledger.book import Book
from effortwise.ledger.database import transaction
from effortwise.ledger.days import Days
from effortwise.ledger.logs import LogReader
from effortwise.ledger.scan import Places, Progress, scan
from effortwise.ledger.types import Spend, Thread
from effortwise.support.errors import InputError
from effortwise.support.folders import data_folder
from effortwise.support.text import counted

READERS: tuple[LogReader, ...] = (claude_logs, codex_logs, pi_logs)
PATIENCE = 600  # seconds to wait for another audit


class History(NamedTuple):
    threads: dict[int, Thread]
    spends: list[Spend]
    files: int  # the logs that exist now; the ledger also has the calls of deleted ones
    skipped_lines: int
    skipped_note: str | None  # says how many, and where the first is
    warnings: list[str]
    ledger_path: str
    complete: bool  # False if the deadline cut the scan short


def read_history(
    paths: Sequence[str],
    *,
    since: float | None = None,
    until: float | None = None,
    zone: tzinfo | None = None,
    progress: Progress | None = None,
    deadline: float | None = None,
) -> History:
    """Scan what changed, then answer for `since` <= time < `until`. `deadline` is by `time.monotonic`."""
    places = _places(paths)
    ledger = _ledger_of(places) if paths else os.path.join(data_folder(), "ledger.sqlite")
    missing = [path for path in paths if not os.path.exists(path)]
    if missing and not os.path.exists(ledger):
        raise InputError("no such file or folder. Give the path of a host's logs, or no path.", missing[0])
    patience = PATIENCE if deadline is None else min(max(deadline - time.monotonic(), 0), PATIENCE)
    with _without_cycle_collection(), transaction(ledger, patience) as database:
        book = Book(database, Days(zone))
        files, skipped, first, warnings, complete = scan(database, book, places, progress, deadline)
        threads, spends = threads_and_spends(
            book, -inf if since is None else since, inf if until is None else until
        )
    warnings += [f"{path}: no longer exists. Its calls come from the ledger." for path in missing]
    own = tuple(os.path.join(folder, "") for folder in _places(())) if paths else ()
    if any(os.path.join(place, "").startswith(own) for place in places):
        warnings.append(
            "A path has a ledger of its own. Give no path for your whole history, deleted logs included."
        )
    note = f"{counted(skipped, 'log line')} could not be read, from {first}." if first else None
    return History(threads, spends, files, skipped, note, warnings, ledger, complete)


def holds_own_logs(paths: Sequence[str]) -> bool:
    """Whether `paths` lead to the logs that this machine's hosts write, as no path does."""
    given, own = ([os.path.join(place, "") for place in _places(some)] for some in (paths, ()))
    return any(one.startswith(other) or other.startswith(one) for one in given for other in own)


def _places(paths: Sequence[str]) -> Places:
    if paths:
        return {os.path.realpath(path): READERS for path in paths}
    return {os.path.realpath(folder): (reader,) for reader in READERS for folder in reader.folders()}


def _ledger_of(places: Places) -> str:
    """Given paths may hold other people's logs, so they get a ledger of their own."""
    from hashlib import blake2b

    name = blake2b(os.fsencode("\0".join(sorted(places))), digest_size=8).hexdigest()
    return os.path.join(data_folder(), "ledgers", f"{name}.sqlite")


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A scan makes many objects and no cycles, so looking for those only takes time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
