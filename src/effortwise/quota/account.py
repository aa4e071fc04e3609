"""All that is known of one account's quota, and the pressure that it puts on a choice. Pure."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from effortwise.policy.vocabulary import PRESSURES, family
from effortwise.quota.forecast import Forecast, forecast
from effortwise.quota.limits import Limits
from effortwise.quota.readings import MINUTE, Reading, Window, recorded
from effortwise.quota.tracker import Standing, assessed, raised, signs

SHARED = "shared"
STALE = 10 * MINUTE
CLOCK_SLACK = 1  # a host's clock and ours round differently
_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Account(NamedTuple):
    windows: Mapping[str, Window] = _EMPTY
    # Target, then window: when that window opened, and its standing.
    standings: Mapping[str, Mapping[str, tuple[float, Standing]]] = _EMPTY
    unmetered_at: float = 0.0  # the last response that came with no reading, as under an API key

    @property
    def is_unmetered(self) -> bool:
        return self.unmetered_at > max((window.latest.at for window in self.windows.values()), default=0)


class WindowState(NamedTuple):
    reading: Reading
    forecast: Forecast | None
    standing: Standing
    reason: str


class Pressure(NamedTuple):
    state: str  # disabled, not-applicable, unavailable or ready. Only ready can press.
    why: str = ""  # for a state other than ready
    windows: tuple[WindowState, ...] = ()  # the worst first
    target: str = SHARED

    @property
    def tier(self) -> str:
        return PRESSURES[self.windows[0].standing.tier if self.windows else 0]


DISABLED = Pressure("disabled", "limits.enabled is false")
NOT_APPLICABLE = Pressure("not-applicable", "the host reports no quota, as with an API key")


def observed(account: Account, report: Sequence[Reading], now: float) -> Account:
    """The account after a host's report of all its windows. Those that the report lacks are forgotten."""
    # A reading from the future, left by a clock that was wrong, would shut out all that follow.
    known = {name: w for name, w in account.windows.items() if w.latest.at <= now + CLOCK_SLACK}
    if not report or any(window.latest.at > report[0].at for window in known.values()):
        return account
    windows = {r.window: window for r in report if (window := recorded(known.get(r.window), r))}
    return account._replace(windows=windows)


def assess(account: Account, model: str | None, now: float, limits: Limits) -> tuple[Account, Pressure]:
    """The pressure on a choice, for any model or for a fixed one. Only this advances confirmation."""
    pressure = _pressure(account, model, now, limits, advance=True)
    if pressure.state != "ready":
        return account, pressure
    standings = {
        state.reading.window: (account.windows[state.reading.window].opened, state.standing)
        for state in pressure.windows
    }
    return account._replace(standings={**account.standings, pressure.target: standings}), pressure


def look(account: Account, model: str | None, now: float, limits: Limits) -> Pressure:
    """The pressure as last assessed, with any rise that needs no confirmation."""
    return _pressure(account, model, now, limits, advance=False)


def _pressure(account: Account, model: str | None, now: float, limits: Limits, *, advance: bool) -> Pressure:
    if not limits.enabled:
        return DISABLED
    # A family with no window of its own is under the shared ones alone, and follows their tracker.
    target = own if (own := family(model)) and own in account.windows else SHARED
    windows = [w for name, w in account.windows.items() if w.latest.shared or name == target]
    faults = [fault(w.latest, now) for w in windows] or ["there is no reading of a quota window"]
    if why := next(filter(None, faults), None):
        return Pressure("unavailable", why, target=target)
    states = []
    for window in windows:
        ahead = forecast(window, now, limits)
        seen = signs(window.latest.used, ahead, limits)
        opened, standing = account.standings.get(target, _EMPTY).get(window.latest.window, (None, None))
        standing = standing if opened == window.opened and standing else Standing()
        standing = assessed(standing, seen, now, limits) if advance else raised(standing, seen.immediate)
        states.append(WindowState(window.latest, ahead, standing, seen.reason if standing.tier else ""))
    return Pressure("ready", "", tuple(sorted(states, key=_severity, reverse=True)), target)


def _severity(state: WindowState) -> tuple[int, float]:
    return state.standing.tier, state.forecast.projected if state.forecast else state.reading.used


def fault(reading: Reading, now: float) -> str | None:
    """Why a reading cannot be relied on."""
    if reading.resets_at is None:
        return f"the {reading.window} window has no reset time"
    if reading.resets_at <= now:
        return f"the {reading.window} window has reset since the last reading"
    if reading.at > now + CLOCK_SLACK:
        return "the last reading is dated in the future"
    if now - reading.at >= STALE:
        return f"the last reading is over {STALE // MINUTE} minutes old"
    return f"the {reading.window} window reads above 100%" if reading.used > 1 else None
