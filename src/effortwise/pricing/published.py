"""Finds a model in genai-prices' list. A test holds the results equal to the package's own `calc_price`."""

import datetime
import re
from types import SimpleNamespace
from typing import Any

from effortwise.pricing import price_list
from effortwise.pricing.rates import MILLION, Listing, Period, Rates, Tier

_FAST = ({"speed": "fast"}, {"service_tier": "fast"}, {"service_tier": "priority"})
_NOON = datetime.time(12, tzinfo=datetime.UTC)  # stands for the day, where a price depends on the hour
_SELLERS = {"zhipuai": "zai"}  # coding agents reach GLM through Z.ai, not its mainland service
# For each kind of token, the keys that may hold its rate. The first that is given counts.
_RATE_KEYS = (
    ("input_mtok",),
    ("output_mtok",),
    ("cache_write_5m_mtok", "cache_write_mtok", "input_mtok"),
    ("cache_write_1h_mtok", "cache_write_mtok", "input_mtok"),
    ("cache_read_mtok", "input_mtok"),
)


def find(data_file: str, model: str, provider: str) -> Listing | None:
    """The model's listing with that provider, or else with its maker."""
    providers = price_list.providers(data_file)
    named = providers.get(provider) or _first(providers, "provider_match", provider)
    bare = model.rpartition("/")[2]
    maker = providers["openai"] if bare.startswith("codex-") else _first(providers, "model_match", bare)
    for seller, name in ((named, model), (maker and providers.get(_SELLERS.get(maker.id, maker.id)), bare)):
        for spelling in dict.fromkeys((name, re.sub(r"-(20\d\d)(\d\d)(\d\d)$", r"-\1-\2-\3", name))):
            for entry in price_list.models(data_file, seller.id) if seller else ():
                if _matches(entry.match, spelling):
                    return _listing(entry)
    return None


def _first(providers: dict[str, Any], clause: str, text: str) -> Any:
    return next((one for one in providers.values() if _matches(getattr(one, clause, None), text)), None)


def _matches(clause: Any, text: str) -> bool:
    match next(iter(vars(clause).items())) if clause else None:
        case "equals", str(word):
            return text == word.lower()
        case "starts_with", str(word):
            return text.startswith(word.lower())
        case "ends_with", str(word):
            return text.endswith(word.lower())
        case "contains", str(word):
            return word.lower() in text
        case "regex", pattern:
            return re.search(pattern, text) is not None
        case "or_", clauses:
            return any(_matches(part, text) for part in clauses)
        case "and_", clauses:
            return all(_matches(part, text) for part in clauses)
    return False


def _listing(entry: Any) -> Listing:
    standard = entry.prices if isinstance(entry.prices, list) else [SimpleNamespace(prices=entry.prices)]
    variants = getattr(entry, "price_variants", None) or ()
    fast = next(filter(None, ([one for one in variants if one.when == when] for when in _FAST)), [])
    periods = []
    for day in sorted({"", *map(_since, standard + fast)}):
        base = _given(next((one for one in reversed(standard) if _holds(one, day)), standard[0]))
        faster = {key: rate for one in fast[::-1] if _holds(one, day) for key, rate in _given(one).items()}
        periods.append(Period(day, _rates(base), _rates(base | faster) if faster else None))
    return Listing(entry.id, tuple(periods))


def _given(conditional: Any) -> dict[str, Any]:
    return {key: rate for key, rate in vars(conditional.prices).items() if rate is not None}


def _since(conditional: Any) -> str:
    return str(getattr(getattr(conditional, "constraint", None), "start_date", ""))


def _holds(conditional: Any, day: str) -> bool:
    hours: Any = getattr(conditional, "constraint", None)
    if not hasattr(hours, "start_time"):
        return _since(conditional) <= day
    start, end = (time if time.tzinfo else time.replace(tzinfo=datetime.UTC) for time in vars(hours).values())
    return bool(start <= _NOON < end if start <= end else not end <= _NOON < start)


def _rates(given: dict[str, Any]) -> Rates | None:
    prices = [next((given[key] for key in keys if key in given), None) for keys in _RATE_KEYS]
    if prices[0] is None:
        return None
    thresholds = sorted({0, *(tier.start for price in prices for tier in getattr(price, "tiers", ()))})
    return Rates(tuple(Tier(start, *(_per_token(price, start) for price in prices)) for start in thresholds))


def _per_token(price: Any, threshold: int) -> float | None:
    if hasattr(price, "tiers"):
        reached = {tier.start: tier.price for tier in price.tiers if tier.start <= threshold}
        price = reached[max(reached)] if reached else price.base
    return None if price is None else float(price) / MILLION
