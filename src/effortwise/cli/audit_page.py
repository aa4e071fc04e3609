"""An audit as one HTML page, which runs no script and asks the network for nothing.

The report needs `views`, and `daily` (from `app.audit.daily`) to stack the chart by model family.
"""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from effortwise.app.audit.report import Report
from effortwise.app.audit.views import NONE, Row
from effortwise.cli.audit_chart import chart
from effortwise.cli.audit_table import change, dollars, percent
from effortwise.support.text import counted, printable

TOP_ROWS = 8
LONGEST_TEXT = 600


def render(report: Report) -> str:
    folder = files("effortwise.cli") / "page"
    style = (folder / "audit.css").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_as_text
    )
    environment.filters.update(dollars=dollars, percent=percent, change=change, counted=counted)
    return environment.from_string((folder / "audit.html").read_text(encoding="utf-8")).render(
        report,
        chart=chart(report["views"]["day"], report.get("daily", {})),
        views={name: _top(_shown(name, rows)) for name, rows in report["views"].items()},
        sessions=len(report["views"].get("session", ())),
        team=report.get("team"),
        top_rows=TOP_ROWS,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


def _as_text(value: object) -> object:
    """Control characters and lone surrogates in a stranger's names would garble the page or its encoding."""
    return printable(value, LONGEST_TEXT) if type(value) is str else value


def _shown(view: str, rows: Sequence[Row]) -> Sequence[Row]:
    """Days have the chart, and spend outside workflows would only crowd their views."""
    if view in ("workflow", "phase"):
        return [row for row in rows if row["key"] != NONE]
    return [] if view == "day" else rows


def _top(rows: Sequence[Row]) -> list[Row]:
    """The dearest rows of a view, and one more that sums the rest."""
    if len(rows) <= TOP_ROWS + 1:
        return list(rows)
    rest = rows[TOP_ROWS:]
    sums = {field: _known_sum(rest, field) for field in ("usd", "share", "calls", "unpriced_calls")}
    return [*rows[:TOP_ROWS], {"key": f"{len(rest):,} more", "rest": True, **sums}]


def _known_sum(rows: Sequence[Row], field: str) -> float | None:
    known = [row[field] for row in rows if row[field] is not None]
    return sum(known) if known else None
