"""Rules for workflow scripts."""

from collections.abc import Iterator

from effortwise.app.lint.findings import ERROR, WARNING, Finding, Setting
from effortwise.app.lint.routes import Route, by_phase
from effortwise.app.lint.values import Complaint, invalid_effort, model_complaints, quoted
from effortwise.hosts.claude_code.agent_files import honoured_effort
from effortwise.policy.classes import read_job
from effortwise.policy.decision import decide
from effortwise.policy.vocabulary import INHERIT, MODELS, effort_above, family, model_above
from effortwise.workflows.types import Phase, Script

_RACE = (
    "phase() in a parallel branch also changes the phase of the other branches. "
    "Give each agent() there a `phase` option instead."
)


def script_findings(path: str, script: Script, routes: list[Route], setting: Setting) -> Iterator[Finding]:
    last_decider = max((r.call.line for r in routes if r.decision.work_class == "decide"), default=0)
    for route in routes:
        line = route.call.line
        if "model" in route.missing:
            options = ", ".join(f"{key}: '{value}'" for key, value in route.missing.items())
            message = (
                f"Without effortwise, this {route.decision.work_class} stage runs on the session's model: "
                f"{route.decision.evidence}. Add {options}."
            )
            yield Finding(path, line, "collector-inherits", WARNING, message, "model" in route.fixes)
        complaints = _call_complaints(route, last_decider > line, setting)
        yield from (Finding(path, line, *complaint) for complaint in complaints)
    phases = by_phase(routes)
    for phase in script.phases:
        complaints = _label_complaints(phase, phases.get(phase.title, []))
        yield from (Finding(path, phase.line, *complaint) for complaint in complaints)
    yield from (Finding(path, c.line, "phase-in-parallel", WARNING, _RACE) for c in script.branch_phase_calls)


def _call_complaints(route: Route, decider_below: bool, setting: Setting) -> Iterator[Complaint]:
    model, effort = route.job.model, route.job.effort
    if effort and not honoured_effort(effort):
        yield invalid_effort(effort)
    if route.is_fork:
        if model:
            yield (
                "fork-model",
                WARNING,
                f"A fork always inherits, so {quoted(model)} has no effect. Remove it.",
            )
        return
    if model:
        yield from model_complaints(model, setting.gateway)
    if route.decision.work_class == "decide":
        yield from _decider_complaints(route)
    elif route.is_cheap and family(model) == MODELS[0]:
        yield from _cheap_complaints(route, decider_below, setting)


def _decider_complaints(route: Route) -> Iterator[Complaint]:
    (model, effort), because = route.own, f"This stage decides ({route.decision.evidence})"
    weak = {"model": model_above("opus", model), "effort": effort_above("high", effort)}
    if keys := [key for key in weak if weak[key]]:
        values = " and ".join(f"{key} {quoted(getattr(route.own, key))}" for key in keys)
        advice = "Remove that, so that it inherits."
        if not all(getattr(route.job, key) for key in keys):
            advice = "Remove the pin from its agent's file or the host's variables."
        yield "decider-weakened", ERROR, f"{because}, but runs with {values}. {advice}"
    elif model and route.job.model:
        advice = "Remove the model, so that it follows the session's."
        yield "decider-pinned", WARNING, f"{because}, but is pinned to {quoted(model)}. {advice}"


def _cheap_complaints(route: Route, decider_below: bool, setting: Setting) -> Iterator[Complaint]:
    if family(decide(route.job._replace(model=None), setting.policy).model) == MODELS[0]:
        return  # the policy's own choice
    if route.call.schema.state == "absent":
        message = "Nothing checks the shape of Haiku's answer here. Add a schema, or use sonnet."
        yield "cheap-without-schema", WARNING, message
    if not decider_below and not read_job(route.job, setting.policy).decider_after:
        message = "No later stage checks what Haiku collects here. Add one that verifies it, or use sonnet."
        yield "cheap-without-verifier", WARNING, message


def _label_complaints(phase: Phase, routes: list[Route]) -> Iterator[Complaint]:
    """A label is free text, such as "haiku + sonnet" or "session"."""
    label = (phase.model or "").lower()
    if not family(label):
        return
    yield from model_complaints(label, gateway=True)
    for route in routes:
        model = None if route.is_fork else route.own.model
        if not route.job.doubt and (family(model) or model or INHERIT) not in label:
            runs = f"runs on {quoted(model)}" if model else "inherits the session's model"
            message = (
                f"The phase {quoted(phase.title)} is labelled {quoted(phase.model)}, but its call on line "
                f"{route.call.line} {runs}. The label routes nothing: change it, or the call's options."
            )
            yield "phase-label", WARNING, message
            return
