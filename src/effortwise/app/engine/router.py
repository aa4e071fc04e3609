"""Routing a job through the mod: a decision at its spawn, or at its first step if a fact shows only then."""

import os
from typing import Any, NamedTuple

from effortwise.app import decision_log
from effortwise.app.engine.session import Session
from effortwise.app.engine.tally import Tally
from effortwise.hosts.claude_code import mod_events
from effortwise.hosts.claude_code.changes import changes, inherited_model, untouched
from effortwise.hosts.claude_code.mod_events import Message, named_fields
from effortwise.policy.decision import decide
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair, family, same_model

UNSEEN_DEFINITION = "its definition is in no file, so a pin could not be seen"


class Ticket(NamedTuple):
    """A job between its spawn and its start."""

    job: Job
    decision: Decision
    applied: Pair
    handed_down: Pair
    tool_use_id: str | None


class Router:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.tally = Tally(session)
        self._tickets: dict[str, Ticket] = {}
        self._entries: dict[str, decision_log.Entry] = {}

    def spawn(self, message: Message) -> dict[str, Any]:
        self.session.refresh(message["session"])
        handed_down = mod_events.handed_down(message)
        job = _without(self._job(message["spawn"], handed_down), message["refused"])
        decision = decide(job, self.session.config.policy)
        ticket = Ticket(job, decision, Pair(), handed_down, message["spawn"].get("tool_use_id"))
        if decision.denial:
            self._settle(ticket, None)
            return {"deny": decision.denial}
        name = os.urandom(6).hex()  # not a counter, which a restarted engine would hand out again
        if self._must_wait(job, decision):
            self._tickets[name] = ticket
            return {"ticket": name, "waits": True}
        applied = self._changes(ticket)
        self._tickets[name] = ticket._replace(applied=applied)
        at_spawn, at_steps = (
            named_fields(Pair(model=applied.model)),
            named_fields(Pair(effort=applied.effort)),
        )
        return {"ticket": name, **at_spawn, "steps": at_steps}

    def started(self, message: Message) -> dict[str, Any]:
        ticket = self._tickets.pop(message["ticket"], None)
        if ticket and message.get("agentId"):
            self._settle(ticket, message["agentId"])
        return {"status": self.tally.status()}

    def first_step(self, message: Message) -> dict[str, Any]:
        step = message["step"]
        ticket = self._tickets.get(message.get("ticket", ""))
        if ticket is None:
            return self._resumed(step)
        job = _without(_with_shown_pins(ticket, step, message.get("ownEffort")), message["refused"])
        ticket = ticket._replace(job=job, decision=decide(job, self.session.config.policy))
        self._tickets[message["ticket"]] = ticket = ticket._replace(applied=self._changes(ticket))
        return {"ticket": message["ticket"], "steps": named_fields(ticket.applied)}

    def _job(self, spawn: Message, handed_down: Pair) -> Job:
        host = self.session.host
        parent = self._entry(spawn["parentAgentId"]) if spawn.get("parentAgentId") else None
        job = host.enrich(mod_events.spawned_job(spawn, _unrouted(parent, handed_down)))
        if parent and parent["work_class"] in ("collect", "sweep"):
            job = job._replace(checked=False)
        if job.fork:
            return job
        if job.kind == "workflow":
            return job._replace(doubt="workflow agents are not read")
        if spawn.get("isTeammate"):
            return job._replace(doubt="a teammate takes many jobs")
        if not mod_events.is_built_in(spawn) and not host.agent_file(spawn["subagentType"]):
            return job._replace(doubt=UNSEEN_DEFINITION)
        return job

    def _must_wait(self, job: Job, decision: Decision) -> bool:
        # A model's default effort, which a ceiling also holds down, shows only in a step.
        ceiling = self.session.config.policy.ceiling
        unknown_effort = ceiling.effort and not decision.effort and not untouched(job).effort
        return not job.fork and bool(job.doubt == UNSEEN_DEFINITION or unknown_effort)

    def _changes(self, ticket: Ticket) -> Pair:
        if self.session.config.policy.mode == "observe":
            return Pair()
        applied = changes(ticket.decision, ticket.job, ticket.handed_down)
        # A job with its own model gets that model's default effort, as no rewrite of a step is inherited.
        has_default = not applied.model and not ticket.decision.effort and not untouched(ticket.job).effort
        return Pair() if has_default else applied

    def _settle(self, ticket: Ticket, agent_id: str | None) -> None:
        self.tally.add(ticket.job, ticket.decision, ticket.applied)
        entry = decision_log.record(
            ticket.job,
            ticket.decision,
            ticket.applied,
            session_id=self.session.id,
            project=self.session.config.project,
            agent_id=agent_id,
            tool_use_id=ticket.tool_use_id,
        )
        if agent_id:
            self._entries[agent_id] = entry

    def _entry(self, agent_id: str) -> decision_log.Entry | None:
        return self._entries.get(agent_id) or decision_log.find(agent_id)

    def _resumed(self, step: Message) -> dict[str, Any]:
        """An agent that comes back keeps the pair that it started with."""
        entry = self._entry(step["agentId"])
        applied = Pair(**entry["applied"]) if entry else Pair()
        if same_model(applied.model, step["model"]):
            applied = applied._replace(model=None)
        return {"steps": named_fields(applied)}


def _unrouted(parent: decision_log.Entry | None, handed_down: Pair) -> Pair:
    """What a child would inherit if its parent had not been routed."""
    if parent is None:
        return handed_down
    model, effort = parent["untouched"]["model"], parent["untouched"]["effort"]
    return Pair(
        handed_down.model if same_model(model, handed_down.model) else model, effort or handed_down.effort
    )


def _without(job: Job, refused: list[str]) -> Job:
    return (
        job._replace(unavailable=job.unavailable.union(filter(None, map(family, refused))))
        if refused
        else job
    )


def _with_shown_pins(ticket: Ticket, step: Message, own_effort: object) -> Job:
    """The job, with what its first step shows: a model or effort other than the inherited one is a pin."""
    job, running = ticket.job, mod_events.step_pair(step)
    if not job.model and not same_model(running.model, inherited_model(job.agent, ticket.handed_down.model)):
        job = job._replace(pinned_model=running.model)
    if not job.effort and (own_effort is not None or not untouched(job).effort):
        job = job._replace(pinned_effort=job.pinned_effort or str(own_effort or running.effort or "") or None)
    return job
