"""Loops, pipelines and flows."""

from collections.abc import Callable
from pathlib import PurePath

from effortwise.loop.program import Flow, Loop, Pipeline, Program, Step
from effortwise.loop.syntax.body import Defaults, read_gate, read_loop
from effortwise.loop.syntax.outline import Statement, quoted, unquoted
from effortwise.loop.syntax.scope import DEFINITION
from effortwise.support.errors import suggestion

MAX_PARALLEL_STAGES = 64

LoadChild = Callable[[Statement, str], Program]

_RUN = r'(?:then )?run "([^"]+)"(?: with the result of ("[^"]+"|[^"]*[^":\s]))?\s*+:?'
_EACH = r'(?:then )?for each ([^\s"]+) in "([^"]+)"\s*+:?'


def read_definition(head: Statement, defaults: Defaults, load_child: LoadChild) -> Loop | Pipeline | Flow:
    found = head.match(DEFINITION)
    assert found
    name = found[2] or found[3] or head.path.stem
    if head.match("loop.*"):
        head.note = "a loop"
        return read_loop(head, name, defaults)
    if head.match("flow.*"):
        head.note = "runs other files in order"
        steps: list[Step] = []
        for line in head.body('run "build.loop"'):
            steps.append(_step(line, steps, load_child))
        return Flow(name, tuple(steps), head.number)
    head.note = "runs its stages in order, until one fails"
    return Pipeline(name, tuple(_group(line, defaults) for line in head.body("stage build:")), head.number)


def _group(line: Statement, defaults: Defaults) -> tuple[Loop, ...]:
    if not line.match(r"stages in parallel\s*+:?"):
        return (_stage(line, defaults),)
    line.note = "its stages run together, in one tree"
    line.count(str(len(line.body("stage build:"))), "parallel stages", MAX_PARALLEL_STAGES)
    return tuple(_stage(child, defaults) for child in line.children)


def _stage(line: Statement, defaults: Defaults) -> Loop:
    if line.match(r"(?:models|escalate|git)\s*+:.*"):
        raise line.error(
            "a pipeline has no settings of its own. Move this to the top level, or into a stage."
        )
    if not (found := line.match(r"stage (.*[^:\s])\s*+:?")):
        raise line.unknown("a stage", ("stage NAME:", "stages in parallel:"))
    line.note = "a stage"
    return read_loop(line, unquoted(found[1]), defaults)


def _step(line: Statement, earlier: list[Step], load_child: LoadChild) -> Step:
    run, each, children = line, None, line.children
    if found := line.match(_EACH):
        each, line.note = (found[1], found[2]), "once for each item of the file"
        runs = [child for child in line.children if child.match(_RUN)]
        if len(runs) != 1:
            raise line.error('`for each` runs one file. Indent a single `run "FILE.loop"` under it.')
        run = runs[0]
        children = [child for child in (*line.children, *run.children) if child is not run]
    if not (found := run.match(_RUN)):
        raise line.unknown(
            "a step of a flow", ('run "FILE.loop"', 'then run "FILE.loop"', 'for each X in "FILE":')
        )
    run.note = "runs that file"
    gates = []
    for child in children:
        if not (gate := read_gate(child)):
            raise child.unknown("a step's gate", ("a human approves first", "a human approves before X"))
        gates.append(gate)
    source = _step_name(unquoted(found[2])) if found[2] else None
    if source and source not in (names := [step.name for step in earlier]):
        advice = suggestion(source, names) if names else "Run that step first."
        raise run.error(f"no earlier step is named {quoted(source)}. {advice}")
    gate = ", and ".join(gates) or None
    return Step(_step_name(found[1]), load_child(run, found[1]), line.number, source, gate, each)


def _step_name(file: str) -> str:
    return PurePath(file).name.removesuffix(".loop")
