"""`effortwise audit --export`"""

import os
from datetime import UTC

import click

from effortwise.app.audit.export import check_target, chosen_name, export_table
from effortwise.app.audit.history import read_history
from effortwise.app.audit.whole_days import WholeDays
from effortwise.cli.output import warn
from effortwise.cli.scan_progress import scan_progress
from effortwise.config.layers import load
from effortwise.support.files import write_atomically
from effortwise.support.text import counted, printable


def write_export(target: str, person: str | None, paths: tuple[str, ...], days: WholeDays) -> None:
    config = load(os.path.expanduser("~"))  # the hash must not depend on the folder that this is run in
    person = chosen_name(person, config)
    if target != "-":
        check_target(target)
    with scan_progress() as progress:
        history = read_history(paths, zone=UTC, progress=progress)
    table = export_table(history, config, person, days, paths)
    for warning in (*days.warnings, *config.warnings, *history.warnings):
        warn(warning)
    if history.skipped_note:
        warn(history.skipped_note)
    if not (rows := table.count("\n") - 1):
        warn("No calls found, so the export has no rows. `effortwise audit` shows where it looked.")
    if target == "-":
        click.echo(table.encode(), nl=False)
    else:
        write_atomically(target, table)
        click.echo(printable(f"Wrote {counted(rows, 'row')} for {person} to {target}"), err=True)
