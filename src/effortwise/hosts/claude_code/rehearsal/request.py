"""What arrived at the scripted API."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from effortwise.policy.vocabulary import family

Json = dict[str, Any]
MARKER = re.compile(r"\[script:([^\]\s]+)\]")


def marked(prompt: str, marker: str) -> str:
    """A prompt that selects a conversation. The marker goes last, as routing reads a prompt's opening."""
    return f"{prompt} [script:{marker}]"


class Usage(NamedTuple):
    """The token counts of one reply."""

    input: int = 100
    output: int = 20
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0


@dataclass
class Request:
    body: Json = field(repr=False)
    headers: dict[str, str] = field(repr=False)  # names in lower case
    arrived: float  # by time.perf_counter()
    # What was served. An error reply has neither.
    message_id: str | None = None
    usage: Usage | None = None

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def effort(self) -> str | None:
        """The level in force: the latest one among the messages beats the request's own."""
        holders = [*reversed(self.body["messages"]), self.body]
        return next(filter(None, (holder.get("output_config", {}).get("effort") for holder in holders)), None)

    @property
    def pair(self) -> str:
        """For example "sonnet/low"."""
        return f"{family(self.model) or self.model}/{self.effort or 'none'}"

    @property
    def marker(self) -> str | None:
        return self._position[0]

    @property
    def step(self) -> int:
        """How many replies the conversation has had since its marker."""
        return self._position[1]

    @property
    def tools(self) -> dict[str, Json]:
        return {tool["name"]: tool for tool in self.body.get("tools", [])}

    @property
    def texts(self) -> list[str]:
        """All that the user's side has said, without tool results."""
        return [text for message in self._user_messages for text in _texts(message)]

    @property
    def tool_results(self) -> list[str]:
        """The text of every tool result so far, oldest first."""
        blocks = (block for message in self._user_messages for block in _blocks(message))
        return ["\n".join(_texts(block)) for block in blocks if block["type"] == "tool_result"]

    @property
    def agent_ids(self) -> list[str]:
        """The ids of the agents that this conversation has spawned, oldest first."""
        return re.findall(r"agentId: (\w+)", "\n".join(self.tool_results))

    @property
    def reviewed(self) -> bool:
        """Whether the client asks for a verdict on each tool call, as in auto and plan modes."""
        return bool(self.body.get("safeguards"))

    @property
    def retype(self) -> tuple[str, str] | None:
        """The tool and its JSON input, if the client asks for a call that a hook changed to be retyped."""
        if self.body.get("stream") or not self.reviewed:
            return None
        text = "\n".join(_texts(self._user_messages[-1]))
        found = re.search(r"Reply with one (\w+) call.*\n(\{[^\n]*)\s*</system-reminder>", text, re.DOTALL)
        return (found[1], found[2]) if found else None

    @property
    def _asks_for_title(self) -> bool:
        schema = self.body.get("output_config", {}).get("format", {}).get("schema", {})
        return not self.tools and schema.get("required") == ["title"]

    @property
    def _user_messages(self) -> list[Json]:
        return [message for message in self.body["messages"] if message["role"] == "user"]

    @cached_property
    def _position(self) -> tuple[str | None, int]:
        if self.retype or self._asks_for_title:  # these quote a prompt, but belong to no conversation
            return None, 0
        replies = 0
        for message in reversed(self.body["messages"]):
            if message["role"] == "assistant":
                replies += 1
            elif message["role"] == "user":
                # A notification can quote a child's prompt, marker included.
                said = "\n".join(text for text in _texts(message) if "<task-notification>" not in text)
                if markers := MARKER.findall(said):
                    return markers[-1], replies
        return None, replies


def _blocks(holder: Json) -> list[Json]:
    content = holder.get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _texts(holder: Json) -> list[str]:
    return [block["text"] for block in _blocks(holder) if block["type"] == "text"]
