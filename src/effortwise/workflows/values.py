"""The values of expressions, as far as the source tells them."""

from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from effortwise.support.text import well_formed
from effortwise.workflows.syntax import FUNCTIONS, Binding, Tree, fields, items, text
from effortwise.workflows.types import Template

# Constants can double each other without end. Past these, the rest is a hole or unknown.
MAX_STEPS, MAX_CHARACTERS, MAX_HOPS = 1000, 8000, 8
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r": ""}
_MEMBERS = ("member_expression", "subscript_expression")


class Properties(NamedTuple):
    values: dict[str, Node | None]  # None where something later may replace the value
    open: bool  # it may have others


class Values:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.resolved = cache(self._resolved)
        self.properties = cache(self._properties)
        self.template = cache(self._template)
        self._parts = cache(self._split)
        self._unchanged_depth = cache(self._depth_never_changed)

    def string(self, node: Node | None) -> str | None:
        return self.template(node).literal if node else None

    def is_nothing(self, node: Node) -> bool:
        return self.resolved(node).type in ("undefined", "null")

    def _resolved(self, node: Node, hops: int = MAX_HOPS) -> Node:
        """What `node` stands for, through parentheses and constants; else itself."""
        while node.type == "parenthesized_expression":
            node = items(node)[0]
        if not hops:
            return node
        if (binding := self.tree.bindings.get(node)) and binding.value:
            value = self.resolved(binding.value, hops - 1)
            changeable = value.type in ("object", "array") and not self._unchanged_depth(binding)
            return node if changeable else value
        if node.type == "member_expression":
            holder, name = fields(node, "object", "property")
            binding = self.tree.bindings.get(holder)
            if binding and (member := self.properties(holder, hops - 1).values.get(text(name))):
                value = self.resolved(member, hops - 1)
                if value.type not in ("object", "array") or self._unchanged_depth(binding) > 1:
                    return value
        return node

    def _properties(self, node: Node, hops: int = MAX_HOPS) -> Properties:
        node = self.resolved(node, hops)
        if node.type != "object" or not hops:
            return Properties({}, open=node.type not in ("undefined", "null"))
        known: dict[str, Node | None] = {}
        replaced: dict[str, Node | None] = {}
        is_open = False
        for member in items(node):
            more = self._member(member, hops)
            if more.open:
                replaced.update(dict.fromkeys(known))
                known, is_open = {}, True
            known.update(more.values)
        if len(known) + len(replaced) > MAX_STEPS:
            return Properties({}, open=True)
        return Properties(replaced | known, is_open)

    def _member(self, member: Node, hops: int) -> Properties:
        if member.type == "spread_element":
            return self.properties(items(member)[0], hops - 1)
        if member.type == "shorthand_property_identifier":
            return Properties({text(member): member}, open=False)
        if member.type == "pair":
            key, value = fields(member, "key", "value")
            name = "".join(map(_piece, items(key))) if key.type == "string" else text(key)
            if key.type != "computed_property_name" and name != "__proto__":
                return Properties({name: value}, open=False)
        return Properties({}, open=True)

    def _depth_never_changed(self, binding: Binding) -> int:
        """0 if a constant's object may be changed, 1 if only the objects in it may be, else 2."""
        depth, parents = 2, self.tree.parents
        for use in binding.uses:
            node, steps = use, 0
            while parents[node].type in _MEMBERS and fields(parents[node], "object") == [node]:
                node, steps = parents[node], steps + 1
            if self.tree.is_written(node) or (
                self.tree.arguments(node) and not text(node).endswith((".join", ".map"))
            ):
                return 0
            if not self._is_only_read(node):
                depth = min(depth, steps)
        return depth

    def _is_only_read(self, node: Node) -> bool:
        parent = self.tree.parents[node]
        if parent.type == "arguments":
            callee = fields(self.tree.parents[parent], "function")
            return bool(callee) and text(callee[0]) == "agent" and callee[0] not in self.tree.bindings
        return parent.type == "spread_element"

    def pieces(self, node: Node) -> list[Node | str]:
        """A text's known parts, and the expression of each hole, in order."""
        found: list[Node | str] = []
        pending: list[Node | str] = [node]
        steps = size = 0
        while pending and steps < MAX_STEPS and size < MAX_CHARACTERS:
            item = pending.pop()
            steps += 1
            if isinstance(item, str):
                found.append(item[:MAX_CHARACTERS])
                size += len(item)
            elif (parts := self._parts(self.resolved(item))) is not None:
                pending += reversed(parts[:MAX_STEPS])
            else:
                found.append(item)
        return [*found, node] if pending or size >= MAX_CHARACTERS else found

    def _template(self, node: Node) -> Template:
        parts: list[list[str]] = [[]]
        for piece in self.pieces(node):
            if isinstance(piece, str):
                parts[-1].append(piece)
            elif len(parts) == 1 or any(parts[-1]):
                parts.append([])
        return Template(tuple(well_formed("".join(part)) for part in parts))

    def _split(self, node: Node) -> list[Node | str] | None:
        """What a text is made of, in order; None for a hole."""
        if node.type in ("string", "template_string"):
            return [items(n)[0] if n.type == "template_substitution" else _piece(n) for n in items(node)]
        if node.type == "binary_expression" and fields(node, "operator")[0].type == "+":
            return [*fields(node, "left", "right")]
        if node.type != "call_expression":
            return None
        callee, arguments = fields(node, "function", "arguments")
        if (function := self.resolved(callee)).type in FUNCTIONS:
            return _sole_result(function)
        if callee.type != "member_expression" or arguments.type != "arguments":
            return None
        holder, method = fields(callee, "object", "property")
        if text(method) == "join" and (array := self.resolved(holder)).type == "array":
            separator: Node | str = next(iter(items(arguments)), ",")
            return [piece for item in items(array) for piece in (separator, item)][1:]
        return None


def _sole_result(function: Node) -> list[Node | str] | None:
    """What a function of one expression returns. Its parameters become holes."""
    body = fields(function, "body")[0]
    if body.type != "statement_block":
        return [body]
    first = next(iter(items(body)), None)
    return [*items(first)] if first and first.type == "return_statement" else None


def _piece(node: Node) -> str:
    written = text(node)
    if node.type != "escape_sequence":
        return written.replace("\r\n", "\n")
    if written[1] in "xu" and len(written) > 2:
        return chr(min(int(written[2:].strip("{}"), 16), 0x10FFFF))
    return _ESCAPES.get(written[1], written[1:])
