"""The PreToolUse command hook, for clients that cannot run the mod. It starts anew for every spawn."""

import sys
from typing import Any

from effortwise.app import decision_log, hook_messages, session_memory
from effortwise.app.session_memory import Unrouted
from effortwise.config.layers import load
from effortwise.hosts.claude_code import hook_protocol as protocol
from effortwise.hosts.claude_code.changes import changes, untouched
from effortwise.hosts.claude_code.context import SPAWN_TOOLS, UNSEEN_DEFINITION, HostContext
from effortwise.hosts.claude_code.hook_protocol import ToolCall
from effortwise.policy.decision import decide
from effortwise.policy.efforts import default_effort
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import Pair, family, same_model

WORKFLOW_NOTICE = (
    "workflow agents run unrouted, as only the mod reaches them. "
    "Update Claude Code, then run `effortwise init` again."
)
REVIEW_NOTICE = (
    "in {mode} mode this hook only advises. To route here too, update Claude Code and run `effortwise init`."
)


def main() -> None:
    sys.stdout.write(respond(sys.stdin.buffer.read()))
    sys.stdout.flush()


def respond(payload: bytes) -> str:
    """The hook's output for one call. Whatever goes wrong, the call goes on unchanged."""
    session_id = ""
    try:
        call = protocol.read_call(payload)
        session_id = call.session_id
        if call.tool == "Workflow":
            return protocol.output({}, hook_messages.once(session_id, WORKFLOW_NOTICE))
        # On old clients a resume is an Agent call too, and it keeps the pair that it started with.
        if call.tool not in SPAWN_TOOLS or not call.arguments or call.arguments.get("resume"):
            return ""
        return protocol.output(*_route(call))
    except Exception as error:
        return protocol.output({}, hook_messages.of_failure(session_id, error))


def _route(call: ToolCall) -> tuple[dict[str, Any], list[str]]:
    config, host = load(call.project), HostContext(call.project)
    actual = protocol.caller_pair(call)
    job = protocol.job_of(call, actual)
    job = host.enrich(job._replace(agent=job.agent and host.agent_name(job.agent)))
    if not host.knows(job.agent):  # it is from `--agents` or an SDK
        job = job._replace(doubt=UNSEEN_DEFINITION, may_pin=frozenset(Pair._fields))
    if parent := session_memory.unrouted(call.session_id, protocol.caller_spawn_id(call)):
        job = _as_if_unrouted(job, parent)
    decision = decide(job, config.policy._replace(auto=config.policy.auto and _safe_to_guess(job, host)))

    observing = config.policy.mode == "observe"
    wanted = Pair() if observing or decision.deny else changes(decision, job, actual)
    reviewed = call.permission_mode not in protocol.UNREVIEWED_MODES
    applied = Pair() if reviewed else _sendable(wanted, job, host)
    if call.tool_use_id and (any(applied) or parent):
        session_memory.remember_unrouted(call.session_id, call.tool_use_id, _unrouted(job, parent))
    entry = decision_log.new_entry(
        job,
        decision,
        applied,
        session_id=call.session_id,
        project=config.project,
        tool_use_id=call.tool_use_id,
    )
    messages = hook_messages.once(call.session_id, *config.warnings, *decision_log.append(entry))
    if decision.denial:
        return protocol.deny(decision.denial), messages
    messages += hook_messages.of_job(call.session_id, job, decision, applied)
    if reviewed and any(wanted):
        messages += hook_messages.once(
            call.session_id, REVIEW_NOTICE.format(mode=call.permission_mode or "this")
        )
    elif wanted.model and wanted.model != applied.model and decision.model_choice.ours:
        messages += hook_messages.once(
            call.session_id, f"on this client only an alias can be set, not {wanted.model}."
        )
    return (protocol.rewrite(call, applied) if any(applied) else {}), messages


def _safe_to_guess(job: Job, host: HostContext) -> bool:
    # A judge that the job starts must get the session's model back. Explore starts no agents.
    return job.agent == "Explore" or not host.restricts("model", family(job.session_model) or "")


def _sendable(wanted: Pair, job: Job, host: HostContext) -> Pair:
    """As much of `wanted` as the Agent tool and the person's permission rules accept."""
    # Rules are checked against the rewritten call, so a rewrite must neither dodge one nor run into one.
    if _restricted(Pair(job.model, job.effort), host):
        return Pair()
    pair = protocol.as_arguments(wanted, job.aliases)
    # An effort was chosen for its model, so neither goes alone.
    return Pair() if _restricted(pair, host) or (wanted.model and not pair.model) else pair


def _restricted(pair: Pair, host: HostContext) -> bool:
    return any(value and host.restricts(field, value) for field, value in pair._asdict().items())


def _as_if_unrouted(job: Job, parent: Unrouted) -> Job:
    """The job with the pair that it would inherit, had we left its parent alone."""
    job = job._replace(session_model=parent.model)
    return job._replace(session_effort=_inherited_effort(job, parent))


def _unrouted(job: Job, parent: Unrouted | None) -> Unrouted:
    parent = parent or Unrouted(job.session_model, job.session_effort, effort_named=False)
    named = job.effort or job.pinned_effort
    return Unrouted(
        untouched(job).model, named or _inherited_effort(job, parent), bool(named) or parent.effort_named
    )


def _inherited_effort(job: Job, parent: Unrouted) -> str | None:
    model = untouched(job).model
    if model is None or parent.effort_named or same_model(model, parent.model):
        return parent.effort
    return default_effort(model)
