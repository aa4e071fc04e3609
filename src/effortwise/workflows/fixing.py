"""Adding properties to a script, in the script's own style. Nothing is ever removed or rewritten."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from effortwise.workflows.syntax import Tree, fields, items, text
from effortwise.workflows.types import Span

Insertion = tuple[int, str]  # at a byte offset


def with_properties(source: str, additions: Mapping[Span, Mapping[str, str]]) -> str:
    """Each span is an object, or else an argument list, which gets an object as its last argument."""
    if not additions:
        return source
    data, root, style = source.encode(), Tree(source, None).root, _script_style(source)
    insertions: list[Insertion] = []
    for span, properties in additions.items():
        node = root.descendant_for_byte_range(*span)
        assert node is not None
        insertions += _insertions(data, node, properties, style)
    pieces, done = list[bytes](), 0
    for offset, added in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += (data[done:offset], added.encode())
        done = offset
    return b"".join((*pieces, data[done:])).decode()


class _Style(NamedTuple):
    quote: str
    space: str  # after a colon or a comma
    padding: str  # inside braces
    key_quote: str = ""


def _script_style(source: str) -> _Style:
    values = re.findall(r""":( ?)(['"])""", source)
    braces = re.findall(r"""\{( ?)['"]?\w+['"]?:""", source)
    spaces, quotes = [space for space, _ in values], [quote for _, quote in values]
    return _Style(_commonest(quotes, "'"), _commonest(spaces, " "), _commonest(braces, " "))


def _commonest(habits: list[str], default: str) -> str:
    return max(dict.fromkeys((default, *habits)), key=habits.count)


def _local_style(data: bytes, members: list[Node], style: _Style) -> _Style:
    """An object's own habits come before the script's."""
    pairs = [fields(node, "key", "value") for node in members if node.type == "pair"]
    if not pairs:
        return style
    key, value = pairs[-1]
    return style._replace(
        quote=next((text(value)[0] for _, value in pairs if value.type == "string"), style.quote),
        space="" if data[key.end_byte : value.start_byte] == b":" else " ",
        key_quote=text(key)[0] if all(key.type == "string" for key, _ in pairs) else "",
    )


def _insertions(data: bytes, node: Node, properties: Mapping[str, str], style: _Style) -> Iterator[Insertion]:
    members = items(node)
    quote, space, padding, key_quote = _local_style(data, members, style)
    added = [f"{key_quote}{key}{key_quote}:{space}{quote}{value}{quote}" for key, value in properties.items()]
    comma = f",{space}"
    whole = f"{padding}{comma.join(added)}{padding}"
    if node.type == "arguments":
        added = [f"{{{whole}}}"]
    if not members:
        yield node.start_byte + 1, whole.rstrip() if text(node)[1].isspace() else whole
        return
    last = members[-1]
    before = data[node.start_byte : last.start_byte]
    line_break = re.search(rb"\r?\n[ \t]*\Z", before[max(before.rfind(b"\n") - 1, 0) :])
    if not line_break:
        yield last.end_byte, "".join(comma + item for item in added)
        return
    tail = [child for child in node.children[:-1] if child.start_byte >= last.end_byte]
    trailing = next((child for child in tail if child.type == ","), None)
    end = (trailing or last).end_byte
    if b"\n" in data[end : node.end_byte]:
        for comment in tail:  # one on the same line stays with its property
            if comment.start_byte >= end and b"\n" not in data[end : comment.start_byte]:
                end = comment.end_byte - text(comment).endswith("\r")
    lines = ",".join(line_break[0].decode() + item for item in added)
    yield from [(end, f"{lines},")] if trailing else [(last.end_byte, ","), (end, lines)]
