"""Routing a job through the mod: a decision at its spawn, or at its first step if a fact shows only then.

An answer's `model` is applied at the spawn, its `steps` at every request, and its `check` is a model
that the client's permission rules must allow first.
"""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from effortwise.app.engine import jobs
from effortwise.app.engine.chooser import Chooser
from effortwise.app.engine.roster import Roster
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code import mod_events, workflow_files
from effortwise.hosts.claude_code.changes import changes, untouched
from effortwise.hosts.claude_code.context import UNSEEN_DEFINITION
from effortwise.hosts.claude_code.mod_events import Message, named_fields
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair, family, same_model

Answer = dict[str, Any]


class Spawn(NamedTuple):
    job: Job
    handed_down: Pair
    tool_use_id: str | None = None
    run: str | None = None  # of the workflow


class Ticket(NamedTuple):
    """A job between its spawn and its start."""

    spawn: Spawn
    job: Job  # as decided, with all that has shown since its spawn
    decision: Decision
    applied: Pair


class Router:
    def __init__(
        self, session: Session, roster: Roster, chooser: Chooser, in_force: Callable[[Pair], Pair]
    ) -> None:
        """`in_force` gives the main thread's real pair, from the one that the host believes it has."""
        self._session, self._roster, self._chooser, self._in_force = session, roster, chooser, in_force
        self._tickets: dict[str, Ticket] = {}

    def spawn(self, message: Message) -> Answer:
        event, handed_down = message["spawn"], mod_events.handed_down(message)
        run = event.get("workflow", {}).get("runId")
        parent = self._roster.entry(event.get("parentAgentId"))
        inherited = handed_down if event.get("parentAgentId") else self._in_force(handed_down)
        job = jobs.at_spawn(event, inherited, parent, self._session.host)
        job = job._replace(budget_left=self._roster.meter.budget_left(run))
        if run is None:  # a workflow agent is chosen for once its phase is known
            job = self._chooser.informed(job, message)
        spawn = Spawn(job, handed_down, event.get("tool_use_id"), run)
        ticket = self._decided(spawn, jobs.without(job, message["refused"]))
        if ticket.decision.deny and not self._may_yet_decide(spawn):
            self._settle(ticket, None)
            return {"deny": ticket.decision.denial}
        name = _ticket_name()
        self._tickets[name] = ticket
        if self._must_wait(ticket):
            return {"ticket": name, "waits": True}
        model, effort = ticket.applied
        # A spawn cannot change a fork's model, or name a denied one that the job would have inherited.
        if not model or job.fork or family(model) in ticket.job.unavailable:
            return {"ticket": name, "steps": named_fields(ticket.applied)}
        return {"ticket": name, "model": model, "check": model, "steps": named_fields(Pair(effort=effort))}

    def naming(self, message: Message) -> Answer:
        """The host tells an agent its model's name before the first step, and would name the old one."""
        waiting = self._tickets.get(message["ticket"])
        if waiting is None or waiting.job.doubt == UNSEEN_DEFINITION:
            return {}
        job = self._with_script(waiting.spawn, message["agentId"], None, message)
        model = self._decided(waiting.spawn, jobs.without(job, message["refused"])).applied.model
        return {"text": mod_events.model_introduction(model), "check": model} if model else {}

    def first_step(self, message: Message) -> Answer:
        name, agent_id = message.get("ticket") or _ticket_name(), message["step"]["agentId"]
        running = mod_events.step_pair(message["step"])
        if waiting := self._tickets.get(name):
            spawn = waiting.spawn
            job = jobs.with_shown_pins(
                self._with_script(spawn, agent_id, running, message), spawn.handed_down, message
            )
        elif entry := self._roster.entry(agent_id) or self._roster.retried(agent_id):
            # An agent that comes back keeps the pair that it started with.
            model, effort = entry["applied"]["model"], entry["applied"]["effort"]
            return {"steps": named_fields(Pair(None if same_model(model, running.model) else model, effort))}
        elif message.get("listed", {}).get("type", "fork") != "fork":
            # A forked skill raises no spawn. Its pair is its author's, so only a ceiling applies.
            job = self._session.host.enrich(Job(model=running.model, effort=running.effort))
            spawn = Spawn(job, running)
        else:
            return {}
        ticket = self._tickets[name] = self._decided(spawn, jobs.without(job, message["refused"]))
        if ticket.decision.denial:  # it was let through its spawn as a possible decider, and is none
            return {"ticket": name, "deny": ticket.decision.denial}
        check = {"check": ticket.applied.model} if ticket.applied.model and ticket.decision.model else {}
        return {"ticket": name, "steps": named_fields(ticket.applied), **check}

    def started(self, message: Message) -> None:
        ticket = self._tickets.pop(message["ticket"], None)
        if ticket and message.get("agentId"):
            self._settle(ticket, None if ticket.decision.deny else message["agentId"])

    def _with_script(self, spawn: Spawn, agent_id: str, running: Pair | None, message: Message) -> Job:
        if spawn.run is None:
            return spawn.job
        from effortwise.app.engine import workflow_jobs  # loads a parser, which most sessions never need

        row = workflow_files.started_row(self._session.transcript, spawn.run, agent_id)
        job = workflow_jobs.described(
            spawn.job, spawn.run, row and row.phase, running, spawn.handed_down, self._session
        )
        return self._chooser.informed(
            job if row else job._replace(doubt="the host did not record its phase"), message
        )

    def _may_yet_decide(self, spawn: Spawn) -> bool:
        """Whether a workflow agent that looks refusable may turn out to be in a deciding phase."""
        if spawn.run is None:
            return False
        from effortwise.app.engine import workflow_jobs

        possible = workflow_jobs.in_each_possible_phase(spawn.job, spawn.run, self._session)
        return any(not self._session.decide(job).deny for job in possible)

    def _decided(self, spawn: Spawn, job: Job) -> Ticket:
        decision = self._session.decide(job)
        if job.fork:  # it inherits what its parent would have had without us
            pairs = zip(untouched(job), spawn.handed_down, strict=True)
            return Ticket(
                spawn, job, decision, Pair(*(None if own == given else own for own, given in pairs))
            )
        return Ticket(spawn, job, decision, changes(decision, job, spawn.handed_down))

    def _must_wait(self, ticket: Ticket) -> bool:
        job, ceiling = ticket.job, self._session.config.policy.ceiling
        # The effort of a job on a model of its own, which a ceiling holds down, is sure only in a step.
        unsure = ceiling.effort and not ticket.decision.effort and not untouched(job).effort
        return not job.fork and bool(job.kind == "workflow" or job.doubt == UNSEEN_DEFINITION or unsure)

    def _settle(self, ticket: Ticket, agent_id: str | None) -> None:
        applied = ticket.applied if agent_id else Pair()
        self._roster.add(
            ticket.job, ticket.decision, applied, agent_id, ticket.spawn.tool_use_id, ticket.spawn.run
        )


def _ticket_name() -> str:
    return os.urandom(6).hex()  # not a counter, which a restarted engine would hand out again
