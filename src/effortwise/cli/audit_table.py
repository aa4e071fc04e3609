"""An audit's numbers and rows as plain text. It avoids rich, whose import costs as much as a repeat audit."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width

import click

from effortwise.app.audit.views import Row
from effortwise.support.text import printable

TOKEN_COLUMNS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "written": "cache_write_tokens",
    "cached": "cache_read_tokens",
}
COUNT_COLUMNS = {
    "policies": "policies",
    "spawns": "spawns",
    "unpriced": "unpriced_calls",
    "incomplete": "incomplete_calls",
    "failed": "failures",
}
KEY_ROOM = 40  # other columns give way until a key has this much


def dollars(usd: float | None) -> str:
    if usd is None:
        return "unpriced"
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def percent(share: float | None) -> str:
    if share is None:
        return "-"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def change(profile: Row) -> str:
    """What a profile would do to the bill, with its sign."""
    usd, share = profile["change_usd"], profile["change_share"]
    if usd is None:
        return "unknown"
    if not usd:
        return "no change"
    sign = "+" if usd > 0 else "-"
    amount = f"{sign}{dollars(abs(usd))}".replace(f"{sign}<", f"{'up' if usd > 0 else 'down'} by under ")
    return amount if share is None else f"{amount} ({share:+.1%})"


def cells(text: str) -> int:
    """How wide a terminal draws it."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def table(by: str, rows: Sequence[Row], width: int | None) -> list[str]:
    """A heading and a line for each row. Keys are cut only to fit a `width`."""
    keys = [by, *(printable(row["key"]) for row in rows)]
    columns = [
        ["dollars", *(dollars(row["usd"]) for row in rows)],
        ["share", *(percent(row["share"]) for row in rows)],
        ["calls", *(f"{row['calls']:,}" for row in rows)],
    ]
    if any("routed_share" in row for row in rows):
        columns.append(["routed", *(percent(row["routed_share"]) for row in rows)])
    for title, field in COUNT_COLUMNS.items():
        if any(row.get(field) for row in rows) and all(row.get(field) is not None for row in rows):
            columns.append([title, *(f"{row[field]:,}" for row in rows)])
    tokens = [[title, *(_short(row[field]) for row in rows)] for title, field in TOKEN_COLUMNS.items()]
    room = max(map(cells, keys))
    if width is None or _taken(columns + tokens) + min(room, KEY_ROOM) <= width:
        columns[3:3] = tokens
    if width is None:
        pad = min(room, 2 * KEY_ROOM)
    else:
        while len(columns) > 2 and _taken(columns) + min(room, KEY_ROOM // 2) > width:
            columns.pop()
        pad = min(room, max(width - _taken(columns), 8))
        keys = [_cut(key, pad) for key in keys]
    sizes = [max(map(len, column)) + 2 for column in columns]
    heading, *lines = (
        key + " " * (pad - cells(key)) + "".join(map(str.rjust, values, sizes))
        for key, *values in zip(keys, *columns, strict=True)
    )
    return [click.style(heading, bold=True), *lines]


def _taken(columns: list[list[str]]) -> int:
    return sum(max(map(len, column)) + 2 for column in columns)


def _short(tokens: int) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if tokens >= size * 0.99995:
            return f"{tokens / size:.1f}{suffix}"
    return str(tokens)


def _cut(key: str, room: int) -> str:
    """Drops the middle, as paths and ids differ at either end."""
    kept, short = room, key
    while cells(short) > room:
        kept -= 1
        head = kept // 3
        short = f"{key[:head]}…{key[head - kept :]}"
    return short
