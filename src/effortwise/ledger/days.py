"""The calendar day of a moment, for many moments."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from typing import Any

DAY = 86_400
EARLIEST, LATEST = 10**6, 10**10  # epoch seconds; a time outside these is no real one


def epoch(timestamp: Any) -> float | None:
    """A log's time, if it is one that has a day in every zone."""
    try:
        moment = datetime.fromisoformat(timestamp)
    except (TypeError, ValueError):
        return None
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return seconds if EARLIEST < seconds < LATEST else None


class Days:
    def __init__(self, zone: tzinfo | None) -> None:
        """No zone is the local one."""
        self._zone = zone
        self._steady_offset = cache(self._offset_all_day)

    def number(self, time: float) -> int:
        """Days since 1970-01-01, in the zone."""
        offset = self._steady_offset(time // DAY)
        return int((time + (self._offset(time) if offset is None else offset)) // DAY)

    def next_change(self, time: float) -> float:
        """A moment before which the day stays the same, both in the zone and in UTC."""
        offset = self._steady_offset(time // DAY)
        if offset is None:
            return time
        return min((time // DAY + 1) * DAY, ((time + offset) // DAY + 1) * DAY - offset)

    def _offset_all_day(self, utc_day: float) -> float | None:
        offset = self._offset(utc_day * DAY)
        return offset if offset == self._offset((utc_day + 1) * DAY) else None

    def _offset(self, time: float) -> float:
        moment = datetime.fromtimestamp(time, UTC).astimezone(self._zone)
        return (moment.utcoffset() or timedelta()).total_seconds()


@cache
def day_name(number: int) -> str:
    return (date(1970, 1, 1) + timedelta(number)).isoformat()
