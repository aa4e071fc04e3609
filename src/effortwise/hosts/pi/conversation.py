"""One phase as one conversation with pi, which waits for us before each request and tool call."""

import json
import os
import time
from pathlib import Path
from uuid import uuid4

import msgspec

from effortwise.hosts.driving import grants
from effortwise.hosts.driving.child import Child, ClientError, Json, started
from effortwise.hosts.driving.phase import Phase, failure
from effortwise.hosts.pi import limits
from effortwise.hosts.pi.client import COMMAND, call
from effortwise.hosts.pi.logs import Usage
from effortwise.hosts.pi.models import Model
from effortwise.loop.runner import Activity, Meter, Outcome, Request, Task
from effortwise.pricing.rates import Tokens

GATE = Path(__file__).with_name("gate.js")
READING, EDITING, SHELL = ("read", "grep", "find", "ls"), ("edit", "write"), "bash"


class Conversation(Phase):
    def __init__(self, task: Task, meter: Meter, activity: Activity, model: Model) -> None:
        super().__init__(task, meter, activity)
        self._model = model
        self._request_id = ""
        self._error: str | None = None
        self._limit_headers: dict[str, str] = {}

    async def talk(self) -> Outcome:
        async with started(self._command(), self.task.folder, self.task.variables) as child:
            model = (await call(child, "get_state")).get("model") or {}
            if (model.get("provider"), model.get("id")) != self._model:  # pi matches names loosely
                raise ClientError(f"pi would not use {'/'.join(self._model)}. Check `pi --list-models`.")
            child.send(type="prompt", message=self.task.prompt)
            while (event := await child.receive()).get("type") != "agent_settled":
                self._take(event, child)
                if event.get("type") == "auto_retry_start" and self._is_long_limit():
                    return self._outcome()
            await child.part()
        return self._outcome()

    def _command(self) -> list[str]:
        allowed, effort = grants.classes_of(self.task), self.task.pair.effort
        tools = [*READING, *EDITING * ("edit" in allowed), *[SHELL] * bool(allowed & grants.SHELL_CLASSES)]
        return [
            *(*COMMAND, "--extension", str(GATE), "--tools", ",".join(tools)),
            *("--provider", self._model.provider, "--model", self._model.id),
            *(("--thinking", effort) if effort else ()),  # pi clamps it to the model's levels
        ]

    def _take(self, event: Json, child: Child) -> None:
        match event:
            case {"type": "extension_ui_request", "method": "input"}:
                answer = self._denial(event["title"], json.loads(event["placeholder"])) or "yes"
                child.send(type="extension_ui_response", id=event["id"], value=answer)
            case {"type": "message_start", "message": {"role": "assistant"}}:
                self._request_id = uuid4().hex
            case {"type": "message_end", "message": {"role": "assistant"} as message}:
                self._take_reply(message)
            case {"type": "compaction_end", "result": {"usage": dict(usage)}}:
                self.count(
                    Request(uuid4().hex, self._model.id, _tokens(usage), provider=self._model.provider)
                )
            case {"type": "tool_execution_start", "args": dict(given)}:
                subject = given.get("command") or given.get("pattern") or given.get("path")
                self.saw_tool(event["toolName"], subject or json.dumps(given))
            case {"type": "response", "success": False} | {"type": "extension_error"}:
                raise ClientError(failure("pi", str(event.get("error"))).text)

    def _take_reply(self, message: Json) -> None:
        self.reply = "\n".join(block["text"] for block in message["content"] if block["type"] == "text")
        has_failed = message["stopReason"] in ("error", "aborted")
        self._error = (message.get("errorMessage") or message["stopReason"]) if has_failed else None
        if any(tokens := _tokens(message["usage"])):
            model = message.get("responseModel") or message["model"]
            self.count(Request(self._request_id, model, tokens, provider=message["provider"]))

    def _denial(self, question: str, detail: Json) -> str | None:
        if question == "tool":
            return _tool_denial(self.task, detail["name"], detail["input"])
        self._limit_headers = detail
        self.ask_again()
        return None

    def _is_long_limit(self) -> bool:
        """pi's own retries last for seconds."""
        return (self._outcome().resets_at or 0) > time.time() + 15

    def _outcome(self) -> Outcome:
        if self._error is None:
            return Outcome("done", self.reply)
        if limits.is_limit(self._error):
            resets_at = limits.reset_time(self._error, self._limit_headers, time.time())
            return Outcome("rate-limit", self._error, resets_at=resets_at)
        return failure("pi", self._error)


def _tool_denial(task: Task, name: str, given: Json) -> str | None:
    if name == SHELL:
        return grants.command_denial(task, given["command"])
    if name not in EDITING:
        return None if name in READING else f"This loop does not allow {name}."
    path = given["path"]
    if path.startswith(("@", "file:")):  # pi reads these as another path than they spell
        return "Give a plain path."
    return grants.change_denial(task, os.path.expanduser(path))


def _tokens(usage: Json) -> Tokens:
    return msgspec.convert(usage, Usage).tokens()
