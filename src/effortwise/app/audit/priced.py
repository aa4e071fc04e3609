"""Spends with their dollars, beside the threads that made them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from effortwise.ledger.types import Spend, Thread
from effortwise.pricing.prices import Prices, Tokens


class Priced(NamedTuple):
    thread: Thread
    spend: Spend
    usd: float | None  # None is unpriced, which is not free


def cost(
    spend: Spend, prices: Prices, model: str | None = None, tokens: Tokens | None = None
) -> float | None:
    """A spend's dollars, or those of other tokens or another model in its place."""
    own = model is None
    rates = prices.rates(
        model or spend.model or "unknown",  # the name under which the audit asks for its price
        spend.price_day,
        fast=spend.fast and own,
        provider=spend.provider if own else None,
    )
    return rates.tier(spend.prompt_size).cost(tokens or spend.tokens) if rates else None


def priced(spends: Iterable[Spend], threads: Mapping[int, Thread], prices: Prices) -> list[Priced]:
    return [Priced(threads[spend.thread], spend, cost(spend, prices)) for spend in spends]
