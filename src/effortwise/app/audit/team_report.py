"""An audit of exports, in the shape of `report`.

T also has "spawns", "routed_spawns" and "routed_share". The totals and each person have "policies", a count
of hashes. `team` is {"people", "sources", "files", "overlapping_rows"}. What exports cannot give is None, and
is named in `unavailable`.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import isnan

import numpy as np

from effortwise.app.audit.export_format import KIND, SUMS, Found
from effortwise.app.audit.export_reading import Column, Table, coded, read_exports
from effortwise.app.audit.overlaps import counted_once
from effortwise.app.audit.report import Report, incomplete_note
from effortwise.app.audit.views import MAIN, PERSON, VIEWS, Row, dearest_first
from effortwise.app.audit.whole_days import WholeDays
from effortwise.support.errors import InputError
from effortwise.support.text import counted, printable

TEAM_VIEWS = (PERSON, *KIND, "day")
USD = SUMS.index("usd")


def team_report(found: Found, days: WholeDays, by: str, *, all_views: bool = False) -> Report:
    if by not in TEAM_VIEWS:
        raise InputError(
            f"--by {by} is unavailable, as exports leave it out. Use one of: {', '.join(TEAM_VIEWS)}."
        )
    table, overlapping = _rows_that_count(read_exports(found.exports), days)
    origins = [table.origins.values[code] for code in np.flatnonzero(np.bincount(table.origins.codes))]
    [whole] = _totals(table.sums.sum(axis=1, keepdims=True).T.tolist(), None)
    views = {name: _view(name, table, whole) for name in (TEAM_VIEWS if all_views else [by])}
    policies = defaultdict[str, set[str]](set)
    for person, _, _, policy, _ in origins:
        policies[person.casefold()].add(policy.lower())
    for row in views.get(PERSON, ()):
        row["policies"] = len(policies[row["key"].casefold()])
    whole["policies"] = len(set[str]().union(*policies.values()))
    sources = {(source.lower(), person.casefold()) for person, source, *_ in origins}
    dates = [table.days.values[code] for code in np.flatnonzero(np.bincount(table.days.codes))]
    unpriced = _unpriced_models(table) if whole["unpriced_calls"] else []
    return {
        "totals": whole,
        "by": by,
        "rows": views[by],
        **({"views": views, "daily": _daily(table)} if all_views else {}),
        "split": _view("split", table, whole),
        **dict.fromkeys(("drift", "findings", "what_if", "profile")),
        "unavailable": ["drift", "findings", "what_if", *(name for name in VIEWS if name not in TEAM_VIEWS)],
        "team": {
            "people": len(policies),
            "sources": len(sources),
            "files": len(found.exports),
            "overlapping_rows": overlapping,
        },
        "range": {
            **days.period.described(),
            "first_day": min(dates, default=None),
            "last_day": max(dates, default=None),
        },
        "unpriced_models": unpriced,
        "notes": _notes(whole, unpriced, [*days.warnings, *_doubts(found, sources)]),
    }


def _rows_that_count(table: Table, days: WholeDays) -> tuple[Table, int]:
    in_range = np.array([days.hold(day) for day in table.days.values], np.bool_)[table.days.codes]
    kept = in_range & counted_once(table)
    if not kept.all():
        origins, dates, kinds = (Column(column.values, column.codes[kept]) for column in table[:3])
        table = Table(origins, dates, kinds, table.sums.compress(kept, axis=1))
    np.nan_to_num(table.sums[USD], copy=False)  # `unpriced_calls` says what is left out
    return table, int(in_range.sum() - kept.sum())


def _keys(view: str, table: Table) -> Column:
    if view == "day":
        return table.days
    if view == PERSON:
        spellings = {origin[0].casefold(): origin[0] for origin in table.origins.values}
        column, keys = table.origins, [spellings[origin[0].casefold()] for origin in table.origins.values]
    elif view == "split":
        classes = (kind[KIND.index("class")] for kind in table.kinds.values)
        column, keys = table.kinds, [MAIN if name.lower() == MAIN else "subagents" for name in classes]
    else:
        column, keys = table.kinds, [kind[KIND.index(view)] for kind in table.kinds.values]
    names, places = coded(keys)
    return Column(names, places[column.codes])


def _view(view: str, table: Table, whole: Row) -> list[Row]:
    names, codes = _keys(view, table)
    sums = np.array([np.bincount(codes, column, len(names)) for column in table.sums]).T.tolist()
    pairs = zip(names, _totals(sums, whole["usd"]), strict=True)
    rows = [{"key": key, **row} for key, row in pairs if row["calls"]]
    return sorted(rows, key=lambda row: row["key"]) if view == "day" else dearest_first(rows)


def _totals(groups: Iterable[list[float]], whole: float | None) -> Iterable[Row]:
    for sums in groups:
        row: Row = {name: None if isnan(one) else int(one) for name, one in zip(SUMS, sums, strict=True)}
        usd = None if 0 < row["calls"] == row["unpriced_calls"] else round(sums[USD], 6)
        shares = {
            "share": _share(usd, whole or usd),
            "routed_share": _share(row["routed_spawns"], row["spawns"]),
        }
        yield row | {"usd": usd, "failures": None} | shares


def _share(part: float | None, whole: float | None) -> float | None:
    return round(part / whole, 10) if part is not None and whole else None


def _daily(table: Table) -> dict[str, dict[str, float]]:
    models, codes = _keys("model", table)
    cells, of_row = np.unique(table.days.codes * len(models) + codes, return_inverse=True)
    days = defaultdict[str, dict[str, float]](dict)
    for cell, usd in zip(cells.tolist(), np.bincount(of_row, table.sums[USD]).tolist(), strict=True):
        if usd:
            days[table.days.values[cell // len(models)]][models[cell % len(models)]] = usd
    return dict(sorted(days.items()))


def _unpriced_models(table: Table) -> list[str]:
    models, codes = _keys("model", table)
    calls = np.bincount(codes, table.sums[SUMS.index("unpriced_calls")])
    return [models[code] for code in np.argsort(-calls, kind="stable") if calls[code]]


def _doubts(found: Found, sources: set[tuple[str, str]]) -> Iterable[str]:
    if others := found.passed_over:
        more = f" (and {len(others) - 1:,} more)" if others[1:] else ""
        yield f"{others[0]}{more}: left out, as it is no readable export. Save exports as CSV."
    names = dict[str, str]()
    for source, person in sorted(sources):
        if names.setdefault(source, person) != person:
            yield (
                f'"{names[source]}" and "{person}" exported from the same machine, so their days may count '
                "twice. If that is one person, remove the exports with the old name."
            )


def _notes(whole: Row, unpriced: list[str], warnings: list[str]) -> list[dict[str, str]]:
    notes = [("exports", warning) for warning in warnings]
    if unpriced:
        calls = counted(whole["unpriced_calls"], "unpriced call")
        named = ", ".join(printable(model, 40) for model in unpriced[:3]) + (" …" if unpriced[3:] else "")
        fix = "Add [prices] to the team's policy file, and export again."
        notes.append(("unpriced", f"The dollars leave out {calls}: {named}. {fix}"))
    if whole["incomplete_calls"]:
        notes.append(("incomplete", incomplete_note(whole)))
    unavailable = "Drift, findings, what-if and the workflow, phase, session and project views"
    notes.append(
        ("unavailable", f"{unavailable} are unavailable from exports. They need a person's own audit.")
    )
    return [{"kind": kind, "text": text} for kind, text in notes]
