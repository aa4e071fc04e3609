import time
from datetime import datetime

import pytest

from effortwise.app.audit.time_range import time_range
from effortwise.support.errors import InputError

BERLIN = "Europe/Berlin"


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("day", "zone", "start", "hours"),
    [
        ("2026-03-29", BERLIN, "2026-03-28T23:00Z", 23),
        ("2026-10-25", "europe/berlin", "2026-10-24T22:00Z", 25),
        ("2026-09-06", "America/Santiago", "2026-09-06T04:00Z", 23),  # it has no midnight
        ("20260801", "+05:30", "2026-07-31T18:30Z", 24),
        (" 2026/8/1 ", "utc", "2026-08-01T00:00Z", 24),
    ],
)
def test_a_date_covers_its_whole_day(day, zone, start, hours):
    assert time_range(day, day, zone)[:2] == (at(start), at(start) + hours * 3600)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-03-29 14:00", "2026-03-29T12:00Z"),
        ("2026-03-29t14:00z", "2026-03-29T14:00Z"),
        ("2026-03-29T14:00-04:00", "2026-03-29T18:00Z"),
        ("7d", "2026-03-23T11:00Z"),
        ("1 Week", "2026-03-23T11:00Z"),
        ("48h", "2026-03-28T10:00Z"),
        ("today", "2026-03-29T22:00Z"),
        ("yesterday", "2026-03-28T23:00Z"),
    ],
)
def test_times_are_read_across_a_change_of_clock(written, meant):
    assert time_range(written, None, BERLIN, now=at("2026-03-30T10:00Z")).since == at(meant)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change a process's zone")
def test_the_system_zone_has_its_offset_of_that_day(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        described = time_range("2026-01-10", "2026-07-10", None).described()
    time.tzset()
    assert list(described.values()) == ["2026-01-10T00:00:00-05:00", "2026-07-11T00:00:00-04:00", "local"]


@pytest.mark.parametrize(
    "written", ["", "soon", "2026-02-30", "03/04/2026", "7", "9" * 30 + "h", "9999-12-31"]
)
def test_what_is_no_time_is_refused_with_examples(written):
    with pytest.raises(InputError, match=r"--until .* Write 2026"):
        time_range(None, written, "UTC")


@pytest.mark.parametrize("zone", ["", "Mars/Olympus", "Europe", "../x", "+99"])
def test_what_is_no_zone_is_refused(zone):
    with pytest.raises(InputError, match="no time zone"):
        time_range(None, None, zone)


def test_a_backward_range_is_refused():
    with pytest.raises(InputError, match="not before"):
        time_range("2026-08-02", "2026-08-01", None)
