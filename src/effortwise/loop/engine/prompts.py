"""What each phase is told. Every phase is a new conversation, so each prompt stands alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from effortwise.loop.engine.scope import Scope
from effortwise.loop.program import Check, Loop

MAX_QUOTED = 4000
_BLOCKED = re.compile(r"^[ \t*_`]*BLOCKED[*_`]*:[ \t*_`]*(.*)$", re.MULTILINE)


@dataclass
class Notes:
    """What one loop knows so far. It is saved, so a resumed loop goes on at the same try and rung."""

    tries: int = 0  # that are over
    rung: int = 0
    has_acted: bool = False  # only the checks of this try are left
    plan: str = ""
    report: str = ""  # act's last reply
    tool_calls: tuple[str, ...] = ()
    failure: str = ""
    failure_kind: str = ""  # without its timings
    lesson: str = ""
    guidance: list[str] = field(default_factory=list)  # from the person
    passes_done: int = 0  # of `also`


def plan(loop: Loop, scope: Scope, notes: Notes, memory: str) -> str:
    shows_failure = loop.sees_last_failure or not notes.lesson
    return _join(
        "Plan the smallest change that meets this goal. Change nothing. Reply with a short numbered plan.",
        *_brief(loop, scope, notes),
        _section("Notes from earlier runs", memory),
        _section("The last failure", notes.failure if shows_failure else ""),
        _section("The lesson of the last try", notes.lesson),
    )


def act(loop: Loop, scope: Scope, notes: Notes, memory: str, withheld: Iterable[str]) -> str:
    return _join(
        "Do the work that meets this goal, then reply with a short summary of what you did.",
        *_brief(loop, scope, notes),
        _section("Notes from earlier runs", memory),
        _section("The plan", notes.plan),
        _section("The last failure", notes.failure),
        _section("The lesson of the last try", notes.lesson),
        _section("The person has not allowed you to", ", ".join(sorted(withheld))),
        "The checks are run for you afterwards. Do not weaken them. If you cannot go on without a person, "
        'end your reply with a line that starts with "BLOCKED:" and says what you need.',
    )


def reflect(loop: Loop, scope: Scope, notes: Notes, focus: str | None) -> str:
    return _join(
        "Reflect on the last try. Change nothing. Reply in a few sentences: the cause, and what to do differently.",
        *_brief(loop, scope, notes),
        _section("Focus on", focus or ""),
        _section("What was done", shorten(notes.report)),
        _section("The failure", notes.failure),
    )


def also(loop: Loop, scope: Scope, notes: Notes, errand: str) -> str:
    return _join(
        f"The goal below is met. Make one finishing pass, and keep its checks passing: {errand}",
        *_brief(loop, scope, notes),
        _section("What was done", shorten(notes.report)),
    )


def judge(loop: Loop, scope: Scope, notes: Notes, check: Check) -> str:
    verdict = '"VERDICT: APPROVED" or "VERDICT: REJECTED"'
    return _join(
        f'Judge this work with the skill "{check.text}". Change nothing. Check the files; do not trust the account.',
        _section("Goal", loop.goal),
        _section("The item to work on", scope.item),
        _section("The bar", check.bar or ""),
        _section("The tool calls that were made", "\n".join(notes.tool_calls) or "None.")
        if check.on_trajectory
        else _section("The worker's account", notes.report),
        "Give your reasons, then end with one line: "
        + (verdict if check.score is None else '"SCORE: " and a number from 0 to 10')
        + ".",
    )


def blocker(reply: str) -> str | None:
    """What act says that it needs, if it ended with the marker line."""
    found = _BLOCKED.search("\n".join(reply.strip().splitlines()[-10:]))
    if not found or found[1].strip(" .*_`").lower() in ("no", "none", "nothing", "n/a"):
        return None
    return found[1].strip() or "no reason was given"


def describe(check: Check) -> str:
    """A check in the language's words."""
    if check.kind == "human":
        return f'a human confirms "{check.text}"'
    if check.kind == "skill":
        return f'the skill "{check.text}" ' + (
            "approves" if check.score is None else f"scores {check.score:g}"
        )
    return f'"{check.text}" {check.kind.replace("-", " ")}' + f" {check.times} times" * (check.times > 1)


def shorten(text: str) -> str:
    """Keeps both ends: compilers put the cause first, and test runners put it last."""
    text, half = text.strip(), MAX_QUOTED // 2
    return text if len(text) <= MAX_QUOTED else f"{text[:half]}\n[...]\n{text[-half:]}"


def _brief(loop: Loop, scope: Scope, notes: Notes) -> list[str]:
    bars = (describe(check) + (f" (the bar: {check.bar})" if check.bar else "") for check in loop.checks)
    return [
        _section("Goal", loop.goal),
        _section("The item to work on", scope.item),
        _section("Done when", "\n".join(bars)),
        _section("The result of the step before", scope.handoff),
        _section("Look at", ", ".join(loop.look_at)),
        _section("Examples to follow (do not change them)", ", ".join(loop.examples)),
        _section("Background to read (do not change it)", ", ".join(loop.knowledge)),
        _section("Skills to use", ", ".join(loop.skills)),
        _section("The person says", "\n".join(notes.guidance)),
    ]


def _section(title: str, text: str) -> str:
    return f"## {title}\n{text.strip()}" if text.strip() else ""


def _join(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
