"""Many exports as columns of numbers. Untouched files go through Arrow's parser, many at a time."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as arrow  # type: ignore[import-untyped]
from numpy.typing import NDArray
from pyarrow import csv

from effortwise.app.audit.export_format import (
    HEADER,
    KIND,
    MAY_BE_UNKNOWN,
    ORIGIN,
    READ,
    SUMS,
    VERSION,
    unescaped,
)
from effortwise.app.audit.export_sheet import LARGEST, sheet_rows
from effortwise.support.files import read_text, stamp

MAX_BYTES = 512 << 20
BATCH_BYTES = 2 << 20
MOST_THREADS = 8
Codes = NDArray[np.int64]

_OPENING = re.compile(f"(\ufeff)?{HEADER}\r?\n".encode())
_TYPES = (
    dict.fromkeys(READ, arrow.dictionary(arrow.int32(), arrow.string()))
    | dict.fromkeys(("format_version", *SUMS), arrow.int64())
    | {"usd": arrow.float64()}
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
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:  # Arrow releases the GIL
        return _joined(list(pool.map(_read_batch, _batches(paths))))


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
    with suppress(ValueError, OSError):
        return _untouched(paths)
    if len(paths) == 1:
        return _sheet(paths[0])  # the slow way mends what it can, or says where and why it cannot
    return _joined([_read_batch([path]) for path in paths])


def _body(path: str) -> tuple[memoryview, int]:
    """A file's lines after the header, and how many they are."""
    with open(path, "rb") as file:
        data = file.read() if os.path.getsize(path) <= MAX_BYTES else b""
    if not (opening := _OPENING.match(data)) or not data.endswith(b"\n"):
        raise ValueError("not as it was exported")
    lines = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) - 1
    return memoryview(data)[opening.end() :], int(lines)


def _untouched(paths: list[str]) -> Table:
    """Raises ValueError for anything that `--export` would not have written."""
    bodies, lengths = zip(*map(_body, paths), strict=True)
    data = b"".join(bodies)
    cells = csv.read_csv(
        arrow.BufferReader(data),
        csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=HEADER.split(",")),
        convert_options=csv.ConvertOptions(column_types=_TYPES, include_columns=READ, null_values=[""]),
    ).combine_chunks()
    files = Column(paths, np.repeat(np.arange(len(paths)), lengths))
    texts = {name: _column(cells[name].chunk(0)) for name in (*ORIGIN, "day", *KIND)}
    sums = {name: cells[name].to_numpy() for name in SUMS}
    is_sound = (
        len(cells) == len(files.codes)
        and (cells["format_version"].to_numpy() == VERSION).all()
        and all(cell and cell == cell.strip() for column in texts.values() for cell in column.values)
        and all(date.fromisoformat(day).isoformat() == day for day in texts["day"].values)
        and not any(cells[name].null_count for name in SUMS if name not in MAY_BE_UNKNOWN)
        and not any(((column < 0) | (column > LARGEST)).any() for column in sums.values())
        and not (np.isnan(sums["usd"]) & (sums["unpriced_calls"] != sums["calls"])).any()
        and not (sums["unpriced_calls"] > sums["calls"]).any()
        and not (sums["routed_spawns"] > sums["spawns"]).any()
    )
    if not is_sound:
        raise ValueError("not as it was exported")
    texts["person"] = texts["person"]._replace(values=list(map(unescaped, texts["person"].values)))
    return Table(
        _zipped([*(texts[name] for name in ORIGIN), files]),
        Column(texts["day"].values, texts["day"].codes.astype(np.int64)),
        _zipped([texts[name] for name in KIND]),
        np.array(list(sums.values()), np.float64),
    )


def _column(encoded: Any) -> Column:
    return Column(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())


def _zipped(columns: list[Column]) -> Column:
    """One column of tuples."""
    sizes = [len(column.values) for column in columns]
    numbers = np.ravel_multi_index([column.codes for column in columns], sizes)
    distinct, codes = np.unique(numbers, return_inverse=True)
    places = zip(columns, np.unravel_index(distinct, sizes), strict=True)
    parts = [[column.values[code] for code in own.tolist()] for column, own in places]
    return Column(list(zip(*parts, strict=True)), codes)


def _sheet(path: str) -> Table:
    rows = list(sheet_rows(read_text(path, MAX_BYTES) or "", path))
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
