"""Dollars per day and model, for the page's chart."""

from collections import defaultdict
from collections.abc import Iterable

from effortwise.app.audit.priced import Priced


def daily(rows: Iterable[Priced]) -> dict[str, dict[str, float]]:
    """{day: {model: dollars}}, without the unpriced calls."""
    days = defaultdict[str, dict[str, float]](dict)
    for _, spend, usd in rows:
        if spend.day and usd:
            days[spend.day][spend.model] = days[spend.day].get(spend.model, 0) + usd
    return dict(sorted(days.items()))
