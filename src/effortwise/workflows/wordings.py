"""The labels and prompts that one call can take from the rest of its script, as in a wrapper or over a table.

This follows values without regard to order or conditions, so it may give a wording that never runs.
"""

from collections.abc import Iterator

from tree_sitter import Node

from effortwise.workflows.syntax import FUNCTIONS, Binding, Tree, fields, items, text
from effortwise.workflows.types import HOLE, Span
from effortwise.workflows.values import Values

MAX_STEPS = 3000  # for one option of one call
_MAPPING = ("map", "flatMap")
_MIXING = ("concat", "replace", "replaceAll")
_STARTING = ("agent", "workflow", "parallel", "pipeline")  # what they return is no text of the script's

_Lead = tuple[Node, str | None]  # an expression, and the property that is wanted from it


class TooManyWordings(Exception):
    """The search was given up, so any wording is possible."""


class Wordings:
    def __init__(self, source: str, reach: int) -> None:
        """A hole counts if it is within `reach` characters of the start."""
        self._tree = Tree(source, None)
        self._values, self._reach = Values(self._tree), reach
        self._returns: dict[Node, list[Node]] = {}
        for node in self._tree.parents:
            if node.type == "return_statement":
                self._returns.setdefault(self._function_around(node), []).extend(items(node))

    def of(self, arguments: Span) -> Iterator[tuple[str, str]]:
        """Each is a field, prompt or label, and its text with one more hole filled than an earlier one."""
        call = self._tree.root.descendant_for_byte_range(*arguments)
        assert call is not None
        prompt, *options = items(call)
        label = self._values.properties(options[0]).values.get("label") if options else None
        for name, node in (("prompt", prompt), ("label", label)):
            if node:
                yield from ((name, wording) for wording in self._filled(node, call))

    def _filled(self, whole: Node, call: Node) -> Iterator[str]:
        pending, seen = self._holes("", whole, ""), set[_Lead]()
        while pending:
            before, lead, after = pending.pop()
            if lead in seen:
                continue
            seen.add(lead)
            if len(seen) > MAX_STEPS:
                raise TooManyWordings
            node, key = lead
            if not _is_text(node):
                pending += ((before, source, after) for source in self._sources(node, key, call))
            elif key is None:
                is_key = node.type == "property_identifier"
                yield before + (text(node) if is_key else str(self._values.template(node))) + after
                pending += [] if is_key else self._holes(before, node, after)

    def _holes(self, before: str, node: Node, after: str) -> list[tuple[str, _Lead, str]]:
        pieces = self._values.pieces(node)
        shown = [piece if isinstance(piece, str) else HOLE for piece in pieces]
        holes: list[tuple[str, _Lead, str]] = []
        for place, piece in enumerate(pieces):
            if len(before) > self._reach:
                break
            if not isinstance(piece, str):
                holes.append((before, (piece, None), ("".join(shown[place + 1 :]) + after)[: self._reach]))
            before += shown[place]
        return holes

    def _sources(self, node: Node, key: str | None, call: Node) -> list[_Lead]:
        """What the value of `node` is taken from."""
        if binding := self._tree.bindings.get(node):
            return [*self._declared(binding, key, call), *((value, key) for value in self._added(binding))]
        match node.type:
            case "member_expression":
                holder, name = fields(node, "object", "property")
                return [(holder, key or text(name))]
            case "object":
                return _members(node, key)
            case "subscript_expression" | "ternary_expression":
                found = fields(node, "object", "consequence", "alternative")
            case "binary_expression":
                is_either = fields(node, "operator")[0].type in ("||", "??")
                found = items(node) if is_either else fields(node, "right")
            case "call_expression":
                found = self._results(node)
            case kind if kind in FUNCTIONS:
                body = fields(node, "body")
                found = self._returns.get(node, []) if body[0].type == "statement_block" else body
            case _:
                found = items(node)
        return [(source, key) for source in found]

    def _results(self, call: Node) -> list[Node]:
        callee, arguments = fields(call, "function", "arguments")
        if arguments.type == "template_string":
            return [arguments]
        if callee.type == "identifier" and callee not in self._tree.bindings:
            return [] if text(callee) in _STARTING else [arguments]
        if callee.type != "member_expression":
            return [callee]
        holder, method = fields(callee, "object", "property")
        if text(holder) == "JSON":  # quoted data, such as a schema, which gives no orders
            return []
        is_built_in = holder.type == "identifier" and holder not in self._tree.bindings
        if text(method) in _MAPPING or is_built_in:
            return [arguments]
        return [holder, arguments] if text(method) in _MIXING else [holder]

    def _declared(self, binding: Binding, key: str | None, call: Node) -> Iterator[_Lead]:
        node, parent = binding.name, self._tree.parents[binding.name]
        if node.type == "shorthand_property_identifier_pattern":
            key = key or text(node)
        while parent.type.endswith("pattern"):
            yield from ((default, None) for default in fields(parent, "right"))
            key = key or next(map(text, fields(parent, "key")), None)
            node, parent = parent, self._tree.parents[parent]
        if parent.type == "formal_parameters":
            found = self._passed(self._tree.parents[parent], items(parent).index(node), call)
        elif parent.type in FUNCTIONS:
            found = [parent] if fields(parent, "name") == [node] else self._passed(parent, 0, call)
        else:
            found = fields(parent, "value", "right")
        yield from ((source, key) for source in found)

    def _passed(self, function: Node, place: int, call: Node) -> list[Node]:
        """What a parameter is given. Where `call` uses the function itself, its other uses do not count."""
        holder = self._tree.parents[function]
        names = fields(holder if holder.type == "variable_declarator" else function, "name")
        binding = self._tree.declarations.get(names[0]) if names else None
        uses = binding.uses if binding else [function]
        found = []
        for use in [use for use in uses if call.start_byte < use.start_byte < call.end_byte] or uses:
            if arguments := self._tree.arguments(use):
                found += items(arguments)[place : place + 1]
            elif (arguments := self._tree.parents[use]).type == "arguments":  # it is a callback
                callee = self._tree.parents[arguments].named_children[0]
                listed = fields(callee, "object")
                found += items(arguments)[:1] if not listed else listed if place == 0 else []
        return [source for source in found if source != function]

    def _added(self, binding: Binding) -> Iterator[Node]:
        for use in binding.uses:
            parent = self._tree.parents[use]
            if self._tree.is_written(use):
                yield from fields(parent, "right")
            elif parent.type == "member_expression" and text(parent).endswith((".push", ".unshift")):
                yield from filter(None, [self._tree.arguments(parent)])

    def _function_around(self, node: Node) -> Node:
        while node.type not in FUNCTIONS and node in self._tree.parents:
            node = self._tree.parents[node]
        return node


def _is_text(node: Node) -> bool:
    is_sum = node.type == "binary_expression" and fields(node, "operator")[0].type == "+"
    return is_sum or node.type in ("string", "template_string", "property_identifier")


def _members(table: Node, key: str | None) -> list[_Lead]:
    """The property `key`. An object without it may hold objects that have it."""
    members = [fields(member, "key", "value") or [member] for member in items(table)]
    wanted = [member[-1] for member in members if text(member[0]).strip("'\"") == key]
    return [(value, None) for value in wanted] or [(part, key) for member in members for part in member]
