"""The body of a loop or of a stage."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from effortwise.loop.program import Action, Check, Git, Loop, Models
from effortwise.loop.syntax.blocks import read_git
from effortwise.loop.syntax.checks import read_check
from effortwise.loop.syntax.dead_lines import warn_of_dead_lines
from effortwise.loop.syntax.models import cascade, model_lines, read_models
from effortwise.loop.syntax.outline import Statement, claim, match, quoted, split, unquoted
from effortwise.loop.syntax.phrases import read_actions, read_classes, read_cycle
from effortwise.loop.syntax.unused import read_unused

RIGOR_TRIES = 8
HOOK_POINTS = (
    "before each cycle",
    "after plan",
    "after act",
    "after observe",
    "on commit",
    "on push",
    "on stop",
)

_LISTS = {
    "look at|look in|files|context|in": ("look_at", "context for the agent"),
    "examples?": ("examples", "examples to follow"),
    "knowledge": ("knowledge", "read-only context"),
    "use skills?": ("skills", "skills that the agent may use"),
    "also(?: do)?": ("also", "a finishing pass each, once the goal is met"),
}
_FILES = {
    'plan from "([^"]+)"': ("plan_file", "the plan is read from the file, with no model call"),
    '(?:remember|keep a memory) in "([^"]+)"': (
        "memory_file",
        "read before planning, and added to at the end",
    ),
}
_RULES = {
    "when it (?:fails|breaks)": ("on_fail", "after a failed check"),
    "when it passes(?: and (?:the )?goal is met)?": ("on_pass", "after the checks pass"),
    "when (?:it is |it gets |it['’]s )?(?:blocked|stuck)": ("on_blocked", "when the agent is blocked"),
}
_FORMS = (
    *("goal: TEXT", 'done when "COMMAND" passes', "look at: FILES", "allow edits automatically"),
    *("when it fails: ACTIONS", "after 6 tries: ACTIONS", "when it passes: ACTIONS", "when blocked: ACTIONS"),
    *("check: COMMAND", "ask me before pushes", "each cycle: plan, then act, then observe", "also: PASSES"),
    *("a human approves the plan first", "a human reviews before stopping", "a human approves before X"),
    *('plan from "FILE"', 'remember in "FILE"', "use skills: NAMES", "examples: FILES", "knowledge: FILES"),
    *("models: fast MODEL, strong MODEL", "escalate: PAIRS", "hooks:", "git:"),
)


@dataclass(frozen=True)
class Defaults:
    """What a loop takes from the scopes around it."""

    models: Models
    git: Git
    cycle: tuple[str, ...]
    rigorous: bool
    caller_commits: bool


@dataclass
class _Draft:
    fields: dict[str, Any] = field(default_factory=dict)
    lists: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    git: dict[str, Any] = field(default_factory=dict)
    allowed: set[str] = field(default_factory=set)
    ask_before: set[str] = field(default_factory=set)
    gates: list[str] = field(default_factory=list)
    after_tries: dict[int, tuple[Action, ...]] = field(default_factory=dict)
    hooks: dict[str, list[Check]] = field(default_factory=lambda: defaultdict(list))
    taken: dict[str, Statement] = field(default_factory=dict)

    def put(self, key: str, value: object, line: Statement, note: str) -> None:
        claim(self.taken, key, line)
        self.fields[key], line.note = value, note


def read_loop(head: Statement, name: str, defaults: Defaults) -> Loop:
    draft = _Draft({"cycle": defaults.cycle})
    for line in head.body("goal: the tests pass"):
        for read in (_read_work, _read_list, _read_rule, _read_permission, _read_gate, _read_setting):
            read(line, draft)
            if line.note:
                break
        else:
            raise _misplaced(line) or line.unknown("a line of a loop", _FORMS)
    if "goal" not in draft.fields:
        raise head.error(f"{quoted(name)} has no goal. Add a line `goal: ...` under it.")
    draft.fields.update((key, tuple(items)) for key, items in draft.lists.items())
    loop = Loop(
        name,
        line=head.number,
        models=cascade(model_lines(draft.taken), defaults.models),
        git=replace(defaults.git, **draft.git) if draft.git else None,
        allowed=frozenset(draft.allowed - draft.ask_before),
        ask_before=frozenset(draft.ask_before),
        gate=", and ".join(draft.gates) or None,
        after_tries=draft.after_tries,
        hooks={point: tuple(checks) for point, checks in draft.hooks.items()},
        **draft.fields,
    )
    loop = _with_rigor(loop) if defaults.rigorous else loop
    warn_of_dead_lines(loop, head, draft.taken, loop.git or defaults.git, defaults.caller_commits)
    return loop


def read_gate(line: Statement) -> str | None:
    """What a person must approve before a loop, a stage or a flow's step starts."""
    found = line.match("a human approves(?: (?:the plan )?first| before (.+))?")
    if found:
        line.protect("a person approves before it starts")
    return unquoted(found[1] or "it starts") if found else None


def _read_work(line: Statement, draft: _Draft) -> None:
    if goal := line.value("goal"):
        draft.put("goal", goal, line, "the goal")
    elif (found := line.match(r"done when(?:\s*+:\s*+| )(.+)")) or line.value("check|verify"):
        text = found[1] if found else line.text.partition(":")[2].strip()
        draft.lists["checks"].append(read_check(line, text, bare=not found))
        line.note = "a check that must pass"
    elif cycle := read_cycle(line):
        draft.put("cycle", cycle, line, "the steps of each try")
    for form, (key, note) in _FILES.items():
        if found := line.match(form):
            draft.put(key, found[1], line, note)


def _read_list(line: Statement, draft: _Draft) -> None:
    for keyword, (key, note) in _LISTS.items():
        if text := line.value(keyword):
            line.note = note
            for item in split(text, r",(?: and\b)?| and(?= the last failure$)"):
                if key == "look_at" and match("(?:and )?the last failure", item):
                    draft.fields["sees_last_failure"] = True
                else:
                    draft.lists[key].append(unquoted(item))


def _read_rule(line: Statement, draft: _Draft) -> None:
    for keyword, (key, note) in _RULES.items():
        if text := line.value(keyword):
            draft.put(key, read_actions(line, text), line, note)
    if found := line.match(r"after ([0-9]+) (?:tries|try)\s*+:\s*+(.+)"):
        tries = line.count(found[1], "`after N tries`", 1_000_000)
        claim(draft.taken, f"after {tries}", line)
        draft.after_tries[tries], line.note = read_actions(line, found[2]), f"when try {tries} has failed"


def _read_permission(line: Statement, draft: _Draft) -> None:
    allow = line.match(r"allow (.+?) automatically(?:\s*+[,;]?\s*+(?:but |and )?ask me before (.+))?")
    ask = line.match(r"ask me before (?>(.+?)(?:[,;]? (?:but |and )?allow |$))(?:(.+) automatically)?")
    granted, asked = allow.groups() if allow else ask.groups()[::-1] if ask else (None, None)
    if asked:
        line.protect("a person is asked once, before the first act")
        draft.ask_before |= read_classes(line, asked, grants=False)
    if granted:
        line.note = (
            "grants the first; a person is asked about the rest" if asked else "grants this to the agent"
        )
        draft.allowed |= read_classes(line, granted, grants=True)


def _read_gate(line: Statement, draft: _Draft) -> None:
    if line.match("a human approves the plan(?: first)?"):
        draft.fields["approves_plan"] = True
        line.protect("a person approves the plan")
    elif line.match("a human reviews before stopping"):
        draft.fields["reviews_before_stopping"] = True
        line.protect("a person reviews the result")
    elif gate := read_gate(line):
        draft.gates.append(gate)


def _read_setting(line: Statement, draft: _Draft) -> None:
    if line.match(r"git\s*+:?"):
        draft.git |= read_git(line, draft.taken)
    elif line.match(r"hooks\s*+:?"):
        line.note = "a hook that fails ends the loop"
        for hook in line.body('after act: "COMMAND" passes'):
            _read_hook(hook, draft)
    elif not read_models(line, draft.taken):
        read_unused(line)


def _read_hook(line: Statement, draft: _Draft) -> None:
    for point in HOOK_POINTS:
        if text := line.value(point):
            check = read_check(line, text, bare=True)
            if check.kind in ("skill", "human"):
                raise line.error("a hook runs a command or a test. Move this check to a `done when` line.")
            draft.hooks[point].append(check)
            line.note = f"runs {point}"
            return
    raise line.unknown("a hook", [f"{point}: COMMAND" for point in HOOK_POINTS])


def _misplaced(line: Statement) -> Exception | None:
    if line.match(r"the bar\s*+:.*"):
        return line.error(
            '`the bar:` is a judge\'s rubric. Indent it under `done when the skill "NAME" ...`.'
        )
    if line.match(r"(?:observe|sandbox|rigor|target)\s*+:.*"):
        return line.error(f"{quoted(line.text)} is for the whole file. Start it in the first column.")
    if line.match(r"stages? .*"):
        return line.error("a stage goes directly under `pipeline`. Line it up with the other stages.")
    return None


def _with_rigor(loop: Loop) -> Loop:
    if loop.checks and not loop.on_fail:
        loop = replace(loop, on_fail=(Action("reflect"), Action("plan")))
    if loop.on_fail and not loop.after_tries:
        stop = Action("warn", f"the goal is not met after {RIGOR_TRIES} tries")
        loop = replace(loop, after_tries={RIGOR_TRIES: (stop,)})
    return loop
