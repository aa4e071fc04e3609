"""A .loop file as the engine runs it: parsed, with loop.config, presets and every cascade applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from effortwise.policy.vocabulary import Pair

PHASE_TIERS = {"plan": "fast", "act": "strong", "reflect": "fast", "also": "fast", "judge": "strong"}
MAX_TRIES = 25

ModelChoice = Pair | str | tuple[Pair, ...]  # a tier's pair, a phase's tier, or the ladder


@dataclass(frozen=True)
class Models:
    tiers: Mapping[str, Pair] = field(
        default_factory=dict
    )  # fast and strong; a missing one is the host's default
    phases: Mapping[str, str] = field(default_factory=lambda: PHASE_TIERS)  # phase -> tier
    ladder: tuple[Pair, ...] = ()  # from `escalate:`; act starts on the first rung
    # The file and line that set each tier, phase or "ladder".
    origins: Mapping[str, tuple[Path, int]] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Check:
    """A `done when` predicate, or a hook's."""

    kind: Literal["passes", "finds-nothing", "skill", "human"]
    text: str  # the shell command (also for `the test`, quoted), the skill's name, or the question
    line: int
    times: int = 1
    score: float | None = None  # the least that a skill must give; None asks for its approval
    on_trajectory: bool = False
    judges: int = 1
    bar: str | None = None


@dataclass(frozen=True)
class Action:
    kind: Literal["stop", "warn", "reflect", "plan", "act", "observe", "ask"]  # warn also stops
    text: str | None = None  # the warning, or what to reflect on


@dataclass(frozen=True)
class Git:
    place: Literal["here", "branch", "worktree"] = "here"
    name: str | None = None
    commit: Literal["never", "done", "cycle", "story"] = "never"
    push: bool = False
    pull_request: bool = False


@dataclass(frozen=True)
class Loop:
    """A loop, or a pipeline's stage."""

    name: str
    goal: str
    line: int = 0
    checks: tuple[Check, ...] = ()
    cycle: tuple[str, ...] = ("plan", "act", "observe")
    models: Models = Models()
    git: Git | None = None  # its own block; else the program's applies
    look_at: tuple[str, ...] = ()
    sees_last_failure: bool = False
    examples: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    allowed: frozenset[str] = frozenset()  # edit, migrate, push, deploy, delete
    ask_before: frozenset[str] = frozenset()
    on_fail: tuple[Action, ...] = ()
    on_pass: tuple[Action, ...] = ()
    on_blocked: tuple[Action, ...] = ()
    after_tries: Mapping[int, tuple[Action, ...]] = field(default_factory=dict)
    also: tuple[str, ...] = ()
    approves_plan: bool = False
    reviews_before_stopping: bool = False
    gate: str | None = None  # `a human approves before X`
    plan_file: str | None = None
    memory_file: str | None = None
    # By point: before each cycle, after plan, after act, after observe, on commit, on push, on stop.
    hooks: Mapping[str, tuple[Check, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pipeline:
    name: str
    groups: tuple[tuple[Loop, ...], ...]  # in order; the stages of one group run together
    line: int = 0


@dataclass(frozen=True)
class Step:
    """A flow's `run` or `for each`."""

    name: str  # its file's name without .loop
    program: "Program"
    line: int
    result_of: str | None = None  # the step whose summary it takes, instead of the previous one's
    gate: str | None = None
    each: tuple[str, str] | None = None  # the variable and the data file, which an earlier step may write


@dataclass(frozen=True)
class Flow:
    name: str
    steps: tuple[Step, ...]
    line: int = 0


@dataclass(frozen=True)
class Sandbox:
    no_network: bool = False
    egress: tuple[str, ...] = ()  # the only hosts that may be reached
    caps: tuple[tuple[int, str], ...] = ()  # each `cap ...` line, with its number
    unreachable: tuple[tuple[int, str], ...] = ()  # each `cannot reach ...` line
    line: int = 0


@dataclass(frozen=True)
class Line:
    """What becomes of one statement. `--dry-run` prints these, so that no line goes unaccounted."""

    path: Path
    number: int
    text: str
    fate: Literal["honoured", "warned", "protects"]  # what protects is enforced, or the run is refused
    note: str = ""
    rule: str = "ignored-line"  # the lint rule, if it is warned
    sets: Mapping[str, ModelChoice] = field(
        default_factory=dict, compare=False
    )  # by `models:` or `escalate:`


@dataclass(frozen=True)
class Program:
    path: Path | None  # None for a loop made from --goal
    folder: Path  # where it works: its `target:`, else its file's folder
    definitions: tuple[Loop | Pipeline | Flow, ...]
    git: Git = Git()
    sandbox: Sandbox | None = None
    max_cost: float | None = None  # from `observe:`
    lines: tuple[Line, ...] = ()  # its own, its preset's and its loop.config's


def own_loops(program: Program) -> list[Loop]:
    """Its loops and stages, without those of the files that its flows run."""
    loops: list[Loop] = []
    for definition in program.definitions:
        if isinstance(definition, Pipeline):
            loops += (stage for group in definition.groups for stage in group)
        elif isinstance(definition, Loop):
            loops.append(definition)
    return loops


def programs_in(program: Program) -> list[Program]:
    """The program, and every one that its flows run, each file once."""
    found = {program.path: program}
    for flow in program.definitions:
        for step in flow.steps if isinstance(flow, Flow) else ():
            if step.program.path not in found:
                found |= {child.path: child for child in programs_in(step.program)}
    return list(found.values())


def all_loops(program: Program) -> list[Loop]:
    return [loop for one in programs_in(program) for loop in own_loops(one)]
