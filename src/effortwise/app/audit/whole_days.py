"""The period of an export: whole days in UTC, so that exports from any zone and range agree."""

from typing import NamedTuple

from effortwise.app.audit.time_range import TimeRange, time_range
from effortwise.ledger.days import DAY, day_name


class WholeDays(NamedTuple):
    period: TimeRange
    first: str
    last: str
    warnings: list[str]

    def hold(self, day: str) -> bool:
        return self.first <= day <= self.last


def whole_days(since: str | None, until: str | None, tz: str | None) -> WholeDays:
    """Every day that the range touches."""
    asked = time_range(since, until, "UTC")
    first = None if asked.since is None else int(asked.since // DAY)
    last = None if asked.until is None else -int(-asked.until // DAY) - 1
    period = asked._replace(
        since=None if first is None else first * DAY, until=None if last is None else (last + 1) * DAY
    )
    warnings = ["Exports hold whole days in UTC, so --tz is not used."] if tz else []
    if period != asked:
        warnings.append("Exports hold whole days in UTC, so the range was widened to whole days.")
    return WholeDays(
        period, "" if first is None else day_name(first), "9999" if last is None else day_name(last), warnings
    )
