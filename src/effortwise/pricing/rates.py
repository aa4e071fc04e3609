"""Token counts and what they cost, as plain data."""

import time
from itertools import starmap
from operator import mul
from typing import Any, NamedTuple

MILLION = 1_000_000


def price_day(moment: float | None = None) -> str:
    """The day, in UTC, whose prices apply at that time or now."""
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


class Tokens(NamedTuple):
    input: int = 0  # without the cached ones
    output: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write_5m + self.cache_write_1h + self.cache_read


class Tier(NamedTuple):
    """Dollars per token, for every token of a call whose prompt is larger than `threshold`."""

    threshold: int
    input: float | None  # None: tokens of this kind have no price
    output: float | None
    cache_write_5m: float | None
    cache_write_1h: float | None
    cache_read: float | None

    def cost(self, tokens: Tokens) -> float | None:
        """The price of one call in this tier, or of the summed tokens of many."""
        rates: tuple[Any, ...] = self[1:]
        if None not in rates:
            return float(sum(map(mul, tokens, rates)))
        used = [(count, rate) for count, rate in zip(tokens, rates, strict=True) if count]
        return None if any(rate is None for _, rate in used) else float(sum(starmap(mul, used)))


class Rates(NamedTuple):
    tiers: tuple[Tier, ...]  # by rising threshold; the first also takes an empty prompt

    def tier(self, prompt: int) -> Tier:
        for tier in reversed(self.tiers):
            if prompt > tier.threshold:
                return tier
        return self.tiers[0]

    def cost(self, tokens: Tokens) -> float | None:
        """The price of one call. Sums need `Tier.cost`, as they would pass for a long prompt here."""
        return self.tier(tokens.prompt).cost(tokens)

    def times(self, factor: float) -> "Rates":
        return Rates(
            tuple(
                Tier(tier.threshold, *(None if rate is None else rate * factor for rate in tier[1:]))
                for tier in self.tiers
            )
        )


class Period(NamedTuple):
    """A model's rates from one day on."""

    since: str  # YYYY-MM-DD, or empty for the first
    standard: Rates | None
    fast: Rates | None


class Listing(NamedTuple):
    """A model's entry in the published price list."""

    id: str
    periods: tuple[Period, ...]  # oldest first

    def rates(self, day: str, fast: bool) -> Rates | None:
        period = next(period for period in reversed(self.periods) if period.since <= day)
        return period.fast if fast else period.standard
