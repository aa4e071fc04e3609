"""A MoAI-ADK project's llm.yaml and workflow.yaml, read in place into the keys of our own files."""

from typing import Any

from yaml import MappingNode, Node, ScalarNode

from effortwise.config import yaml_tree
from effortwise.config.checking import Mistake, Trail, check, dotted
from effortwise.config.schema import AGENT_NAME, EFFORT, GLM_MODELS, KEYS, PAIR, PROFILE, PURPOSE, Key
from effortwise.policy.glm import FLASH
from effortwise.policy.matrix import MATRIX, PURPOSES
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError

_HARNESS_CELL = Key("table", "An effort.", fields={"effort": EFFORT, "model": Key("text", "Ignored.")})
_LLM = {
    "profile": PROFILE,
    "performance_tier": PROFILE,
    "profiles": KEYS["profiles"],
    "agent_overrides": Key("map", "Pairs by agent name.", names=AGENT_NAME, each=PAIR),
    "harness_agents": Key(
        "map",
        "Efforts by profile and purpose.",
        names=PROFILE,
        each=Key("map", "Efforts by purpose.", names=PURPOSE, each=_HARNESS_CELL),
    ),
}
_GUARD = ("workflow", "agent_model_guard", "enabled")
_ABSENT: tuple[None, Trail] = (None, ())
_Found = dict[str, tuple[Node, Trail]]


def read(text: str, path: str, warnings: list[str]) -> dict[str, Any]:
    """The checked values of either file."""
    root, typos = yaml_tree.compose(text, path), list[tuple[Trail, str]]()
    try:
        values = _read_llm(root, typos) if path.endswith("llm.yaml") else _read_workflow(root, typos)
    except Mistake as mistake:
        raise InputError(str(mistake), path, yaml_tree.line_of(root, mistake.trail)) from None
    for trail, meant in typos:
        line = yaml_tree.line_of(root, trail)
        warnings.append(f'{path}:{line}: {dotted(trail)} is ignored. Did you mean "{meant}"?')
    return values


def _read_llm(root: Node | None, typos: list[tuple[Trail, str]]) -> dict[str, Any]:
    top = _ours(root, (), ("llm", *_LLM), typos)
    node, trail = top.pop("llm", (None, ()))
    typos += [(misplaced, f"llm.{name}") for name, (_, misplaced) in top.items()]
    found = _ours(node, trail, (*_LLM, "team_mode", "glm"), typos)
    team_mode, _ = found.pop("team_mode", _ABSENT)
    node, trail = found.pop("glm", _ABSENT)
    glm = _read_glm(node, trail, typos)
    if "profile" in found:
        found.pop("performance_tier", None)
    llm = {name: check(_plain(node, trail), _LLM[name], trail) for name, (node, trail) in found.items()}
    # MoAI copies its tables into every project. A copied cell must not hide a lower layer's.
    values = {
        "profile": llm.get("profile") or llm.get("performance_tier"),
        "glm": glm,
        "team_mode": team_mode.value.strip().lower() if isinstance(team_mode, ScalarNode) else None,
        "agents": llm.get("agent_overrides"),
        "profiles": {
            profile: changed
            for profile, cells in llm.get("profiles", {}).items()
            if (changed := {name: c for name, c in cells.items() if Pair(**c) != _built_in(name, profile)})
        },
        "purposes": {
            profile: changed
            for profile, cells in llm.get("harness_agents", {}).items()
            if (changed := _changed_efforts(cells, profile))
        },
    }
    return {name: value for name, value in values.items() if value}


def _read_glm(node: Node | None, trail: Trail, typos: list[tuple[Trail, str]]) -> dict[str, Any]:
    found = _ours(node, trail, ("base_url", "models"), typos)
    node, trail = found.get("models", _ABSENT)
    slots = _ours(node, trail, (*GLM_MODELS.fields, *GLM_MODELS.aliases), typos)
    models = {}
    for name in sorted(slots, key=GLM_MODELS.fields.__contains__):  # a slot's own name beats its alias
        slot = GLM_MODELS.aliases.get(name, name)
        models[slot] = check(_plain(*slots[name]), GLM_MODELS.fields[slot], slots[name][1])
    values = {
        # Never used: it is read only so that one which differs gets its warning.
        "base_url": str(_plain(*found["base_url"])).strip() if "base_url" in found else None,
        "models": {slot: model for slot, model in models.items() if model != FLASH},
    }
    return {name: value for name, value in values.items() if value}


def _built_in(agent: str, profile: str) -> Pair:
    return MATRIX[agent].cells[profile] if agent in MATRIX else Pair()


def _changed_efforts(cells: dict[str, dict[str, str]], profile: str) -> dict[str, str]:
    return {
        purpose: cell["effort"]
        for purpose, cell in cells.items()
        if cell.get("effort") not in (None, _built_in(PURPOSES[purpose], profile).effort)
    }


def _read_workflow(node: Node | None, typos: list[tuple[Trail, str]]) -> dict[str, Any]:
    trail: Trail = ()
    for name in _GUARD:
        node, trail = _ours(node, trail, (name,), typos).get(name, (None, ()))
    enabled = node is not None and check(_plain(node, trail), Key("flag", ""), trail)
    return {"mode": "block"} if enabled else {}


def _ours(node: Node | None, trail: Trail, names: tuple[str, ...], typos: list[tuple[Trail, str]]) -> _Found:
    """The entries of a mapping that are ours and not blank. Near misses among the others go to `typos`."""
    if not isinstance(node, MappingNode) and not yaml_tree.is_blank(node):
        raise Mistake(trail, f'expected keys and values, such as "{names[0]}: ...".')
    found: _Found = {}
    for key, value in yaml_tree.entries(node):
        name, here = key.value.strip().lower(), (*trail, key.value)
        if name in found:
            raise Mistake(here, "given twice. Remove one.")
        if name in names:
            found[name] = (value, here)
        elif meant := next((ours for ours in names if _one_slip_apart(name, ours)), None):
            typos.append((here, meant))
    return {name: entry for name, entry in found.items() if not yaml_tree.is_blank(entry[0])}


def _one_slip_apart(written: str, name: str) -> bool:
    """Whether a letter was added, lost, changed or swapped. difflib is too slow to import on every spawn."""
    if abs(len(written) - len(name)) > 1 or len(name) < 5:
        return False
    first, second = (
        {word, *(word[:i] + word[i + 1 :] for i in range(len(word)))} for word in (written, name)
    )
    return not first.isdisjoint(second)


def _plain(node: Node, trail: Trail) -> object:
    """A node as Python values, without its blank entries."""
    if isinstance(node, ScalarNode):
        return yaml_tree.scalar(node)
    if not isinstance(node, MappingNode):
        return [None] if node.value else {}  # no key of ours takes a list, and an empty one says nothing
    values = {}
    for key, value in yaml_tree.entries(node):
        if key.value in values:
            raise Mistake((*trail, key.value), "given twice. Remove one.")
        if not yaml_tree.is_blank(value):
            values[key.value] = _plain(value, (*trail, key.value))
    return values
