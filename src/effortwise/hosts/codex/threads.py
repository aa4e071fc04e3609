"""Which thread a rollout belongs to, and what a parent's rollout says of its children."""

from typing import Any

import msgspec

from effortwise.hosts.codex.rollout import SPAWN_ARGUMENTS, Payload
from effortwise.ledger.lines import decode
from effortwise.ledger.logs import Facts
from effortwise.policy.types import Job


class Identity(msgspec.Struct, omit_defaults=True):
    id: str
    session: str
    facts: Facts
    born: float | None = None
    forked: bool = False
    ancestor: str | None = None  # the oldest known thread whose usage it may repeat
    brood: str | None = None  # the session that its children name, if not its own id

    @property
    def name(self) -> str:
        return self.facts.agent_id or ""


def identify(meta: Payload, fallback_id: str, born: float) -> Identity:
    own, forked = meta.id or fallback_id, bool(meta.forked_from_id)
    source = _field(meta.source, "subagent")
    spawn = _field(source, "thread_spawn")
    parent = meta.parent_thread_id or _text(_field(spawn, "parent_thread_id"))
    if not (source or parent):
        return Identity(own, own, Facts(meta.cwd, "main"), born, forked, meta.forked_from_id)
    # Codex's own helpers, such as the reviewer, are named in `source` and are started by no tool call.
    helper = _text(source) or _text(_field(source, "other"))
    role = meta.agent_role or _text(_field(spawn, "agent_role")) or helper or "default"
    facts = Facts(meta.cwd, "fork" if forked else "agent", agent_id=own, agent=role)
    task = _text(_field(spawn, "agent_path")) or ""
    facts.likely_class = _work_class(Job(agent=role, label=task.rpartition("/")[2] or None))
    brood = meta.session_id if meta.session_id != own else None
    return Identity(own, brood or parent or own, facts, born, forked, meta.forked_from_id or parent, brood)


def asked_of_child(call: Payload) -> Facts:
    """What a `spawn_agent` call asks for. Its message is read for the class and then dropped."""
    asked = decode(call.arguments.encode(), SPAWN_ARGUMENTS) if isinstance(call.arguments, str) else None
    if asked is None:
        return Facts(tool_use_id=call.call_id)
    return Facts(
        tool_use_id=call.call_id,
        work_class=_work_class(Job(agent=asked.agent_type, label=asked.task_name, prompt=asked.message)),
        asked_model=asked.model,
        asked_effort=asked.reasoning_effort,
    )


def started_child(event: Payload) -> tuple[str, str] | None:
    """The call's id and the child's, from any of the three events that clients write for a spawn."""
    if event.new_thread_id:
        return event.call_id or "", event.new_thread_id
    if event.agent_thread_id and event.kind == "started":
        return event.event_id or "", event.agent_thread_id
    if event.item and event.item.agent_thread_id and event.item.kind == "started":
        return event.item.id or "", event.item.agent_thread_id
    return None


def _work_class(job: Job) -> str:
    from effortwise.policy.reader.classify import read_class

    return read_class(job).work_class


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None
