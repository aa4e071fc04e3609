"""A policy applied to claude-agent-sdk's agent definitions and options."""

import hashlib
import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions
from claude_agent_sdk.types import EffortLevel, SdkPluginConfig

from effortwise.config.loading import load_policy
from effortwise.hosts.claude_code import client, obstacles, plugin_files, routes
from effortwise.hosts.claude_code.agent_files import honoured_effort, honoured_model
from effortwise.hosts.claude_code.changes import changes
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.settings import read_object, read_settings, strings, table
from effortwise.policy.decision import decide
from effortwise.policy.efforts import default_effort
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair, effort_above, model_above
from effortwise.support.errors import InputError
from effortwise.support.folders import cache_folder

__all__ = ["route_agents", "route_options"]

# The least that the client picks by itself. Nothing automatic goes above it while the session is unknown.
_LEAST_DEFAULT = Pair("sonnet", "medium")


def route_agents(
    agents: Mapping[str, AgentDefinition],
    policy: Policy,
    *,
    session_model: str | None = None,
    session_effort: str | None = None,
) -> dict[str, AgentDefinition]:
    """Copies of the definitions, with the policy's pairs. A definition's own model and effort are pins."""
    session = Job(
        session_model=session_model or _LEAST_DEFAULT.model,
        session_effort=session_effort or default_effort(session_model or "sonnet"),
    )
    return {
        name: _routed(name, agent, policy, session, bool(session_model)) for name, agent in agents.items()
    }


def route_options(options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    """A copy of the options, under the policy that is in force in their `cwd`.

    Their agents get their pairs now. The plugin, which is added, routes all others as they start.
    """
    folder = os.path.abspath(options.cwd or ".")
    policy = load_policy(folder)
    if policy.mode == "observe":
        return replace(options)
    host = HostContext(folder, _settings(options, folder))
    model = options.model or host.variable("ANTHROPIC_MODEL")
    session = host.enrich(_session(model, options.effort, host.settings))
    agents = options.agents and {
        name: _routed(name, agent, policy, session, bool(model)) for name, agent in options.agents.items()
    }
    return replace(options, agents=agents, plugins=_with_our_plugin(options, folder))


def _routed(
    name: str, agent: AgentDefinition, policy: Policy, session: Job, is_sure: bool
) -> AgentDefinition:
    job = session._replace(
        agent=name,
        label=agent.description,
        prompt=agent.prompt,
        # A definition's model beats the host's variable, even `inherit`. For effort, the variable wins.
        pinned_model=honoured_model(agent.model) if agent.model else session.pinned_model,
        pinned_effort=session.pinned_effort or honoured_effort(str(agent.effort)),
    )
    decision = decide(job, policy)
    model, effort = changes(decision, job, Pair(job.session_model, job.session_effort))
    if not is_sure and decision.model_choice.ours:  # the session may be on another model than was assumed
        model, effort = decision.model, effort or decision.effort or job.session_effort
    if effort is None or decision.effort_choice.source == "pin":
        return replace(agent, model=model or agent.model)
    return replace(agent, model=model or agent.model, effort=cast(EffortLevel, effort))


def _session(model: str, effort: str | None, settings: Mapping[str, Any]) -> Job:
    """The options may keep the client from loading a settings file, so a saved pair only lowers a guess."""
    saved_model, saved_effort = str(settings.get("model")), str(settings.get("effortLevel"))
    model = model or (saved_model if model_above(_LEAST_DEFAULT.model, saved_model) else "sonnet")
    usual = default_effort(model)
    effort = effort or (saved_effort if effort_above(usual, saved_effort) else usual)
    return Job(session_model=model, session_effort=effort)


def _settings(options: ClaudeAgentOptions, folder: str) -> dict[str, Any]:
    """The settings files, with what the options add to them."""
    saved, text = read_settings(folder), (options.settings or "").strip()
    try:
        given = json.loads(text) if text.startswith("{") else read_object(os.path.join(folder, text))
    except ValueError as error:
        raise InputError(f"the options' settings are not JSON: {error}. Correct them.") from None
    rules = [
        rule
        for settings in (saved, given)
        for kind in ("deny", "ask")
        for rule in strings(table(settings, "permissions").get(kind))
    ]
    return {
        **saved,
        **given,
        "env": {**options.env, **table(saved, "env"), **table(given, "env")},
        "deniedModels": strings(saved.get("deniedModels")) + strings(given.get("deniedModels")),
        "permissions": {"deny": [*rules, *options.disallowed_tools]},
    }


def _with_our_plugin(options: ClaudeAgentOptions, folder: str) -> list[SdkPluginConfig]:
    """The client loads one plugin of a name, so this one stands in for an installed one."""
    manifests = (
        os.path.join(folder, one["path"], ".claude-plugin", "plugin.json") for one in options.plugins
    )
    if any(read_object(manifest).get("name") == plugin_files.NAME for manifest in manifests):
        return list(options.plugins)
    try:
        is_old = (
            options.cli_path and client.version(os.fspath(options.cli_path)) < routes.FIRST_KNOWN_WITH_MOD
        )
        path = _written_plugin("hook" if is_old or obstacles.mods_blocked_by(folder) else "mod")
    except InputError as error:
        warnings.warn(f"{error} Until this is fixed, only the options' own agents are routed.", stacklevel=3)
        return list(options.plugins)
    return [*options.plugins, {"type": "local", "path": path}]


def _written_plugin(route: str) -> str:
    """Each release and interpreter has a folder of its own, so that programs do not overwrite each other's."""
    digest = hashlib.sha256(json.dumps(plugin_files.contents(os.sep, route), sort_keys=True).encode())
    folder = os.path.join(cache_folder(), "sdk", digest.hexdigest()[:12])
    if plugin_files.outdated(folder, route):
        plugin_files.write(folder, route)
    return os.path.join(folder, plugin_files.NAME)
