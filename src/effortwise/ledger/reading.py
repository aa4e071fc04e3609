"""Reading what is new in one log file."""

import io
import os
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import Any
from zlib import crc32

import msgspec

from effortwise.ledger.days import Days
from effortwise.ledger.entries import Entry, pack
from effortwise.ledger.lines import MAX_LINE, TOO_LONG, Skipped, decode
from effortwise.ledger.logs import LogReader, Stamp

BOM = b"\xef\xbb\xbf"
BUFFER = 1 << 17  # small enough to stay in a processor's cache
FIRST_LINES = 8
SAMPLE = 1024  # bytes at each end of what was read, which show whether it is still there
_ANY = msgspec.json.Decoder()
_OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])


class Bookmark(msgspec.Struct, array_like=True, gc=False):
    stamp: Stamp
    host: str | None = None  # None for a file that is no log
    offset: int = 0
    sample: int = 0
    state: Any = None
    skipped_lines: int = 0
    awaits: tuple[bytes, Stamp | None] | None = None  # see `Found`
    first_skipped: tuple[int, str] | None = None  # its number and cause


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
        with io.BufferedReader(io.FileIO(task.path), BUFFER) as file:
            return _read(task, file, days)
    except FileNotFoundError:  # cleaned up since it was listed
        return Result(None)
    except OSError as error:
        return Result(None, problem=error.strerror)


def _read(task: Task, file: "io.BufferedReader[io.FileIO]", days: Days) -> Result:
    mark = task.bookmark
    if mark and mark.host and _only_grew(task, mark, file):
        reader = next((reader for reader in task.readers if mark.host == reader.HOST), None)
    else:
        mark = Bookmark(task.stamp, offset=_rewind(file))
        reader = _reader_of(task, file)
    if reader is None:
        return Result(_no_log(task, file))
    file.seek(mark.offset)
    found = reader.read(task.path, _lines(file), mark.state)
    offset = file.tell()
    skipped = mark.skipped_lines + found.skipped.count
    first_skipped = mark.first_skipped or _first_of(found.skipped, file)
    awaits = (os.fsencode(found.awaits[0]), found.awaits[1]) if found.awaits else mark.awaits
    sample = _sample(file, offset)
    return Result(
        Bookmark(task.stamp, reader.HOST, offset, sample, found.state, skipped, awaits, first_skipped),
        [
            Entry(
                part.session, part.name, part.facts, part.born, pack(part.calls, days) if part.calls else None
            )
            for part in found.parts
        ],
    )


def _rewind(file: "io.BufferedReader[io.FileIO]") -> int:
    file.seek(0)
    return file.seek(len(BOM) if file.read(len(BOM)) == BOM else 0)


def _no_log(task: Task, file: "io.BufferedReader[io.FileIO]") -> Bookmark:
    """Hosts keep other JSON Lines beside their logs. What is not even that may be a log that was reformatted."""
    _rewind(file)
    skipped = Skipped()
    for line in islice(filterfalse(bytes.isspace, _lines(file)), 1):
        if decode(line, _OBJECT) is None:
            skipped.add(line, _OBJECT)
    return Bookmark(task.stamp, skipped_lines=skipped.count, first_skipped=_first_of(skipped, file))


def _first_of(skipped: Skipped, file: "io.BufferedReader[io.FileIO]") -> tuple[int, str] | None:
    """Looking for a bad line again is cheaper than numbering all the good ones."""
    if not skipped.count:
        return None
    _rewind(file)
    numbers = (number for number, line in enumerate(_lines(file), 1) if line == skipped.first)
    return next(numbers, 1), skipped.cause


def _only_grew(task: Task, mark: Bookmark, file: "io.BufferedReader[io.FileIO]") -> bool:
    (_, size, inode), (_, old_size, old_inode) = task.stamp, mark.stamp
    return inode == old_inode and size > old_size and _sample(file, mark.offset) == mark.sample


def _sample(file: "io.BufferedReader[io.FileIO]", offset: int) -> int:
    length = min(SAMPLE, offset)
    raw, position = file.raw, file.raw.tell()  # a buffered read would fetch far more
    raw.seek(offset - length)
    end = raw.read(length) or b""
    raw.seek(0)
    start = raw.read(length) or b""
    raw.seek(position)
    return crc32(start + end)


def _reader_of(task: Task, file: "io.BufferedReader[io.FileIO]") -> LogReader | None:
    if len(task.readers) == 1:
        return task.readers[0]
    lines = islice(filterfalse(bytes.isspace, _lines(file)), FIRST_LINES)
    return next((one for line in lines for one in task.readers if one.recognises(task.path, [line])), None)


def _lines(file: "io.BufferedReader[io.FileIO]") -> Iterator[bytes]:
    return chain.from_iterable(_whole_lines(file))


def _whole_lines(file: "io.BufferedReader[io.FileIO]") -> Iterator[list[bytes]]:
    """Lines, many at a time. A half-written one is left for the next scan, with the file's position before it."""
    while lines := io.BytesIO(file.read(BUFFER)).readlines():
        if not lines[-1].endswith(b"\n"):
            lines[-1] = _completed(lines[-1], file)
        at_end = not lines[-1].endswith(b"\n")
        if at_end:
            lines += lines.pop().splitlines(keepends=True)
            if decode(lines[-1], _ANY) is None:
                file.seek(-len(lines.pop()), os.SEEK_CUR)
        yield lines
        if at_end:
            return


def _completed(start: bytes, file: "io.BufferedReader[io.FileIO]") -> bytes:
    rest = file.readline(MAX_LINE)
    if len(rest) < MAX_LINE:
        return start + rest
    while rest and not rest.endswith(b"\n"):
        rest = file.readline(BUFFER)
    return TOO_LONG
