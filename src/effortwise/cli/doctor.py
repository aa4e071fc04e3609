"""`effortwise doctor`"""

import os
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

import click

from effortwise.cli.output import json_option, print_json, tell
from effortwise.support.text import printable

if TYPE_CHECKING:
    from effortwise.app.doctor.facts import Result

MARKS = {"ok": ("ok", "green"), "finding": ("PROBLEM", "red"), "unknown": ("unknown", "yellow")}
INDENT = " " * 9


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check that the policy really reaches the API.

    Names whatever would defeat the policy in this folder, then rehearses with your own Claude Code or
    Codex against a scripted API. That costs nothing, and uses neither your login nor your other hooks.
    Exits with 1 if it finds a problem.

    \b
    Example:
      effortwise doctor
    """
    from effortwise.app.doctor.checks import examine

    checks = []
    for name, result in examine(os.getcwd()):
        checks.append({"check": name, **result._asdict()})
        if not as_json:
            _show(result)
    findings = [check for check in checks if check["status"] == "finding"]
    unknowns = sum(check["status"] == "unknown" for check in checks)
    if as_json:
        status = "finding" if findings else "unknown" if unknowns else "ok"
        print_json({"status": status, "findings": findings, "checks": checks})
    else:
        tell("", _summary(len(findings), unknowns))
    sys.exit(1 if findings else 0)


def _show(result: "Result") -> None:
    mark, colour = MARKS[result.status]
    lines = _wrapped(result.message) + (_wrapped(f"Fix: {result.fix}") if result.fix else [])
    label = click.style(mark.ljust(len(INDENT)), fg=colour)
    click.echo(label + f"\n{INDENT}".join(lines))


def _wrapped(text: str) -> list[str]:
    if not sys.stdout.isatty():
        return [printable(text)]
    width = max(shutil.get_terminal_size().columns - len(INDENT), 20)
    return textwrap.wrap(printable(text), width, break_long_words=False, break_on_hyphens=False)


def _summary(findings: int, unknowns: int) -> str:
    if findings:
        return f"{findings} {'problem' if findings == 1 else 'problems'} found. Apply each fix, then run doctor again."
    if unknowns:
        return f"No problem found, but {unknowns} {'check' if unknowns == 1 else 'checks'} gave no answer."
    return "The policy reaches the API."
