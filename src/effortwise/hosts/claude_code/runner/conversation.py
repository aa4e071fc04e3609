"""One phase as one conversation with the client, held to the meter between its requests."""

import asyncio
import json
import time
from collections import deque
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    HookMatcher,
    Message,
    RateLimitEvent,
    RateLimitInfo,
    ResultMessage,
    StreamEvent,
    ToolUseBlock,
)
from claude_agent_sdk.types import HookEvent, HookJSONOutput

from effortwise.hosts.claude_code import quota
from effortwise.hosts.claude_code.runner import endings
from effortwise.hosts.claude_code.runner.client import Client
from effortwise.hosts.claude_code.runner.options import options_for
from effortwise.hosts.claude_code.runner.tally import Tally
from effortwise.hosts.claude_code.settings import table
from effortwise.loop.runner import Activity, Meter, Outcome, Task
from effortwise.quota.account import observed
from effortwise.support.text import printable

# The client waits for each of these before a further request, in the main thread and in subagents.
# Unlike PreToolUse, PostToolBatch comes after a reply is counted, and also after a call that was invalid.
CHECKPOINTS = cast(list[HookEvent], ["PostToolBatch", "UserPromptSubmit", "SubagentStop", "Stop"])
ANSWER_SECONDS = 10.0
PARTING_SECONDS = 0.5
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "skill", "url", "query", "description")


class Conversation:
    def __init__(self, task: Task, meter: Meter, activity: Activity) -> None:
        self._task, self._activity = task, activity
        self._tally = Tally(meter)
        self._stderr: deque[str] = deque(maxlen=5)
        self._tool_calls: list[str] = []
        self._streaming = ("", "")  # the id and model of the main thread's latest request
        self._result: ResultMessage | None = None
        self._error: str | None = None
        self._resets_at: float | None = None

    async def run(self) -> Outcome:
        hooks = {event: [HookMatcher(hooks=[self._checkpoint])] for event in CHECKPOINTS}
        hooks["SubagentStart"] = [HookMatcher(hooks=[self._before_subagent])]
        options = replace(options_for(self._task), hooks=hooks, stderr=self._stderr.append)
        try:
            await self._talk(self._task.prompt, options)
            if self._result and self._result.subtype == "error_max_budget_usd" and not self._tally.stopped:
                # The client's prices are above ours, and ours decide.
                resumed = replace(options, resume=self._result.session_id, max_budget_usd=None)
                await self._talk("Continue.", resumed)
        except Exception as error:  # the SDK raises plain ones too
            self._stderr = self._stderr or deque([str(error)])
        return replace(self._outcome(), tool_calls=tuple(self._tool_calls))

    async def _talk(self, prompt: str, options: ClaudeAgentOptions) -> None:
        self._result = None
        self._client = client = Client(options)
        async with client:
            try:
                with client.ending_with_us():
                    await client.query(prompt)
                    async for message in client.receive_response():
                        self._take(message)
                        if self._tally.stopped and _is_cut_short(message):  # no checkpoint follows
                            await self._abandon()
                            return
            except BaseException:
                await self._abandon()
                raise

    async def _abandon(self) -> None:
        was_stopped, self._tally.stopped = self._tally.stopped, True
        try:
            self._tally.settle(await self._client.model_usage(PARTING_SECONDS))
        finally:
            self._client.end_processes()
            self._tally.stopped = was_stopped

    async def _checkpoint(self, *_: object) -> HookJSONOutput:
        totals = await self._client.model_usage(ANSWER_SECONDS)
        await asyncio.sleep(0)  # lets the messages that came before the totals be taken first
        self._tally.settle(totals)
        self._tally.ask_again()
        return (
            {"continue_": False, "stopReason": "effortwise stopped the run."} if self._tally.stopped else {}
        )

    async def _before_subagent(self, *_: object) -> HookJSONOutput:
        """A subagent or a workflow's agent starts whatever this answers, so at the cap it gets no answer."""
        if await self._checkpoint():
            self._client.end_processes()
            await asyncio.Event().wait()  # closing the client cancels this
        return {}

    def _take(self, message: Message) -> None:
        if isinstance(message, StreamEvent) and not message.parent_tool_use_id:
            self._take_event(message.event)
        elif isinstance(message, AssistantMessage):
            self._take_reply(message)
        elif isinstance(message, RateLimitEvent):
            self._take_quota(message.rate_limit_info)
        elif isinstance(message, ResultMessage):
            self._result = message
            self._tally.settle(message.model_usage or {})

    def _take_event(self, event: dict[str, Any]) -> None:
        if event.get("type") == "message_start":
            self._streaming = event["message"]["id"], event["message"]["model"]
            self._tally.saw(*self._streaming, event["message"].get("usage") or {})
        elif event.get("type") == "message_delta":
            self._tally.saw(*self._streaming, event.get("usage") or {}, final=True)

    def _take_reply(self, message: AssistantMessage) -> None:
        if not message.parent_tool_use_id:
            self._error = message.error
        if message.message_id and message.usage and message.model != "<synthetic>":
            self._tally.saw(message.message_id, message.model, message.usage)
        for block in message.content:
            if isinstance(block, ToolUseBlock):
                self._tool_calls.append(line := _described(block))
                self._activity(line)

    def _take_quota(self, info: RateLimitInfo) -> None:
        self._resets_at = info.resets_at if info.status == "rejected" else None
        now = time.time()
        report = quota.from_event(info.raw, now)
        with closing(quota.account_store()) as store:
            store.change(lambda account: (observed(account, report, now), None))

    def _outcome(self) -> Outcome:
        result = self._result
        if self._tally.stopped:
            return Outcome("stopped", (result and result.result) or "")
        if result is None:
            return endings.crash(" ".join(self._stderr) or "it gave no result")
        if result.is_error:
            return endings.failure(result, self._error, self._resets_at)
        return Outcome("done", result.result or "")


def _is_cut_short(message: Message) -> bool:
    return (
        isinstance(message, StreamEvent) and table(message.event, "delta").get("stop_reason") == "max_tokens"
    )


def _described(call: ToolUseBlock) -> str:
    subject = next((call.input[key] for key in _SUBJECTS if key in call.input), None)
    return printable(f"{call.name} {subject or json.dumps(call.input)}", 300)
