"""The quota that Codex writes into its rollouts, as readings. Only the ends of the newest files are read."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from effortwise.hosts.codex.logs import folders
from effortwise.hosts.timestamps import epoch
from effortwise.quota.readings import DAY, HOUR, MINUTE, WEEK, Reading, number
from effortwise.support.files import stamp

HOST = "codex"
NEWEST_FILES = 8
MOST_FILES = 64  # when the newest have no reading
TAIL_BYTES = 512 << 10
_LENGTHS = {"primary": 5 * HOUR, "secondary": WEEK}


def newest_reports() -> list[list[Reading]] | None:
    """The latest reports of the account's windows, oldest first. None where Codex has left no log."""
    paths = _newest_first()
    reports: list[list[Reading]] = []
    for count, path in enumerate(paths[:MOST_FILES]):
        if reports and count >= NEWEST_FILES:
            break
        reports += filter(None, map(_report, _tail(path)))
    return sorted(reports, key=lambda report: report[0].at) if paths else None


def _newest_first() -> list[str]:
    # A resumed thread stays in the folder of its first day, so only a file's own time tells.
    paths = (
        f"{folder}{os.sep}{name}"
        for root in folders()
        for folder, _, names in os.walk(root)
        for name in names
        if name.endswith(".jsonl")
    )
    stamped = [(changed, path) for path in paths if (changed := stamp(path)) and changed[1]]
    return [path for _, path in sorted(stamped, reverse=True)]


def _tail(path: str) -> Iterator[bytes]:
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
        yield from (line for line in file.read(TAIL_BYTES).split(b"\n") if b'"rate_limits"' in line)


def _report(line: bytes) -> list[Reading]:
    try:
        row = json.loads(line)
        limits, at = row["payload"]["rate_limits"], number(epoch(row["timestamp"]))
        if at is None or limits.get("limit_id") not in (None, HOST):  # a named pool limits one model only
            return []
        return [one for slot in _LENGTHS if limits.get(slot) and (one := _reading(slot, limits[slot], at))]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []  # a line cut short, or of another shape


def _reading(slot: str, window: dict[str, Any], at: float) -> Reading | None:
    if (percent := number(window.get("used_percent"))) is None:
        return None
    resets_at, resets_in = number(window.get("resets_at")), number(window.get("resets_in_seconds"))
    if resets_at is None and resets_in is not None:
        resets_at = at + resets_in
    length = (number(window.get("window_minutes")) or 0) * MINUTE
    return Reading(_name(length) if length else slot, percent / 100, at, resets_at, length or _LENGTHS[slot])


def _name(length: float) -> str:
    if length == WEEK:
        return "week"
    unit, letter = (DAY, "d") if length % DAY == 0 else (HOUR, "h") if length % HOUR == 0 else (MINUTE, "m")
    return f"{length / unit:.0f}{letter}"
