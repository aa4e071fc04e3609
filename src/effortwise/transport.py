"""Changing the reasoning effort of an OpenAI Responses conversation without losing its prompt cache.

A new `reasoning.effort` starts a new cache. So every request keeps the conversation's first effort, and
each change is a `configuration_update` item that stays at its place in the input.
"""

import hashlib
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec

from effortwise.policy.vocabulary import EFFORTS
from effortwise.support.errors import InputError
from effortwise.support.scoped_json import read_sections, scoped_files

__all__ = ["DEFAULT_MODELS", "EffortTransport"]

DEFAULT_MODELS = ("openai-codex/gpt-6-astra", "openai-codex/gpt-6.1-sol", "openai-codex/gpt-6.1-terra")
_UPDATE = "configuration_update"
_Effort = Literal["low", "medium", "high", "xhigh", "max"]


class _Transition(msgspec.Struct, frozen=True):
    index: Annotated[int, msgspec.Meta(ge=0)]  # in the input without our items
    anchor: str  # of the item before it
    effort: _Effort


class _State(msgspec.Struct, frozen=True):
    version: Literal[1] = 1
    model: str | None = None
    base: _Effort | None = None
    current: _Effort | None = None
    transitions: list[_Transition] = []


class EffortTransport:
    """One conversation's effort changes.

    `provider` is the part before the slash in the allowlist. That list and the switch are read from the
    cache-guard.json files in force in `folder`; `models` replaces the list. `state` is from `save()`.
    """

    def __init__(
        self,
        provider: str,
        *,
        models: Iterable[str] | None = None,
        folder: str | os.PathLike[str] = ".",
        state: Mapping[str, Any] | None = None,
    ) -> None:
        enabled, listed = _settings(os.fspath(folder))
        if models is not None:
            listed = [models] if isinstance(models, str) else list(models)
        self._provider = provider
        # Only `*` is special.
        self._patterns = [re.sub(r"[?[]", r"[\g<0>]", entry) for entry in listed] if enabled else []
        self._state = _State() if state is None else _restored(state)

    def covers(self, model: str) -> bool:
        """Whether the transport is on and the model is in the allowlist."""
        return any(fnmatchcase(f"{self._provider}/{model}", pattern) for pattern in self._patterns)

    def prepare(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The request to send in place of `request`, which names the effort wanted now and is not changed."""
        model, items = request.get("model"), request.get("input")
        wanted = _field(request.get("reasoning"), "effort")
        if (
            not (isinstance(model, str) and self.covers(model) and isinstance(items, list))
            or wanted not in EFFORTS
            # The server holds such a history, so an update in it could be neither seen nor replaced.
            or request.get("previous_response_id")
            or request.get("conversation")
            or any(_field(item, "type") == _UPDATE for item in items)
        ):
            return dict(request)
        state = self._state = _advanced(self._state, f"{self._provider}/{model}", items, wanted)
        sent = list(items)
        for transition in reversed(state.transitions):
            sent.insert(transition.index, {"type": _UPDATE, "reasoning": {"effort": transition.effort}})
        return {**request, "input": sent, "reasoning": {**_plain(request["reasoning"]), "effort": state.base}}

    def save(self) -> dict[str, Any]:
        """The state, ready for `json.dumps`. It holds no text of the conversation."""
        return dict(msgspec.to_builtins(self._state))

    def reset(self) -> None:
        """Start again, so that the next request's effort is the first one."""
        self._state = _State()


def _advanced(state: _State, model: str, items: list[Any], wanted: _Effort) -> _State:
    if state.base is None or state.model not in (None, model) or not _still_fit(state.transitions, items):
        return _State(model=model, base=wanted, current=wanted)
    transitions = state.transitions
    if wanted != _in_force(state.base, transitions):
        index = len(items) - 1 if items and _is_user_message(items[-1]) else len(items)
        # One at the same place would be adjacent, which the backend rejects. A later one would overrule this.
        transitions = [transition for transition in transitions if transition.index < index]
        if wanted != _in_force(state.base, transitions):
            transitions.append(_Transition(index, _anchor(items, index), wanted))
    return _State(model=model, base=state.base, current=wanted, transitions=transitions)


def _in_force(base: _Effort, transitions: list[_Transition]) -> _Effort:
    return transitions[-1].effort if transitions else base


def _still_fit(transitions: list[_Transition], items: list[Any]) -> bool:
    """False after a compaction or a branch."""
    return all(one.index < following.index for one, following in pairwise(transitions)) and all(
        one.index <= len(items) and one.anchor == _anchor(items, one.index) for one in transitions
    )


def _is_user_message(item: object) -> bool:
    return _field(item, "role") == "user" and _field(item, "type") in (None, "message")


def _field(holder: object, name: str) -> Any:
    is_mapping = type(holder) is dict or (not hasattr(holder, "model_dump") and isinstance(holder, Mapping))
    return holder.get(name) if is_mapping else getattr(holder, name, None)  # type: ignore[attr-defined]


def _plain(value: Any) -> Any:
    """A mapping, a sequence or one of the openai package's objects, as that package sends it."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_unset=True, by_alias=True, warnings=False)
    if isinstance(value, Mapping):
        return dict(value)
    # An iterator must be left for the request, and the package's "omit" is no data.
    return list(value) if isinstance(value, list | tuple) else None


# The text of JSON.stringify, so that anchors saved by pi's cache guard still match.
_JSON = msgspec.json.Encoder(enc_hook=_plain)


def _anchor(items: list[Any], index: int) -> str:
    if index == 0:
        return ""
    item = _plain(items[index - 1])
    if isinstance(item, dict):
        item = {name: value for name, value in item.items() if name not in ("id", "status")}
    try:
        text = _JSON.encode(item)
    except UnicodeEncodeError:  # half an emoji, from a tool's output that was cut short
        text = json.dumps(item, default=_plain).encode()
    return hashlib.sha1(text, usedforsecurity=False).hexdigest()


def _restored(saved: Mapping[str, Any]) -> _State:
    """From our shape, from pi's cache guard's, or from its whole session entry."""
    try:
        return msgspec.convert(_field(saved, "data") or saved, _State)
    except msgspec.ValidationError as error:
        cause = f"the saved state is damaged, or from a later release: {error}."
        raise InputError(f"{cause} Leave it out to start again.") from None


def _settings(folder: str) -> tuple[bool, list[str]]:
    """A value that cannot be used leaves the lower scope's in force."""
    enabled, models = True, list(DEFAULT_MODELS)
    sections, problems = read_sections(scoped_files("cache-guard.json", folder), "effortUpdates")
    for path, values in sections:
        if isinstance(switch := values.get("enabled", enabled), bool):
            enabled = switch
        else:
            problems.append(f"{path}: effortUpdates.enabled is ignored. Write true or false.")
        listed = values.get("models", models)
        if isinstance(listed, list) and all(isinstance(entry, str) for entry in listed):
            models = listed
        else:
            problems.append(f'{path}: effortUpdates.models is ignored. Write a list such as ["provider/id"].')
    for problem in problems:
        warnings.warn(problem, stacklevel=3)
    return enabled, models
