"""Prices every request, and holds the caps."""

import os
from dataclasses import dataclass, field
from operator import add, sub
from pathlib import Path

from effortwise.loop.engine.endings import Halt
from effortwise.loop.engine.types import TierUse
from effortwise.loop.runner import Request
from effortwise.pricing.prices import Prices, Tokens
from effortwise.pricing.rates import price_day
from effortwise.support.folders import state_folder

_ROUNDING = 1e-9


@dataclass
class Cap:
    """The run's limit, or that of one run of a child file."""

    key: str
    limit: float
    spent: float = 0.0
    file: Path | None = None  # the child that set it

    def reached(self) -> Halt | None:
        if self.spent < self.limit - _ROUNDING:
            return None
        advice = f"Raise the cap in {self.file}" if self.file else "Raise --max-cost"
        message = f"Spent ${self.spent:,.2f} of the ${self.limit:,.2f} cap. {advice} and run again to resume."
        return Halt("cost-cap", message)


@dataclass
class Totals:
    tiers: dict[str, TierUse] = field(default_factory=lambda: {"fast": TierUse(), "strong": TierUse()})
    tries: int = 0
    kept: list[str] = field(default_factory=list)  # the folders of failed fresh attempts
    name: str = field(default_factory=lambda: f"{price_day()}-{os.urandom(4).hex()}")

    @property
    def folder(self) -> Path:
        """The run's own files."""
        return Path(state_folder(), "runs", self.name)

    @property
    def usd(self) -> float:
        return sum(tier.usd for tier in self.tiers.values())


def unpriced(model: str) -> str:
    return (
        f'"{model}" has no known price, so a cost cap cannot hold. '
        "Add its price under [prices] in your config, or lift the cap with --max-cost."
    )


class Tab:
    """The requests of one phase."""

    def __init__(self, prices: Prices, tier: TierUse, caps: tuple[Cap, ...]) -> None:
        self._prices, self._tier, self._caps = prices, tier, caps
        self._seen: dict[str, tuple[Tokens, float | None]] = {}
        self.usd = 0.0
        self.unpriced_model: str | None = None

    def add(self, request: Request) -> None:
        """A request that was seen before replaces its earlier counts."""
        cost = self._prices.cost(
            request.model, request.tokens, price_day(), fast=request.fast, provider=request.provider
        )
        tier = self._tier
        tier.requests += request.id not in self._seen
        old_tokens, old_cost = self._seen.get(request.id, (Tokens(), 0.0))
        self._seen[request.id] = request.tokens, cost
        tier.tokens = Tokens(*map(add, tier.tokens, map(sub, request.tokens, old_tokens)))
        tier.unpriced += (cost is None) - (old_cost is None)
        if request.model not in tier.models:
            tier.models.append(request.model)
        if cost is None:
            self.unpriced_model = request.model
        more = (cost or 0.0) - (old_cost or 0.0)
        self.usd += more
        tier.usd += more
        for cap in self._caps:
            cap.spent += more
