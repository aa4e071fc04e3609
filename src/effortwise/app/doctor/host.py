"""Checks of Claude Code's settings and variables."""

import os
from collections.abc import Iterator

from effortwise.app.doctor.facts import Facts, Result, finding, ok, unknown
from effortwise.app.doctor.jobs import wanted_pairs
from effortwise.hosts.claude_code import install, obstacles
from effortwise.hosts.claude_code.agent_files import honoured_effort, honoured_model
from effortwise.hosts.claude_code.settings import settings_files
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import MODELS, effort_above, family
from effortwise.support.errors import InputError

PLUGINS_OFF_VARIABLES = ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE")
FORCE = "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"


def settings_parse(facts: Facts) -> Iterator[Result]:
    for path in settings_files(facts.cwd):
        try:
            install.read_settings_text(path)
        except InputError as error:
            yield finding(str(error), "Until then, this file's settings are not in force.")


def hooks_allowed(facts: Facts) -> Iterator[Result]:
    found = [
        finding(f"{name} in {path} turns off mods and hooks.", "Remove it, or ask whoever manages that file.")
        for name, path in obstacles.hooks_blocked_by(facts.cwd).items()
    ] + [
        finding(f"{name} turns off the mods and hooks of plugins.", _unset(facts, name))
        for name in PLUGINS_OFF_VARIABLES
        if facts.host.variable(name).lower() in ("1", "true", "yes", "on")
    ]
    yield from found or [ok("No setting turns the plugin off.")]


def no_rivals(facts: Facts) -> Iterator[Result]:
    rivals = list(dict.fromkeys(obstacles.rivals(facts.cwd, facts.host.settings)))
    for rival in rivals:
        if rival.aimed:
            message = f"A competing hook can overwrite the policy's choice: {rival.what}, in {rival.path}."
            yield finding(message, "If it sets a model or an effort, or returns updatedInput, remove it.")
        else:
            message = (
                f"A hook on every tool also sees spawns, and may compete: {rival.what}, in {rival.path}."
            )
            yield unknown(message, "If it returns updatedInput, leave Agent and Task out of its matcher.")
    if not rivals:
        yield ok("No other hook or mod sees spawns.")


def no_overriding_variables(facts: Facts) -> Iterator[Result]:
    found = [
        finding(f"{name}={facts.host.variable(name)} {effect}.", _unset(facts, name))
        for name, effect in _overriding_variables(facts)
    ]
    yield from found or [ok("No variable forces or pins a model or an effort.")]


def efforts_allowed(facts: Facts) -> Iterator[Result]:
    cap = facts.host.settings.get("maxEffortLevel")
    if facts.policy is None:
        return
    if above := [name for name, pair in wanted_pairs(facts.policy).items() if effort_above(pair.effort, cap)]:
        path = obstacles.set_in(settings_files(facts.cwd), "maxEffortLevel")
        message = f'maxEffortLevel "{cap}" in {path} caps the effort of {_some(above)}.'
        yield finding(message, "Raise or remove the cap, or give your policy a `ceiling` at that effort.")
    else:
        yield ok("No cap is below an effort that the policy names.")


def models_allowed(facts: Facts) -> Iterator[Result]:
    if facts.policy is None:
        return
    unavailable, pairs = facts.host.enrich(Job()).unavailable, wanted_pairs(facts.policy)
    found = [
        finding(
            f"The policy gives {model} to {_some(names)}, but {_why_unavailable(facts, model)}.",
            f"Allow {model} in Claude Code's settings, or name another model in your policy.",
        )
        for model in sorted(unavailable)
        if (names := [name for name, pair in pairs.items() if family(pair.model) == model])
    ]
    yield from found or [ok("The settings allow every model that the policy names.")]


def _overriding_variables(facts: Facts) -> Iterator[tuple[str, str]]:
    variable = facts.host.variable
    if forced := facts.host.enrich(Job(session_model="the session's model")).forced_model:
        yield FORCE, f"forces every subagent onto {forced}"
    if honoured_model(variable("CLAUDE_CODE_SUBAGENT_MODEL")):
        yield "CLAUDE_CODE_SUBAGENT_MODEL", "pins subagents' model, ahead of the profile and the work classes"
    if honoured_effort(variable("CLAUDE_CODE_EFFORT_LEVEL")):
        yield "CLAUDE_CODE_EFFORT_LEVEL", "pins subagents' effort, ahead of the profile and the work classes"
    for model in MODELS:
        name = f"ANTHROPIC_DEFAULT_{model.upper()}_MODEL"
        if family(variable(name)) not in (None, model):
            yield name, f"sends every job meant for {model} to {family(variable(name))}"


def _why_unavailable(facts: Facts, model: str) -> str:
    if facts.host.restricts("model", model):
        return "a deny or ask rule in `permissions` catches it"
    keys = [key for key in ("availableModels", "deniedModels") if key in facts.host.settings]
    return f"it is not available under {' and '.join(keys)}"


def _unset(facts: Facts, name: str) -> str:
    path = obstacles.set_in(settings_files(facts.cwd), "env", name)
    places = ([f'"env" in {path}'] if path else []) + (["your shell"] if name in os.environ else [])
    return f"Remove it from {' and from '.join(places)}."


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
