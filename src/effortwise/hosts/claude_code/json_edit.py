"""Adding and removing one member of a JSON object, leaving every other character as it was.

The text must be valid JSON, or blank. A path is the keys that lead from the outermost object to a value.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from effortwise.support.errors import InputError
from effortwise.support.files import read_text

_SPACE = re.compile(r"[\s\ufeff]*")
_scan = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def read(path: str | Path, tables: Iterable[str] = ()) -> str | None:
    """A file's exact text, or None if it is absent. It must be blank or an object, as must its `tables`."""
    text = read_text(path)
    if text is None:
        return None
    try:
        value = json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}). Correct it and try again."
        raise InputError(cause, path, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise InputError("nested too deeply, or a number is too long. Correct it.", path) from error
    if not isinstance(value, dict):
        raise InputError("must hold a JSON object, such as {}. Correct it and try again.", path)
    for name in tables:
        if not isinstance(value.get(name, {}), dict):
            raise InputError(f'"{name}" must be an object, such as {{}}. Correct it and try again.', path)
    return Path(path).read_bytes().decode()  # with its byte order mark


def source(text: str, *path: str) -> str | None:
    """A value exactly as it is written, or None if it is absent."""
    span = _span(text, path)
    return text[span[0] : span[1]] if span else None


def put(text: str, path: tuple[str, ...], value: str) -> str:
    """Give `path` the JSON text `value`. The object that is to hold it must exist."""
    if span := _span(text, path):
        return text[: span[0]] + value + text[span[1] :]
    holder = _span(text, path[:-1])
    assert holder is not None
    member = f"{json.dumps(path[-1])}: {value}"
    if members := _members(text, holder[0]):
        last = members[-1]
        gap = text[len(text[: last.start].rstrip()) : last.start]
        return f"{text[: last.end]},{gap}{member}{text[last.end :]}"
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    inside, outside = newline + indent * len(path), newline + indent * (len(path) - 1)
    return f"{text[: holder[0]]}{{{inside}{member}{outside}}}{text[holder[1] :]}"


def remove(text: str, *path: str) -> str:
    """The reverse of `put`, except that an object left empty becomes `{}`."""
    holder = _span(text, path[:-1])
    members = _members(text, holder[0]) if holder else []
    index = next((n for n, member in enumerate(members) if member.key == path[-1]), None)
    if holder is None or index is None:
        return text
    if len(members) == 1:
        start, end = holder[0] + 1, holder[1] - 1
    elif index == 0:
        start, end = members[0].start, members[1].start
    else:
        start, end = members[index - 1].end, members[index].end
    return text[:start] + text[end:]


def _span(text: str, path: tuple[str, ...]) -> tuple[int, int] | None:
    start, end = _skip(text, 0), len(text.rstrip())
    for key in path:
        # Of two members with one key, the last counts.
        member = {member.key: member for member in _members(text, start)}.get(key)
        if member is None:
            return None
        start, end = member.value_start, member.end
    return start, end


def _members(text: str, start: int) -> list[Member]:
    members: list[Member] = []
    if not text.startswith("{", start):
        return members
    position = _skip(text, start + 1)
    while text[position] == '"':
        key, colon = _scan(text, position)
        value_start = _skip(text, _skip(text, colon) + 1)
        end = _scan(text, value_start)[1]
        members.append(Member(key, position, value_start, end))
        position = _skip(text, end)
        if text[position] == ",":
            position = _skip(text, position + 1)
    return members


def _skip(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position
