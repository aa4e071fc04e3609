"""The route of each call in a script, as far as its source tells."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from effortwise.app.lint.findings import Setting, Stage
from effortwise.hosts.claude_code.agent_files import WORKFLOW_AGENT
from effortwise.policy.decision import decide
from effortwise.policy.reader.text import OPENING
from effortwise.policy.types import Choice, Decision, Job
from effortwise.policy.vocabulary import INHERIT, Pair, model_above
from effortwise.workflows.types import Call, Script
from effortwise.workflows.wordings import TooManyWordings, Wordings

CHEAP_CLASSES = ("collect", "sweep")


class Route(NamedTuple):
    call: Call
    job: Job
    decision: Decision

    @property
    def is_fork(self) -> bool:
        return self.job.agent == "fork"

    @property
    def is_cheap(self) -> bool:
        return self.decision.work_class in CHEAP_CLASSES and not self.job.doubt and not self.is_fork

    @property
    def own(self) -> Pair:
        """What the call runs on without effortwise. None inherits."""
        model = self.job.model or self.job.pinned_model
        return Pair(None if model == INHERIT else model, self.job.effort or self.job.pinned_effort)

    @property
    def missing(self) -> dict[str, str]:
        """The options that a collect or sweep stage lacks, to take its route without effortwise."""
        written = (self.call.model, self.call.effort)
        choices = (self.decision.model_choice, self.decision.effort_choice)
        return {
            key: choice.value
            for key, option, own, choice in zip(Pair._fields, written, self.own, choices, strict=True)
            if self.is_cheap and choice.value and choice.ours and option.state == "absent" and not own
        }

    @property
    def fixes(self) -> dict[str, str]:
        """The missing options, if they can be added. `model: undefined` is the script's own value."""
        call = self.call
        is_written = any(option.state == "absent" and option.span for option in (call.model, call.effort))
        return self.missing if call.editable and not is_written else {}

    def stage(self, path: str) -> Stage:
        decision, call = self.decision, self.call
        choices = {"model": decision.model_choice, "effort": decision.effort_choice}
        for key, option in (("model", call.model), ("effort", call.effort)):
            if option.state == "unknown" and not self.is_fork:
                choices[key] = Choice(None, "computed", "the script may set it as it runs")
            elif choices[key].why == self.job.doubt:
                choices[key] = choices[key]._replace(source="varies")
        model, effort = (choice.value for choice in choices.values())
        source = {key: choice.source for key, choice in choices.items()}
        why = {key: choice.why for key, choice in choices.items()}
        return Stage(
            path, call.line, call.phase, self.job.label, decision.work_class, model, effort, source, why
        )


def read_routes(script: Script, source: str, setting: Setting) -> list[Route]:
    sets_phases = re.search(r"\bphase\s*\(", source) is not None
    wordings = cache(lambda: Wordings(source, 2 * OPENING))
    routes = []
    for call in script.calls:
        agent = call.agent_type.value
        job = Job(
            kind="workflow",
            agent=setting.host.agent_name(agent) if agent else WORKFLOW_AGENT,
            label=str(call.label) if call.label else None,
            phase=call.phase,
            phases=script.titles,
            has_schema=call.has_schema,
            prompt=str(call.prompt),
            model=call.model.value,
            effort=call.effort.value,
            doubt=_doubt(call, sets_phases, setting),
        )
        job = setting.host.enrich(job)
        route = Route(call, job, decide(job, setting.policy))
        span = call.arguments_span
        if span and route.missing and _serves_harder_work(route, wordings().of(span), setting):
            job = job._replace(doubt="it may also be given harder work, so it is routed only as it runs")
            route = Route(call, job, decide(job, setting.policy))
        routes.append(route)
    return routes


def _serves_harder_work(route: Route, wordings: Iterable[tuple[str, str]], setting: Setting) -> bool:
    """A written option holds for every agent that the call starts, so each of them has to be as cheap."""
    try:
        for name, wording in wordings:
            job = route.job._replace(label=wording) if name == "label" else route.job._replace(prompt=wording)
            other = decide(job, setting.policy)
            if other.work_class not in CHEAP_CLASSES or model_above(other.model, route.decision.model):
                return True
    except TooManyWordings:
        return True
    return False


def _doubt(call: Call, sets_phases: bool, setting: Setting) -> str | None:
    """A call that serves several stages, as in a wrapper function, may serve a decider too."""
    if "unknown" in (call.model.state, call.agent_type.state):
        return "its options are computed"
    if not setting.host.knows(call.agent_type.value):
        return "no file here defines its agent, which may have pins"
    is_named = call.label and any(map(str.isalpha, "".join(call.label.parts)))
    if call.phase is None and (call.own_phase or sets_phases or (call.label and not is_named)):
        return "its stage is known only as the script runs"
    if call.label and not is_named and not any(map(str.isalpha, "".join(call.prompt.parts))):  # table-driven
        return "its task is known only as the script runs"
    return None


def by_phase(routes: list[Route]) -> dict[str | None, list[Route]]:
    phases: dict[str | None, list[Route]] = {}
    for route in routes:
        phases.setdefault(route.call.phase, []).append(route)
    return phases
