"""The one-line messages that a person sees about a job."""

from effortwise.hosts.claude_code.changes import untouched
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair, same_model
from effortwise.support.text import printable


def job_name(job: Job) -> str:
    name = (job.kind == "workflow" and job.phase) or job.agent or "agent"
    return printable(f"{name} ({job.label})" if job.label else name, 60)


def choice_line(job: Job, decision: Decision, applied: Pair) -> str | None:
    """What we changed for a job, or None if nothing."""
    if not any(applied):
        return None
    model, effort = decision.model_choice, decision.effort_choice
    pair = Pair(applied.model or model.value, applied.effort or effort.value)
    chosen = model if model.ours else effort if effort.ours else None
    reason = (
        "the session's pair in force"
        if chosen is None
        else _SHORT_REASONS.get(chosen.source, decision.work_class)
    )
    return f"{job_name(job)} → {printable(str(pair))} · {reason}"


_SHORT_REASONS = {
    "policy": "your policy",
    "matrix": "profile",
    "purpose": "purpose",
    "ceiling": "your ceiling",
    "classifier": "classifier",
}


def advice_line(job: Job, decision: Decision) -> str | None:
    """What the policy wants of a job that we leave as it is, or None if it has that already."""
    if decision.verdict == "mismatch":
        return printable(f"{job_name(job)} asks for {job.model}; the policy says {decision.resolved_model}")
    running = untouched(job)
    wanted = decision.wanted
    if (wanted.model and not same_model(wanted.model, running.model)) or wanted.effort not in (
        None,
        running.effort,
    ):
        return printable(f"{job_name(job)} runs unchanged; the policy says {wanted}")
    return None
