"""Bringing the ledger up to date with the logs on disk."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import msgspec

from effortwise.ledger.book import Book
from effortwise.ledger.database import check_whole
from effortwise.ledger.logs import LogReader
from effortwise.ledger.reading import Bookmark, Task
from effortwise.ledger.workers import results
from effortwise.support.files import stamp

Places = Mapping[str, Sequence[LogReader]]  # a file or folder -> the readers whose logs it may hold
Progress = Callable[[int, int], None]  # files read, and files to read


class Scanned(NamedTuple):
    files: int
    skipped_lines: int
    first_skipped: str | None  # its file, line and cause
    warnings: list[str]
    complete: bool


def scan(
    database: sqlite3.Connection,
    book: Book,
    places: Places,
    progress: Progress | None,
    deadline: float | None,
) -> Scanned:
    """`deadline` is by `time.monotonic`."""
    decode = msgspec.msgpack.Decoder(Bookmark).decode
    known = {os.fsdecode(path): decode(mark) for path, mark in database.execute("SELECT * FROM files")}
    warnings: list[str] = []
    marks: dict[str, Bookmark] = {}
    tasks = []
    found = {path: readers for place, readers in places.items() for path in _log_files(place, warnings)}
    for path, readers in found.items():
        mark, now = known.get(path), stamp(path)
        if mark and mark.awaits and stamp(os.fsdecode(mark.awaits[0])) != mark.awaits[1]:
            mark = None
        if mark and mark.stamp == now:
            marks[path] = mark
        elif now:
            tasks.append(Task(path, now, readers, mark))
    tasks.sort(key=lambda task: task.stamp, reverse=True)  # a scan that is cut short has the newest
    done = 0
    if tasks:
        check_whole(database)
        read = {}
        with closing(results(tasks, book.days)) as stream:
            for done, (task, result) in enumerate(stream, 1):
                if mark := result.bookmark:
                    read[task.path] = mark
                    for entry in result.entries:
                        book.add(mark.host or "", entry, task.stamp[0] // 10**9)
                elif result.problem:
                    warnings.append(_unreadable(task.path, result.problem))
                if progress:
                    progress(done, len(tasks))
                if deadline is not None and time.monotonic() > deadline:
                    break
        book.save()
        _save_bookmarks(database, read, gone=[path for path in known if path not in found])
        marks |= read
    logs = sum(1 for mark in marks.values() if mark.host)
    faults = [(path, *mark.first_skipped) for path, mark in marks.items() if mark.first_skipped]
    return Scanned(
        logs,
        sum(marks[path].skipped_lines for path, _, _ in faults),
        "{}:{}: {}".format(*min(faults)) if faults else None,
        warnings,
        done == len(tasks),
    )


def _save_bookmarks(database: sqlite3.Connection, read: Mapping[str, Bookmark], gone: list[str]) -> None:
    rows = ((os.fsencode(path), msgspec.msgpack.encode(read[path])) for path in sorted(read))
    database.executemany("REPLACE INTO files VALUES (?, ?)", rows)
    database.executemany("DELETE FROM files WHERE path = ?", ((os.fsencode(path),) for path in gone))


def _log_files(place: str, warnings: list[str]) -> Iterator[str]:
    if os.path.isfile(place):
        yield place
        return
    folders, linked = [place], {place}
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.endswith(".jsonl") and entry.is_file():
                        yield entry.path
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    elif entry.is_symlink() and os.path.isdir(target := os.path.realpath(entry.path)):
                        folders += {target} - linked
                        linked.add(target)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            warnings.append(_unreadable(folder, error.strerror))


def _unreadable(path: str, cause: str | None) -> str:
    return f"{path}: cannot be read ({cause}), so its calls may be missing. Check its permissions."
