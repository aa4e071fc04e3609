"""The events that the mod passes on, as jobs; and pairs, as the answers that it applies."""

from collections.abc import Mapping
from typing import Any

from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import EFFORTS, Pair

Message = Mapping[str, Any]


def spawned_job(spawn: Message, session: Pair) -> Job:
    return Job(
        kind="workflow" if spawn.get("workflow") else "agent",
        agent=spawn["subagentType"],
        label=spawn.get("description"),
        prompt=spawn.get("prompt"),
        model=spawn.get("model"),
        effort=spawn.get("effort"),
        fork=spawn.get("fork", False),
        session_model=session.model,
        session_effort=session.effort,
    )


def handed_down(message: Message) -> Pair:
    """The pair that the host gives a child that names none. Only the parent's steps show its effort."""
    return Pair(message["spawn"]["parentModel"], step_pair(message.get("parentStep") or {}).effort)


def step_pair(step: Message) -> Pair:
    effort = step.get("effort")
    return Pair(step.get("model"), effort if effort in EFFORTS else None)


def shows_its_pins(spawn: Message, host: HostContext) -> bool:
    """Whether the agent's definition is built in or in a file, where its pins can be read."""
    built_in = spawn.get("provider", {}).get("plugin") == "engine"
    return not spawn.get("byFlag") and (built_in or host.agent_file(spawn["subagentType"]) is not None)


def named_fields(pair: Pair) -> dict[str, str]:
    return {field: value for field, value in pair._asdict().items() if value}


def tokens_used(usage: Message) -> tuple[int, int, int, int, int]:
    """A request's input, output, five-minute writes, one-hour writes and cache reads."""
    hour = usage.get("ephemeral_1h_input_tokens", 0)
    written = max(usage["cache_creation_input_tokens"] - hour, 0)
    return usage["input_tokens"], usage["output_tokens"], written, hour, usage["cache_read_input_tokens"]


def model_introduction(model: str) -> str:
    return f"You are powered by the model named {model.title() if model.isalpha() else model}."
