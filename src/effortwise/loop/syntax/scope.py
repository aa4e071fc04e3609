"""The top level of one file: its settings, and its definitions still unread."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from effortwise.loop.program import Sandbox
from effortwise.loop.syntax.blocks import read_git, read_observe, read_sandbox, stricter
from effortwise.loop.syntax.models import read_models
from effortwise.loop.syntax.outline import Statement, claim, match, quoted, unquoted
from effortwise.loop.syntax.phrases import read_cycle
from effortwise.loop.syntax.unused import read_unused

DEFINITION = r'(loop|pipeline|flow)(?:\s*+"(.*)"| ([^":]*[^":\s]))?\s*+:?'

_RIGORS = ("vibe coding", "structured ai-assisted", "agentic engineering")
_FORMS = (
    *(
        'loop "NAME":',
        'pipeline "NAME":',
        'flow "NAME":',
        "models: fast MODEL, strong MODEL",
        "git:",
        "observe:",
    ),
    *(
        "sandbox:",
        "escalate: PAIRS",
        "each cycle: plan, then act, then observe",
        "rigor: LEVEL",
        "target: FOLDER",
    ),
    *("use the BMAD method", "schedule: WHEN", "notify: WHOM", "mode: conductor", "mode: orchestrator"),
)


@dataclass
class Scope:
    statements: list[Statement]
    taken: dict[str, Statement] = field(default_factory=dict)
    # Each with the `each cycle` that stood above it.
    definitions: list[tuple[Statement, tuple[str, ...] | None]] = field(default_factory=list)
    git: dict[str, Any] = field(default_factory=dict)
    observe: dict[str, Any] = field(default_factory=dict)
    sandbox: Sandbox | None = None
    cycle: tuple[str, ...] | None = None
    rigorous: bool | None = None
    target: Path | None = None
    method: str | None = None


def read_scope(statements: list[Statement]) -> Scope:
    scope = Scope(statements)
    for line in statements:
        if line.match(DEFINITION):
            scope.definitions.append((line, scope.cycle))
            scope.taken.pop("cycle", None)
        elif not (_read_block(line, scope) or read_models(line, scope.taken) or read_unused(line)):
            _read_setting(line, scope)
    if scope.definitions and "cycle" in scope.taken:
        scope.taken["cycle"].warn("it applies to later loops, and there is none. Move it up, or indent it.")
    if scope.definitions and scope.method:
        scope.taken["method"].warn(
            "a method runs only in a file with no loop of its own. Remove one of them."
        )
    return scope


def _read_block(line: Statement, scope: Scope) -> bool:
    if line.match(r"git\s*+:?"):
        scope.git |= read_git(line, scope.taken)
    elif line.match(r"observe\s*+:?"):
        scope.observe |= read_observe(line, scope.taken)
    elif line.match(r"sandbox\s*+:?"):
        scope.sandbox = stricter(scope.sandbox, read_sandbox(line))
    return bool(line.note)


def _read_setting(line: Statement, scope: Scope) -> None:
    if cycle := read_cycle(line):
        key, scope.cycle, line.note = "cycle", cycle, "the cycle of later loops that name none"
    elif level := line.value("rigor"):
        if not any(match(rigor, level) for rigor in _RIGORS):
            raise line.unknown("a level of rigor", _RIGORS, level)
        key, scope.rigorous = "rigor", not match(_RIGORS[0], level)
        line.note = (
            "adds reflection and a limit of 8 tries where missing" if scope.rigorous else "adds no rules"
        )
    elif folder := line.value("target"):
        key, line.note = "target", "the folder to work in"
        scope.target = Path(os.path.abspath(line.path.parent / os.path.expanduser(unquoted(folder))))
        if not os.path.isdir(scope.target):
            line.warn(f"there is no folder {quoted(folder)} to work in. Create it, or correct the path.")
    elif found := line.match(r'use (?:the )?("[^"]+"|[^\s":]+)(?: method)?'):
        key, scope.method, line.note = "method", unquoted(found[1]), "runs that method's loops"
    elif line.match(
        r"(?:goal|check|look at|when it fails)\s*+:.*|(?:done when|stage|allow|a human|after) .*"
    ):
        raise line.error(
            f'{quoted(line.text)} stands outside any loop. Indent it under `loop "NAME":` or a pipeline.'
        )
    else:
        raise line.unknown("a top-level line", _FORMS)
    claim(scope.taken, key, line)
