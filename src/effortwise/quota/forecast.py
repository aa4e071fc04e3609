"""Where a window's usage is heading."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from effortwise.quota.limits import Limits
from effortwise.quota.readings import HOUR, MINUTE, Window, samples

LONGEST_RECENT_GAP = 30 * MINUTE
EARLY = 0.9  # of the time to the reset


class Forecast(NamedTuple):
    method: str  # "weighted", or "pace" while the history is too short
    projected: float  # usage at the reset
    early: float  # usage a little before it; the same as `projected` by pace
    runs_out_in: float | None  # seconds


def forecast(window: Window, now: float, limits: Limits) -> Forecast | None:
    used, length, resets_at = window.latest.used, window.latest.length, window.latest.resets_at
    if not length or not resets_at:
        return None
    left = resets_at - now
    if _is_warm(window, length, now, limits) and (both := rates(window, now, limits)):
        return _weighted(used, left, min(HOUR, length / 5), *both)
    elapsed = min(max(1 - left / length, 0), 1)
    if not elapsed or elapsed < limits.warmup_min_elapsed or used < limits.warmup_min_used:
        return None
    projected = used / elapsed
    runs_out_in = max(elapsed * length * (1 - used) / used, 0) if projected >= 1 else None
    return Forecast("pace", projected, projected, runs_out_in)


def rates(window: Window, now: float, limits: Limits) -> tuple[float, float] | None:
    """The sustained and the recent rate of use, per second."""
    since, half_life = now - limits.sustained_lookback_hours * HOUR, limits.sustained_half_life_hours * HOUR
    if (sustained := _rate(window.history, since, half_life, math.inf)) is None:
        return None
    since, half_life = now - limits.recent_lookback_minutes * MINUTE, limits.recent_half_life_minutes * MINUTE
    recent = _rate(window.history, since, half_life, LONGEST_RECENT_GAP)
    return sustained, sustained if recent is None else recent


def _is_warm(window: Window, length: float, now: float, limits: Limits) -> bool:
    times, _ = samples(window.history)
    return (
        len(times) >= limits.warmup_readings
        and times[-1] - times[0] >= min(limits.warmup_span_minutes * MINUTE, length / 10)
        and now - times[-1] <= limits.stale_minutes * MINUTE
    )


def _weighted(used: float, left: float, fade: float, sustained: float, recent: float) -> Forecast:
    def usage_after(seconds: float) -> float:
        return used + sustained * seconds + (recent - sustained) * fade * (1 - math.exp(-seconds / fade))

    projected = usage_after(left)
    runs_out_in = None if projected < 1 else 0 if used >= 1 else _when_full(usage_after, left)
    return Forecast("weighted", projected, usage_after(EARLY * left), runs_out_in)


def _when_full(usage_after: Callable[[float], float], late: float) -> float:
    soon = 0.0
    while late - soon > 0.1:
        middle = (soon + late) / 2
        soon, late = (middle, late) if usage_after(middle) < 1 else (soon, middle)
    return late


def _rate(history: bytes, since: float, half_life: float, longest_gap: float) -> float | None:
    """The weighted mean of the slopes between samples.

    Ages count from the last sample, as a factor common to all weights cancels out. So only the
    interval that `since` cuts depends on the clock, and the sums over the others can be kept.
    """
    times, usage = samples(history)
    first = bisect_right(times, since)
    if not half_life or first == len(times):
        return None
    total, weights = _whole_intervals(history, first, half_life, longest_gap)
    if first and (gap := times[first] - times[first - 1]) <= longest_gap:
        weight = (times[first] - since) * math.exp2(((times[first] + since) / 2 - times[-1]) / half_life)
        total += weight * max(usage[first] - usage[first - 1], 0) / gap
        weights += weight
    return total / weights if weights else None


@lru_cache(maxsize=8)
def _whole_intervals(history: bytes, first: int, half_life: float, longest_gap: float) -> tuple[float, float]:
    times, usage = samples(history)
    total = weights = 0.0
    last = times[-1]
    for (start, before), (end, after) in pairwise(zip(times[first:], usage[first:], strict=True)):
        if end - start <= longest_gap:
            decay = math.exp2(((start + end) / 2 - last) / half_life)
            total += decay * (after - before)  # never negative: a sample is at least the one before it
            weights += decay * (end - start)
    return total, weights
