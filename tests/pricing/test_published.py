"""We read genai-prices' data by a private route. These hold it to the package's public answers."""

import re
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers
from pytest import approx

from effortwise.pricing import price_list, published
from effortwise.pricing.listings import data_file
from effortwise.pricing.model_ids import RELEASES, plain_claude
from effortwise.pricing.prices import Prices, Tokens

CALLS = (Tokens(11, 130, 1700, 1900, 23_000), Tokens(1100, 130, 170_000, 19_000, 230_000))
FAST = ({"speed": "fast"}, {"service_tier": "fast"}, {"service_tier": "priority"})
MODELS = {provider.id: provider.models for provider in providers}


def their_cost(model, provider, tokens, day, context=None):
    usage = Usage(
        input_tokens=tokens.prompt,
        output_tokens=tokens.output,
        cache_write_tokens=tokens.cache_write_5m + tokens.cache_write_1h,
        cache_write_1h_tokens=tokens.cache_write_1h,
        cache_read_tokens=tokens.cache_read,
    )
    noon = datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)
    price = calc_price(
        usage, model, provider_id=provider, genai_request_timestamp=noon, price_context=context
    )
    return float(price.total_price)


def days_that_matter(listing):
    return {"2025-01-01", "2027-01-01", *(period.since for period in listing.periods[1:])}


@pytest.mark.parametrize(
    "provider", ["anthropic", "aws", "openai", "zai", "google", "x-ai", "deepseek", "moonshotai", "mistral"]
)
def test_every_model_costs_what_the_package_says(provider):
    compared = 0
    for entry in MODELS[provider]:
        if not entry.is_match(model := entry.id.lower()):
            continue
        listing = published.find(data_file(), model, provider)
        offered = [variant.when for variant in entry.price_variants or ()]
        fast_context = next((when for when in FAST if when in offered), None)
        for day in days_that_matter(listing):
            for fast, context in ((False, None), (True, fast_context)):
                rates = listing.rates(day, fast)
                for tokens in CALLS:
                    if rates and (cost := rates.cost(tokens)) is not None:
                        assert cost == approx(their_cost(model, provider, tokens, day, context)), (model, day)
                        compared += 1
    assert compared >= len(MODELS[provider])


def test_no_claude_model_is_lost_to_our_stricter_matching():
    prices = Prices()
    for entry in MODELS["anthropic"]:
        if re.search("haiku|sonnet|opus|fable|mythos", entry.id):
            ours = prices.cost(entry.id, CALLS[1], "2027-01-01")
            assert ours == approx(their_cost(entry.id, None, CALLS[1], "2027-01-01")), entry.id


def test_every_recent_claude_model_has_a_release_day_and_a_regional_price():
    dated = {model for models in RELEASES.values() for model in models.values()}
    listed = {plain_claude(entry.id) for entry in MODELS["anthropic"]} - {None}
    recent = {model for model in listed if model.split("-")[1] in RELEASES}
    assert recent <= dated <= listed
    prices = Prices()
    for model in recent:
        ids = (f"us.anthropic.{model}-v1:0", model)
        regional, plain = (prices.cost(name, CALLS[0], "2027-01-01") for name in ids)
        assert round(regional / plain, 6) in (1, 1.1), model


def test_every_provider_is_read_whole_without_the_package(monkeypatch):
    monkeypatch.delattr(price_list, "_imported")
    read = price_list.providers(data_file())
    for provider in providers:
        for clause in ("model_match", "provider_match"):
            assert hasattr(read[provider.id], clause) == bool(getattr(provider, clause))
        assert len(price_list.models(data_file(), provider.id)) == len(provider.models)


def test_data_in_another_layout_is_read_through_the_package(tmp_path):
    (changed := tmp_path / "data.py").write_text("from .elsewhere import providers\n")
    for model in ("claude-opus-4-6", "claude-opus-5-6", "gpt-5.5", "deepseek-chat"):
        assert published.find(str(changed), model, "") == published.find(data_file(), model, "") is not None
