"""Reading what is new in one log file."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO
from zlib import crc32

import msgspec

from effortwise.ledger.days import Days
from effortwise.ledger.entries import Entry, pack
from effortwise.ledger.logs import LogReader, decode

BOM = b"\xef\xbb\xbf"
BUFFER = 1 << 17  # small enough to stay in a processor's cache
FIRST_LINES = 8
SAMPLE = 1024  # bytes at each end of what was read, which show whether it is still there
_ANY = msgspec.json.Decoder()

Stamp = tuple[int, int, int]  # as from support.files.stamp


class Bookmark(msgspec.Struct, array_like=True, gc=False):
    stamp: Stamp
    host: str | None = None  # None for a file that is no log
    offset: int = 0
    sample: int = 0
    state: Any = None
    skipped_lines: int = 0


class Task(msgspec.Struct, gc=False):
    path: str
    stamp: Stamp
    readers: Sequence[LogReader]  # those whose file it may be
    bookmark: Bookmark | None

    @property
    def unread(self) -> int:
        """About how many bytes there are to read."""
        size = self.stamp[1]
        return size - self.bookmark.offset if self.bookmark and size > self.bookmark.offset else size


class Result(msgspec.Struct, array_like=True, gc=False):
    bookmark: Bookmark | None  # None if the file could not be read
    entries: list[Entry] = []
    problem: str | None = None


def read_log(task: Task, days: Days) -> Result:
    try:
        with open(task.path, "rb", buffering=BUFFER) as file:
            return _read(task, file, days)
    except FileNotFoundError:  # cleaned up since it was listed
        return Result(None)
    except OSError as error:
        return Result(None, problem=error.strerror)


def _read(task: Task, file: BinaryIO, days: Days) -> Result:
    mark = task.bookmark
    if mark and mark.host and _only_grew(task, mark, file):
        reader = next((reader for reader in task.readers if mark.host == reader.HOST), None)
    else:
        file.seek(0)
        mark = Bookmark(task.stamp, offset=len(BOM) if file.read(len(BOM)) == BOM else 0)
        file.seek(mark.offset)
        reader = _reader_of(task, file)
    if reader is None:
        return Result(Bookmark(task.stamp))
    file.seek(mark.offset)
    found = reader.read(task.path, chain.from_iterable(_whole_lines(file)), mark.state)
    offset = file.tell()
    skipped = mark.skipped_lines + found.skipped_lines
    return Result(
        Bookmark(task.stamp, reader.HOST, offset, _sample(file, offset), found.state, skipped),
        [
            Entry(
                part.session, part.name, part.facts, part.born, pack(part.calls, days) if part.calls else None
            )
            for part in found.parts
        ],
    )


def _only_grew(task: Task, mark: Bookmark, file: BinaryIO) -> bool:
    (_, size, inode), (_, old_size, old_inode) = task.stamp, mark.stamp
    return inode == old_inode and size > old_size and _sample(file, mark.offset) == mark.sample


def _sample(file: BinaryIO, offset: int) -> int:
    length = min(SAMPLE, offset)
    file.seek(offset - length)
    end = file.read(length)
    file.seek(0)
    return crc32(file.read(length) + end)


def _reader_of(task: Task, file: BinaryIO) -> LogReader | None:
    if len(task.readers) == 1:
        return task.readers[0]
    lines = list(islice(filter(bytes.strip, file), FIRST_LINES))
    return next((reader for reader in task.readers if reader.recognises(task.path, lines)), None)


def _whole_lines(file: BinaryIO) -> Iterator[list[bytes]]:
    """Lines, many at a time. A half-written one is left for the next scan, with the file's position before it."""
    while lines := file.readlines(BUFFER):
        at_end = not lines[-1].endswith(b"\n")
        if at_end and decode(lines[-1], _ANY) is None:
            file.seek(-len(lines.pop()), os.SEEK_CUR)
        yield lines
        if at_end:
            return
