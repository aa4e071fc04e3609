"""What Codex tells a PreToolUse hook about a spawn, and how the hook changes one."""

import json
import mmap
from contextlib import suppress
from typing import Any, NamedTuple

from effortwise.hosts.codex.settings import table, text
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import Pair

SPAWN_TOOLS = ("collaborationspawn_agent", "multi_agent_v1spawn_agent", "spawn_agent")
ROOT = "/root"
_TURN = b'"type":"turn_context"'


class Spawn(NamedTuple):
    session_id: str
    call_id: str | None
    cwd: str
    arguments: dict[str, Any]
    caller: Pair
    caller_path: str  # such as /root/scout

    @property
    def path(self) -> str:
        return f"{self.caller_path}/{self.arguments.get('task_name')}"

    @property
    def job(self) -> Job:
        asked = self.arguments
        # With a task name, the whole history is copied unless the call says otherwise.
        copies = "task_name" in asked and (text(asked, "fork_turns") or "").strip().lower() != "none"
        return Job(
            agent=text(asked, "agent_type") or "default",
            label=text(asked, "task_name"),
            prompt=text(asked, "message"),
            model=text(asked, "model"),
            effort=text(asked, "reasoning_effort"),
            fork=copies or bool(asked.get("fork_context")),
            session_model=self.caller.model,
            session_effort=self.caller.effort,
        )


def read_spawn(event: dict[str, Any]) -> Spawn | None:
    """None for any other tool, so that we never answer for one."""
    if event.get("tool_name") not in SPAWN_TOOLS:
        return None
    meta, turn = _meta_and_turn(text(event, "transcript_path"))
    return Spawn(
        event["session_id"],
        text(event, "tool_use_id"),
        event["cwd"],
        table(event, "tool_input"),
        Pair(event["model"], text(turn, "effort")),
        text(meta, "agent_path") or ROOT,
    )


def _meta_and_turn(rollout: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The payloads of a rollout's first line and of its latest turn. An ephemeral session has neither."""
    with (
        suppress(OSError, ValueError),
        open(rollout or "", "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as lines,
    ):
        meta = json.loads(lines.readline())
        lines.seek(lines.rfind(b"\n", 0, max(lines.rfind(_TURN), 0)) + 1)
        return table(meta, "payload"), table(json.loads(lines.readline()), "payload")
    return {}, {}


def rewrite(spawn: Spawn, pair: Pair) -> dict[str, Any]:
    """Codex takes a rewrite only with "allow". It asks nobody about a spawn, and another hook's denial wins."""
    changed = {name: value for name, value in zip(("model", "reasoning_effort"), pair, strict=True) if value}
    answer = {"permissionDecision": "allow", "updatedInput": spawn.arguments | changed}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}
