"""`effortwise lint`"""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import click

from effortwise.app.lint.findings import ERROR, Finding, Result, Stage
from effortwise.app.lint.run import Report, lint
from effortwise.cli.output import json_option, print_json, tell, warn
from effortwise.cli.policy_context import policy_here
from effortwise.policy.types import Job
from effortwise.support.text import printable
from effortwise.workflows.helper import helper_source

_SOURCES = {"argument": "script", "pin": "pinned", "computed": "script", "host": "host"}


@click.command("lint")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option("--fix", is_flag=True, help="Write the routes of collect and sweep stages into the scripts.")
@click.option("--helper", is_flag=True, help="Print a route(class, budget) function to paste into a script.")
@json_option
def command(paths: tuple[str, ...], fix: bool, helper: bool, as_json: bool) -> None:
    """Check workflow, agent, .loop and policy files.

    Shows each stage's route. With no PATH, it checks this project; a folder is searched. Exits with 1 if it
    finds something.

    \b
    Example:
      effortwise lint
      effortwise lint --fix .claude/workflows/review.js
    """
    if helper:
        if paths or fix:
            raise click.UsageError("--helper only prints a function. Leave out PATH and --fix.")
        _print_helper(as_json)
        return
    report = lint(paths, os.getcwd(), fix=fix)
    findings = [finding for result in report.results.values() for finding in result.findings]
    for note in report.notes:
        warn(note)
    if as_json:
        print_json(_as_json(report, findings))
    else:
        for path, result in report.results.items():
            _print_file(path, result)
        tell(_summary(len(report.results), findings, fix))
    sys.exit(1 if findings else 0)


def _print_helper(as_json: bool) -> None:
    config, host = policy_here()
    source = helper_source(config.policy, host.enrich(Job()).unavailable)
    if as_json:
        print_json({"helper": source})
    else:
        click.echo(source, nl=False)


def _as_json(report: Report, findings: list[Finding]) -> dict[str, Any]:
    return {
        "findings": [finding._asdict() for finding in findings],
        "stages": [stage._asdict() for result in report.results.values() for stage in result.stages],
        "files": list(report.results),
        "fixed": [path for path, result in report.results.items() if result.fixed],
    }


def _print_file(path: str, result: Result) -> None:
    if result.stages:
        click.secho(printable(path), bold=True)
        click.echo("\n".join(_table(result.stages)))
    if result.fixed:
        click.secho(f"Fixed {_count(result.fixed, 'place')} in {printable(path)}.", fg="green")
    for finding in result.findings:
        severity = click.style(finding.severity, fg="red" if finding.severity == ERROR else "yellow")
        click.echo(f"{printable(path)}:{finding.line}: {severity} [{finding.rule}]")
        click.echo(_indented(finding.message))
    if result.stages or result.findings:
        click.echo()


def _table(stages: Sequence[Stage]) -> Iterator[str]:
    rows = [("LINE", "STAGE", "CLASS", "RUNS ON", "SET BY"), *map(_stage_row, stages)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = _columns() - sum(widths) + widths[1] - 2 * len(widths)
    if room < min(widths[1], 12):  # too narrow for a table, so a stage takes two lines
        for line, name, work_class, pair, source in rows[1:]:
            yield printable(f"  {line}  {name}", _columns())
            yield _indented(f"{work_class}: {pair}" + (f", set by {source}" if source else ""))
        return
    widths[1] = min(widths[1], room)
    for row in rows:
        cells = (printable(cell, width).ljust(width) for cell, width in zip(row, widths, strict=True))
        yield f"  {'  '.join(cells)}".rstrip()


def _indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(printable(text), _columns() - 4), "    ")


def _columns() -> int:
    return max(shutil.get_terminal_size().columns, 20)


def _stage_row(stage: Stage) -> tuple[str, ...]:
    name = " / ".join(filter(None, (stage.phase, stage.label))) or "-"
    model, effort = (
        value or (stage.source[key] if stage.source[key] in ("computed", "varies") else "inherit")
        for key, value in (("model", stage.model), ("effort", stage.effort))
    )
    sources = dict.fromkeys(_SOURCES.get(s, "effortwise") for s in stage.source.values() if s != "inherit")
    pair = model if model == effort else f"{printable(model, 28)}/{printable(effort, 12)}"
    return str(stage.line), name, stage.work_class, pair, " + ".join(sources)


def _summary(files: int, findings: list[Finding], fix: bool) -> str:
    if not files:
        return (
            "Found no workflow script, agent file, .loop file or policy file. Name one: effortwise lint PATH"
        )
    summary = f"{_count(len(findings), 'finding') if findings else 'No findings'} in {_count(files, 'file')}."
    fixable = sum(finding.fixable for finding in findings)
    return f"{summary} Add --fix to correct {fixable} of them." if fixable and not fix else summary


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
