"""What `run --dry-run` shows: each phase's pair, every command, and what becomes of each line."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from effortwise.loop.engine.pairs import phases_of, tier_of
from effortwise.loop.engine.scope import Scope
from effortwise.loop.program import Check, Flow, Git, Loop, Pipeline, Program, own_loops
from effortwise.loop.workspace import commands
from effortwise.policy.vocabulary import Pair
from effortwise.support.text import printable

PairOf = Callable[[Loop, str], Pair]
RungsOf = Callable[[Loop], Sequence[Pair]]
Json = dict[str, Any]


def plan_json(program: Program, pair_of: PairOf, rungs_of: RungsOf) -> Json:
    return _plan(Scope.of(program), pair_of, rungs_of)


def _plan(scope: Scope, pair_of: PairOf, rungs_of: RungsOf) -> Json:
    program, loops = scope.program, own_loops(scope.program)
    git = commands(scope.git, scope.name)
    if (
        loops
        and all(loop.git for loop in loops)
        and not any(isinstance(one, Flow) for one in program.definitions)
    ):
        git = commands(Git(scope.git.place, scope.git.name), scope.name)  # each loop delivers its own work
    return {
        "path": str(program.path) if program.path else None,
        "folder": str(program.folder),
        "git": git,
        "definitions": [_definition(one, scope, pair_of, rungs_of) for one in program.definitions],
        "lines": [
            {
                "path": str(line.path),
                "line": line.number,
                "text": line.text,
                "fate": line.fate,
                "note": line.note,
            }
            for line in program.lines
        ],
    }


def plan_lines(program: Program, pair_of: PairOf, rungs_of: RungsOf) -> list[str]:
    plan = plan_json(program, pair_of, rungs_of)
    lines = [f"Works in {program.folder}", *_git_lines(plan)]
    for definition in plan["definitions"]:
        lines += ["", *_definition_lines(definition, plan["folder"])]
    statements = {(line["path"], line["line"]): line for line in _statements(plan)}
    for path, group in groupby(statements.values(), key=lambda line: line["path"]):
        lines += ["", f"Lines of {_short(path)}"]
        for line in group:
            lines.append(f"  {line['line']:>3}  {line['fate']:<8}  {line['text']}")
            if line["note"]:
                lines.append(f"{'':<19}{line['note']}")
    return [printable(line) for line in lines]


def _definition(one: Loop | Pipeline | Flow, scope: Scope, pair_of: PairOf, rungs_of: RungsOf) -> Json:
    head = {"name": one.name, "line": one.line}
    if isinstance(one, Pipeline):
        groups = [[_loop(stage, scope, pair_of, rungs_of) for stage in group] for group in one.groups]
        return {"kind": "pipeline", **head, "groups": groups}
    if isinstance(one, Loop):
        return {"kind": "loop", **_loop(one, scope, pair_of, rungs_of)}
    steps = [
        {
            "name": step.name,
            "line": step.line,
            "gate": step.gate,
            "result_of": step.result_of,
            "for_each": step.each and {"variable": step.each[0], "file": step.each[1]},
            "plan": _plan(scope.for_child(step.program), pair_of, rungs_of),
        }
        for step in one.steps
    ]
    return {"kind": "flow", **head, "steps": steps}


def _loop(loop: Loop, scope: Scope, pair_of: PairOf, rungs_of: RungsOf) -> Json:
    own = scope.with_git(loop.git, loop.name) if loop.git else None
    gates = {
        f"a person approves before {loop.gate}": loop.gate,
        "a person approves the plan": loop.approves_plan,
        "a person reviews before stopping": loop.reviews_before_stopping,
    }
    return {
        "name": loop.name,
        "line": loop.line,
        "goal": loop.goal,
        "cycle": list(loop.cycle),
        "phases": [
            {"phase": phase, "tier": tier_of(loop, phase), **pair_of(loop, phase)._asdict()}
            for phase in phases_of(loop)
        ],
        "plan_file": loop.plan_file,
        "ladder": [rung._asdict() for rung in rungs_of(loop)] if "act" in loop.cycle else [],
        "checks": [vars(check) for check in loop.checks],
        "hooks": [
            {"point": point, **vars(check)} for point, checks in loop.hooks.items() for check in checks
        ],
        "git": commands(own.git, own.name) if own else [],
        "allowed": sorted(loop.allowed),
        "ask_before": sorted(loop.ask_before),
        "gates": [gate for gate, applies in gates.items() if applies],
    }


def _git_lines(part: Json) -> Iterator[str]:
    return (_row("git", f"$ {command}") for command in part["git"])


def _definition_lines(one: Json, folder: str) -> Iterator[str]:
    yield f'{one["kind"]} "{one["name"]}"'
    if one["kind"] == "loop":
        yield from _indented(_loop_lines(one))
        return
    for group in one.get("groups", ()):
        for stage in group:
            yield f'  stage "{stage["name"]}"{" (in parallel)" if len(group) > 1 else ""}'
            yield from _indented(_indented(_loop_lines(stage)))
    for step in one.get("steps", ()):
        yield from _indented(_step_lines(step, folder))


def _step_lines(step: Json, folder: str) -> Iterator[str]:
    each, plan = step["for_each"], step["plan"]
    yield (
        f"run {_short(plan['path'])}"
        + (f" for each {each['variable']} in {each['file']}" if each else "")
        + (f" with the result of {step['result_of']}" if step["result_of"] else "")
        + (f", working in {_short(plan['folder'])}" if plan["folder"] != folder else "")
    )
    if step["gate"]:
        yield f"  {_row('gate', 'a person approves before ' + step['gate'])}"
    yield from _indented(_git_lines(plan))
    for definition in plan["definitions"]:
        yield from _indented(_definition_lines(definition, folder))


def _loop_lines(loop: Json) -> Iterator[str]:
    yield _row("goal", loop["goal"])
    yield _row("cycle", ", ".join(loop["cycle"]))
    if loop["plan_file"]:
        yield _row("plan", f"from {loop['plan_file']}, with no model")
    for phase in loop["phases"]:
        yield _row(phase["phase"], f"{phase['tier']:<7} {_pair(phase)}")
    if loop["ladder"]:
        yield _row("ladder", " -> ".join(map(_pair, loop["ladder"])))
    yield from (_row("check", _check(Check(**check))) for check in loop["checks"])
    for hook in loop["hooks"]:
        check = Check(hook["kind"], hook["text"], hook["line"], hook["times"])
        yield _row("hook", f"{hook['point']}: {_check(check)}")
    yield from _git_lines(loop)
    yield _row("may", ", ".join(["read", *loop["allowed"]]))
    if loop["ask_before"]:
        yield _row("asks to", ", ".join(loop["ask_before"]))
    yield from (_row("gate", gate) for gate in loop["gates"])


def _check(check: Check) -> str:
    if check.kind == "human":
        return f'a person confirms "{check.text}"'
    if check.kind == "skill":
        verdict = "approves" if check.score is None else f"scores {check.score:g} or more"
        subject = "trajectory" if check.on_trajectory else "output"
        judges = f", by {check.judges} judges" if check.judges > 1 else ""
        return f'the skill "{check.text}" {verdict} on the {subject}{judges}'
    terms = ["finds nothing"] * (check.kind == "finds-nothing") + [f"{check.times} times"] * (check.times > 1)
    return f"$ {check.text}" + (f"   ({', '.join(terms)})" if terms else "")


def _statements(plan: Json) -> Iterator[Json]:
    yield from plan["lines"]
    for definition in plan["definitions"]:
        for step in definition.get("steps", ()):
            yield from _statements(step["plan"])


def _pair(fields: Json) -> str:
    return "/".join(filter(None, (fields["model"] or "host's default", fields["effort"])))


def _row(label: str, text: str) -> str:
    return f"{label:<8} {text}"


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def _short(path: str) -> str:
    return path.removeprefix(os.getcwd() + os.sep)
