"""A thread's calls, summed as far as prices and days allow."""

from bisect import bisect_left
from collections.abc import Iterable
from math import inf

import msgspec

from effortwise.ledger.days import DAY, Days
from effortwise.ledger.logs import Call

# Every prompt size past which some published price changes. Stored sums are split at these.
TIER_THRESHOLDS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
_BANDS = (-1, *TIER_THRESHOLDS, inf)
SHORT_CACHE_LIFE, LONG_CACHE_LIFE = 300, 3600  # seconds


class Sum(msgspec.Struct, array_like=True, gc=False):
    """A `types.Spend` with no day: it serves any zone in which `first` and `last` share one."""

    first: float
    last: float
    model: str
    effort: str | None
    provider: str | None
    fast: bool
    advisor: bool
    prompt_size: int = 0
    calls: int = 0
    incomplete_calls: int = 0
    input: int = 0
    output: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0
    after_idle: tuple[int, int] = (0, 0)
    after_switch: tuple[int, int] = (0, 0)


class Rollup(msgspec.Struct, array_like=True, gc=False):
    sums: list[Sum] = []
    failures: list[float] = []  # their times
    pairs: list[tuple[float, str, str | None]] = []  # each change of model or effort, with its time


def roll_up(calls: Iterable[Call], days: Days, since: float = -inf, until: float = inf) -> Rollup:
    """`calls` are all of a thread's, in order of time."""
    rollup = Rollup()
    sums: dict[tuple[object, ...], Sum] = {}
    previous: Call | None = None
    life = SHORT_CACHE_LIFE
    # Most calls join the sum of the one before.
    total, last_kind, until_then, floor, ceiling = (
        Sum(0, 0, "", None, None, False, False),
        None,
        -inf,
        inf,
        inf,
    )
    for call in calls:
        time, model = call.time, call.model
        if call.failed:
            if since <= time < until:
                rollup.failures.append(time)
            continue
        written = call.cache_write_5m + call.cache_write_1h
        if since <= time < until:
            prompt = call.input + written + call.cache_read
            kind = (model, call.effort, call.provider, call.fast, call.advisor)
            if not (time < until_then and floor < prompt <= ceiling and kind == last_kind):
                band = bisect_left(TIER_THRESHOLDS, prompt)
                key = (kind, time // DAY, days.number(time), band)
                total = sums.setdefault(key, Sum(time, time, *kind))
                last_kind, until_then = kind, days.next_change(time)
                floor, ceiling = _BANDS[band], _BANDS[band + 1]
            total.last = time
            total.calls += 1
            total.input += call.input
            total.output += call.output
            total.cache_write_5m += call.cache_write_5m
            total.cache_write_1h += call.cache_write_1h
            total.cache_read += call.cache_read
            if not call.complete:
                total.incomplete_calls += 1
            if prompt > total.prompt_size:
                total.prompt_size = prompt
            if previous is not None and not (call.advisor or call.after_compaction):
                if model != previous.model:
                    total.after_switch = _with_rebuilt(total.after_switch, call, previous)
                elif time - previous.time > life:
                    total.after_idle = _with_rebuilt(total.after_idle, call, previous)
        if not call.advisor:
            if previous is None or model != previous.model or call.effort != previous.effort:
                rollup.pairs.append((time, model, call.effort))
            if written:
                life = LONG_CACHE_LIFE if call.cache_write_1h else SHORT_CACHE_LIFE
            previous = call
    rollup.sums = list(sums.values())
    return rollup


def _with_rebuilt(so_far: tuple[int, int], call: Call, previous: Call) -> tuple[int, int]:
    lost = max(previous.cache_read + previous.cache_write_5m + previous.cache_write_1h - call.cache_read, 0)
    long = min(lost, call.cache_write_1h)  # the API puts one-hour entries first in a prompt
    return so_far[0] + min(lost - long, call.cache_write_5m), so_far[1] + long
