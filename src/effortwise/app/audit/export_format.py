"""The table that a person shares with a team, and how a file is known to be one."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from effortwise.support.errors import InputError
from effortwise.support.text import printable

VERSION = 1
ORIGIN = ("person", "source", "exported_at", "policy")  # the same in every row of one export
KIND = ("host", "agent", "class", "model", "effort")
SUMS = (
    "calls",
    "input_tokens",
    "output_tokens",
    "cache_write_tokens",
    "cache_write_1h_tokens",
    "cache_read_tokens",
    "usd",
    "unpriced_calls",
    "incomplete_calls",
    "spawns",
    "routed_spawns",
)
MAY_BE_UNKNOWN = ("usd", "routed_spawns")
READ = ("format_version", *ORIGIN, "day", *KIND, *SUMS)
HEADER = ",".join((*READ, "routed_share"))

FORMULA_SIGNS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # Excel takes the wide forms too
HEAD_BYTES = 4096
_MARKS = [re.compile(mark) for mark in (rb"routed.?spawns", rb"exported.?at", rb"[,;\t|]")]
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".zip", ".gz")


class Found(NamedTuple):
    exports: list[str]
    passed_over: list[str]  # files beside them that may have been meant as exports


def escaped(text: str) -> str:
    """Text that no spreadsheet runs. `unescaped` gives it back."""
    return f"'{text}" if text.lstrip("'").lstrip().startswith(FORMULA_SIGNS) else text


def unescaped(cell: str) -> str:
    return cell.removeprefix("'") if escaped(cell) != cell else cell


def header_line(path: str) -> int | None:
    """The line, from 0, on which a file has an export's header."""
    if not os.path.isfile(path):  # opening a pipe would hang
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return None
    if head.startswith(HEADER.encode()):
        return 0
    if head.startswith(b"{"):  # a log, which may quote an export
        return None
    # Without its zero bytes UTF-16 is known too, so that the reader can say how to save it.
    lines = enumerate(head.lower().replace(b"\0", b"").splitlines())
    return next((number for number, line in lines if all(mark.search(line) for mark in _MARKS)), None)


def find_exports(paths: Sequence[str]) -> Found:
    """The exports among and under `paths`. There are none if the paths hold raw logs."""
    exports, logs, others = list[str](), list[str](), list[str]()
    for path in dict.fromkeys(paths):
        is_folder = os.path.isdir(path)
        for file in _files(path, others) if is_folder else [path]:
            is_log = ".jsonl" in os.path.basename(file)
            if not (is_log and is_folder) and header_line(file) is not None:
                exports.append(file)
            elif is_log:
                logs.append(file)
            elif not is_folder or file.lower().endswith(_SHEETS):
                others.append(file)
    if exports and logs:
        raise InputError(
            f"{printable(exports[0])} is an export and {printable(logs[0])} is a raw log, so a call could "
            "count twice. Audit them apart, or --export the logs first."
        )
    if exports and (missing := [path for path in paths if not os.path.exists(path)]):
        raise InputError("no such file or folder. Give exports, or folders that hold them.", missing[0])
    if not logs and (empty := list(filter(_is_empty_sheet, paths))):
        raise InputError("is empty. Export it again.", empty[0])
    return Found(exports, others)


def _is_empty_sheet(path: str) -> bool:
    return path.lower().endswith(_SHEETS) and os.path.isfile(path) and not os.path.getsize(path)


def _files(folder: str, unreadable: list[str]) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, onerror=lambda error: unreadable.append(error.filename)):
        folders[:] = sorted(name for name in folders if name != ".git")
        drafts = ("._", "~$", ".~")  # of macOS, Excel and LibreOffice
        names = [name for name in names if not name.startswith(drafts) and not name.endswith(".tmp")]
        yield from (os.path.join(parent, name) for name in sorted(names))
