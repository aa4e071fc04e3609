import pytest
from helpers.quota import mod_reading

from effortwise.app.engine.quota_watch import QuotaWatch
from effortwise.app.engine.session import Session

NOW = 1_800_000_000


@pytest.fixture
def start(project):
    def start(minute=0):
        session = Session()
        session.refresh({"id": "s", "transcript": "t", "root": str(project), "settings": {}})
        return QuotaWatch(session, lambda: NOW + minute * 60), session

    return start


def reading(minute=0, reset=60, **percents):
    return mod_reading(NOW + minute * 60, NOW + reset * 60, **percents)


def test_a_change_of_pressure_is_told_once_with_what_it_changes(start):
    watch, session = start()
    watch.observe(reading(-1, five_hour=86, seven_day=10))
    assert watch.status().startswith("quota critical: 5h 86%, resets ")
    assert session.take_lines() == []
    assert [watch.pressure(), watch.pressure("opus"), watch.pressure()] == ["critical"] * 3
    (notice,) = session.take_lines()
    assert "sweep work on haiku" in notice
    watch.observe(reading(reset=300, five_hour=1))
    assert (watch.pressure(), len(session.take_lines())) == ("none", 1)


def test_a_forecast_is_confirmed_across_a_restart(start):
    watch, _ = start()
    watch.observe(reading(reset=240, five_hour=34))
    assert (watch.pressure(), start(5)[0].pressure(), start(10)[0].pressure()) == ("none", "critical", "none")


def test_an_api_key_ignores_the_accounts_readings(start, monkeypatch):
    subscribed, keyed = start()[0], start()[0]
    subscribed.observe(reading(-1, five_hour=86))
    keyed.observe(reading())
    assert (keyed.pressure(), keyed.status(), subscribed.pressure()) == ("none", "", "critical")
    assert start()[0].pressure() == "none"  # with no response yet, it may be either
    subscribed.observe(reading(five_hour=87))
    assert start()[0].pressure() == "critical"
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    assert start()[0].pressure() == "none"


@pytest.mark.parametrize(
    "message", [reading(-10, five_hour=86), reading(five_hour="a"), {"rateLimits": [3], "at": 1}]
)
def test_a_stale_or_senseless_reading_is_unknown(start, message):
    watch, _ = start()
    watch.observe(message)
    assert (watch.pressure(), watch.status()[:13]) == ("none", "quota unknown")


def test_limits_are_read_at_every_choice(start, project):
    watch, _ = start()
    watch.observe(reading(five_hour=86))
    assert watch.pressure() == "critical"
    (project / ".pi").mkdir()
    (project / ".pi" / "quota-pressure.json").write_text('{"limits": {"enabled": false}}')
    assert (watch.pressure(), watch.status()) == ("none", "")


def test_a_large_cold_cache_is_priced_once(start):
    watch, session = start()
    session.config = session.config._replace(prices={"mine": {"cache_write_1h": 10, "cache_read": 0.5}})
    for tokens, model in ((9000, "mine"), (200_000, "mine"), (200_000, "mine"), (300_000, "no-such")):
        watch.cache_cold({"tokens": tokens, "ttl": "1h", "model": model})
    priced, unpriced = session.take_lines()
    assert "200,000 tokens again, about $2.00 at API prices instead of $0.10" in priced
    assert "no price" in unpriced and "$" not in unpriced
