"""A frontier report in words and tables."""

import shlex
import shutil
import textwrap
from collections.abc import Callable
from typing import Any

import click

from effortwise.cli.audit_table import cells, dollars, percent
from effortwise.support.text import printable

Report = dict[str, Any]
CAUTION = (
    "This is a replay of fresh attempts, not a live run; the check's own cost and the waiting are not counted. "
    "The saving is lost with a weak check, and real checks can miss most failures. In the public DeepSWE trials, "
    "escalating does not beat retrying one cheap config. Your policy is unchanged."
)


def render(report: Report, plot: str | None) -> str:
    if "source" in report:
        return "\n\n".join(_published(report))
    blocks = [_say(f"Read {typed} as {config}.") for typed, config in report["read_as"].items()]
    blocks = ["\n".join(blocks)] if blocks else []
    blocks += (
        _fit(report) if "curve" in report else _ladder(report) if "ladder" in report else _configs(report)
    )
    blocks += map(_say, report["notes"])
    if "miss_rate" in report:
        blocks.append(_say(CAUTION))
    if plot:
        blocks.append(f"Wrote {printable(plot)}")
    return "\n\n".join(blocks)


def _published(report: Report) -> list[str]:
    rows = [[r["config"], f"{r['solved']:.0%}", dollars(r["usd"]), _verdict(r)] for r in report["configs"]]
    version = report["generation"]
    blocks = [
        _say(
            f"Opus {version}, Sonnet {version} and Fable {version} on 113 coding tasks. Source: {report['source']}."
        ),
        _table(["pair", "solved", "a task", "verdict"], rows, last_is_text=True),
        _say(
            "A pair is dominated when another solves as much for less. This measures coding only, has no Haiku "
            "row, and may not hold for newer models."
        ),
    ]
    if attempts := report["attempts"]:
        return [
            *blocks,
            f"Your own runs are recorded too:\n  effortwise frontier {printable(shlex.quote(attempts))}",
        ]
    return [*blocks, _say("To replay ladders on your own trials: effortwise frontier TRIALS.csv --fit")]


def _configs(report: Report) -> list[str]:
    def figures(row: Report) -> list[str]:
        return [row["config"], percent(row["solved"]), dollars(row["usd"])]

    def counted(rows: list[Report]) -> str:
        body = [[*figures(row), f"{row['tasks']:,}", f"{row['trials']:,}"] for row in rows]
        return _table(["config", "solved", "a try", "tasks", "tries"], body)

    blocks = []
    if compared := [row for row in report["configs"] if row["frontier"] is not None]:
        compared.sort(key=lambda row: not row["frontier"])
        blocks += [
            _say(f"{len(compared)} configs ran on every task ({_size(report)}). Each task counts once."),
            _table(
                ["config", "solved", "a task", "verdict"],
                [[*figures(r), _verdict(r)] for r in compared],
                last_is_text=True,
            ),
        ]
    if others := [row for row in report["configs"] if row["frontier"] is None]:
        blocks += [
            _say(f"Each on the tasks that it ran on, so not compared ({_size(report)} in all):"),
            counted(others),
        ]
    if report["continued"]:
        blocks += [
            _say("Tries that went on from earlier work, which cannot be replayed:"),
            counted(report["continued"]),
        ]
    if compared:
        blocks.append(
            _say(
                "A config is dominated when another solves as much for less. Next, try --ladder A,B,C or --fit."
            )
        )
    return blocks


def _ladder(report: Report) -> list[str]:
    scope = f"on the {report['ladder_tasks']:,} of {report['tasks']:,} tasks that its first rung ran on"
    if report["ladder_tasks"] == report["tasks"]:
        scope = f"on {_size(report)}"
    opening = _say(f"{', then '.join(report['ladder'])}, {scope}, with {_check(report)}:")
    if bounds := report.get("bounds"):
        low, high = map(percent, bounds["solved"])
        return [
            opening,
            _say(
                f"Solves between {low} and {high}, for at least {dollars(bounds['usd'][0])} a task.",
                bold=True,
            ),
            _say(
                f"There is no exact figure: {_count(report['tasks_with_gaps'], 'task')} would reach a rung with no "
                "fresh attempt there. Add those attempts, or shorten the ladder."
            ),
        ]
    blocks = [
        opening,
        _say(f"Solves {percent(report['solved'])} for {dollars(report['usd'])} a task.", bold=True),
    ]
    heading = ["check misses", "solved", "a task"]
    known = [row for row in report["by_miss_rate"] if row["solved"] is not None]
    rows = [[f"{row['miss_rate'] * 100:g}%", percent(row["solved"]), dollars(row["usd"])] for row in known]
    if report["baseline"]:
        blocks.append(_say(f"{_baseline(report)} Against it{_brackets(report)}:"))
        heading += ["points", "saving"]
        for shown, row in zip(rows, known, strict=True):
            shown += [
                _estimate(row, "gain", lambda gain: f"{gain * 100:+.1f}"),
                _saving(row),
            ]
    return [*blocks, _table(heading, rows)]


def _saving(row: Report) -> str:
    """A lower cost is no saving where the ladder clearly solves less."""
    best_gain = (row["gain_interval"] or [row["gain"]])[-1]
    return "solves less" if best_gain < -1e-9 else _estimate(row, "saving", _whole)


def _fit(report: Report) -> list[str]:
    from effortwise.cli.frontier_plot import terminal

    if report["usd"] is None:
        result = "No ladder reaches that solve rate on unseen repositories. Try a lower --baseline or a wider --pool."
    else:
        times = report["times_cheaper"] or 0
        gain = f"{times:.1f}x lower cost" if times >= 1.05 else "no real saving"
        result = f"A fitted ladder solves as much for {dollars(report['usd'])} a task: {gain}."
    rows = [
        [name, _estimate(row, "usd", dollars), _estimate(row, "saving", _whole)]
        if row["usd"] is not None
        else [name, "falls short", "-"]
        for name, row in (("best ladder", report), ("retry only", report["retry_only"]))
        if row
    ]
    blocks = [
        _say(
            f"Ladders of up to 3 rungs from {_count(len(report['pool']), 'config')}, on {_size(report)}, with "
            f"{_check(report)}. Each is scored on repositories that it was not chosen on{_brackets(report)}."
        ),
        _say(_baseline(report)) + "\n" + _say(result, bold=True),
        _table(["", "a task", "saving"], rows),
    ]
    if report["cost_vs_retry"] is not None:
        high = (report["cost_vs_retry_interval"] or [None, None])[1]
        verdict = "beats" if high is not None and high < 1 - 1e-9 else "is not shown to beat"
        times = _estimate(report, "cost_vs_retry", lambda value: f"{value:.2f}")
        blocks.append(
            _say(
                f"The ladder costs {times} times as much as retrying one config: here, escalating {verdict} retrying."
            )
        )
    ladder, retry = report["pick"], report["retry_only"] and report["retry_only"]["pick"]
    for name, pick in (("ladder", ladder), ("retry", retry if retry != ladder else None)):
        if pick:
            figures = f"{percent(pick['solved'])} for {dollars(pick['usd'])}"
            rungs = printable(shlex.quote(",".join(pick["ladder"])))
            blocks.append(
                _say(f"The {name} to try ({figures}, on the tasks that chose it):") + f"\n  --ladder {rungs}"
            )
    return [*blocks, terminal(report, _width())]


def _baseline(report: Report) -> str:
    base = report["baseline"]
    return f"One attempt at {base['config']} solves {percent(base['solved'])} for {dollars(base['usd'])}."


def _brackets(report: Report) -> str:
    return ", with 95% intervals in brackets" if report["usd_interval"] else ""


def _check(report: Report) -> str:
    rate = report["miss_rate"]
    return f"a check that misses {rate * 100:g}% of failures" if rate else "a perfect check (see --miss-rate)"


def _size(report: Report) -> str:
    return f"{_count(report['tasks'], 'task')} in {_count(report['repos'], 'repo')}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _verdict(row: Report) -> str:
    return "frontier" if row["frontier"] else f"dominated by {row['dominated_by']}"


def _whole(share: float) -> str:
    return f"{round(share * 100)}%"


def _estimate(row: Report, name: str, show: Callable[[float], str]) -> str:
    if row[name] is None:
        return "-"
    ends = ", ".join("no bound" if end is None else show(end) for end in row[f"{name}_interval"] or ())
    return f"{show(row[name])} [{ends}]" if ends else show(row[name])


def _width() -> int:
    return max(min(shutil.get_terminal_size().columns, 100), 30)


def _say(text: str, *, bold: bool = False) -> str:
    wrapped = textwrap.fill(printable(text), _width(), break_on_hyphens=False, break_long_words=False)
    return click.style(wrapped, bold=True) if bold else wrapped


def _table(heading: list[str], rows: list[list[str]], *, last_is_text: bool = False) -> str:
    """Names to the left and figures to the right. Cells that do not fit go on a line below."""
    grid = [[printable(cell, 80) for cell in row] for row in (heading, *rows)]
    sizes = [max(map(cells, column)) for column in zip(*grid, strict=True)]
    lines = []
    for row in grid:
        line = row[0] + " " * (sizes[0] - cells(row[0]))
        for index, cell in enumerate(row[1:], 1):
            shown = cell if last_is_text and index == len(row) - 1 else cell.rjust(sizes[index])
            fits = cells(line.rpartition("\n")[2]) + 2 + cells(shown) <= _width()
            line += f"  {shown}" if fits else f"\n    {shown}"
        lines.append(line)
    return "\n".join([click.style(lines[0], bold=True), *lines[1:]])
