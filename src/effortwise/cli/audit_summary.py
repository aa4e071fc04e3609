"""An audit for a person: a summary on one screen, or one view whole."""

import textwrap

import click

from effortwise.app.audit.report import WARNINGS, Report
from effortwise.cli.audit_table import cells, change, dollars, percent, table
from effortwise.support.text import counted, printable

SCREEN_LINES = 24  # a lower window gets as many, and scrolls
# (rows, findings), from the fullest summary to the barest.
SIZES = ((8, 3), (6, 3), (5, 3), (4, 3), (6, 2), (5, 2), (4, 2), (3, 2), (3, 1), (2, 1), (1, 1))
LABEL = 9
MOST_PASTED = 3  # lines of policy
LONGEST_WORD = 160  # a shorter id or path is never split, so that it can be copied


def summary(report: Report, width: int, height: int = SCREEN_LINES) -> list[str]:
    warnings = [f"warning: {note['text']}" for note in report["notes"] if note["kind"] in WARNINGS]
    room = max(height, SCREEN_LINES) - 1 - _height(warnings, width)  # and the next prompt
    for rows, findings in SIZES:
        lines = [
            *_headline(report, width),
            "",
            *table(report["by"], report["rows"][:rows], width),
            "",
            *(_team(report, width) if "team" in report else _review(report, findings, width)),
            *_notes(report, width),
            *_labelled("More", _more(report, rows, findings), width, 2),
        ]
        if _height(lines, width) <= room:
            return lines
    return [line for line in lines if line]


def whole_view(report: Report, width: int | None) -> list[str]:
    rows = table(report["by"], [*report["rows"], {**report["totals"], "key": "total"}], width)
    notes = _notes(report, width or 80)
    return [*_headline(report, width or 80), "", *rows, *([""] if notes else []), *notes]


def _headline(report: Report, width: int) -> list[str]:
    totals, first, last = report["totals"], report["range"]["first_day"], report["range"]["last_day"]
    amount = "An unknown cost" if totals["usd"] is None else f"{dollars(totals['usd'])} API-equivalent"
    if totals["usd"] is not None and (totals["unpriced_calls"] or totals["incomplete_calls"]):
        amount = f"At least {amount}"
    days = "" if first is None else f" on {first}" if first == last else f", {first} to {last}"
    split = {row["key"]: _amount(row) for row in report["split"] if row["calls"]}
    parts = f"Main thread {split.get('main', 'none')}, subagents {split.get('subagents', 'none')}"
    headline = textwrap.wrap(f"{amount} in {counted(totals['calls'], 'call')}{days}", width)
    return [*(click.style(line, bold=True) for line in headline), *textwrap.wrap(parts, width)]


def _amount(item: Report) -> str:
    return dollars(item["usd"]) + ("" if item["share"] is None else f" ({percent(item['share'])})")


def _team(report: Report, width: int) -> list[str]:
    team, totals = report["team"], report["totals"]
    people = f"{team['people']:,} {'person' if team['people'] == 1 else 'people'}"
    policies = f"{totals['policies']:,} {'policy' if totals['policies'] == 1 else 'policies'}"
    routed = "An unknown share" if totals["routed_share"] is None else percent(totals["routed_share"])
    text = f"{people} and {policies} in {counted(team['files'], 'export')}."
    if totals["spawns"]:
        text += f" {routed} of {counted(totals['spawns'], 'spawn')} routed."
    if team["overlapping_rows"]:
        text += " Days that were exported twice count once."
    return _labelled("Team", text, width, 3)


def _review(report: Report, findings: int, width: int) -> list[str]:
    drift = _labelled("Drift", _drift(report), width, 2)
    return [*drift, *_findings(report, findings, width), *_what_if(report, width)]


def _drift(report: Report) -> str:
    drift = report["drift"]
    if not drift["checked"]:
        return "Not known: neither the policy nor a pin names a pair for any job."
    checked, unknown = counted(drift["checked"], "job"), drift["unknown_effort"]
    effort = f" Effort is unknown for {unknown:,}." if unknown else ""
    if not drift["jobs"]:
        return f"None seen in {checked}.{effort}"
    worst = max(drift["agents"], key=lambda agent: agent["jobs"], default=None)
    most = f" Most: {printable(worst['agent'] or 'unknown', 24)} ({worst['jobs']:,})." if worst else ""
    cost = "" if drift["usd"] is None else f", for {dollars(drift['usd'])}"
    return (
        f"{drift['jobs']:,} of {checked} ({percent(drift['rate'])}) ran off the policy{cost}.{most}{effort}"
    )


def _findings(report: Report, limit: int, width: int) -> list[str]:
    lines = []
    for finding in report["findings"][:limit]:
        lines += _labelled("Finding", f"{_amount(finding)} {finding['title']}", width, 2)
        advice, *to_paste = finding["fix"].split("\n")
        lines += _labelled("  fix", advice, width, 3)
        lines += [" " * (LABEL + 2) + printable(line, LONGEST_WORD) for line in to_paste[:MOST_PASTED]]
    if any("\n" in finding["fix"] for finding in report["findings"][:limit]):
        lines += _labelled("", "The policy applies once you have run effortwise init.", width, 1)
    return lines


def _what_if(report: Report, width: int) -> list[str]:
    what_if = report["what_if"]
    if not what_if["profiles"] or report["totals"]["usd"] is None:
        return []
    changes = ", ".join(f"{profile['profile']} {change(profile)}" for profile in what_if["profiles"])
    return _labelled("What if", f"{changes}. {what_if['note']}", width, 4)


def _notes(report: Report, width: int) -> list[str]:
    notes = [note for note in report["notes"] if note["kind"] not in WARNINGS]
    unpriced = " ".join(note["text"] for note in notes if note["kind"] == "unpriced")
    others = " ".join(note["text"] for note in notes if note["kind"] != "unpriced")
    return [*_labelled("Unpriced", unpriced, width, 8), *_labelled("Note", others, width, 4)]


def _more(report: Report, rows: int, findings: int) -> str:
    view = f"--by {report['by']} (all {len(report['rows']):,})" if report["rows"][rows:] else "--by model"
    page = f"all {len(report['findings'])} findings" if len(report["findings"] or ()) > findings else "charts"
    return f"Add {view}, or --html FILE ({page})"


def _labelled(label: str, text: str, width: int, lines: int) -> list[str]:
    """A paragraph beside its label, cut to as much text as `lines` hold on a full-width screen."""
    room = max(width - LABEL, 10)
    limit = lines * -(-(80 - LABEL) // room)
    shown = " ".join(printable(word, LONGEST_WORD) for word in text.split())
    wrapped = textwrap.wrap(
        shown, room, max_lines=limit, placeholder=" …", break_on_hyphens=False, break_long_words=False
    )
    first = click.style(label.ljust(LABEL), bold=True)
    return [(" " * LABEL if number else first) + line for number, line in enumerate(wrapped)]


def _height(lines: list[str], width: int) -> int:
    return sum(-(-cells(click.unstyle(line)) // width) or 1 for line in lines)
