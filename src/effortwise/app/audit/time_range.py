"""The period that an audit covers, from what a person types."""

import re
import time
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from effortwise.support.errors import InputError

_AGO = re.compile(r"(\d+) ?(h|hours?|d|days?|w|weeks?)")
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)")
_OFFSET = re.compile(r"(?:utc)?([+-])(\d\d?)(?::?([0-5]\d))?")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_HOUR = 3600


class TimeRange(NamedTuple):
    since: float | None = None  # epoch seconds, included
    until: float | None = None  # excluded
    zone: tzinfo | None = None  # None is the system's, with its changes of clock

    def described(self) -> dict[str, str | None]:
        return {
            "since": self._written(self.since),
            "until": self._written(self.until),
            "zone": str(self.zone) if self.zone else "local",
        }

    def _written(self, moment: float | None) -> str | None:
        if moment is None:
            return None
        return datetime.fromtimestamp(moment, UTC).astimezone(self.zone).isoformat(timespec="seconds")


def time_range(since: str | None, until: str | None, tz: str | None, now: float | None = None) -> TimeRange:
    zone = None if tz is None else _zone(tz.strip())
    now = time.time() if now is None else now
    start = None if since is None else _moment("--since", since, zone, now)
    end = None if until is None else _moment("--until", until, zone, now)
    if since and until and start is not None and end is not None and start >= end:
        raise InputError(f"--since {since} is not before --until {until}. Give the earlier one to --since.")
    return TimeRange(start, end, zone)


def _moment(option: str, written: str, zone: tzinfo | None, now: float) -> float:
    text = written.strip().lower()
    try:
        if (ago := _AGO.fullmatch(text)) and ago[2].startswith("h"):
            moment = now - int(ago[1]) * _HOUR
        elif ago:
            # By the calendar, as a day with a change of clock is not 24 hours long.
            days = int(ago[1]) * (7 if ago[2].startswith("w") else 1)
            moment = (datetime.fromtimestamp(now, zone) - timedelta(days)).timestamp()
        elif day := _day(text, datetime.fromtimestamp(now, zone).date()):
            day += timedelta(1 if option == "--until" else 0)
            moment = datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()
        else:
            stated = datetime.fromisoformat(text.upper())
            moment = stated.replace(tzinfo=stated.tzinfo or zone).timestamp()
        datetime.fromtimestamp(moment, UTC).astimezone(zone)  # refuses what no calendar holds
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f'{option} "{written[:80]}" is no date or time. Write 2026-03-31, "2026-03-31 14:00", today or 7d.'
        ) from None
    return moment


def _day(text: str, today: date) -> date | None:
    if text in _DAYS_AGO:
        return today - timedelta(_DAYS_AGO[text])
    found = _DATE.fullmatch(text)
    return date(*(int(part) for part in found.groups() if part)) if found else None


def _zone(name: str) -> tzinfo:
    from datetime import timezone
    from zoneinfo import ZoneInfo, available_timezones

    if name.lower() in ("utc", "z"):
        return UTC
    try:
        if offset := _OFFSET.fullmatch(name.lower()):
            span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(-span if offset[1] == "-" else span)
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return ZoneInfo(known)
    raise InputError(
        f'--tz "{name[:80]}" is no time zone. Write a name such as Europe/Berlin, UTC or +05:30.'
    )
