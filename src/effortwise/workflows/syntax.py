"""A script's syntax tree, with its scopes and names. Nothing here recurses."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from os import PathLike

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from effortwise.support.errors import InputError

MAX_SCRIPT_BYTES = 1 << 20
MAX_NESTING, MAX_SCOPES = 2000, 100
FUNCTIONS = {
    "arrow_function",
    "function_expression",
    "function_declaration",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
}
LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
_SCOPES = FUNCTIONS | LOOPS | {"statement_block", "catch_clause", "switch_body"}
_UNESCAPED_LINE_END = re.compile(rb"(?<![\\\r])\r?\n")
_LOGICAL = {"??", "||", "&&"}
_JAVASCRIPT = Language(tree_sitter_javascript.language())


@dataclass(eq=False)
class Binding:
    name: Node  # where it is declared
    value: Node | None = None  # of a constant, or a declared function
    uses: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Scope:
    node: Node
    outer: "Scope | None"
    depth: int = 0
    names: dict[str, Binding] = field(default_factory=dict)


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def items(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def fields(node: Node, *names: str) -> list[Node]:
    """Those of the named fields that the node has."""
    return [child for name in names if (child := node.child_by_field_name(name))]


class Tree:
    def __init__(self, source: str, path: str | PathLike[str] | None) -> None:
        data = source.encode(errors="replace")
        if len(data) > MAX_SCRIPT_BYTES:
            raise InputError(f"larger than the limit of {MAX_SCRIPT_BYTES // 1024:,} KiB.", path)
        self.path = path
        self._line_ends = [end.start() for end in re.finditer(b"\n", data)]
        self.root = Parser(_JAVASCRIPT).parse(data).root_node
        if self.root.has_error:
            raise self._syntax_error(_first_error(self.root))
        self.top = Scope(self.root, None)
        self.parents: dict[Node, Node] = {}  # Node.parent searches from the root each time
        self.scopes: dict[Node, Scope] = {}  # of each identifier, in source order
        self.bindings: dict[Node, Binding] = {}  # of each use of a name that the script declares
        self.globals: dict[str, list[Node]] = {}  # the uses of each name that it does not
        self.declarations: dict[Node, Binding] = {}
        self._walk()
        self._bind()

    def line(self, node: Node) -> int:
        return bisect_left(self._line_ends, node.start_byte) + 1

    def arguments(self, callee: Node) -> Node | None:
        """The argument list, if `callee` is what a call calls."""
        call = self.parents[callee]
        if call.type != "call_expression" or fields(call, "function") != [callee]:
            return None
        return next((node for node in fields(call, "arguments") if node.type == "arguments"), None)

    def is_written(self, node: Node) -> bool:
        """Whether `node` is assigned to or deleted."""
        parent = self.parents[node]
        if parent.type in ("assignment_expression", "augmented_assignment_expression", "for_in_statement"):
            return fields(parent, "left") == [node]
        deleted = parent.type == "unary_expression" and parent.children[0].type == "delete"
        return deleted or parent.type == "update_expression" or "pattern" in parent.type + node.type

    def _syntax_error(self, node: Node, what: str = "") -> InputError:
        near = text(node).strip().partition("\n")[0][:30]
        what = what or (f'"{node.type}" is missing' if node.is_missing else f"near {near!r}")
        return InputError(f"syntax error: {what}. Fix the JavaScript first.", self.path, self.line(node))

    def _walk(self) -> None:
        pending = [(self.root, self.top, 0)]
        while pending:
            node, scope, depth = pending.pop()
            kind = node.type
            if depth > MAX_NESTING or scope.depth > MAX_SCOPES:
                cause = f"nested deeper than the limit of {MAX_NESTING:,} expressions or {MAX_SCOPES} blocks."
                raise InputError(cause, self.path, self.line(node))
            if kind.startswith("jsx_"):  # the grammar takes it, and the host does not
                raise self._syntax_error(node)
            if slip := _slip(node, kind, scope):
                raise self._syntax_error(node, slip)
            if kind == "identifier" or kind.startswith("shorthand_property_identifier"):
                self.scopes[node] = scope
                continue
            inner = Scope(node, scope, scope.depth + 1) if kind in _SCOPES else scope
            self._note_declarations(node, kind, scope, inner)
            for child in reversed(node.named_children):
                self.parents[child] = node
                pending.append((child, inner, depth + 1))

    def _note_declarations(self, node: Node, kind: str, scope: Scope, inner: Scope) -> None:
        if kind == "variable_declarator":
            keyword = self.parents[node].child(0)
            declared_by = keyword.type if keyword else ""
            while declared_by == "var" and scope.outer and scope.node.type not in FUNCTIONS:
                scope = scope.outer
            value = node.child_by_field_name("value") if declared_by == "const" else None
            if declared_by == "const" and not value:
                raise self._syntax_error(node, "a const has no value")
            self._declare(fields(node, "name"), scope, value, once=declared_by != "var")
        elif kind in FUNCTIONS or kind == "catch_clause":
            self._declare(fields(node, "name"), scope if kind.endswith("declaration") else inner, node)
            self._declare(fields(node, "parameter", "parameters"), inner, None)
        elif kind == "for_in_statement" and fields(node, "kind"):
            self._declare(fields(node, "left"), inner, None)

    def _declare(self, patterns: list[Node], scope: Scope, value: Node | None, *, once: bool = False) -> None:
        while patterns:
            node = patterns.pop()
            if node.type in ("identifier", "shorthand_property_identifier_pattern"):
                name = text(node)
                if once and name in scope.names:
                    raise self._syntax_error(node, f'"{name[:30]}" is declared twice')
                binding = Binding(node, None if name in scope.names else value)
                scope.names[name] = self.declarations[node] = binding
            else:
                value = None
                patterns += fields(node, "left", "value") or items(node)

    def _bind(self) -> None:
        for use, innermost in self.scopes.items():
            if use in self.declarations:
                continue
            name, scope = text(use), innermost
            while name not in scope.names and scope.outer:
                scope = scope.outer
            if binding := scope.names.get(name):
                binding.uses.append(use)
                self.bindings[use] = binding
            else:
                self.globals.setdefault(name, []).append(use)


def _slip(node: Node, kind: str, scope: Scope) -> str | None:
    """The common mistakes that the grammar takes, and the host refuses."""
    if kind == "await_expression":
        while scope.outer and scope.node.type not in FUNCTIONS:
            scope = scope.outer
        if scope.outer and all(child.type != "async" for child in scope.node.children):
            return "await in a function that is not async"
    elif kind == "binary_expression" and (own := _operator(node)) in _LOGICAL:
        inner = {_operator(side) for side in fields(node, "left", "right")} & _LOGICAL
        if inner and "??" in inner | {own} and inner != {own}:
            return "?? is mixed with || or && without parentheses"
    elif kind == "string" and _UNESCAPED_LINE_END.search(node.text or b""):
        return "a line ends inside quotes"
    return None


def _operator(node: Node) -> str | None:
    return next((operator.type for operator in fields(node, "operator")), None)


def _first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = inner
    if node.is_error:  # recovery can wrap sound statements together with the broken one
        sound = ("statement", "declaration", "comment")
        return next((child for child in node.children if not child.type.endswith(sound)), node)
    return node
