"""Adding properties to a script, in the script's own style. Nothing is ever removed or rewritten."""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from effortwise.workflows.syntax import Tree, fields, items, text
from effortwise.workflows.types import Span

Insertion = tuple[int, str]  # at a byte offset


def with_properties(source: str, additions: Mapping[Span, Mapping[str, str]]) -> str:
    """Each span is an object, or else an argument list, which gets an object as its last argument."""
    if not additions:
        return source
    data, root, style = source.encode(), Tree(source, None).root, _Style(source)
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


class _Style:
    """The habits of the whole script, for where the object itself shows none."""

    def __init__(self, source: str) -> None:
        values = re.findall(r""":( ?)(['"])""", source)
        self.quote = '"' if 2 * sum(quote == '"' for _, quote in values) > len(values) else "'"
        self.space = "" if 2 * sum(not space for space, _ in values) > len(values) else " "
        braces = re.findall(r"""\{( ?)['"]?\w+['"]?:""", source)
        self.padding = "" if 2 * braces.count("") > len(braces) else " "

    def written(self, properties: Mapping[str, str], siblings: list[Node]) -> list[str]:
        pairs = [fields(node, "key", "value") for node in siblings if node.type == "pair"]
        quote = next((text(value)[0] for _, value in pairs if value.type == "string"), self.quote)
        around = text(pairs[-1][0])[0] if pairs and all(key.type == "string" for key, _ in pairs) else ""
        return [
            f"{around}{key}{around}:{self.space}{quote}{value}{quote}" for key, value in properties.items()
        ]


def _insertions(data: bytes, node: Node, properties: Mapping[str, str], style: _Style) -> Iterator[Insertion]:
    members, comma = items(node), f",{style.space}"
    added = style.written(properties, members)
    whole = f"{style.padding}{comma.join(added)}{style.padding}"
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
