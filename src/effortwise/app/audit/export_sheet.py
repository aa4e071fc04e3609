"""An export read cell by cell: one that a spreadsheet saved again, several joined, or a damaged one."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import islice, repeat
from math import nan

from effortwise.app.audit.export_format import KIND, MAY_BE_UNKNOWN, ORIGIN, READ, SUMS, VERSION, unescaped
from effortwise.support.errors import InputError

LARGEST = 1e15
HEADER_WITHIN = 50  # lines
Key = tuple[str, ...]

_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[ T]00?:00[:.0]*Z?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?: 00?:00[:.0]*)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?")
_AGAIN = "Export it again."


def sheet_rows(text: str, path: str) -> Iterator[tuple[Key, str, Key, list[float]]]:
    """Each row's origin, day, kind and sums. An unknown sum is NaN."""
    rows = list(_cells(text, path))
    days = _days({cells[1 + len(ORIGIN)]: line for line, cells in reversed(rows)}, path)
    amounts = (cells[READ.index("usd")] for _, cells in rows)
    point = "," if any(re.search(r",(\d\d?|\d{4,})\b|\b0,", usd) for usd in amounts) else "."
    for line, (version, *cells) in rows:
        origin, (day, *kind) = cells[: len(ORIGIN)], cells[len(ORIGIN) : -len(SUMS)]
        if not re.fullmatch(rf"{VERSION}([.,]0+)?", version):
            cause = f'format_version is "{version[:20]}", and this effortwise reads {VERSION}. Upgrade it.'
            raise InputError(cause, path, line)
        for name, cell in zip((*ORIGIN, *KIND), (*origin, *kind), strict=True):
            if not cell:
                raise InputError(f"{name} is empty. {_AGAIN}", path, line)
        try:
            sums = dict(zip(SUMS, map(_number, SUMS, cells[-len(SUMS) :], repeat(point)), strict=True))
        except ValueError as error:
            raise InputError(f"{error} {_AGAIN}", path, line) from None
        if sums["usd"] is nan and sums["unpriced_calls"] != sums["calls"]:
            raise InputError(f"usd is empty, though some calls are priced. {_AGAIN}", path, line)
        for part, whole in (("unpriced_calls", "calls"), ("routed_spawns", "spawns")):
            if sums[part] > sums[whole]:
                raise InputError(f"{part} is more than {whole}. {_AGAIN}", path, line)
        yield (unescaped(origin[0]), *origin[1:]), days[day], tuple(kind), list(sums.values())


def _cells(text: str, path: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of READ in each row that holds something, with its line."""
    lines = io.StringIO(text, newline=None)
    start, separator, header = _header(lines, path)
    places = [header.index(_folded(name)) for name in READ]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            line = start + reader.line_num
            if not "".join(cells).strip():
                continue
            if len(cells) <= max(places) or "".join(cells[len(header) :]).strip():
                raise InputError(f"{len(cells)} cells under {len(header)} headings. {_AGAIN}", path, line)
            if not cells[places[READ.index("day")]].strip():
                raise InputError("a row with no day, such as a total. Delete it.", path, line)
            if _folded(cells[places[0]]) != _folded(READ[0]):  # joined files repeat their header
                yield line, [cells[place].strip() for place in places]
    except csv.Error as error:
        raise InputError(f"not CSV: {error}. {_AGAIN}", path, start + reader.line_num) from error


def _header(lines: Iterator[str], path: str) -> tuple[int, str, list[str]]:
    missing, nearest = list(READ), 1
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for separator in ",;\t|":
            names = [_folded(cell) for cell in line[:10_000].split(separator)]
            absent = [name for name in READ if names.count(_folded(name)) != 1]
            if not absent:
                return number, separator, names
            if len(absent) < len(missing):
                missing, nearest = absent, number
    cause = f"needs one column named {', '.join(missing)}. Export it again, or upgrade effortwise."
    raise InputError(cause, path, nearest)


@cache
def _folded(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _number(name: str, cell: str, point: str) -> float:
    if cell.isdecimal() and len(cell) < 16:
        return float(cell)
    if name in MAY_BE_UNKNOWN and cell.lower() in ("", "null", "na", "n/a", "nan"):
        return nan
    text = re.sub(r"[\s$'\u2019]|usd", "", cell.lower())
    if grouped := _GROUPED.fullmatch(text):
        if name != "usd" or not _THOUSANDS_OR_DECIMAL.fullmatch(text):
            text = text.replace(grouped[1], "")
        elif grouped[1] != point:
            raise ValueError(f'usd "{cell[:40]}" can be thousands or have three decimals.')
    text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text) or float(text) > LARGEST or (name != "usd" and float(text) % 1):
        raise ValueError(f'{name} is "{cell[:40]}", which is no {"amount" if name == "usd" else "count"}.')
    return float(text)


def _days(lines: dict[str, int], path: str) -> dict[str, str]:
    """Each written day in ISO form. The whole column tells whether the day or the month comes first."""
    readings = [{cell: _day(cell, day_first) for cell in lines} for day_first in (True, False)]
    whole = [reading for reading in readings if all(reading.values())]
    if whole and whole[0] == whole[-1]:
        return whole[0]
    nearest = max(readings, key=lambda reading: sum(map(bool, reading.values())))
    bad = [cell for cell in lines if (readings[0][cell] != readings[1][cell] if whole else not nearest[cell])]
    cell = min(bad, key=lines.__getitem__)
    cause = "can be day first or month first" if whole else "is no date"
    raise InputError(f'the day "{cell[:40]}" {cause}. Write days as 2026-03-31.', path, lines[cell])


def _day(cell: str, day_first: bool) -> str:
    if (found := _YEAR_FIRST.fullmatch(cell)) and len(cell) >= 8:
        year, month, day = map(int, found.groups())
    elif found := _YEAR_LAST.fullmatch(cell):
        year, month, day = int(found[4].rjust(3, "0").rjust(4, "2")), int(found[1]), int(found[3])
        if day_first or found[2] == ".":
            day, month = month, day
    else:
        return ""
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return ""
