"""Files, pipelines and flows: what runs in which order, and what a resumed run passes over."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from effortwise.loop.engine import delivery
from effortwise.loop.engine.agent import Agent
from effortwise.loop.engine.checks import failing_command
from effortwise.loop.engine.endings import End, Unmet
from effortwise.loop.engine.items import read_items
from effortwise.loop.engine.loops import run_loop
from effortwise.loop.engine.meter import Cap
from effortwise.loop.engine.progress import digest
from effortwise.loop.engine.prompts import Notes, shorten
from effortwise.loop.engine.scope import Scope, name_of
from effortwise.loop.engine.session import Session
from effortwise.loop.engine.types import Notice
from effortwise.loop.program import Flow, Loop, Pipeline, Step, own_loops, programs_in


async def run_program(session: Session, scope: Scope) -> End:
    """A file's definitions are independent: all run, unless the person said no."""
    scope = await delivery.enter(session, scope)
    try:
        return await _run_definitions(session, scope)
    finally:
        scope.workspace.remember_leftovers()


async def _run_definitions(session: Session, scope: Scope) -> End:
    program = scope.program
    siblings, ends = _Siblings(scope), []
    for definition in program.definitions:
        if isinstance(definition, Loop):
            ends.append(await _stage(session, siblings.add(definition), definition))
        elif isinstance(definition, Pipeline):
            ends.append(await _pipeline(session, siblings.add(definition.name), definition))
        else:
            ends.append(await _flow(session, siblings.add(definition.name), definition))
        if ends[-1].outcome == "rejected":
            break
    end = _together(ends)
    try:
        if end.is_done:
            await _deliver(session, scope, end.summary)
    except Unmet as unmet:
        return unmet.end
    return end


async def _deliver(session: Session, scope: Scope, summary: str) -> None:
    """The file's `git:` block, for the work that no loop's own block has dealt with."""
    program = scope.program
    has_flow = any(isinstance(definition, Flow) for definition in program.definitions)
    committing = [loop for loop in own_loops(program) if not loop.git]
    publishing = [loop for loop in own_loops(program) if delivery.publishes_with_file(loop, program.git)]
    # What a flow's files made goes out with the flow, so their hooks and their questions before a push hold.
    for child in programs_in(program)[1:]:
        committing += (loop for loop in own_loops(child) if not loop.git and child.git.commit == "never")
        publishing += own_loops(child)
    if committing or has_flow:
        await delivery.commit(session, scope, committing, name_of(program))
    if publishing or has_flow:
        await delivery.publish(session, scope, publishing, name_of(program), summary)


class _Siblings:
    """Addresses that follow what a part is, not where it stands, so that adding one does not rerun the others."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._seen = scope, Counter[str]()

    def add(self, *identity: object) -> Scope:
        self._seen[name := digest(*identity)] += 1
        return self._scope.at(name, self._seen[name])


async def _stage(session: Session, scope: Scope, loop: Loop) -> End:
    earlier = session.progress.get(scope.address, End)
    if earlier and not (
        session.tree_has_changed and await failing_command(Agent(session, scope, loop, Notes()))
    ):
        session.tell(Notice(f'"{loop.name}" was finished earlier.'))
        return earlier
    end = await run_loop(session, scope, loop)
    if end.is_done:
        session.progress.save({scope.address: end})
    return end


async def _pipeline(session: Session, scope: Scope, pipeline: Pipeline) -> End:
    siblings, handoff = _Siblings(scope), scope.handoff
    ends: list[End] = []
    for group in pipeline.groups:
        stages = [_stage(session, replace(siblings.add(loop), handoff=handoff), loop) for loop in group]
        # A stage's trouble does not cancel the others: their requests in flight would be paid for and lost.
        for result in await asyncio.gather(*stages, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            ends.append(result)
        end = _together(ends[-len(group) :])
        if not end.is_done:
            break
        handoff = f"{scope.handoff}\n\n{end.summary}"
    return _together(ends)


async def _flow(session: Session, scope: Scope, flow: Flow) -> End:
    siblings, handoff = _Siblings(scope), scope.handoff
    summaries: dict[str, str] = {}
    ends = []
    for step in flow.steps:
        given = summaries.get(step.result_of, "") if step.result_of else handoff
        end, goes_on = await _step(session, replace(siblings.add(step.name, step.each), handoff=given), step)
        ends.append(end)
        if not goes_on:
            break
        handoff = summaries[step.name] = end.summary
    return _together(ends)


async def _step(session: Session, scope: Scope, step: Step) -> tuple[End, bool]:
    """How it ended, and whether the flow goes on, as it may past a failed item if the person says so."""
    runs = [scope]
    if step.each:
        variable, file = step.each
        siblings = _Siblings(scope)
        items = read_items(scope.file(file), variable)
        runs = [replace(siblings.add(item), item=f"{item}\n\n{scope.item}".strip()) for item in items]
    version = digest(step.program)
    # Where the tree has changed, each stage inside says for itself whether it is still done.
    earlier = [
        None if session.tree_has_changed else session.progress.get(run.address + version, End) for run in runs
    ]
    if (
        step.gate
        and not all(earlier)
        and not await session.approves(f'Approve "{step.name}" before {step.gate}?')
    ):
        return End("rejected", f'You did not approve "{step.name}".'), False
    ends = []
    for number, (run, end) in enumerate(zip(runs, earlier, strict=True), 1):
        title = f'"{step.name}"' + (f", item {number} of {len(runs)}" if step.each else "")
        session.tell(Notice(f"{title}: {'finished earlier' if end else 'starting'}."))
        end = end or await run_program(session, _child(session, run, step))
        ends.append(end if end.is_done else end._replace(message=f"{title}: {end.message}"))
        if end.is_done:
            session.progress.save({run.address + version: end})
        elif not step.each or not await session.confirm(f"{ends[-1].message}\nGo on without it?"):
            return _together(ends), False
    return _together(ends), True


def _child(session: Session, scope: Scope, step: Step) -> Scope:
    child, key = scope.for_child(step.program), f"spent {scope.address}"
    if step.program.max_cost is None:
        return child
    cap = Cap(key, step.program.max_cost, session.progress.get(key, float) or 0.0, step.program.path)
    return replace(child, caps=(*child.caps, cap))


def _together(ends: Iterable[End]) -> End:
    """The first failure, or success, with all the summaries."""
    ends = list(ends)
    first = next(
        (end for end in ends if not end.is_done), ends[-1] if ends else End("failed", "Nothing to run.")
    )
    return first._replace(summary=shorten("\n\n".join(end.summary for end in ends)))
