"""The geometry of the page's chart of spend over time. Positions are percentages, so it fits any width."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from effortwise.app.audit.views import UNKNOWN, Row
from effortwise.policy.vocabulary import MODELS, family

MOST_COLUMNS = 190
OTHER = "other"
SPARE_COLOURS = ("spare-1", "spare-2")  # for the dearest families that have no colour of their own


class Period(NamedTuple):
    name: str
    number: Callable[[date], int]  # consecutive periods have consecutive numbers
    start: Callable[[int], date]
    label: str


PERIODS = (
    Period("day", date.toordinal, date.fromordinal, "{0.day} {0:%b %Y}"),
    Period(
        "week",
        lambda day: (day.toordinal() - 1) // 7,
        lambda week: date.fromordinal(week * 7 + 1),
        "{0.day} {0:%b %Y}",
    ),
    Period(
        "month",
        lambda day: day.year * 12 + day.month - 1,
        lambda month: date(month // 12, month % 12 + 1, 1),
        "{0:%b %Y}",
    ),
    Period("year", lambda day: day.year, lambda year: date(year, 1, 1), "{0.year}"),
)


class Series(NamedTuple):
    name: str
    colour: str  # a class of the style sheet
    usd: float


class Column(NamedTuple):
    label: str
    centre: float
    segments: list[tuple[Series, float]]  # from the bottom, each with the dollars below it
    usd: float
    unpriced_calls: int


class Chart(NamedTuple):
    period: str
    legend: list[Series]
    columns: list[Column]
    column_width: float
    ticks: list[float]  # dollars, from zero to the top
    dates: list[tuple[float, str]]


def chart(days: Sequence[Row], daily: Mapping[str, Mapping[str, float]]) -> Chart | None:
    """Days merge into weeks, months or years when there are too many to draw."""
    dated = {date.fromisoformat(row["key"]): row for row in days if row["key"] != UNKNOWN}
    if not any(row["usd"] for row in dated.values()):
        return None
    ends = min(dated), max(dated)
    period = next((p for p in PERIODS if p.number(ends[1]) - p.number(ends[0]) < MOST_COLUMNS), PERIODS[-1])
    first, count = period.number(ends[0]), period.number(ends[1]) - period.number(ends[0]) + 1
    spent = defaultdict[int, defaultdict[str, float]](lambda: defaultdict(float))
    unpriced = defaultdict[int, int](int)
    for day, row in dated.items():
        at = period.number(day) - first
        unpriced[at] += row["unpriced_calls"]
        for model, usd in daily.get(row["key"], {OTHER: row["usd"] or 0}).items():
            spent[at][_family(model)] += usd
    legend = _legend(list(spent.values()))

    def place(at: int) -> tuple[float, str]:
        return (at + 0.5) * 100 / count, period.label.format(period.start(first + at))

    columns = [_column(*place(at), spent[at], legend, unpriced[at]) for at in sorted(spent)]
    labelled = sorted({0, count // 4, count // 2, count * 3 // 4, count - 1} if count > 8 else {0, count - 1})
    ticks = _ticks(max(column.usd for column in columns))
    return Chart(period.name, legend, columns, min(78 / count, 9), ticks, [place(at) for at in labelled])


def _family(model: str) -> str:
    word = re.search("[a-z]{2,}", model.lower().rpartition("/")[2])
    return family(model) or (word[0] if word else OTHER)


def _legend(periods: Sequence[Mapping[str, float]]) -> list[Series]:
    totals = defaultdict[str, float](float)
    for period in periods:
        for name, usd in period.items():
            totals[name] += usd
    rest, spare, legend = totals.pop(OTHER, 0.0), list(SPARE_COLOURS), []
    for name, usd in sorted(totals.items(), key=lambda item: -item[1]):
        if name in MODELS or spare:
            legend.append(Series(name, name if name in MODELS else spare.pop(0), usd))
        else:
            rest += usd
    return [*legend, Series(OTHER, OTHER, rest)] if rest else legend


def _column(
    centre: float, label: str, spent: dict[str, float], legend: list[Series], unpriced: int
) -> Column:
    named = {series.name for series in legend}
    amounts = spent | {OTHER: sum(usd for name, usd in spent.items() if name == OTHER or name not in named)}
    segments, below = [], 0.0
    for series in legend:
        if usd := amounts.get(series.name):
            segments.append((series._replace(usd=usd), below))
            below += usd
    return Column(label, centre, segments, below, unpriced)


def _ticks(highest: float) -> list[float]:
    rough = max(highest / 5, 0.01)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * number for number in range(math.ceil(highest / step) + 1)]
