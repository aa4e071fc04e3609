"""What a host reports of a quota window, and the history kept of it. Times are epoch seconds."""

import math
import struct
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

MINUTE, HOUR, DAY = 60, 3600, 86400
WEEK = 7 * DAY
BUCKET = 5 * MINUTE
NEW_WINDOW_FALL = 0.05 - 1e-9  # 0.30 - 0.25 is just under 0.05 in floating point
LAST_TIME = 1 << 34  # centuries away, and still a date that can be printed
SAMPLE = struct.Struct("dd")


class Reading(NamedTuple):
    window: str  # "5h", "week", or a model family's name
    used: float  # a fraction of the allowance
    at: float
    resets_at: float | None = None
    length: float | None = None  # without it there is no forecast
    shared: bool = True  # whether it limits every model


class Window(NamedTuple):
    latest: Reading
    opened: float  # when its first reading was taken, which tells it from the window before a reset
    history: bytes  # packed samples, so that a week of them loads in microseconds


def number(value: object) -> float | None:
    """A host's figure, if it is one."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= LAST_TIME else None


def samples(history: bytes) -> tuple[Sequence[float], Sequence[float]]:
    """The times, and the usage at each."""
    values = memoryview(history).cast("d")
    return values[::2], values[1::2]


def recorded(window: Window | None, reading: Reading) -> Window | None:
    """The window with one more reading."""
    if not math.isfinite(reading.used + reading.at) or (window and reading.at < window.latest.at):
        return window
    if window is None or _is_new(window.latest, reading):
        return Window(reading, reading.at, SAMPLE.pack(reading.at, reading.used))
    times, usage = samples(window.history)
    first = bisect_left(times, reading.at - WEEK)
    end = len(times) - (times[-1] // BUCKET == reading.at // BUCKET)
    kept = window.history[first * SAMPLE.size : end * SAMPLE.size]
    return Window(reading, window.opened, kept + SAMPLE.pack(reading.at, max(reading.used, usage[-1])))


def _is_new(latest: Reading, reading: Reading) -> bool:
    moved = abs(reading.resets_at - latest.resets_at) if reading.resets_at and latest.resets_at else 0
    return moved > MINUTE or latest.used - reading.used >= NEW_WINDOW_FALL
