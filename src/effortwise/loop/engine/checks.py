"""Decides whether `done when` predicates and hooks pass."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from effortwise.loop.engine import prompts
from effortwise.loop.engine.agent import Agent
from effortwise.loop.engine.endings import Unmet
from effortwise.loop.engine.types import Activity, Checked
from effortwise.loop.program import Check
from effortwise.loop.shell import run_command

_VERDICT = re.compile(r"\bVERDICT[*_` ]*:[*_` ]*([a-z]+)", re.IGNORECASE)
_SCORE = re.compile(r"\bSCORE[*_` ]*:[*_` ]*(\d+(?:\.\d+)?)(?: */ *(\d+))?", re.IGNORECASE)
_VARYING = re.compile(
    r"\b\d+(?:[.,]\d+)? ?(?:[nuµm]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?)(?![a-z])"
    r"|(?<![\d:])\d{1,2}:\d\d:\d\d(?:[.,]\d+)?|\b0x[0-9a-f]{6,}|\bpytest-\d+"
    r"|\b(?:duration|elapsed|time|took|seed)\w{0,8}[\"':= ]{1,4}\d+(?:[.,]\d+)?(?: ?m?s\b)?",
    re.IGNORECASE,
)


class Failure(NamedTuple):
    check: str
    output: str
    kind: str  # equal for two failures that differ only in timings and the like

    def __str__(self) -> str:
        return f"Not met: {self.check}\n{self.output}".strip()


async def first_failure(agent: Agent, checks: Iterable[Check]) -> Failure | None:
    for check in checks:
        words = prompts.describe(check)
        agent.session.tell(Activity(agent.loop.name, f"checking {words}"))
        if check.kind == "human":
            passed, output = await agent.session.approves(f"Do you confirm: {check.text}?"), ""
        else:
            passed, output = await (_judged if check.kind == "skill" else _run)(agent, check)
        agent.session.tell(Checked(agent.loop.name, words, passed, prompts.shorten(output)))
        if not passed:
            # A judge never words its reasons the same way twice.
            steady = "" if check.kind == "skill" else _VARYING.sub("", output.replace(str(agent.folder), ""))
            return Failure(words, prompts.shorten(output), words + prompts.shorten(steady))
    return None


async def failing_command(agent: Agent) -> Failure | None:
    """Whether the goal still holds, as far as that is free to find out."""
    return await first_failure(agent, [c for c in agent.loop.checks if c.kind in ("passes", "finds-nothing")])


async def hook(agent: Agent, point: str) -> None:
    if failure := await first_failure(agent, agent.loop.hooks.get(point, ())):
        raise Unmet("failed", f'The "{point}" hook failed: {failure.check}.')


async def _run(agent: Agent, check: Check) -> tuple[bool, str]:
    limit, output = agent.session.options.check_timeout, ""
    for _ in range(check.times):
        finished = await run_command(
            check.text, agent.folder, timeout=limit, sandbox=agent.scope.sandbox, variables=agent.variables
        )
        code, output = finished.exit_code, finished.output.strip()
        if code is None:
            return False, f"{output}\n(stopped at the time limit of {limit:g} s)"
        # grep and its kin exit with 1 for no match, and with more for an error.
        if not (code in (0, 1) and not output if check.kind == "finds-nothing" else code == 0):
            return False, f"{output}\n(exit code {code})"
    return True, output


async def _judged(agent: Agent, check: Check) -> tuple[bool, str]:
    """A strict majority. No judge is paid for once the rest cannot change the result."""
    needed = check.judges // 2 + 1
    prompt = prompts.judge(agent.loop, agent.scope, agent.notes, check)
    ayes: list[str] = []
    noes: list[str] = []
    while len(ayes) < needed and len(noes) <= check.judges - needed:
        reply = (await agent.call("judge", prompt, check.text)).text
        (ayes if is_approval(reply, check.score) else noes).append(reply)
    passed = len(ayes) >= needed
    return passed, "\n\n".join(ayes if passed else noes)


def is_approval(reply: str, least: float | None) -> bool:
    """The last verdict or score counts. A reply with neither approves nothing."""
    if least is None:
        verdicts = _VERDICT.findall(reply)
        return bool(verdicts) and verdicts[-1].upper() == "APPROVED"
    scores = _SCORE.findall(reply)
    return bool(scores) and scores[-1][1] in ("", "10") and least <= float(scores[-1][0]) <= 10
