"""Routing a job through the mod: a decision at its spawn, or at its first step if a fact shows only then.

An answer's `model` is applied at the spawn, its `steps` at every request, and its `check` is a model
that the client's permission rules must allow first.
"""

import os
from typing import Any, NamedTuple

from effortwise.app import decision_log
from effortwise.app.engine import jobs
from effortwise.app.engine.session import Session
from effortwise.app.engine.tally import Tally
from effortwise.hosts.claude_code import mod_events
from effortwise.hosts.claude_code.changes import changes, untouched
from effortwise.hosts.claude_code.mod_events import Message, named_fields
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair, family, same_model

Answer = dict[str, Any]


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

    def spawn(self, message: Message) -> Answer:
        self.session.refresh(message["session"])
        spawn, handed_down = message["spawn"], mod_events.handed_down(message)
        job = jobs.at_spawn(spawn, handed_down, self._entry(spawn.get("parentAgentId")), self.session.host)
        ticket = self._decided(jobs.without(job, message["refused"]), handed_down, spawn.get("tool_use_id"))
        if ticket.decision.denial:
            self._settle(ticket, None)
            return {"deny": ticket.decision.denial}
        name = os.urandom(6).hex()  # not a counter, which a restarted engine would hand out again
        self._tickets[name] = ticket
        if self._must_wait(ticket):
            return {"ticket": name, "waits": True}
        model, effort = ticket.applied
        # A spawn cannot change a fork's model, or name a denied one that the job would have inherited.
        if not model or job.fork or family(model) in ticket.job.unavailable:
            return {"ticket": name, "steps": named_fields(ticket.applied)}
        return {"ticket": name, "model": model, "check": model, "steps": named_fields(Pair(effort=effort))}

    def first_step(self, message: Message) -> Answer:
        self.session.refresh(message["session"])
        name, step = message.get("ticket") or os.urandom(6).hex(), message["step"]
        running = mod_events.step_pair(step)
        if waiting := self._tickets.get(name):
            job = jobs.with_shown_pins(waiting.job, waiting.handed_down, message)
            handed_down, tool_use_id = waiting.handed_down, waiting.tool_use_id
        elif entry := self._entry(step["agentId"]):
            return _resumed(entry, running)
        elif message.get("listed", {}).get("type", "fork") != "fork":
            # A forked skill raises no spawn. Its pair is its author's, so only a ceiling applies.
            job = self.session.host.enrich(Job(model=running.model, effort=running.effort))
            handed_down, tool_use_id = running, None
        else:
            return {}
        ticket = self._tickets[name] = self._decided(
            jobs.without(job, message["refused"]), handed_down, tool_use_id
        )
        check = {"check": ticket.applied.model} if ticket.applied.model and ticket.decision.model else {}
        return {"ticket": name, "steps": named_fields(ticket.applied), **check}

    def started(self, message: Message) -> Answer:
        ticket = self._tickets.pop(message["ticket"], None)
        if ticket and message.get("agentId"):
            self._settle(ticket, message["agentId"])
        return {"status": self.tally.status()}

    def _decided(self, job: Job, handed_down: Pair, tool_use_id: str | None) -> Ticket:
        decision = self.session.decide(job)
        if job.fork:  # it inherits what its parent would have had without us
            pairs = zip(untouched(job), handed_down, strict=True)
            applied = Pair(*(None if wanted == given else wanted for wanted, given in pairs))
        else:
            applied = Pair() if decision.deny else changes(decision, job, handed_down)
        return Ticket(job, decision, applied, handed_down, tool_use_id)

    def _must_wait(self, ticket: Ticket) -> bool:
        job = ticket.job
        # The effort of a job on a model of its own, which a ceiling holds down, is sure only in a step.
        unsure = (
            self.session.config.policy.ceiling.effort
            and not ticket.decision.effort
            and not untouched(job).effort
        )
        return not job.fork and bool(job.doubt == jobs.UNSEEN_DEFINITION or unsure)

    def _settle(self, ticket: Ticket, agent_id: str | None) -> None:
        self.tally.add(ticket.job, ticket.decision, ticket.applied)
        entry = decision_log.new_entry(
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
        for warning in decision_log.append(entry):
            self.session.say_once(warning)

    def _entry(self, agent_id: str | None) -> decision_log.Entry | None:
        return (self._entries.get(agent_id) or decision_log.find(agent_id)) if agent_id else None


def _resumed(entry: decision_log.Entry, running: Pair) -> Answer:
    """An agent that comes back keeps the pair that it started with."""
    model, effort = entry["applied"]["model"], entry["applied"]["effort"]
    return {"steps": named_fields(Pair(None if same_model(model, running.model) else model, effort))}
