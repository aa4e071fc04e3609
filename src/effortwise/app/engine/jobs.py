"""Putting together what is known of a job: at its spawn, and then at its first step."""

from effortwise.app.decision_log import Entry
from effortwise.hosts.claude_code import mod_events
from effortwise.hosts.claude_code.changes import inherited_model, untouched
from effortwise.hosts.claude_code.context import UNSEEN_DEFINITION, HostContext
from effortwise.hosts.claude_code.flag_agents import pins_no_model
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.efforts import default_effort
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import Pair, family, same_model


def at_spawn(spawn: Message, handed_down: Pair, parent: Entry | None, host: HostContext) -> Job:
    job = mod_events.spawned_job(spawn, _unrouted(parent, handed_down))
    if parent and parent["work_class"] in ("collect", "sweep"):
        job = job._replace(checked=False)
    if job.fork:
        return job
    if not mod_events.shows_its_pins(spawn, host):
        # Its first step shows an effort pin, but not a model pin that equals its parent's model.
        is_open = spawn.get("byFlag") and pins_no_model(spawn["subagentType"])
        return host.enrich(job._replace(agent=None))._replace(
            agent=job.agent, doubt=UNSEEN_DEFINITION, may_pin=frozenset(() if is_open else ["model"])
        )
    return host.enrich(job)._replace(doubt="a teammate takes many jobs" if spawn.get("isTeammate") else None)


def _unrouted(parent: Entry | None, handed_down: Pair) -> Pair:
    """What a child would inherit if its parent had not been routed."""
    if parent is None:
        return handed_down
    model, effort = parent["untouched"]["model"], parent["untouched"]["effort"]
    return Pair(
        handed_down.model if same_model(model, handed_down.model) else model, effort or handed_down.effort
    )


def without(job: Job, refused: list[str]) -> Job:
    """The job, without the models that the client's permission rules turned down."""
    return (
        job._replace(unavailable=job.unavailable.union(filter(None, map(family, refused))))
        if refused
        else job
    )


def with_shown_pins(job: Job, handed_down: Pair, message: Message) -> Job:
    """The job, with what its first step shows: a model or effort other than the inherited one is a pin."""
    running, own_effort = mod_events.step_pair(message["step"]), message.get("listed", {}).get("effort")
    if not job.model and not same_model(running.model, inherited_model(job.agent, handed_down.model)):
        job = job._replace(pinned_model=running.model)
    if job.effort or job.pinned_effort:
        return job
    if own_effort:
        return job._replace(pinned_effort=str(own_effort))
    unlisted = (
        job.kind == "workflow" and job.doubt == UNSEEN_DEFINITION
    )  # so it may have an effort of its own
    is_apart = not untouched(job).effort and running.effort != default_effort(running.model or "")
    return job._replace(pinned_effort=running.effort) if unlisted or is_apart else job
