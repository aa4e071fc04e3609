"""One pass over the new lines of a transcript."""

import os
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from effortwise.hosts.claude_code.logs import jobs
from effortwise.hosts.claude_code.logs.rows import (
    ROW,
    WHOLE,
    Block,
    Message,
    Progress,
    Row,
    advisor_calls,
    call_of,
    text,
)
from effortwise.ledger.days import epoch
from effortwise.ledger.lines import Skipped, decode
from effortwise.ledger.logs import Call, Facts, Found, Part, Stamp

SPAWNING_TOOLS = ("Agent", "Task")
NOTED_TOOLS = (*SPAWNING_TOOLS, "StructuredOutput")
COMPACTIONS = ("compact_boundary", "microcompact_boundary")
MAX_WAITING = 200
# Most bytes are in rows that hold no call. Their type comes first, or just before the first nested object.
_WITHOUT_CALL = re.compile(
    rb'\{(?:"type":"(?!assistant|progress|system)[\w-]+"|[^{]*+(?:(?<="type":"user","message":)|(?<="attachment":)))'
)
_UNNAMED = "sidechain"  # the oldest clients give a subagent's rows no id


class State(msgspec.Struct, omit_defaults=True):
    born: float | None = None
    project: str | None = None
    prompted: bool = False  # the first user row has passed
    compacted: list[str] = []  # threads that have made no call since
    waiting: dict[str, Facts] = {}  # Agent calls whose agent is not known yet, by their id


class Transcript:
    def __init__(self, path: str, state: State) -> None:
        self._path, self._state = path, state
        self._place = jobs.place_of(path)
        self._parts: dict[tuple[str, str], Part] = {}
        self._children: list[Part] = []
        self._last: Call | None = None
        self._part: Part | None = None
        self._part_of: tuple[object, ...] = ()
        self._session = os.path.basename(path).removesuffix(".jsonl").encode(errors="replace").decode()
        self._skipped = Skipped()
        self._awaits: tuple[str, Stamp | None] | None = None

    def read(self, lines: Iterable[bytes]) -> Found:
        state, waiting, prompted, quickly = self._state, self._state.waiting, self._state.prompted, ROW.decode
        without_call = _WITHOUT_CALL.match
        for line in lines:
            if prompted and without_call(line) and not (waiting and self._names_waiting_call(line)):
                continue
            try:
                row: Row | None = quickly(line)
            except (ValueError, RecursionError):
                row = decode(line, ROW)
            if row is None:
                self._skipped.add(line, ROW)
                continue
            if not prompted:
                self._opening(row, line)
                prompted = state.prompted
            if row.type == "assistant":
                self._reply(row, self._own_part(row), line, embedded=False)
            elif row.type == "user" and waiting:
                self._result(row, line)
            elif row.type == "progress" and isinstance(row.data, Progress):
                self._progress(row, row.data, line)
            elif row.type == "system" and row.subtype in COMPACTIONS:
                state.compacted = list({*state.compacted, self._own_part(row).name})
        self._find_waiting_agents()
        for part in self._parts.values():
            part.born, part.facts.project = state.born, state.project
        parts = [*self._parts.values(), *self._children]
        return Found(parts, msgspec.to_builtins(state), self._skipped, self._awaits)

    def _names_waiting_call(self, line: bytes) -> bool:
        return any(tool_use.encode() in line for tool_use in self._state.waiting)

    def _opening(self, row: Row, line: bytes) -> None:
        state = self._state
        state.born = state.born or epoch(row.timestamp)
        if row.type != "user" and (state.project or row.type != "assistant"):
            return
        whole = decode(line, WHOLE) or {}
        state.project = state.project or text(whole.get("cwd"))
        if self._place.agent_id:
            self._awaits = jobs.describe(self._own_part(row).facts, self._path, self._place, _prompt(whole))
        state.prompted = row.type == "user"

    def _own_part(self, row: Row) -> Part:
        marks = (row.session_id, row.agent_id, row.is_sidechain)
        if self._part is None or marks != self._part_of:
            self._session = self._place.session or text(row.session_id) or self._session
            name = self._place.agent_id or ((text(row.agent_id) or _UNNAMED) if row.is_sidechain else "")
            self._part, self._part_of = self._named_part(name), marks
        return self._part

    def _named_part(self, name: str) -> Part:
        key = (self._session, name)
        if key not in self._parts:
            self._parts[key] = Part(*key, Facts(agent_id=name if name not in ("", _UNNAMED) else None), [])
        return self._parts[key]

    def _reply(self, row: Row, part: Part, line: bytes, embedded: bool) -> None:
        message = row.message
        if not isinstance(message, Message):
            return
        state = self._state
        # A fork's file opens with the message that started it.
        copied = bool(row.forked_from) or (not state.prompted and self._place.agent_id is not None)
        if isinstance(message.content, list) and not copied:
            for block in message.content:
                if isinstance(block, Block) and block.name is not None and block.name in NOTED_TOOLS:
                    self._tool_calls(row, message, part, _whole(line, embedded))
                    break
        key, usage, last = message.id, message.usage, self._last
        if message.model == "<synthetic>":
            if _whole(line, embedded).get("isApiErrorMessage") is not False:
                key = _key(key, line, embedded)
                part.calls.append(
                    Call(key, epoch(row.timestamp) or self._likely_time(), "", copied=copied, failed=True)
                )
            return
        if usage is None:
            return
        complete, calls = message.stop_reason is not None, part.calls
        repeats = last is not None and key == last.key and calls and calls[-1] is last
        # Each block of a message has a row, which repeats the usage or raises it.
        if last is not None and repeats and (output := usage.output_tokens or 0) >= last.output:
            if output == last.output and complete <= last.complete:
                return
            call = call_of(key, last.time, message.model, last.effort, usage, complete or last.complete)
            call.after_compaction, call.copied = last.after_compaction, last.copied
            calls.pop()
        else:
            if not (isinstance(key, str) and key and key.isprintable()):
                key = _key(key, line, embedded)
            time = epoch(row.timestamp) or self._likely_time()
            call = call_of(
                key, time, message.model, None if row.effort is None else text(row.effort), usage, complete
            )
            call.copied = copied
            if state.compacted and part.name in state.compacted:
                state.compacted.remove(part.name)
                call.after_compaction = True
        if usage.iterations:
            calls += advisor_calls(call, usage)
        calls.append(call)
        self._last = call

    def _likely_time(self) -> float:
        return (self._last.time if self._last else self._state.born) or os.path.getmtime(self._path)

    def _tool_calls(self, row: Row, message: Message, part: Part, whole: dict[str, Any]) -> None:
        for block in _blocks(whole):
            if block.get("name") == "StructuredOutput":
                part.facts.has_schema = True
            elif block.get("name") in SPAWNING_TOOLS:
                facts = jobs.spawned(block, text(message.model), text(row.effort))
                if facts and facts.tool_use_id and len(self._state.waiting) < MAX_WAITING:
                    self._state.waiting[facts.tool_use_id] = facts

    def _progress(self, row: Row, data: Progress, line: bytes) -> None:
        if data.type != "agent_progress":
            return
        self._own_part(row)
        agent_id = text(data.agent_id)
        if agent_id and self._state.waiting:
            self._started(text((decode(line, WHOLE) or {}).get("parentToolUseID")), agent_id)
        if isinstance(inner := data.message, Row) and inner.type == "assistant":
            inner.timestamp, inner.forked_from = inner.timestamp or row.timestamp, row.forked_from
            self._reply(inner, self._named_part(agent_id or _UNNAMED), line, embedded=True)

    def _result(self, row: Row, line: bytes) -> None:
        whole = decode(line, WHOLE) or {}
        result = whole.get("toolUseResult")
        for block in _blocks(whole):
            if (tool_use := text(block.get("tool_use_id"))) and tool_use in self._state.waiting:
                agent_id = text(result.get("agentId")) if isinstance(result, dict) else None
                self._own_part(row)
                self._started(
                    tool_use, agent_id or jobs.agents_by_tool_use(self._place.session_folder).get(tool_use)
                )

    def _find_waiting_agents(self) -> None:
        """Those that are still running, or whose session ended first."""
        for tool_use in list(self._state.waiting):
            if agent_id := jobs.agents_by_tool_use(self._place.session_folder).get(tool_use):
                self._started(tool_use, agent_id)

    def _started(self, tool_use: str | None, agent_id: str | None) -> None:
        facts = self._state.waiting.pop(tool_use or "", None)
        if facts and agent_id:
            facts.agent_id = agent_id
            self._children.append(Part(self._session, agent_id, facts, []))


def _whole(line: bytes, embedded: bool) -> dict[str, Any]:
    whole: dict[str, Any] = decode(line, WHOLE) or {}
    return whole["data"]["message"] if embedded and whole else whole


def _blocks(whole: dict[str, Any]) -> list[dict[str, Any]]:
    message = whole.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, str):
        return [{"text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _prompt(whole: dict[str, Any]) -> str | None:
    return "\n".join(filter(None, (text(block.get("text")) for block in _blocks(whole)))) or None


def _key(message_id: object, line: bytes, embedded: bool) -> str:
    """A row with no usable id is a call of its own, which only a copy of the row repeats."""
    from hashlib import blake2b

    if isinstance(message_id, str) and message_id and message_id.isprintable():
        return message_id
    whole = _whole(line, embedded)
    marks = [whole.get(field) for field in ("uuid", "timestamp", "message")]
    return blake2b(msgspec.json.encode(marks), digest_size=12).hexdigest()
