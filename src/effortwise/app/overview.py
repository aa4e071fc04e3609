"""What a policy resolves to, as rows for programs and as a plain table for people."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from effortwise.config.locations import system_file, user_file
from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.decision import EFFORT, MODEL, decide
from effortwise.policy.declared import first_choice, users_offers
from effortwise.policy.matrix import MATRIX
from effortwise.policy.types import Choice, Decision, Job, Policy, StageRule
from effortwise.policy.vocabulary import INHERIT, MODELS, is_glob
from effortwise.support.errors import suggestion
from effortwise.support.text import printable

OWN_GROUP = "custom"
MAX_NAMED = 20  # in a list of stray or pinned agents
CLASS_WORK = {
    "collect": "extract, count, reformat",
    "sweep": "find, read, summarise",
    "review": "find defects, for a verifier",
    "build": "change code, tests or docs",
    "decide": "verify, judge, plan",
    "unclear": "anything else",
}
_MOAI_GROUPS = {row.group for row in MATRIX.values()}
_SOURCES = {
    "policy": "your policy",
    "matrix": "built-in",
    "class": "work class",
    "pin": "pinned",
    "host": "forced by the host",
}
_MODES = {
    "observe": "Observe mode: these pairs are only logged. Nothing is changed.",
    "block": "Block mode: a call that asks for another model than its row's is denied.",
}


def agent_rows(policy: Policy, host: HostContext) -> list[tuple[str, str, Decision]]:
    """The matrix's agents, then the policy's own names and globs, each as route mode would decide it."""
    routing = policy._replace(mode="route")
    declared = routing._replace(auto=False)  # a field that an own row leaves open depends on the job
    named = dict.fromkeys(
        [*(rule.pattern for rule in policy.agents), *policy.profiles.get(policy.profile, ())]
    )
    return [
        *((name, row.group, decide(host.enrich(Job(agent=name)), routing)) for name, row in MATRIX.items()),
        *((n, OWN_GROUP, decide(host.enrich(Job(agent=n)), declared)) for n in named if n not in MATRIX),
    ]


def class_rows(policy: Policy, host: HostContext) -> list[tuple[str, Decision, Decision]]:
    """Each work class's decision for a checked job with a schema: as usual, and when quota is short."""
    job = host.enrich(Job(kind="workflow", has_schema=True, checked=True))
    as_class = {name: policy._replace(mode="route", stages=(StageRule(name),)) for name in CLASS_WORK}
    short = job._replace(pressure="critical")
    return [(name, decide(job, forced), decide(short, forced)) for name, forced in as_class.items()]


def spelled(choice: Choice) -> str:
    """A choice as one word. A model that takes no effort gets none."""
    return choice.value or (INHERIT if choice.source == "inherit" else "none")


def overview_lines(
    policy: Policy, host: HostContext, *, all_agents: bool = False, width: int | None = None
) -> list[str]:
    """Work classes and agents. MoAI's agents are listed, and come first, only where they are in use."""
    all_agents = all_agents or not host.agent_names().isdisjoint(MATRIX.keys() - {"Explore"})
    shown = [
        (name, group, decision)
        for name, group, decision in agent_rows(policy, host)
        if all_agents or name == "Explore" or group == OWN_GROUP or "policy" in _sources(decision)
    ]
    agents, classes = _agent_table(shown, policy, width, groups=all_agents), _class_table(policy, host, width)
    first, second = (agents, classes) if all_agents else (classes, agents)
    notes = list(_notes(policy, host, {name for name, _, _ in shown}))
    return [*first, "", *second, *([""] if notes else []), *notes]


def _sources(decision: Decision) -> list[str]:
    return [decision.model_choice.source, decision.effort_choice.source]


def _agent_table(
    rows: list[tuple[str, str, Decision]], policy: Policy, width: int | None, *, groups: bool
) -> list[str]:
    table = [["AGENT", "GROUP", "MODEL", "EFFORT", "FROM"]]
    for name, group, decision in rows:
        choices = (decision.model_choice, decision.effort_choice)
        left_open = _open_fields(name, policy) if policy.auto and group == OWN_GROUP else (False, False)
        words = [
            "by class" if is_open and choice.source == "inherit" else spelled(choice)
            for choice, is_open in zip(choices, left_open, strict=True)
        ]
        sources = dict.fromkeys(_SOURCES.get(s, s) for s in _sources(decision) if s != "inherit")
        table.append([name, group, *words, " + ".join(sources)])
    if overlays := [decision.glm for _, _, decision in rows if decision.glm]:
        cells = [("GLM_MODEL", "GLM_REASONING"), *((glm.model, glm.reasoning) for glm in overlays)]
        table = [[*row[:-1], *added, row[-1]] for row, added in zip(table, cells, strict=True)]
    return _narrowed(table, width) if groups else _aligned(_without_second(table))


def _open_fields(agent: str, policy: Policy) -> tuple[bool, bool]:
    offers = users_offers(Job(agent=agent), policy)
    return first_choice(offers, MODEL) is None, first_choice(offers, EFFORT) is None


def _class_table(policy: Policy, host: HostContext, width: int | None) -> list[str]:
    if not policy.auto:
        return ["Work classes are off (auto = false): an agent that no row names inherits."]
    rows = class_rows(policy, host)
    table = [("CLASS", "WORK", "RUNS ON", "WHEN SHORT OF QUOTA")]
    table += [
        (name, CLASS_WORK[name], spelled_pair(usual), spelled_pair(short)) for name, usual, short in rows
    ]
    lines = _narrowed(table, width)
    if any(d.model == MODELS[0] and name not in policy.classes for name, *both in rows for d in both):
        lines.append("Haiku takes only work that a later step checks; the rest goes to sonnet/low.")
    return lines


def spelled_pair(decision: Decision) -> str:
    model, effort = spelled(decision.model_choice), spelled(decision.effort_choice)
    if decision.glm and (decision.model or decision.effort):
        return f"{decision.glm.model}/{decision.glm.reasoning}"
    return model if effort in (model, "none") else f"{model}/{effort}"


def _notes(policy: Policy, host: HostContext, shown: set[str]) -> Iterator[str]:
    files = filter(None, map(host.agent_file, sorted(host.agent_names() - shown)))
    if pinned := [f.name for f in files if (f.model or INHERIT).lower() != INHERIT or f.effort]:
        more = f" and {len(pinned) - MAX_NAMED} more" if len(pinned) > MAX_NAMED else ""
        yield printable(f"With a pin in their own file: {', '.join(pinned[:MAX_NAMED])}{more}.")
    if any(policy.ceiling):
        yield f"Ceiling: no subagent goes above {' or '.join(filter(None, policy.ceiling))}."
    if policy.never:
        yield f"Never chosen automatically: {', '.join(sorted(policy.never))}."
    for rule in policy.stages:
        globs = " and ".join(f'{k} "{v}"' for k, v in rule._asdict().items() if v and k != "work_class")
        yield printable(f"A job with {globs} is of class {rule.work_class}.")
    if policy.mode in _MODES:
        yield _MODES[policy.mode]


def _narrowed(rows: Sequence[Sequence[str]], width: int | None) -> list[str]:
    """The second column only explains the first, so it goes where there is no room."""
    lines = _aligned(rows)
    return _aligned(_without_second(rows)) if width and max(map(len, lines)) > width else lines


def _without_second(rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    return [(row[0], *row[2:]) for row in rows]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[printable(cell, 48) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def stray_overrides(policy: Policy, host: HostContext, *, sure: bool = False) -> list[str]:
    """A warning for each name or glob in the policy that matches no agent.

    The user's and the system's file may name another project's agents. `sure` keeps only their near misses.
    """
    places = {name: f"profiles.{profile}" for profile, cells in policy.profiles.items() for name in cells}
    globs = {rule.pattern: rule.origin or "agents" for rule in reversed(policy.agents)}
    if not (unknown := {name: place for name, place in (places | globs).items() if name not in MATRIX}):
        return []
    known = sorted({*MATRIX, *host.agent_names()})
    matched = {name for name in globs if is_glob(name) and any(fnmatchcase(agent, name) for agent in known)}
    matched.update(known)
    strays = [name for name in unknown if name not in matched]
    warnings = []
    if len(groups := [name for name in strays if name in _MOAI_GROUPS]) > 1:
        strays = [name for name in strays if name not in groups]
        cause = f'"{groups[0]}" and {len(groups) - 1} more are groups of an older MoAI, and have no effect.'
        warnings.append(printable(f"{unknown[groups[0]]}: {cause} Name each agent instead."))
    shared = (user_file(), system_file())
    for name in strays[:MAX_NAMED]:
        advice = _near_miss(name, known)
        if advice or not (sure and unknown[name] in shared):
            otherwise = "Unless another project has it, check" if unknown[name] in shared else "Check"
            advice = advice or f"{otherwise} the name, or remove the entry."
            warnings.append(printable(f'{unknown[name]}: "{name}" matches no agent here. {advice}'))
    if any(not (sure and unknown[name] in shared) for name in strays[MAX_NAMED:]):
        warnings.append(f"{len(strays) - MAX_NAMED} more names in the policy match no agent here.")
    return warnings


def _near_miss(name: str, known: list[str]) -> str | None:
    in_plugin = [agent for agent in known if agent.endswith(f":{name}")]
    advice = suggestion(in_plugin[0] if in_plugin else name, known)
    return advice if advice.endswith("?") else None
