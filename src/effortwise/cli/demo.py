"""`effortwise demo`"""

import sys
from typing import TYPE_CHECKING

import click

from effortwise.cli.output import console, json_option, print_json

if TYPE_CHECKING:
    from rich.table import Table

    from effortwise.app.demo import Row
    from effortwise.policy.vocabulary import Pair

SCRIPTED = (
    "The client and its requests are real. The replies and token counts are scripted, and another model "
    "would use other counts. No account was used, and your own settings were not touched."
)
WHY = {
    "collect": "collects",
    "sweep": "reads",
    "review": "reviews",
    "build": "builds",
    "decide": "decides",
    "unclear": "unclear",
}


@click.command("demo")
@json_option
def command(as_json: bool) -> None:
    """See it work, with no account.

    Runs a bug fix and a find, verify and report workflow twice in the real Claude Code client,
    against a scripted API on this machine: without the default policy, and with it. Shows the
    model and effort that reached the API for each job, and exits with 1 if that is not what
    the policy says.

    \b
    Example:
      effortwise demo
    """
    from effortwise.app.demo import run_demo, scripted_dollars
    from effortwise.app.demo_story import SESSION

    rows = run_demo()
    ok = all(row.ok for row in rows)
    dollars = scripted_dollars(rows)
    if as_json:
        usd = dict(zip(("without", "with"), dollars or (None, None), strict=True))
        jobs = [row.as_dict() for row in rows]
        print_json(
            {
                "ok": ok,
                "scripted": True,
                "note": SCRIPTED,
                "session": SESSION._asdict(),
                "scripted_usd": usd,
                "jobs": jobs,
            }
        )
    else:
        _show(rows, dollars)
    sys.exit(0 if ok else 1)


def _show(rows: "list[Row]", dollars: tuple[float, float] | None) -> None:
    from effortwise.app.demo import arrived
    from effortwise.app.demo_story import SESSION, TASK

    out = console()
    out.print(f'"{TASK}"', style="bold")
    out.print(f"Claude Code ran this twice on {SESSION}. Each subagent reached the API as:\n")
    out.print(_table(rows, dollars, narrow=out.width < 78))
    out.print()
    if wrong := [row for row in rows if not row.ok]:
        for row in wrong:
            got = _pairs(arrived(row.with_policy))
            out.print(f'"{row.job.label}" should run on {row.expected}, and {got} arrived.', style="red")
        out.print(f"\n{SCRIPTED}\n\nRun `effortwise doctor` to find the cause.")
        return
    moved = sum(row.job.copies for row in rows if row.changed)
    total = sum(row.job.copies for row in rows)
    out.print(
        f"The policy moved {moved} of {total} jobs to a cheaper model or effort. A job that decides "
        "keeps the session's, and so does any job in doubt. An agent's own pin holds."
    )
    out.print(f"\n{SCRIPTED}", style="dim")
    out.print("\nNext: `effortwise init` applies the policy to your Claude Code.")


def _table(rows: "list[Row]", dollars: tuple[float, float] | None, *, narrow: bool) -> "Table":
    from rich.table import Table
    from rich.text import Text

    from effortwise.app.demo import arrived

    table = Table(box=None, pad_edge=False, padding=(0, 2, 0, 0))
    for heading in ("JOB", *([] if narrow else ["AGENT"]), "WITHOUT", "WITH POLICY", "WHY"):
        table.add_column(heading, overflow="fold", no_wrap=heading.startswith("WITH"))
    for row in rows:
        style = "red" if not row.ok else "green" if row.changed else ""
        why = "pinned" if row.decision.model_choice.source == "pin" else WHY[row.decision.work_class]
        before, after = _pairs(arrived(row.without_policy)), _pairs(arrived(row.with_policy))
        agent = f"workflow ×{row.job.copies}" if row.job.phase else row.job.agent
        table.add_row(row.job.label, *([] if narrow else [agent]), before, Text(after, style), why)
    costs = [f"${usd:.2f}" for usd in dollars] if dollars else ["unpriced"] * 2
    table.add_row("At API prices", *([] if narrow else [""]), *costs, "scripted", style="bold")
    return table


def _pairs(pairs: "list[Pair]") -> str:
    return ", ".join(map(str, pairs)) or "nothing"
