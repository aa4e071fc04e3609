"""One window's tier: thresholds, hysteresis and confirmation. A tier is an index into PRESSURES."""

from typing import NamedTuple

from effortwise.quota.forecast import Forecast
from effortwise.quota.limits import Limits
from effortwise.quota.readings import MINUTE

NONE, CAUTION, CRITICAL = range(3)


class Standing(NamedTuple):
    tier: int = NONE
    pending: int | None = None  # a tier that awaits confirmation: a rise if above `tier`, else a fall
    since: float = 0.0


class Signs(NamedTuple):
    """What a window's usage and forecast call for."""

    immediate: int
    wanted: int
    held: tuple[bool, bool, bool]  # for each tier, whether a window that has it keeps it
    reason: str


def signs(used: float, ahead: Forecast | None, limits: Limits) -> Signs:
    projected, early = (ahead.projected, ahead.early) if ahead else (-1.0, -1.0)
    weighted = ahead is not None and ahead.method == "weighted"
    runs_out_in = ahead.runs_out_in if ahead and weighted else None
    soon = runs_out_in is not None and runs_out_in <= limits.exhaust_minutes * MINUTE
    immediate = _highest(used >= limits.caution_used, soon or used >= limits.critical_used)
    foreseen = _highest(early >= limits.caution_projected, projected >= limits.critical_projected)
    margin = limits.hysteresis
    holds_caution = used >= limits.caution_used - margin or projected > limits.exit_projected
    holds_critical = (
        immediate == CRITICAL
        or used >= limits.critical_used - margin
        or (ahead is not None and projected > limits.critical_projected - margin)
    )
    method = "forecast" if weighted else "pace"
    reason = "runs out soon" if soon else "used" if immediate or not ahead else method
    return Signs(immediate, max(immediate, foreseen), (True, holds_caution, holds_critical), reason)


def _highest(caution: bool, critical: bool) -> int:
    return CRITICAL if critical else CAUTION if caution else NONE


def raised(standing: Standing, immediate: int) -> Standing:
    """The standing with what needs no confirmation."""
    if immediate <= standing.tier:
        return standing
    still_rising = standing.pending is not None and standing.pending > immediate
    return standing._replace(tier=immediate) if still_rising else Standing(immediate)


def assessed(standing: Standing, seen: Signs, now: float, limits: Limits) -> Standing:
    tier, pending, since = raised(standing, seen.immediate)
    confirmed = now - since >= limits.confirm_minutes * MINUTE
    if seen.wanted > tier:
        if pending is None or pending < tier:
            return Standing(tier, seen.wanted, now)
        target = min(pending, seen.wanted)
        if not confirmed:
            return Standing(tier, target, since)
        return Standing(target, seen.wanted, now) if seen.wanted > target else Standing(target)
    if seen.wanted == tier or seen.held[tier]:
        return Standing(tier)
    target = CAUTION if tier == CRITICAL and seen.held[CAUTION] else seen.wanted
    if pending is None or pending > tier:
        return Standing(tier, target, now)
    target = max(pending, target)
    return Standing(target) if confirmed else Standing(tier, target, since)
