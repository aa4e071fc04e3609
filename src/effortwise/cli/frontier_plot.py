"""Solve rate against cost, in a terminal and as an SVG file that needs nothing else."""

import math
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple

import click

from effortwise.support.errors import InputError
from effortwise.support.text import printable

Point = tuple[float, float]  # across and up, each from 0 to 1
CHEAPEST = 0.001  # a log scale has no zero
ROWS = 15
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 820, 540, 60, 790, 100, 460
STYLE = """
svg { --paper: #fff; --ink: #1f2328; --grid: #e3e6ea; --config: #7d8590; --ladder: #0969da; --retry: #bc4c00 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #e6edf3; --grid: #272d36; --ladder: #58a6ff; --retry: #f0883e }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink, #1f2328) }
.title { font-size: 17px; font-weight: 600 }
.paper { fill: var(--paper, #fff) }
.grid { stroke: var(--grid, #e3e6ea) }
.config { color: var(--config, #7d8590) }
.ladder { color: var(--ladder, #0969da) }
.retry { color: var(--retry, #bc4c00); stroke-dasharray: 6 4 }
.baseline { color: var(--ink, #1f2328) }
circle { fill: currentColor }
polyline { fill: none; stroke: currentColor; stroke-width: 2.5; stroke-linejoin: round }
.level { stroke: var(--config, #7d8590); stroke-dasharray: 2 4 }
.label { paint-order: stroke; stroke: var(--paper, #fff); stroke-width: 4px }
"""


class Series(NamedTuple):
    kind: str
    label: str
    rows: list[dict[str, Any]]
    joined: bool = False


class Chart:
    def __init__(self, report: dict[str, Any]) -> None:
        shown = set(
            report.get("pool") or (r["config"] for r in report["configs"] if r["frontier"] is not None)
        )
        configs = [row for row in report["configs"] if row["config"] in shown]
        series = [Series("config", "one attempt", configs)]
        if "curve" in report:
            if report["retry_only"]:
                series.append(Series("retry", "retry only", report["retry_only"]["curve"], joined=True))
            series.append(Series("ladder", "best ladder", report["curve"], joined=True))
        elif "ladder" not in report:
            series.append(
                Series("ladder", "frontier", [row for row in configs if row["frontier"]], joined=True)
            )
        elif report["solved"] is not None:
            series.append(Series("ladder", "the ladder", [report]))
        if report.get("baseline"):
            series.append(
                Series("baseline", printable(report["baseline"]["config"], 30), [report["baseline"]])
            )
        self.series = [one for one in series if one.rows]
        rows = [row for one in self.series for row in one.rows]
        if not rows:
            raise InputError("there is nothing to plot: no two configs ran on every task. Leave out --plot.")
        costs = [max(row["usd"], CHEAPEST) for row in rows]
        self.cheap, self.dear = min(costs) / 1.25, max(costs) * 1.25
        self.low = min(math.floor(min(row["solved"] for row in rows) * 10), 9)  # in tenths
        self.high = min(max(math.ceil(max(row["solved"] for row in rows) * 10), self.low + 1), 10)

    def across(self, usd: float) -> float:
        return math.log(max(usd, CHEAPEST) / self.cheap) / math.log(self.dear / self.cheap)

    def up(self, solved: float) -> float:
        return (solved * 10 - self.low) / (self.high - self.low)

    def points(self, series: Series) -> list[Point]:
        return [(self.across(row["usd"]), self.up(row["solved"])) for row in series.rows]

    def cost_ticks(self) -> list[tuple[float, str]]:
        steps = (1, 2, 5) if self.dear / self.cheap < 3000 else (1,)
        ticks = [step * 10.0**power for power in range(-3, 11) for step in steps]
        ticks = [usd for usd in ticks if self.cheap <= usd <= self.dear]
        return [
            (self.across(usd), f"${usd:,.4g}")
            for usd in (ticks if len(ticks) > 1 else (self.cheap, self.dear))
        ]


def terminal(report: dict[str, Any], width: int) -> str:
    chart, columns = Chart(report), min(width, 80) - 7
    marks = {
        "config": "o",
        "retry": click.style("-", fg="yellow"),
        "ladder": click.style("*", fg="cyan"),
        "baseline": click.style("B", bold=True),
    }
    grid = [[" "] * columns for _ in range(ROWS)]
    for series in chart.series:
        points = chart.points(series)
        for (x, y), (next_x, next_y) in pairwise(list(points) if series.joined else ()):
            points += [
                (x + (next_x - x) * i / columns, y + (next_y - y) * i / columns) for i in range(columns)
            ]
        for x, y in points:
            grid[round((1 - y) * (ROWS - 1))][round(x * (columns - 1))] = marks[series.kind]
    levels = {
        round((1 - chart.up(t / 10)) * (ROWS - 1)): f"{t * 10}%" for t in range(chart.low, chart.high + 1)
    }
    axis = ""
    for x, label in chart.cost_ticks():
        start = min(6 + round(x * (columns - 1)) - len(label) // 2, columns + 6 - len(label))
        if start > len(axis):
            axis = axis.ljust(start) + label
    legend = [f"{marks[series.kind]} {series.label}" for series in chart.series]
    return "\n".join(
        [
            "Solved, by cost a task (log)",
            *(f"{levels.get(index, ''):>4} |{''.join(row)}".rstrip() for index, row in enumerate(grid)),
            "     +" + "-" * columns,
            axis,
            *(["      " + "   ".join(legend)] if width >= 80 else legend),
        ]
    )


def svg(report: dict[str, Any]) -> str:
    chart = Chart(report)
    about = f"{report['tasks']:,} tasks."
    if "miss_rate" in report:
        about += f" A replay of fresh attempts, with a check that misses {report['miss_rate'] * 100:g}% of failures."
    if "curve" in report:
        about += " Lines: held-out repositories."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img">',
        f"<title>Solve rate against cost</title><style>{STYLE}</style>",
        f'<rect class="paper" width="{WIDTH}" height="{HEIGHT}"/>',
        _text(20, 30, "Solve rate against cost", style="title"),
        _text(20, 52, about),
        _text((LEFT + RIGHT) / 2, BOTTOM + 52, "Cost a task (log scale)", "middle"),
    ]
    for tenth in range(chart.low, chart.high + 1):
        _, y = _place((0, chart.up(tenth / 10)))
        parts += [
            f'<path class="grid" d="M{LEFT} {y}H{RIGHT}"/>',
            _text(LEFT - 8, y + 4, f"{tenth * 10}%", "end"),
        ]
    for across, label in chart.cost_ticks():
        x, _ = _place((across, 0))
        parts += [f'<path class="grid" d="M{x} {TOP}V{BOTTOM}"/>', _text(x, BOTTOM + 22, label, "middle")]
    for index, series in enumerate(chart.series):
        parts += _drawn(series, [_place(point) for point in chart.points(series)], 20 + 140 * index)
    named = (
        []
        if "curve" in report
        else [row for row in report["configs"] if row["frontier"]]  # or they hide the curves
    )
    last_y = math.inf
    for row in named:
        x, y = _place((chart.across(row["usd"]), chart.up(row["solved"])))
        if last_y - y >= 15:  # the others keep their tooltip
            left = x > LEFT + 7 * len(row["config"][:40])
            label = printable(row["config"], 40)
            parts.append(
                _text(
                    x - 9 if left else x + 9,
                    y - 9 if left else y + 4,
                    label,
                    "end" if left else "start",
                    "label",
                )
            )
            last_y = y
    return "\n".join([*parts, "</svg>\n"])


def _drawn(series: Series, points: list[Point], legend_x: int) -> list[str]:
    parts = [f'<g class="{series.kind}">']
    radius = 4 if series.kind == "config" else 6
    if series.joined:
        parts.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}"/>')
        parts.append(f'<polyline points="{legend_x},76 {legend_x + 24},76"/>')
    else:
        parts.append(f'<circle cx="{legend_x + 16}" cy="76" r="{radius}"/>')
    if not series.joined or len(points) == 1:
        for (x, y), row in zip(points, series.rows, strict=True):
            tip = escape(
                printable(f"{row.get('config', series.label)}: {row['solved']:.1%}, ${row['usd']:,.2f}")
            )
            parts.append(f'<circle cx="{x}" cy="{y}" r="{radius}"><title>{tip}</title></circle>')
    if series.kind == "baseline":
        parts.append(f'<path class="level" d="M{LEFT} {points[0][1]}H{RIGHT}"/>')
    return [*parts, "</g>", _text(legend_x + 30, 80, series.label)]


def _place(point: Point) -> Point:
    return round(LEFT + point[0] * (RIGHT - LEFT), 1), round(BOTTOM - point[1] * (BOTTOM - TOP), 1)


def _text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" class="{style}">{escape(words)}</text>'
