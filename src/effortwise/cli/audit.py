"""`effortwise audit`"""

import os
import shutil
import sys
from typing import TYPE_CHECKING

import click

from effortwise.app.audit.views import PERSON, VIEWS
from effortwise.cli.output import json_option, print_json, warn
from effortwise.support.errors import InputError
from effortwise.support.text import printable

if TYPE_CHECKING:
    from effortwise.app.audit.report import Report
    from effortwise.app.audit.time_range import TimeRange

_PATH = click.Path(readable=False)


@click.command("audit")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=_PATH)
@click.option(
    "--by",
    type=click.Choice([*VIEWS, PERSON], case_sensitive=False),
    metavar="KEY",
    help=f"Print one view whole: {', '.join(VIEWS)}; for exports, {PERSON}.",
)
@click.option("--since", metavar="WHEN", help='2026-03-31, "2026-03-31 14:00", today, 12h, 7d or 4w.')
@click.option("--until", metavar="WHEN", help="The same. A date includes its whole day.")
@click.option("--tz", metavar="ZONE", help="The zone of days and times, if not yours: Asia/Tokyo.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the view's rows as CSV.")
@click.option("--html", metavar="FILE", type=_PATH, help="Also write a page with charts and every view.")
@click.option(
    "--export", metavar="FILE", type=_PATH, help="Write daily sums to share with a team; - prints them."
)
@click.option(
    "--person", metavar="NAME", help="Your name in the export, if not `person` in your policy file."
)
def command(
    *,
    paths: tuple[str, ...],
    by: str | None,
    since: str | None,
    until: str | None,
    tz: str | None,
    as_json: bool,
    as_csv: bool,
    html: str | None,
    export: str | None,
    person: str | None,
) -> None:
    """Show what ran, what it cost and what to change.

    Reads the logs of Claude Code, Codex and pi from where they keep them, or only those under each PATH.
    It needs no setup, and sends nothing anywhere. A PATH may instead hold a team's exports.

    \b
    Example:
      effortwise audit
      effortwise audit --by model --since 7d
      effortwise audit --html audit.html
      effortwise audit --export me.csv --person "My Name"
      effortwise audit exports/ --by person
    """
    from effortwise.app.audit.export_format import find_exports
    from effortwise.app.audit.report import WARNINGS
    from effortwise.app.audit.time_range import time_range
    from effortwise.app.audit.whole_days import whole_days

    if as_json and as_csv:
        raise InputError("--json and --csv both print the report. Give one of them.")
    if html is not None:
        _check_page_name(html)
    found = find_exports(paths)
    if export is not None:
        from effortwise.cli.audit_export import write_export

        if by or as_json or as_csv or html or found.exports:
            raise InputError(
                "--export writes one fixed table from raw logs. Give it no --by, --json, --csv, --html or exports."
            )
        write_export(export, person, paths, whole_days(since, until, tz))
        return
    if person is not None:
        raise InputError("--person names you in an export. Add --export FILE, or use --by person.")
    if found.exports:
        os.environ.setdefault(
            "OPENBLAS_NUM_THREADS", "1"
        )  # numpy's idle threads would spin beside the readers
        from effortwise.app.audit.team_report import team_report

        report = team_report(found, whole_days(since, until, tz), by or PERSON, all_views=bool(html))
    else:
        report = _report_of_logs(paths, time_range(since, until, tz), by or "agent", all_views=bool(html))
    for note in report["notes"]:
        if note["kind"] in WARNINGS:
            warn(note["text"])
    if html:
        _write_page(html, report)
    if as_json:
        print_json(report)
    elif as_csv:
        _print_csv(report)
    elif report["totals"]["calls"] or report["totals"]["failures"]:
        _print_text(report, whole=by is not None)
    else:
        _print_nothing_found(report, paths)
    if html:
        click.echo(printable(f"Wrote {html}"), err=True)


def _report_of_logs(paths: tuple[str, ...], period: "TimeRange", by: str, *, all_views: bool) -> "Report":
    from effortwise.app.audit.history import read_history
    from effortwise.app.audit.report import build_report, usable_config
    from effortwise.cli.scan_progress import scan_progress

    if by == PERSON:
        raise InputError(
            "--by person needs exports, and none was found. Each person writes one with --export FILE; "
            "then give their folder as PATH."
        )
    with scan_progress() as progress:
        history = read_history(
            paths, since=period.since, until=period.until, zone=period.zone, progress=progress
        )
    return build_report(history, usable_config(os.getcwd()), period, by, all_views=all_views)


def _check_page_name(path: str) -> None:
    """`audit --html session.jsonl` must not replace the log that it was meant to read."""
    if not path or (os.path.exists(path) and not path.lower().endswith((".html", ".htm"))):
        raise InputError(f'--html will not replace "{path}". Name the page to write, such as audit.html.')


def _write_page(path: str, report: "Report") -> None:
    from effortwise.cli.audit_page import render
    from effortwise.support.files import write_atomically

    write_atomically(path, render(report))


def _print_csv(report: "Report") -> None:
    from effortwise.cli.audit_csv import as_csv

    click.echo(as_csv(report).encode(), nl=False)
    for note in report["notes"]:
        if note["kind"] == "unpriced":
            warn(note["text"])


def _print_text(report: "Report", *, whole: bool) -> None:
    from effortwise.cli.audit_summary import summary, whole_view

    width, height = shutil.get_terminal_size()
    lines = (
        whole_view(report, width if sys.stdout.isatty() else None)
        if whole
        else summary(report, width, height)
    )
    click.echo("\n".join(lines))


def _print_nothing_found(report: "Report", paths: tuple[str, ...]) -> None:
    from effortwise.app.audit.history import READERS

    places = paths or [folder for reader in READERS for folder in reader.folders()]
    ends = {end: time for end in ("since", "until") if (time := report["range"][end])}
    bounds = "".join(f" {end} {time[:16].replace('T', ' ')}" for end, time in ends.items())
    lines = [
        f"No calls found{bounds}. Looked in:",
        *(f"  {path}" for path in places),
        "Try a wider --since and --until." if bounds else "If your logs are elsewhere: effortwise audit PATH",
    ]
    if not (paths or bounds):
        lines.append("With no history yet, see it work: effortwise demo")
    click.echo("\n".join(map(printable, lines)))
