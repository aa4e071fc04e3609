"""Every host's quota as it stands. Looking changes nothing: only a session's choices advance confirmation."""

from typing import Any, NamedTuple

from effortwise.hosts.claude_code import quota as claude_code
from effortwise.hosts.codex import quota as codex
from effortwise.policy.vocabulary import MODELS, PRESSURES
from effortwise.quota.account import NOT_APPLICABLE, Account, Pressure, WindowState, look, observed
from effortwise.quota.limits import Limits
from effortwise.quota.readings import Reading


class HostQuota(NamedTuple):
    host: str
    pressure: Pressure  # of the shared windows
    windows: list[tuple[Reading, WindowState | None]]  # a reading that cannot be relied on has no state
    not_visible: list[str]  # families whose own window, if they have one, the host does not report


def host_quotas(limits: Limits, now: float) -> list[HostQuota]:
    if not limits.enabled:
        return [_host_quota(claude_code.HOST, Account(), limits, now)]
    store = claude_code.account_store()
    account = store.read()
    store.close()
    hidden = [name for name in MODELS[::-1] if account.windows and name not in account.windows]
    quotas = [_host_quota(claude_code.HOST, account, limits, now)._replace(not_visible=hidden)]
    if (reports := codex.newest_reports()) is not None:
        account = Account()
        for report in reports:
            account = observed(account, report, now)
        quotas.append(_host_quota(codex.HOST, account, limits, now))
    return quotas


def _host_quota(host: str, account: Account, limits: Limits, now: float) -> HostQuota:
    pressure = look(account, None, now, limits)
    if pressure.state == "unavailable" and account.is_unmetered:
        pressure = NOT_APPLICABLE
    states = {state.reading.window: state for state in pressure.windows}
    for name in account.windows.keys() & set(MODELS):
        own = look(account, name, now, limits).windows
        states |= {state.reading.window: state for state in own if state.reading.window == name}
    readings = sorted(
        (w.latest for w in account.windows.values()), key=lambda r: (not r.shared, r.length or 0)
    )
    return HostQuota(host, pressure, [(reading, states.get(reading.window)) for reading in readings], [])


def host_json(quota: HostQuota, now: float) -> dict[str, Any]:
    """Times are epoch seconds. What is not known is null."""
    pressure = quota.pressure
    return {
        "host": quota.host,
        "state": pressure.state,
        "pressure": pressure.tier,
        "why": pressure.windows[0].reason if pressure.windows else pressure.why,
        "windows": [_window_json(reading, state, now) for reading, state in quota.windows],
        "not_visible": quota.not_visible,
    }


def _window_json(reading: Reading, state: WindowState | None, now: float) -> dict[str, Any]:
    ahead, pending = (state.forecast, state.standing.pending) if state else (None, None)
    return {
        "window": reading.window,
        "shared": reading.shared,
        "used": round(reading.used, 6),
        "read_at": reading.at,
        "resets_at": reading.resets_at,
        "pressure": PRESSURES[state.standing.tier] if state else None,
        "pending": None if pending is None else PRESSURES[pending],
        "reason": state.reason if state else None,
        "forecast": ahead
        and {
            "method": ahead.method,
            "projected": round(ahead.projected, 4),
            "runs_out_at": None if ahead.runs_out_in is None else round(now + ahead.runs_out_in),
        },
    }
