"""Codex's rollouts as calls: a `LogReader`.

A call is named by its turn and the thread's running total. A fork copies both, so the copy has the same key,
while unrelated sessions differ in the turn even if their totals are equal.
"""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from effortwise.hosts.codex.rollout import LINE, Info, Payload, matters
from effortwise.hosts.codex.threads import Identity, asked_of_child, identify, started_child
from effortwise.ledger.days import epoch
from effortwise.ledger.lines import Skipped, decode
from effortwise.ledger.logs import Call, Facts, Found, Part
from effortwise.pricing.rates import Tokens

HOST = "codex"

_LINE_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "token_usage_record")
_UUID_LENGTH = 36
_MOST_UNPAIRED = 8


class _State(msgspec.Struct, omit_defaults=True):
    thread: Identity | None = None
    time: float = 0.0
    turn: str | None = None
    model: str | None = None
    effort: str | None = None
    provider: str | None = None
    fast: bool = False
    compacted: bool = False
    total: Tokens | None = None  # of the latest token_count
    # Newer clients write each call twice, as a record and as a count. These await their twin.
    unpaired: list[tuple[str, Tokens]] = []
    spawns: dict[str, Facts] = {}  # by call id, until the child's id is known


def folders() -> list[str]:
    home = os.environ.get("CODEX_HOME") or os.path.expanduser(os.path.join("~", ".codex"))
    return [os.path.join(home, name) for name in ("sessions", "archived_sessions")]


def recognises(path: str, first_lines: Sequence[bytes]) -> bool:
    lines = (decode(line, LINE) for line in first_lines)
    return any(line and line.payload and line.type in _LINE_TYPES for line in lines)


def read(path: str, lines: Iterable[bytes], state: Any) -> Found:
    rollout, skipped = _Rollout(path, msgspec.convert(state or {}, _State)), Skipped()
    for text in filter(matters, lines):
        if (line := decode(text, LINE)) is None:
            skipped.add(text, LINE)
        elif line.payload:
            rollout.state.time = epoch(line.timestamp) or rollout.state.time
            rollout.take(line.payload.type or line.type, line.payload)
    return Found(rollout.parts(), msgspec.to_builtins(rollout.state), skipped)


class _Rollout:
    def __init__(self, path: str, state: _State) -> None:
        self.state = state
        self._id_in_name = os.path.basename(path).removesuffix(".jsonl")[-_UUID_LENGTH:]
        self._calls: list[Call] = []
        self._children: list[Part] = []

    @property
    def thread(self) -> Identity:
        """A rollout that lost its first line is a main thread."""
        return self.state.thread or identify(Payload(), self._id_in_name, self.state.time)

    def parts(self) -> list[Part]:
        thread = self.thread
        return [Part(thread.session, thread.name, thread.facts, self._calls, thread.born), *self._children]

    def take(self, kind: str | None, payload: Payload) -> None:
        state = self.state
        if kind == "token_count" and payload.info:
            self._count(payload.info)
        elif kind == "token_usage_record" and payload.usage:
            total = payload.thread_token_usage
            mark = _mark(total.tokens()) if total else payload.response_id or str(state.time)
            self._spend("record", mark, payload.usage.tokens(), payload.model)
        elif kind in ("task_started", "turn_context"):
            self._turn(payload)
        elif kind == "session_meta":
            self._meta(payload)
        elif settings := payload.thread_settings:
            state.fast = settings.service_tier in ("priority", "fast")
            state.provider = settings.model_provider_id or state.provider
        elif kind == "compacted":
            state.compacted = True
        elif not self._copying():
            self._own_event(kind, payload)

    def _meta(self, meta: Payload) -> None:
        if self.state.thread is None:
            self.state.thread = identify(meta, self._id_in_name, self.state.time)
            self.state.provider = meta.model_provider
        elif self.thread.ancestor and meta.id != self.thread.id:  # copied history opens with its own
            self.thread.ancestor = meta.id or self.thread.ancestor

    def _turn(self, turn: Payload) -> None:
        state = self.state
        if turn.turn_id != state.turn:
            state.turn, state.unpaired, state.spawns = turn.turn_id, [], {}
        if turn.model:
            state.model, state.effort = turn.model, turn.effort
            if self._copying() and self.thread.name:
                self.thread.facts.parent_model, self.thread.facts.parent_effort = turn.model, turn.effort

    def _copying(self) -> bool:
        """Whether this turn is older than the fork that holds it. Version 7 UUIDs sort by time."""
        turn, thread = self.state.turn or "", self.thread
        return thread.forked and turn[14:15] == thread.id[14:15] == "7" and turn[:13] < thread.id[:13]

    def _count(self, info: Info) -> None:
        before, total = self.state.total, info.total_token_usage and info.total_token_usage.tokens()
        if total and total == before:
            return  # written again with new quota figures
        self.state.total = total or before
        mark = _mark(total) if total else str(self.state.time)
        if info.last_token_usage:
            self._spend("count", mark, info.last_token_usage.tokens())
        elif total and (before or not self.thread.ancestor):  # a child's first total is its baseline
            grown = (max(now - then, 0) for now, then in zip(total, before or Tokens(), strict=True))
            self._spend("count", mark, Tokens(*grown))

    def _spend(self, form: str, mark: str, tokens: Tokens, model: str | None = None) -> None:
        state = self.state
        if not any(tokens):
            return
        twin = ("count" if form == "record" else "record", tokens)
        if twin in state.unpaired:
            state.unpaired.remove(twin)
            return
        state.unpaired = [*state.unpaired[-_MOST_UNPAIRED:], (form, tokens)]
        call = Call(self._key(mark), state.time, model or state.model or "", state.effort, *tokens)
        call.fast, call.provider, call.copied = state.fast, state.provider, self._copying()
        call.after_compaction, state.compacted = state.compacted, False
        self._calls.append(call)

    def _key(self, mark: str) -> str:
        turn = self.state.turn or ""  # older clients have none, or number each session's from zero
        return f"{turn if len(turn) == _UUID_LENGTH else self.thread.ancestor or self.thread.id}:{mark}"

    def _own_event(self, kind: str | None, event: Payload) -> None:
        state = self.state
        if kind == "error" or (kind == "task_complete" and event.error):
            # An error ends its turn, and a client may write both of these for it.
            key = self._key("error" if len(state.turn or "") == _UUID_LENGTH else f"error:{state.time}")
            self._calls.append(Call(key, state.time, state.model or "", failed=True))
        elif kind == "function_call" and event.name == "spawn_agent":
            state.spawns[event.call_id or ""] = asked_of_child(event)
        elif started := started_child(event):
            call_id, child = started
            facts = state.spawns.pop(call_id, None) or Facts()
            facts.parent_model, facts.parent_effort = state.model, state.effort
            self._children.append(Part(self.thread.brood or self.thread.id, child, facts, []))


def _mark(total: Tokens) -> str:
    return f"{total.prompt}.{total.cache_read}.{total.output}"
