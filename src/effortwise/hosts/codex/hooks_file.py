"""Our one entry in Codex's hooks.json. Every other character stays as it was.

Codex remembers its trust in a hook by the hook's position, so nobody else's position may change.
"""

import json
import re
from typing import Any

from effortwise.hosts.claude_code import json_edit
from effortwise.support.errors import InputError

MARK = "effortwise: choosing the model"
LIST = ("hooks", "PreToolUse")
_PLACEHOLDER = '{"hooks": []}'
_BETWEEN = re.compile(r"[\s,]*")

# How the file, "hooks" and the list were written, where they were empty. None: there was none.
Blanks = dict[str, str | None]


def read(path: str) -> str | None:
    """The file's exact text, once it is known to be safe to edit."""
    text = json_edit.read(path, tables=LIST[:1])
    if not _list(text).startswith("["):
        raise InputError('"PreToolUse" must be a list, such as []. Correct it and try again.', path)
    return text


def ours(text: str | None) -> tuple[int, Any] | None:
    """Our entry, with its position."""
    groups = enumerate(json.loads(_list(text)))
    return next(((index, group) for index, group in groups if MARK in json.dumps(group)), None)


def blanks(text: str | None) -> Blanks:
    parts = {"": text} | {LIST[n]: json_edit.source(text or "", *LIST[: n + 1]) for n in range(len(LIST))}
    return {name: written for name, written in parts.items() if _is_empty(written)}


def with_entry(text: str | None, entry: dict[str, Any]) -> str:
    text = "{}\n" if text is None or _is_empty(text) else text
    if json_edit.source(text, LIST[0]) is None:
        text = json_edit.put(text, LIST[:1], "{}")
    groups, written = _list(text), json.dumps(entry)
    spans = _spans(groups)
    if found := ours(text):
        start, end = spans[found[0]]
        groups = groups if found[1] == entry else groups[:start] + written + groups[end:]
    elif spans:
        end = spans[-1][1]
        groups = f"{groups[:end]}, {written}{groups[end:]}"
    else:
        groups = f"[{written}]"
    return json_edit.put(text, LIST, groups)


def without_entry(text: str, before: Blanks) -> str | None:
    """None where there was no file, and nothing else is in it."""
    if not (found := ours(text)):
        return text
    groups = _list(text)
    spans, index = _spans(groups), found[0]
    start, end = spans[index]
    if index < len(spans) - 1:
        groups = groups[:start] + _PLACEHOLDER + groups[end:]
    else:
        groups = groups[: spans[index - 1][1] if index else start] + groups[end:]
    text = json_edit.put(text, LIST, groups)
    for path in (LIST, LIST[:1]):
        if path[-1] in before and _is_empty(json_edit.source(text, *path)):
            written = before[path[-1]]
            text = json_edit.put(text, path, written) if written else json_edit.remove(text, *path)
    return before[""] if "" in before and _is_empty(text) else text


def _list(text: str | None) -> str:
    return json_edit.source(text or "", *LIST) or "[]"


def _is_empty(text: str | None) -> bool:
    return not (text or "").strip("\ufeff \t\r\n{}[]")


def _spans(groups: str) -> list[tuple[int, int]]:
    spans, end = [], 1
    while (gap := _BETWEEN.match(groups, end)) and groups[gap.end()] != "]":
        end = json.JSONDecoder().raw_decode(groups, gap.end())[1]
        spans.append((gap.end(), end))
    return spans
