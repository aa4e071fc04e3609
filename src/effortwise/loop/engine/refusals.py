"""Why a program must not start, found before anything runs."""

from collections.abc import Iterator

from effortwise.loop import shell
from effortwise.loop.engine.agent import CHANGING_PHASES
from effortwise.loop.engine.meter import unpriced
from effortwise.loop.engine.pairs import pair_of, phases_of, rungs_of
from effortwise.loop.engine.scope import Scope
from effortwise.loop.engine.types import Options
from effortwise.loop.program import Flow, Git, Loop, own_loops
from effortwise.loop.runner import Runner, Task
from effortwise.pricing.prices import Prices
from effortwise.pricing.rates import price_day
from effortwise.support.errors import InputError


def refusals(
    scope: Scope, options: Options, runner: Runner, prices: Prices, is_capped: bool
) -> Iterator[str]:
    program = scope.program
    if not program.folder.is_dir():
        yield f"{program.folder} is not a folder. Create it, or correct `target:`."
        return
    if scope.sandbox:
        yield from shell.refusals(scope.sandbox)
    yield from scope.workspace.refusals()
    held_back = [loop for loop in own_loops(program) if loop.git and loop.git.commit == "never"]
    held_back = [
        loop
        for loop in held_back
        if scope.with_git(loop.git or Git(), loop.name).git.place == scope.git.place
    ]
    if held_back and scope.git.commit != "never" and len(held_back) < len(own_loops(program)):
        yield (
            f'{program.path}:{held_back[0].line}: "{held_back[0].name}" must not be committed, but shares a tree with '
            "loops that commit. Move it to a file of its own."
        )
    for loop in own_loops(program):
        try:
            for name in filter(None, (loop.plan_file, loop.memory_file)):
                scope.file(name)
        except InputError as error:
            yield str(error)
        if loop.git:
            yield from scope.with_git(loop.git, loop.name).workspace.refusals()
        for task in _tasks(loop, scope, options):
            yield from runner.refusals(task)
            model = runner.model_id(task.pair.model, task.folder) or task.pair.model
            # A default that cannot be told yet is caught at its first request.
            if is_capped and model and not prices.rates(model, price_day()):
                yield unpriced(model)
    for flow in program.definitions:
        for step in flow.steps if isinstance(flow, Flow) else ():
            child_is_capped = is_capped or step.program.max_cost is not None
            yield from refusals(scope.for_child(step.program), options, runner, prices, child_is_capped)


def _tasks(loop: Loop, scope: Scope, options: Options) -> Iterator[Task]:
    """Every kind of call that the loop can make, with all that it could be granted."""
    judges = tuple(check.text for check in loop.checks if check.kind == "skill")
    for phase in phases_of(loop):
        allowed = loop.allowed | loop.ask_before if phase in CHANGING_PHASES else frozenset()
        skills = judges if phase == "judge" else loop.skills
        for pair in rungs_of(loop, options) if phase == "act" else [pair_of(loop, phase, options)]:
            yield Task(phase, "", pair, scope.folder, allowed, skills, options.autonomy, scope.sandbox)
