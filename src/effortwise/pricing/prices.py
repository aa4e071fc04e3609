"""What a call costs, at its own model's price on its day. None means unpriced, which is not free."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from types import MappingProxyType
from typing import Any

from effortwise.pricing.listings import Listings
from effortwise.pricing.model_ids import RELEASES, newest, plain_claude, regional_bedrock, without_options
from effortwise.pricing.rates import MILLION, Rates, Tier, Tokens

__all__ = ["Prices", "Rates", "Tier", "Tokens"]

Own = Mapping[str, Mapping[str, Any]]

MAX_ID = 2048  # Bedrock's limit for an ARN
_FAST = "-fast"
_NO_CALL = "<synthetic>"  # Claude Code's name for a message that it wrote itself
_FREE = Rates((Tier(0, 0.0, 0.0, 0.0, 0.0, 0.0),))
_FAST_FACTORS = {
    "claude-opus-4-6": 6,
    "claude-opus-4-7": 6,
}  # published by Anthropic, and missing from the list


class Prices:
    def __init__(self, own: Own = MappingProxyType({})) -> None:
        """`own` is `Config.prices`: entries by id or glob, of which the first that matches wins."""
        self._own = {pattern.lower(): entry for pattern, entry in own.items()}
        self._found: dict[tuple[str, str, bool, str | None], Rates | None] = {}

    def rates(self, model: str, day: str, *, fast: bool = False, provider: str | None = None) -> Rates | None:
        """`day` is YYYY-MM-DD. `provider` is a host's name for whoever served the call."""
        key = (model, day, fast, provider)
        if key not in self._found:
            self._found[key] = self._look_up(model, day, fast, (provider or "").strip().lower(), self._own)
        return self._found[key]

    def cost(
        self, model: str, tokens: Tokens, day: str, *, fast: bool = False, provider: str | None = None
    ) -> float | None:
        """Dollars for one call."""
        rates = self.rates(model, day, fast=fast, provider=provider)
        return rates.cost(tokens) if rates else None

    def dearest(self, day: str) -> Rates:
        """What a budget charges for an unpriced call: the list price of that day's dearest Claude family."""
        day = max(day, min(RELEASES["opus"]))  # a wrong clock must not make it free
        models = filter(None, (newest(family, day) for family in RELEASES))
        listed = (self._published(model, day, False, "") for model in models)
        return max(filter(None, listed), key=lambda rates: rates.tiers[-1].output or 0)

    def model_for(self, alias: str, day: str) -> str | None:
        """The newest model of a family, such as `opus`, on that day."""
        return newest(without_options(alias), day)

    @cached_property
    def _listings(self) -> Listings:
        return Listings()

    def _look_up(self, written: str, day: str, fast: bool, provider: str, own: Own) -> Rates | None:
        if written == _NO_CALL:
            return _FREE
        if len(written) > MAX_ID:
            return None
        model = without_options(written)
        base = model.removesuffix(_FAST)
        meant = newest(base, day) or base
        names = (written.strip().lower(), model, base, plain_claude(meant) or meant)
        is_fast = fast or model != base
        for_fast = {pattern: entry for pattern, entry in own.items() if is_fast and pattern.endswith(_FAST)}
        if pattern := _matching(for_fast, tuple(name + _FAST for name in names)):
            fast = False  # the entry is the fast price itself
        elif pattern := _matching(own, names):
            # A glob that takes in "-fast" may mean a model of that name, so its rates apply as they are.
            fast = is_fast if "like" in own[pattern] or not fnmatchcase(model, pattern) else fast
        else:
            return self._published(meant + model.removeprefix(base), day, fast, provider)
        entry = own[pattern]
        if "like" in entry:
            others = {name: other for name, other in own.items() if name != pattern}
            return self._look_up(entry["like"], day, fast, "", others)
        return None if fast else _own_rates(entry)

    def _published(self, model: str, day: str, fast: bool, provider: str) -> Rates | None:
        base = model.removesuffix(_FAST)
        if "claude" in model:
            return self._claude(base, day, fast or model != base)
        listing = self._listings.find(model, provider)
        if model != base and not (listing and "fast" in listing.id.lower()):  # grok-4-fast is a model
            listing, fast = self._listings.find(base, provider), True
        return listing.rates(day, fast) if listing else None

    def _claude(self, model: str, day: str, fast: bool) -> Rates | None:
        plain = plain_claude(model)
        listing = self._listings.find(plain, "anthropic") if plain else None
        # The list matches by prefix, which would give claude-opus-4-10 the price of claude-opus-4-1.
        if not plain or not listing or plain_claude(listing.id) != plain:
            return None
        if regional := regional_bedrock(model):
            listing = self._listings.find(regional, "aws") or listing
        rates = listing.rates(day, fast)
        if rates is None and plain in _FAST_FACTORS and (standard := listing.rates(day, False)):
            return standard.times(_FAST_FACTORS[plain])
        return rates


def _matching(own: Own, names: tuple[str, ...]) -> str | None:
    for pattern in own:
        if pattern in names or any(fnmatchcase(name, pattern) for name in names):
            return pattern
    return None


def _own_rates(entry: Mapping[str, Any]) -> Rates:
    return Rates((Tier(0, *(entry[kind] / MILLION if kind in entry else None for kind in Tokens._fields)),))
