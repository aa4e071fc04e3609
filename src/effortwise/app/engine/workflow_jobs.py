"""What a workflow's script and journal add to the little that the host says of a workflow agent."""

from functools import lru_cache

from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code import workflow_files
from effortwise.policy.reader.phases import phase_decides
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import Pair, same_model
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, stamp
from effortwise.workflows.matching import Facts, facts_for
from effortwise.workflows.script import read_script
from effortwise.workflows.types import Child, Script

CHILD_PHASE = "▸ "  # and then the child workflow's name, in place of its own phases
PLAIN_AGENT = "workflow-subagent"


def in_each_possible_phase(job: Job, run: str, session: Session) -> list[Job]:
    """At its spawn a job's phase is not recorded yet, so the script says which it can be."""
    script = _run_script(run, session)
    if script is None:
        return [job]
    phases = _facts(script, job, None).possible_phases
    if None in phases:
        children = (_script_of(child, session) for child in script.children)
        phases += tuple(title for one in (script, *children) if one for title in one.titles)
    return [job._replace(phase=phase, phases=script.titles) for phase in phases]


def described(
    job: Job, run: str, phase: str | None, running: Pair | None, handed_down: Pair, session: Session
) -> Job:
    """The job with its phase, schema and own effort. `running` is the pair of its first step, once known."""
    script = _run_script(run, session)
    if phase and phase.startswith(CHILD_PHASE):
        child = _child_script(phase.removeprefix(CHILD_PHASE), script, session)
        facts = _facts(child, job, None) if child else None
        # The host lost the child's phases. The one that its source suggests may only keep a job up.
        job = job._replace(
            phase=facts.phase if facts and facts.phase and phase_decides(facts.phase) else None
        )
    elif script:
        facts = _facts(script, job, phase)
        # Where the script cannot confirm the recorded phase, any phase that decides keeps the job up.
        suspects = () if facts.phase else (phase, *facts.possible_phases)
        deciding = next((one for one in suspects if one and phase_decides(one)), None)
        job = job._replace(phase=facts.phase or deciding, phases=script.titles)
    else:
        facts, job = None, job._replace(phase=phase)
    return _with_own_effort(
        job._replace(has_schema=bool(facts and facts.has_schema)), facts, running, handed_down
    )


def _with_own_effort(job: Job, facts: Facts | None, running: Pair | None, handed_down: Pair) -> Job:
    """An effort equal to the inherited one looks inherited in every event. Only the script tells."""
    effort = running.effort if running else None
    is_as_handed_down = Pair(job.session_model, job.session_effort) == handed_down
    inherits_model = (
        is_as_handed_down and running is not None and same_model(running.model, handed_down.model)
    )
    if facts and not facts.effort and not facts.may_set_effort:
        # The session's level may have changed since the run began.
        return (
            job._replace(session_effort=effort)
            if effort and inherits_model and not job.pinned_effort
            else job
        )
    if effort and ((facts and facts.effort) or effort != handed_down.effort):
        return job._replace(effort=effort)
    return job._replace(may_set_effort=True)


def _facts(script: Script, job: Job, phase: str | None) -> Facts:
    agent_type = None if job.agent == PLAIN_AGENT else job.agent
    return facts_for(script, label=job.label, prompt=job.prompt, agent_type=agent_type, phase=phase)


def _run_script(run: str, session: Session) -> Script | None:
    return _script_at(workflow_files.run_script(session.transcript, run))


def _child_script(name: str, parent: Script | None, session: Session) -> Script | None:
    for reference in dict.fromkeys((*(parent.children if parent else ()), Child(name, None))):
        script = _script_of(reference, session)
        if script and script.name == name:
            return script
    return None


def _script_of(child: Child, session: Session) -> Script | None:
    return _script_at(workflow_files.child_script(child, session.root, session.host.settings))


def _script_at(path: str | None) -> Script | None:
    return _parsed(path, stamp(path)) if path else None


@lru_cache(maxsize=32)
def _parsed(path: str, _stamp: object) -> Script | None:
    try:
        return read_script(read_text(path) or "", path)
    except InputError:  # the job is then read without its script
        return None
