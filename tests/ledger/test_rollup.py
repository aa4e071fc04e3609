from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from genai_prices.data import providers
from helpers.claude_rows import SONNET, START, prompt, reply, row, write
from hypothesis import given
from hypothesis import strategies as st

from effortwise.app.audit.history import read_history
from effortwise.ledger.days import Days, day_name
from effortwise.ledger.rollup import TIER_THRESHOLDS


def test_sums_are_split_at_every_published_tier():
    models = (model for provider in providers for model in provider.models)
    dated = (model.prices if isinstance(model.prices, list) else [model] for model in models)
    prices = (price for periods in dated for period in periods for price in vars(period.prices).values())
    assert {tier.start for price in prices for tier in getattr(price, "tiers", ())} == set(TIER_THRESHOLDS)


def test_a_long_prompt_is_not_summed_with_a_short_one(home):
    rows = (reply(str(size), usage={"input_tokens": size}) for size in (200_000, 200_001, 200_002))
    write(home / ".claude/projects/p/s.jsonl", prompt(), *rows)
    assert [(one.prompt_size, one.calls) for one in read_history([]).spends] == [(200_000, 1), (200_002, 2)]


@given(st.floats(1.77e9, 1.775e9), st.sampled_from(["America/Santiago", "Asia/Kathmandu", "America/Havana"]))
def test_a_day_is_the_zones_own(time, name):
    zone = ZoneInfo(name)
    assert (
        day_name(Days(zone).number(int(time))) == datetime.fromtimestamp(int(time), zone).date().isoformat()
    )


def test_days_and_ranges_are_exact_in_a_zone_other_than_the_scans(home):
    write(home / ".claude/projects/p/s.jsonl", prompt(), *(reply(str(n), 1, n * 3600) for n in range(10)))
    read_history([], zone=timezone(timedelta()))
    spends = read_history(
        [], zone=timezone(timedelta(hours=9.5)), since=START + 3600, until=START + 7 * 3600
    ).spends
    assert [(one.day, one.price_day[-2:], one.calls) for one in spends] == [
        ("2026-08-01", "01", 4),
        ("2026-08-02", "01", 2),
    ]


def test_only_tokens_that_were_cached_count_as_rebuilt(home):
    def call(at, written, read=0, **options):
        return reply(
            str(at),
            at=at,
            usage={"cache_creation_input_tokens": written, "cache_read_input_tokens": read},
            **options,
        )

    idle, switch = call(1000, 950, 100), call(1010, 1100, model=SONNET)
    compacted = (row("system", subtype="compact_boundary"), call(9000, 500))
    write(
        home / ".claude/projects/p/s.jsonl", prompt(), call(1, 900), call(200, 1000), idle, switch, *compacted
    )
    rebuilt = [(one.rebuilt_after_idle, one.rebuilt_after_switch) for one in read_history([]).spends]
    assert rebuilt == [((900, 0), (0, 0)), ((0, 0), (1050, 0))]
