"""`effortwise profile`"""

from typing import Any

import click

from effortwise.app.overview import agent_rows, class_rows, overview_lines, spelled
from effortwise.cli.output import fitted, json_option, print_json, tell, terminal_width
from effortwise.cli.policy_context import NOT_APPLIED, is_applied, policy_here, profile_option
from effortwise.config.layers import Config
from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.glm import BACKENDS, on_glm
from effortwise.policy.types import Decision, Job

WIRE_NOTE = (
    "Each agent's level is sent as output_config.effort. "
    "Whether GLM's service obeys it has not been verified."
)


@click.command("profile")
@profile_option
@click.option(
    "--all", "all_agents", is_flag=True, help="Also list MoAI-ADK's agents where none is installed."
)
@click.option(
    "--backend", type=click.Choice(BACKENDS, case_sensitive=False), help="Show the table for this backend."
)
@json_option
def command(profile: str | None, all_agents: bool, backend: str | None, as_json: bool) -> None:
    """Show the model and effort that each job gets.

    \b
    Example:
      effortwise profile
      effortwise profile --profile low    look before you switch
    """
    config, host = policy_here(profile)
    is_glm = config.values.get("team_mode") in ("glm", "cg") or on_glm(host.enrich(Job()))
    host.backend = backend or ("glm" if is_glm else "claude")
    if as_json:
        print_json(_report(config, host))
        return
    policy, origin = config.policy, config.origins.get("profile")
    click.secho(
        fitted(f"profile: {policy.profile}   backend: {host.backend}   mode: {policy.mode}"), bold=True
    )
    if profile:
        tell(f"A preview. Switch with: effortwise use {policy.profile}", "")
    else:
        switch = "Switch with: effortwise use high|medium|low"
        tell(*([f"Set in {origin}", switch] if origin else [f"The default. {switch}"]), "")
    in_moai_project = any(path.endswith(".yaml") for path in config.files)
    for line in overview_lines(
        policy, host, all_agents=all_agents or in_moai_project, width=terminal_width()
    ):
        click.secho(fitted(line), bold=line.startswith(("AGENT  ", "CLASS  ")) or None)
    if host.backend == "glm":
        tell("", WIRE_NOTE)
    elif not is_applied(host):
        tell("", NOT_APPLIED)


def _report(config: Config, host: HostContext) -> dict[str, Any]:
    policy = config.policy
    return {
        "profile": policy.profile,
        "backend": host.backend,
        **({"wire_note": WIRE_NOTE} if host.backend == "glm" else {}),
        "agents": [
            {"agent": agent, "group": group, **_pair(decision), "source": decision.as_dict()["source"]}
            for agent, group, decision in agent_rows(policy, host)
        ],
        "classes": [
            {"class": name, **_pair(usual), "short": _pair(short)}
            for name, usual, short in class_rows(policy, host)
        ],
        "mode": policy.mode,
        "auto": policy.auto,
        "never": sorted(policy.never),
        "ceiling": policy.ceiling._asdict(),
        "files": config.files,
        "origins": config.origins,
    }


def _pair(decision: Decision) -> dict[str, str | None]:
    # MoAI's glm_model is always "inherit": an alias reaches its slot through the session's variables.
    glm = {"glm_model": "inherit", **decision.glm.as_dict()} if decision.glm else {}
    return {"model": spelled(decision.model_choice), "effort": spelled(decision.effort_choice), **glm}
