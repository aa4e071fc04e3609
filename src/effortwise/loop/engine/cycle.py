"""One try: the cycle's steps, with their hooks and the plan's gate."""

from dataclasses import dataclass

from effortwise.loop.engine import prompts
from effortwise.loop.engine.agent import Agent
from effortwise.loop.engine.checks import Failure, first_failure, hook
from effortwise.loop.engine.endings import Unmet
from effortwise.loop.engine.memory import recall
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

_NO_CHECK = Failure("the loop has no `done when` line", "", "no check")


@dataclass
class Try:
    failure: Failure | None = None
    blocker: str | None = None
    changed: bool = False  # only measured when there is an earlier try to compare with


class Cycle:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._needs_approval = agent.loop.approves_plan

    async def run(self) -> Try:
        agent, found = self._agent, Try(changed=self._agent.notes.has_acted)
        steps = ("observe",) if agent.notes.has_acted else agent.loop.cycle
        if not agent.notes.has_acted:
            await hook(agent, "before each cycle")
            if "plan" not in steps and agent.loop.plan_file:
                steps = ("plan", *steps)
        # The verdict must be about the files as the last act left them.
        if [step for step in steps if step != "plan"][-1:] != ["observe"]:
            steps = (*steps, "observe")
        for index, step in enumerate(steps):
            if step == "plan":
                await self._plan()
            elif step == "act":
                await self._act(found)
            else:
                await self._observe(found, is_last="act" not in steps[index:])
            await hook(agent, f"after {step}")
        return found

    async def _plan(self) -> None:
        agent, loop = self._agent, self._agent.loop
        while True:
            if loop.plan_file:
                agent.notes.plan = _written_plan(agent, loop.plan_file)
            else:
                prompt = prompts.plan(loop, agent.scope, agent.notes, self._memory())
                agent.notes.plan = (await agent.call("plan", prompt)).text
            if await self._is_approved(can_change=not loop.plan_file):
                return

    async def _is_approved(self, *, can_change: bool = False) -> bool:
        """False asks for another plan. A cycle that makes no plan puts its goal to the person."""
        agent = self._agent
        question = f'{agent.notes.plan or agent.loop.goal}\n\nApprove this plan for "{agent.loop.name}"?'
        if not self._needs_approval or await agent.session.approves(question):
            self._needs_approval = False
            return True
        if can_change and await wants_changes(agent):
            return False
        raise Unmet("rejected", "You did not approve the plan.")

    async def _act(self, found: Try) -> None:
        agent, loop, notes = self._agent, self._agent.loop, self._agent.notes
        await self._is_approved()
        memory = "" if "plan" in loop.cycle and not loop.plan_file else self._memory()
        prompt = prompts.act(loop, agent.scope, notes, memory, await agent.withheld())
        # Measured around act alone, as checks write caches and logs of their own.
        before = await fingerprint(agent) if notes.tries else None
        outcome = await agent.call("act", prompt)
        found.changed |= before is None or before != await fingerprint(agent)
        notes.report, notes.tool_calls = outcome.text, outcome.tool_calls
        found.blocker = prompts.blocker(outcome.text)
        if outcome.status == "blocked" and not found.blocker:
            found.blocker = prompts.shorten(outcome.text) or "the host refused a tool"

    async def _observe(self, found: Try, *, is_last: bool) -> None:
        agent, loop = self._agent, self._agent.loop
        if is_last and not agent.notes.has_acted:
            await self._is_approved()
            if not agent.session.options.fresh and not found.blocker:
                agent.notes.has_acted = True
                agent.save()
        found.failure = await first_failure(agent, loop.checks)
        person_decides = (loop.approves_plan or loop.reviews_before_stopping) and not found.blocker
        if not loop.checks and not person_decides:
            found.failure = _NO_CHECK
        agent.notes.failure = str(found.failure or "")

    def _memory(self) -> str:
        name = self._agent.loop.memory_file
        return recall(self._agent.scope.file(name)) if name else ""


async def wants_changes(agent: Agent) -> bool:
    """After a no: whether the person said what to do instead."""
    answer = (await agent.session.ask("What should change? Leave this empty to stop.") or "").strip()
    if answer:
        agent.notes.guidance.append(answer)
    return bool(answer)


async def fingerprint(agent: Agent) -> str:
    return await agent.scope.workspace.fingerprint(agent.folder)


def _written_plan(agent: Agent, name: str) -> str:
    path = agent.scope.file(name)
    if not (text := (read_text(path) or "").strip()):
        raise InputError("this plan is missing or empty. Write it, or remove `plan from`.", path)
    return text
