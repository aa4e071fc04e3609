"""Many exports as columns of numbers. Untouched files go through numpy's parser, many at a time."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from effortwise.app.audit.export_format import HEADER, KIND, MAY_BE_UNKNOWN, SUMS, VERSION, unescaped
from effortwise.app.audit.export_sheet import LARGEST, Key, sheet_rows
from effortwise.support.files import read_text, stamp

MAX_BYTES = 512 << 20
BATCH_BYTES = 2 << 20
BATCHES_PER_WORKER = 4  # with fewer, starting one costs more than it saves
Codes = NDArray[np.int64]

_OPENING = re.compile(rf'{HEADER}(\n{VERSION},((?:[^,"\n]+|"(?:[^"\n]|"")+"),(?:[^,"\s]+,){{3}}))')
_LINE = np.dtype(
    [(name, object) for name in ("day", *KIND)]
    + [(name, np.float64 if name in MAY_BE_UNKNOWN else np.int64) for name in SUMS]
)


class Column(NamedTuple):
    """Each row's value, as a place among the distinct ones."""

    values: list[Any]
    codes: Codes


class Table(NamedTuple):
    origins: Column  # ORIGIN, and then the file
    days: Column
    kinds: Column
    sums: NDArray[np.float64]  # a line for each of SUMS; NaN is unknown


def coded(items: Iterable[Any]) -> Column:
    places = defaultdict[Any, int](count().__next__)
    codes = np.fromiter(map(places.__getitem__, items), np.int64)
    return Column(list(places), codes)


def read_exports(paths: Sequence[str]) -> Table:
    batches = list(_batches(paths))
    workers = min(os.cpu_count() or 1, len(batches) // BATCHES_PER_WORKER)
    if workers > 1:
        from concurrent.futures import ProcessPoolExecutor

        with suppress(OSError, NotImplementedError), ProcessPoolExecutor(workers) as pool:  # as in a sandbox
            return _joined(list(pool.map(_read_batch, batches)))
    return _joined(list(map(_read_batch, batches)))


def _batches(paths: Sequence[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for path in paths:
        if size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += (stamp(path) or (0, 0))[1]
    yield batch


def _read_batch(paths: list[str]) -> Table:
    texts = {path: read_text(path, MAX_BYTES) or "" for path in paths}
    untouched = {path: split for path, text in texts.items() if (split := _split(text, path))}
    try:
        tables = [_parsed(dict(untouched.values()))] if untouched else []
    except ValueError:  # the slow way can say where and why
        tables, untouched = [], {}
    return _joined(tables + [_sheet(text, path) for path, text in texts.items() if path not in untouched])


def _split(text: str, path: str) -> tuple[Key, list[str]] | None:
    """The origin that every line starts with, and the rest of each line."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if not (opening := _OPENING.match(text)) or not text.endswith("\n"):
        return None
    body = text[opening.end() : -1]
    lines = body.replace(",,", ",nan,").split(opening[1])
    if len(lines) != body.count("\n") + 1 or '"' in lines[0]:
        return None
    origin = next(csv.reader([opening[2]]))[:-1]
    return (*(unescaped(cell.strip()) for cell in origin), path), lines


def _parsed(files: dict[Key, list[str]]) -> Table:
    lines = [line for own in files.values() for line in own]
    row = np.dtype([*_LINE.descr, ("routed_share", "S1")])
    cells = np.loadtxt(lines, row, comments=None, delimiter=",", ndmin=1)
    days = coded(cells["day"].tolist())
    kinds = coded(zip(*(cells[name].tolist() for name in KIND), strict=True))
    sums = np.array([cells[name] for name in SUMS], np.float64)
    is_sound = (
        len(cells) == len(lines)
        and all(date.fromisoformat(day).isoformat() == day for day in days.values)
        and all(re.fullmatch(r'(?!nan$)[^"\s]+', cell) for kind in kinds.values for cell in kind)
        and not ((sums < 0) | (sums > LARGEST)).any()
        and not (np.isnan(cells["usd"]) & (cells["unpriced_calls"] != cells["calls"])).any()
        and not (cells["unpriced_calls"] > cells["calls"]).any()
        and not (cells["routed_spawns"] > cells["spawns"]).any()
    )
    if not is_sound:
        raise ValueError("not as it was exported")
    origins = np.repeat(np.arange(len(files)), [len(own) for own in files.values()])
    return Table(Column(list(files), origins), days, kinds, sums)


def _sheet(text: str, path: str) -> Table:
    rows = list(sheet_rows(text, path))
    return Table(
        coded((*row[0], path) for row in rows),
        coded(row[1] for row in rows),
        coded(row[2] for row in rows),
        np.array([row[3] for row in rows], np.float64).reshape(-1, len(SUMS)).T,
    )


def _joined(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    origins, days, kinds, sums = zip(*tables, strict=True)
    return Table(_one_column(origins), _one_column(days), _one_column(kinds), np.concatenate(sums, axis=1))


def _one_column(parts: Sequence[Column]) -> Column:
    whole = coded(value for part in parts for value in part.values)
    places = np.split(whole.codes, np.cumsum([len(part.values) for part in parts])[:-1])
    codes = [own[part.codes] for own, part in zip(places, parts, strict=True)]
    return Column(whole.values, np.concatenate(codes))
