"""What a person sees of a run: its opening, its progress, its questions and its summary."""

import asyncio
import dataclasses
import shutil
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from effortwise.cli.audit_table import dollars
from effortwise.cli.output import fitted, terminal_width
from effortwise.loop.engine import types as run
from effortwise.loop.program import Loop
from effortwise.support.text import printable

T = TypeVar("T")
FAILURE_LINES = 6
_NEXT = {
    "done": "The goal is met.",
    "tries": "Read the last failure above. Then sharpen the goal, or allow more tries or a higher --ladder.",
    "cost-cap": "To go on, run it again with a higher --max-cost.",
    "interrupted": "Run the same command again to resume.",
    "rate-limit": "Run the same command again to resume, or add --wait.",
}


def say(line: str, **style: Any) -> None:
    """Progress goes to standard error, so that standard output holds only the result."""
    click.secho(fitted(line, err=True), err=True, **style)


def show_opening(loops: Sequence[Loop], options: run.Options, folder: object) -> None:
    cap = (
        "none"
        if options.max_cost is None
        else f"${options.max_cost:.2f} at API prices (--max-cost changes it)"
    )
    allowed = sorted({name for loop in loops for name in loop.allowed - loop.ask_before})
    asked = sorted({name for loop in loops for name in loop.ask_before})
    may = ", ".join(["read", *allowed]) + (f"; after asking you: {', '.join(asked)}" if asked else "")
    if {"migrate", "deploy"} & {*allowed, *asked}:
        may += ". To migrate or deploy is to run any shell command"
    beyond = {
        "automatic": ", and what the host's automatic mode lets through",
        "fully-autonomous": ", and anything else, with no permission checks",
    }
    say(f"Cost cap  {cap}")
    say(f"Agent may {may}{beyond.get(options.autonomy, '')}")
    say(f"Folder    {folder}")


class LiveView:
    """A line for each step that ends and, on a terminal, one that shows what is under way and the spend."""

    def __init__(self, cap: float | None) -> None:
        self._cap, self._usd, self._doing = cap, 0.0, ""
        self._pairs: dict[str, str] = {}
        self._running: set[str] = set()
        self._is_live = sys.stderr.isatty()
        self.is_paused = False

    def __call__(self, event: run.Event) -> None:
        self.wipe()
        match event:
            case run.LoopStarted(loop, goal):
                self._running.add(loop)
                say("")
                say(f"{loop}: {goal}", bold=True)
            case run.TryStarted(loop, number):
                self._line(loop, f"try {number}", dim=True)
            case run.PhaseStarted(loop, phase, tier, pair):
                self._pairs[loop] = (
                    f"{tier} {pair.model or 'default'}{f'/{pair.effort}' if pair.effort else ''}"
                )
                self._doing = f"{phase} on {self._pairs[loop]}"
            case run.Activity(_, text):
                self._doing = text
            case run.PhaseEnded(loop, phase, status, text, usd, seconds):
                ending = "" if status == "done" else f"  {status}: {printable(text, 120)}"
                self._line(
                    loop,
                    f"  {phase:8}{self._pairs.get(loop, ''):22} {dollars(usd):>7}  {seconds:.0f} s{ending}",
                )
            case run.Checked(loop, check, passed, output):
                self._line(
                    loop, f"  {'met' if passed else 'not met':8}{check}", fg="green" if passed else "red"
                )
                for line in () if passed else output.splitlines()[-FAILURE_LINES:]:
                    say(f"          {printable(line, 160)}", dim=True)
            case run.LoopEnded(loop, _, _):
                self._running.discard(loop)
                self._doing = ""
            case run.Notice(text):
                say(text, fg="yellow")
            case run.Spent(usd):
                self._usd = usd
        if self._is_live and self._doing and not self.is_paused:
            spend = f"${self._usd:.2f}" + (f" of ${self._cap:.2f}" if self._cap is not None else "")
            width = shutil.get_terminal_size().columns - 1
            click.secho(printable(f"  {spend}  {self._doing}", width), nl=False, err=True, dim=True)

    def wipe(self) -> None:
        if self._is_live and not self.is_paused:
            click.echo(f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r", nl=False, err=True)

    def _line(self, loop: str, text: str, **style: Any) -> None:
        say(f"  [{loop}]{text}" if len(self._running) > 1 else f"  {text}", **style)


class TerminalPerson:
    """Asks on the terminal. With none, nobody is there: a pipe's "yes" is not a person's."""

    def __init__(self, view: LiveView) -> None:
        self._view = view

    async def confirm(self, question: str) -> bool | None:
        return await self._asking(question, lambda: click.confirm("Yes or no?", default=None, err=True))

    async def ask(self, question: str) -> str | None:
        return await self._asking(question, lambda: str(click.prompt("Your answer", default="", err=True)))

    async def _asking(self, question: str, read: Callable[[], T]) -> T | None:
        if not sys.stdin.isatty():
            return None
        self._view.wipe()
        self._view.is_paused = True
        for line in question.splitlines():
            say(line, bold=True)
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[T | None] = loop.create_future()

        def wait_for_answer() -> None:
            try:
                value: T | None = read()
            except click.Abort:
                value = None
            loop.call_soon_threadsafe(lambda: None if answer.done() else answer.set_result(value))

        # Not the loop's executor, which Ctrl-C would wait for.
        threading.Thread(target=wait_for_answer, daemon=True).start()
        try:
            return await answer
        finally:
            self._view.is_paused = False


def _tier_table(result: run.Result) -> list[str]:
    heading, rows = f"{'tier':8}{'calls':>6}{'tokens in':>12}{'out':>10}{'dollars':>10}", []
    for name, use in result.tiers.items():
        cost = dollars(None if use.unpriced and use.unpriced == use.requests else use.usd)
        figures = f"{name:8}{use.calls:6}{use.tokens.prompt:12,}{use.tokens.output:10,}{cost:>10}"
        rows.append((figures, printable(", ".join(use.models), 60)))
    lines = [f"{figures}  {models}".rstrip() for figures, models in [(heading, "models"), *rows]]
    if (width := terminal_width()) and max(map(len, lines)) > width:  # the models go under their tier
        return [
            heading,
            *(line for figures, models in rows for line in (figures, f"  {models}") if line.strip()),
        ]
    return lines


def summary_lines(result: run.Result) -> list[str]:
    lines = _tier_table(result)
    unpriced = sum(use.unpriced for use in result.tiers.values())
    tries = "1 try" if result.tries == 1 else f"{result.tries} tries"
    total = f"{'At least ' if unpriced else ''}{dollars(result.usd)} API-equivalent in {tries}"
    if result.earlier_usd:
        total += f", ${result.earlier_usd:.2f} of it before this run resumed"
    lines.append(total + (f". Requests with no price: {unpriced}." if unpriced else "."))
    lines += [printable(f"Kept: {path}") for path in result.attempts_kept]
    resets = (
        time.strftime("It resets at %a %H:%M.", time.localtime(result.resets_at)) if result.resets_at else ""
    )
    said = result.message.strip() if result.outcome != "done" else ""
    lines += [
        printable(line) for line in f"{result.outcome}: {said or _NEXT.get(result.outcome, '')}".splitlines()
    ]
    advice = " ".join(filter(None, (resets, _NEXT.get(result.outcome) if said else None)))
    return [*lines, advice] if advice else lines


def summary_json(result: run.Result) -> dict[str, Any]:
    tiers = {
        name: {**dataclasses.asdict(use), "tokens": use.tokens._asdict()}
        for name, use in result.tiers.items()
    }
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    return {**fields, "tiers": tiers, "attempts_kept": list(map(str, result.attempts_kept))}
