"""`effortwise explain`"""

import shutil
import textwrap
from typing import Any

import click

from effortwise.app.asked_job import KINDS, AskedJob, as_job
from effortwise.app.overview import spelled
from effortwise.cli.completion import offering
from effortwise.cli.output import json_option, print_json, tell, warn
from effortwise.cli.policy_context import classify_option, policy_here, profile_option
from effortwise.policy.decision import decide
from effortwise.policy.glm import BACKENDS
from effortwise.policy.matrix import FALLBACK_PURPOSE, MATRIX, PURPOSES
from effortwise.policy.types import Decision, Job, Policy
from effortwise.policy.vocabulary import EFFORTS, MODELS, PRESSURES
from effortwise.support.errors import suggestion
from effortwise.support.text import printable

_VERDICTS = {
    "ok": "the call asks for the model that the policy names",
    "missing": "the call names no model, and the policy names {}",
    "mismatch": "the call asks for another model than the policy's {}",
    "unmapped": "no row names a model for this agent, so there is nothing to compare",
}


@click.command("explain")
@click.argument("agent", required=False)
@click.option("--label", help="The call's description, or a workflow agent's label.")
@click.option("--prompt", help="The prompt, or its opening.")
@click.option("--phase", help="The workflow phase that the job is in.")
@click.option("--phases", metavar="A,B,C", help="All of the workflow's phases, in order.")
@click.option("--schema", "--has-schema", "has_schema", is_flag=True, help="The job has an output schema.")
@click.option(
    "--kind",
    metavar="|".join(KINDS),
    shell_complete=offering(KINDS),
    help="[default: workflow with a phase or schema, else agent]",
)
@click.option("--model", shell_complete=offering(MODELS), help="The call's own model argument.")
@click.option("--effort", shell_complete=offering(EFFORTS), help="The call's own effort argument.")
@click.option("--purpose", shell_complete=offering(PURPOSES), help="A harness purpose, such as research.")
@click.option("--fork", is_flag=True, help="The job is a fork of its parent.")
@click.option("--session-model", shell_complete=offering(MODELS), help="The session's model.")
@click.option("--session-effort", shell_complete=offering(EFFORTS), help="The session's effort.")
@click.option("--budget-left", type=click.FloatRange(0, 1), metavar="SHARE", help="How much budget is left.")
@click.option(
    "--pressure", shell_complete=offering(PRESSURES), metavar="none|caution|critical", help="Quota pressure."
)
@click.option(
    "--backend",
    shell_complete=offering(BACKENDS),
    metavar="claude|glm",
    help="[default: that of the session's model]",
)
@classify_option
@profile_option
@json_option
def command(phases: str | None, profile: str | None, classify: bool, as_json: bool, **fields: Any) -> None:
    """Show one job's model and effort, and why.

    \b
    Example:
      effortwise explain Explore --label "Find the retry logic"
      effortwise explain --phase Extract --phases Extract,Verify --schema
    """
    config, host = policy_here(profile)
    phase_list: list[str | None] = [phase.strip() for phase in (phases or "").split(",")]
    job = as_job(AskedJob(phases=phase_list, **fields), host)
    if job.agent and job.agent not in MATRIX and not host.knows(job.agent):
        advice = suggestion(job.agent, sorted({*MATRIX, *host.agent_names()}))
        warn(f'No agent here is called "{job.agent}". {advice if advice.endswith("?") else ""}'.rstrip())
    if job.purpose and job.purpose not in PURPOSES:
        warn(f'"{job.purpose}" counts as {FALLBACK_PURPOSE}. {suggestion(job.purpose, PURPOSES)}')
    if classify:
        from effortwise.app.classifying import Classifier

        job = Classifier(config, warn).judged(job)
    decision = decide(job, config.policy)
    if as_json:
        print_json(decision.as_dict())
    else:
        _show(job if fields["agent"] else job._replace(agent=None), decision, config.policy)


def _show(job: Job, decision: Decision, policy: Policy) -> None:
    name = printable(job.agent or job.label or job.phase or "A job with no name", 60)
    click.secho(f"{name}, in the {policy.profile} profile", bold=True)
    repeated = f" ({decision.evidence})"  # the class's row says it
    rows = [
        ("model", spelled(decision.model_choice), decision.model_choice.why.replace(repeated, "")),
        ("effort", spelled(decision.effort_choice), decision.effort_choice.why.replace(repeated, "")),
        ("class", decision.work_class, decision.evidence),
        ("guard", decision.verdict, _VERDICTS[decision.verdict].format(decision.resolved_model)),
    ]
    if policy.mode == "observe":
        rows.append(("routed", str(decision.wanted), 'what it would get with mode = "route"'))
    if decision.denial:
        rows.append(("denied", "yes", decision.denial))
    width, columns = max(len(value) for _, value, _ in rows), shutil.get_terminal_size().columns
    for field, value, why in rows:
        start = f"  {field:<6}  {printable(value):<{width}}  "
        lines = textwrap.wrap(
            printable(why), max(columns - len(start), 20), break_long_words=False, break_on_hyphens=False
        )
        click.echo(start + f"\n{' ' * len(start)}".join(lines))
    if decision.work_class == "unclear" and not (job.label or job.prompt or job.phase or decision.model):
        tell("Say what the job does, with --label or --prompt, to see its class.")
