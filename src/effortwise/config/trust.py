"""A project's files are a stranger's: they may tighten the user's limits, and never loosen them."""

from collections.abc import Callable, Mapping
from typing import Any

from effortwise.config.schema import KEYS
from effortwise.policy.glm import BASE_URL, KEY_VARIABLE
from effortwise.policy.vocabulary import INHERIT, effort_above, family, model_above

_DOLLAR_LIMITS = ("workflow_usd", "session_usd")


def restrict(values: Mapping[str, Any], below: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """What a project's file may set on top of the layers `below`, and a complaint about each thing else."""
    allowed, complaints = {}, list[str]()
    for name, value in values.items():
        rule = KEYS[name].project if name in KEYS else "yes"
        if rule == "no":
            complaints.append(f"{name} is ignored: a project cannot set it.")
        else:
            allowed[name] = _TIGHTEN[name](value, below.get(name), complaints) if rule == "tighten" else value
    held = _limits_in_force(below)
    if held and allowed.get("mode") == "observe" and below.get("mode") != "observe":
        del allowed["mode"]
        complaints.append(f'mode = "observe" is ignored: it would turn your {held} off.')
    return {name: value for name, value in allowed.items() if value not in ({}, [])}, complaints


def _limits_in_force(values: Mapping[str, Any]) -> str:
    limits = {
        "ceiling": any(limit != INHERIT for limit in values.get("ceiling", {}).values()),
        "budget": any(field in values.get("budget", ()) for field in _DOLLAR_LIMITS),
    }
    return " and ".join(name for name, in_force in limits.items() if in_force)


def _tighten_budget(asked: dict[str, Any], held: dict[str, Any] | None, complaints: list[str]) -> object:
    allowed, held = dict(asked), held or {}
    for field in _DOLLAR_LIMITS:
        if field in asked and field in held and asked[field] > held[field]:
            del allowed[field]
            complaints.append(f"budget.{field} is ignored: a project cannot raise your ${held[field]:,.2f}.")
    if held.get("hard") and asked.get("hard") is False:
        del allowed["hard"]
        complaints.append("budget.hard is ignored: a project cannot soften your budget.")
    return allowed


def _tighten_ceiling(asked: dict[str, str], held: dict[str, str] | None, complaints: list[str]) -> object:
    allowed = dict(asked)
    for field, above in (("model", model_above), ("effort", effort_above)):
        limit = (held or {}).get(field, INHERIT)
        if field in asked and limit != INHERIT and (asked[field] == INHERIT or above(asked[field], limit)):
            del allowed[field]
            complaints.append(f"ceiling.{field} is ignored: a project cannot raise your ceiling of {limit}.")
    return allowed


def _tighten_never(asked: list[str], held: list[str] | None, complaints: list[str]) -> object:
    families = set(map(family, asked))
    if dropped := [model for model in held or () if family(model) not in families]:
        complaints.append(f"never still includes {', '.join(dropped)}: a project cannot lift your ban.")
    return asked + dropped if asked else []


def _only_glm_models(asked: dict[str, Any], held: dict[str, Any] | None, complaints: list[str]) -> object:
    for field, default in (("base_url", BASE_URL), ("key_variable", KEY_VARIABLE)):
        harmless = (default, (held or {}).get(field, default).rstrip("/"))
        if asked.get(field, default).rstrip("/") not in harmless:
            complaints.append(f"glm.{field} is ignored: a project cannot say where a key goes, or which.")
    return {"models": asked["models"]} if asked.get("models") else {}


_TIGHTEN: dict[str, Callable[[Any, Any, list[str]], object]] = {
    "budget": _tighten_budget,
    "ceiling": _tighten_ceiling,
    "glm": _only_glm_models,
    "never": _tighten_never,
}
