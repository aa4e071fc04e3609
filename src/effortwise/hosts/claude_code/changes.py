"""What Claude Code has to be told, so that a job runs as decided."""

from effortwise.policy.efforts import default_effort
from effortwise.policy.glm import is_glm
from effortwise.policy.types import Decision, Job, Overlay
from effortwise.policy.vocabulary import Pair, family, model_above, same_model


def inherited_model(agent: str | None, parent_model: str | None) -> str | None:
    """The model that the host hands down. It keeps Explore at opus or below."""
    return "opus" if agent == "Explore" and model_above(parent_model, "opus") else parent_model


def untouched(job: Job) -> Pair:
    """The job's pair with no routing anywhere. A model of its own has a default effort, left open here."""
    model = job.forced_model or job.model or job.pinned_model or inherited_model(job.agent, job.session_model)
    if job.fork:
        return Pair(job.session_model, job.session_effort)
    inherited = job.session_effort if same_model(model, job.session_model) else None
    return Pair(model, job.effort or job.pinned_effort or inherited)


def changes(decision: Decision, job: Job, actual: Pair) -> Pair:
    """The fields to send; None leaves one alone.

    `actual` is what the host would hand down untouched. Under a parent that we routed it is not the
    job's session pair, which a job that inherits then gets back.
    """
    if job.fork:
        return Pair()
    model = _model_change(decision, job, actual)
    if decision.glm:
        glm = decision.glm
        return Pair(_glm_model_change(model, glm, job, actual), glm.reasoning) if glm.applies else Pair()
    effort = decision.effort_choice
    if effort.ours:
        return Pair(model, effort.value)
    # A new model would reset an inherited effort to that model's default.
    if effort.source != "inherit" or (model is None and actual.effort == job.session_effort):
        return Pair(model)
    without_us = untouched(job)
    has_own_model = without_us.model and not same_model(without_us.model, job.session_model)
    return Pair(model, default_effort(without_us.model or "") if has_own_model else job.session_effort)


def _glm_model_change(model: str | None, glm: Overlay, job: Job, actual: Pair) -> str | None:
    if model is None or glm.model == (job.model or job.pinned_model or actual.model):
        return None
    if (name := family(model)) in job.aliases:
        return name  # a full Claude id would pass its slot by
    return glm.model if is_glm(job.session_model) else model


def _model_change(decision: Decision, job: Job, actual: Pair) -> str | None:
    choice = decision.model_choice
    if choice.value is not None and not choice.ours:
        return None
    wanted = choice.value or inherited_model(job.agent, job.session_model)
    running = job.model or job.pinned_model or inherited_model(job.agent, actual.model)
    # An alias of the family that runs anyway changes nothing, and could cost a `[1m]` suffix.
    is_alias = choice.value is None or choice.value.isalpha()
    return None if wanted == running or (is_alias and same_model(wanted, running)) else wanted
