import json

import pytest
from pytest import approx

from effortwise.pricing.prices import Prices, Tokens

DAY = "2027-01-01"
ARN = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/k3x9"


def output_rate(model, own=None, day=DAY, **options):
    """Dollars per million output tokens."""
    return Prices(own or {}).cost(model, Tokens(output=1_000_000), day, **options)


@pytest.mark.parametrize(
    ("alias", "model", "prompt", "per_million"),
    [
        ("haiku", "claude-haiku-5-5", 100_000, (0.1, 0.5, 0.125, 0.2, 0.01)),
        ("haiku", "claude-haiku-5-5", 100_001, (0.5, 2.5, 0.625, 1, 0.05)),
        ("sonnet", "claude-sonnet-5-6", 900_000, (2, 10, 2.5, 4, 0.1)),
        ("opus[1m]", "claude-opus-5-6", 0, (4, 20, 5, 8, 0.2)),
        ("Fable", "claude-fable-5-2", 1, (8, 40, 10, 16, 0.2)),
    ],
)
def test_rates_equal_the_clients_own(alias, model, prompt, per_million):
    prices = Prices()
    assert prices.model_for(alias, DAY) == model
    assert prices.rates(alias, DAY) == prices.rates(model, DAY)
    assert [rate * 1e6 for rate in prices.rates(model, DAY).tier(prompt)[1:]] == approx(per_million)


@pytest.mark.parametrize(
    ("model", "provider", "rate"),
    [
        ("claude-opus-5", None, 25),
        ("claude-opus-5-5", None, 20),
        ("claude-opus-4-20250514", None, 75),
        ("claude-3-5-haiku-20241022", None, 4),
        (" Claude-Opus-4-8[1M]", None, 25),
        ("global.anthropic.claude-opus-4-7-v1:0", None, 25),
        ("anthropic.claude-3-5-sonnet-20241022-v2:0", "amazon-bedrock", 15),
        ("us.anthropic.claude-opus-4-8-v1:0[1m]", None, 27.5),
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", None, 5.5),
        ("arn:aws:bedrock:us-west-2:1:inference-profile/us.anthropic.claude-opus-4-6-v1", None, 27.5),
        ("claude-opus-5-5@20260922", "google-vertex", 20),
        ("claude-3-5-sonnet-v2@20241022", None, 15),
        ("projects/p/locations/global/publishers/anthropic/models/claude-opus-4-1@20250805", None, 75),
        ("anthropic/claude-sonnet-4.6", "openrouter", 15),
        ("claude-opus-4.5", "github-copilot", 25),
        ("claude-opus-4-5-thinking", "google-antigravity", 25),
        ("sonnet:high", "anthropic", 10),
        ("claude-opus-4-8-fast", None, 50),
        ("anthropic/claude-opus-4.6-fast", "openrouter", 150),
        ("GLM-4.7", None, 2.2),
        ("glm-5.3[1m]", "zai", 4.4),
        ("glm-5.3-flash", "anthropic", 0.5),
        ("gpt-5.2-codex", "openai-codex", 14),
        ("gpt-5.2-20251211", "azure-openai-responses", 14),
        ("gpt-5.2", "a-company-proxy", 14),
        ("gpt-5.2-fast", None, 28),
        ("codex-mini-latest", None, 6),
        ("grok-code-fast-1", "xai", 1.5),
        ("grok-4-fast", "xai", 0.5),
        ("<synthetic>", None, 0),
    ],
)
def test_each_spelling_of_a_model_gets_its_price(model, provider, rate):
    assert output_rate(model, provider=provider) == approx(rate)


@pytest.mark.parametrize(
    "model",
    [
        *("claude-opus-9", "claude-opus-4-10", "claude-opus-5.60", "claude-sonnet-4-5-turbo", "claude-20"),
        *("us.anthropic.claude-opus-5-9-v1:0", "claude-haiku-4-5-fast", "gpt-5.99", "gpt-9", "glm-9"),
        *(ARN, "", "inherit", "opusplan", "my-model", "\ud800"),
        pytest.param("x" * 100_000, id="endless"),
    ],
)
def test_an_unknown_model_is_unpriced(model):
    assert output_rate(model) is None


def test_fast_mode_has_its_own_price_or_none():
    models = ("claude-opus-4-6", "claude-opus-4-7", "claude-opus-4-8", "claude-sonnet-4-6", "glm-5")
    assert [output_rate(model, fast=True) for model in models] == approx([150, 150, 50, None, None])


def test_one_hour_writes_cost_more_than_five_minute_ones():
    tokens = Tokens(cache_write_5m=600_000, cache_write_1h=400_000)
    assert Prices().cost("claude-opus-4-8", tokens, DAY) == approx(7.75)


def test_the_whole_prompt_picks_the_tier_that_held_on_the_day():
    tokens = Tokens(input=1, cache_write_5m=1, cache_write_1h=1, cache_read=199_998, output=1_000_000)
    before, after = (Prices().cost("claude-opus-4-6", tokens, day) for day in ("2026-03-12", "2026-03-13"))
    assert (before, after) == approx((37.7, 25.1), abs=0.001)


def test_tokens_summed_by_tier_cost_what_their_calls_do():
    rates, call = Prices().rates("haiku", DAY), Tokens(60_000, 5, 6, 7, 8)
    summed = Tokens(*(count * 10 for count in call))
    assert rates.tier(call.prompt).cost(summed) == approx(rates.cost(call) * 10)


def test_an_alias_means_the_newest_model_of_its_day():
    prices = Prices()
    assert prices.model_for("opus", "2026-02-04") == "claude-opus-4-5"
    assert prices.model_for("opus", "2026-02-05") == "claude-opus-4-6"
    assert prices.model_for("fable", "2026-02-05") is prices.model_for("gpt", DAY) is None
    assert output_rate("haiku", day="2026-02-05") == approx(5)


def test_the_dearest_family_ignores_own_prices():
    prices = Prices({"*": {"input": 0, "output": 0}})
    assert prices.dearest(DAY) == Prices().rates("claude-fable-5-2", DAY)
    assert prices.dearest("2026-03-20") == Prices().rates("claude-opus-4-6", DAY)
    assert prices.dearest("1970-01-01").cost(Tokens(output=1)) > 0


def test_a_mapped_model_takes_every_price_of_the_other():
    own = {"ARN:*/k3x9": {"like": "claude-opus-4-8"}}
    assert (output_rate(ARN, own), output_rate(f"{ARN}[1m]", own, fast=True)) == approx((25, 50))


def test_own_rates_beat_the_list_under_every_spelling():
    own = {"claude-opus-5-6": {"input": 1, "output": 2}}
    for model in ("opus", "claude-opus-5-6[1m]", "us.anthropic.claude-opus-5-6-v1:0"):
        assert output_rate(model, own) == approx(2)


def test_what_own_rates_leave_out_is_unpriced():
    own = {"local-*": {"input": 0, "output": 3}}
    assert Prices(own).cost("local-a", Tokens(input=9), DAY) == 0
    assert Prices(own).cost("local-a", Tokens(input=9, cache_read=1), DAY) is None
    assert output_rate("local-a", own, fast=True) is None
    own["local-a-fast"] = {"input": 0, "output": 7}
    assert (output_rate("local-a", own), output_rate("local-a", own, fast=True)) == approx((3, 7))


def test_a_glob_prices_a_model_whose_name_ends_in_fast():
    assert output_rate("local-a-fast", {"local-*": {"input": 0, "output": 3}}) == approx(3)


def test_mappings_that_go_round_in_a_circle_end():
    own = {"a": {"like": "b"}, "b": {"like": "a"}, "claude-*": {"like": "claude-opus-5"}}
    assert (output_rate("a", own), output_rate("claude-opus-9", own)) == approx((None, 25))


def test_public_transcripts_cost_what_was_counted_independently(shared_data):
    expected = json.loads((shared_data / "transcripts-expected.json").read_text())
    for model, row in expected["claude"]["models"].items():
        hour = row["cache_write_1h_tokens"]
        writes = (row["cache_write_tokens"] - hour, hour)
        tokens = Tokens(row["input_tokens"], row["output_tokens"], *writes, row["cache_read_tokens"])
        assert Prices().rates(model, DAY).tiers[0].cost(tokens) == approx(row["usd"], abs=1e-5), model
    assert all(output_rate(model) for host in ("codex", "pi") for model in expected[host]["models"])
