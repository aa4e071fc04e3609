"""One loop or stage, from its gate to its commit."""

import asyncio

from effortwise.loop.engine import delivery, prompts
from effortwise.loop.engine.agent import Agent, Copy
from effortwise.loop.engine.attempts import record_attempt
from effortwise.loop.engine.checks import failing_command, first_failure, hook
from effortwise.loop.engine.cycle import Cycle, Try, fingerprint, wants_changes
from effortwise.loop.engine.endings import End, Unmet
from effortwise.loop.engine.memory import remember
from effortwise.loop.engine.pairs import rungs_of
from effortwise.loop.engine.rules import Rule, rule_after
from effortwise.loop.engine.scope import Scope
from effortwise.loop.engine.session import Session, nobody_there
from effortwise.loop.engine.types import LoopEnded, LoopStarted, Notice, TryStarted
from effortwise.loop.fresh import FreshTrees
from effortwise.loop.program import MAX_TRIES, Loop


async def run_loop(session: Session, scope: Scope, loop: Loop) -> End:
    session.tell(LoopStarted(loop.name, loop.goal))
    if not (loop.checks or loop.approves_plan or loop.reviews_before_stopping):
        session.tell(Notice(f'"{loop.name}" has no `done when` line, so it cannot succeed. Add one.'))
    try:
        if loop.gate and not await session.approves(f'Approve "{loop.name}" before {loop.gate}?'):
            raise Unmet("rejected", f'You did not approve "{loop.name}".')
        if loop.git:
            scope = await delivery.enter(session, scope.with_git(loop.git, loop.name))
        notes = session.progress.get(f"notes {scope.address}", prompts.Notes) or prompts.Notes()
        end = await _work(Agent(session, scope, loop, notes))
        if end.is_done and (loop.git or scope.git.commit in ("cycle", "story")):
            await delivery.commit(
                session, scope, [loop], ": ".join([loop.name, *scope.item.splitlines()[:1]])
            )
        if end.is_done and not delivery.publishes_with_file(loop, scope.program.git):
            await delivery.publish(session, scope, [loop], loop.name, end.summary)
    except Unmet as unmet:
        end = unmet.end
    session.progress.forget(f"notes {scope.address}")
    session.tell(LoopEnded(loop.name, end.outcome, end.message))
    return end


async def _work(agent: Agent) -> End:
    loop, notes = agent.loop, agent.notes
    try:
        end = await _Tries(agent).run()
        if end.is_done:
            await _finishing_passes(agent)
    except Unmet as unmet:
        end = unmet.end
    agent.copy = None
    try:
        await hook(agent, "on stop")
    except Unmet as unmet:
        end = unmet.end if end.is_done else end
    if loop.memory_file:
        remember(agent.scope.file(loop.memory_file), loop.goal, end.outcome, notes.lesson)
    return end._replace(
        summary=f"{loop.name} ({loop.goal}): {end.outcome}\n{prompts.shorten(notes.report)}".strip()
    )


async def _finishing_passes(agent: Agent) -> None:
    loop, notes = agent.loop, agent.notes
    if not (errands := loop.also[notes.passes_done :]):
        return
    before = await fingerprint(agent)
    for errand in errands:
        await agent.call("also", prompts.also(loop, agent.scope, notes, errand))
        notes.passes_done += 1
        agent.save()
    # Commands cost nothing, and a pass that broke them has undone the goal.
    commands = [check for check in loop.checks if check.kind in ("passes", "finds-nothing")]
    if before != await fingerprint(agent) and (failure := await first_failure(agent, commands)):
        raise Unmet("failed", f"The goal was met, but an `also` pass then broke {failure.check}.")


class _Tries:
    def __init__(self, agent: Agent) -> None:
        self.agent, self.session, self.loop, self.notes = agent, agent.session, agent.loop, agent.notes
        self.cycle = Cycle(agent)
        self.rungs = rungs_of(agent.loop, agent.session.options)
        self.trees: FreshTrees | None = None
        if agent.session.options.fresh and "act" in agent.loop.cycle:
            self.trees = FreshTrees(agent.scope.folder, agent.session.totals.folder / agent.scope.address)
        self.recorded_usd = 0.0

    async def run(self) -> End:
        while True:
            found = await self._try()
            if end := await self._conclude(found):
                return end
            self.notes.tries += 1
            self.notes.has_acted = False
            if found.failure:
                self.notes.rung += 1
            if self.trees:
                self.notes.plan = self.notes.report = self.notes.failure = ""
            self.agent.save()

    async def _try(self) -> Try:
        agent, number, is_new = self.agent, self.notes.tries + 1, not self.notes.has_acted
        self.session.tell(TryStarted(self.loop.name, number))
        if self.session.progress.get(key := f"try {agent.scope.address}", int) != number:
            self.session.totals.tries += 1
            self.session.progress.save({key: number, "totals": self.session.totals})
        if self.trees and is_new:
            folder = await asyncio.to_thread(self.trees.copy, str(number))
            agent.copy = Copy(folder, self.trees.variables(folder))
            self.session.totals.kept.append(str(agent.folder))
        found = await self.cycle.run()
        if is_new and self.loop.checks and "act" in self.loop.cycle:
            record_attempt(agent, solved=not found.failure, usd=agent.usd - self.recorded_usd)
            self.recorded_usd = agent.usd
        if agent.scope.git.commit == "cycle" and not self.trees:
            await delivery.commit(self.session, agent.scope, [self.loop], f"{self.loop.name}: try {number}")
        return found

    async def _conclude(self, found: Try) -> End | None:
        """Apply one rule. None starts another try."""
        tries = self.notes.tries + 1
        rule = rule_after(self.loop, tries, passed=not found.failure, blocked=bool(found.blocker))
        kind = found.failure.kind if found.failure else "passed"
        is_repeat = not found.changed and kind == self.notes.failure_kind and not rule.asks
        why = f"Blocked: {found.blocker}" if found.blocker else str(found.failure or "").partition("\n")[0]
        if rule.stop:
            await self._follow(rule, why, is_last=True)
        if rule.outcome == "done" and (rule.stop or is_repeat):
            if await self._is_accepted():
                await self._adopt()
                return End("done", (rule.stop and rule.stop.text) or "")
            rule = rule_after(self.loop, tries, passed=False, blocked=False)
            why, is_repeat = "Your review asked for changes.", False
        if rule.stop:
            return End(rule.outcome, rule.stop.text or f"Stopped at try {tries}. {why}")
        if tries >= MAX_TRIES:
            return End("tries", f"Stopped at the limit of {MAX_TRIES} tries. {why}")
        if is_repeat and len(set(self.rungs[self.notes.rung :])) <= 1:
            return End("stuck", f"Try {tries} changed nothing and failed as the one before did. {why}")
        await self._follow(rule, why, is_last=False)
        self.notes.failure_kind = kind
        return None

    async def _follow(self, rule: Rule, why: str, *, is_last: bool) -> None:
        """Plan, act and observe need nothing here: the next try starts from the cycle's first step."""
        agent = self.agent
        lesson_is_read = bool(self.loop.memory_file) if is_last else not self.trees
        for action in rule.actions:
            if action.kind == "reflect" and lesson_is_read:
                prompt = prompts.reflect(self.loop, agent.scope, self.notes, action.text)
                self.notes.lesson = (await agent.call("reflect", prompt)).text
            elif action.kind == "ask":
                question = f'{why}\nHow should "{self.loop.name}" go on?'.strip()
                if (answer := await self.session.ask(question)) is None:
                    halt = nobody_there(question)
                    halt.message = f"{why} {halt.message}".strip()
                    raise halt
                self.notes.guidance.append(answer)

    async def _is_accepted(self) -> bool:
        if not self.loop.reviews_before_stopping:
            return True
        question = f'{self.notes.report}\n\nAccept the work of "{self.loop.name}" in {self.agent.folder}?'
        if await self.session.approves(question.strip()):
            return True
        if not await wants_changes(self.agent):
            raise Unmet("rejected", "You did not accept the work.")
        return False

    async def _adopt(self) -> None:
        agent = self.agent
        if self.trees and agent.copy:
            if problem := await asyncio.to_thread(self.trees.adopt, agent.folder):
                raise Unmet("failed", problem)
            attempt, agent.copy = agent.folder, None
            self.session.tell(Notice(f"Brought the passing attempt into {agent.scope.folder}."))
            if failure := await failing_command(agent):  # ignored files, such as a build, stay in the copy
                raise Unmet("failed", f"It passed in {attempt}, but not in your tree: {failure.check}.")
            self.session.totals.kept.remove(str(attempt))
        self.notes.has_acted = True
        agent.save()
