"""Which global phase() is in force where, and which of those calls can race."""

from bisect import bisect_left
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from effortwise.workflows.syntax import FUNCTIONS, LOOPS, Scope, items
from effortwise.workflows.types import PhaseCall
from effortwise.workflows.values import Values

_BLOCKS = ("program", "statement_block")


class _Place(NamedTuple):
    owner: Node  # the nearest named function, else the program
    in_branch: bool  # within a callback of that owner


class PhaseFlow:
    def __init__(self, values: Values) -> None:
        self._tree = tree = values.tree
        self._statement = cache(self._enclosing_statement)
        self._places = {tree.top: _Place(tree.root, in_branch=False)}
        self._named = {
            binding.value: binding.uses
            for binding in tree.bindings.values()
            if binding.value and binding.value.type in FUNCTIONS
        }
        self.calls = {
            use: PhaseCall(values.string(next(iter(items(arguments)), None)), tree.line(use))
            for use in tree.globals.get("phase", [])
            if (arguments := tree.arguments(use))
        }
        self._certain: dict[Node, list[Node]] = defaultdict(list)  # by block, those that are its statements
        for use in self.calls:
            statement = tree.parents[tree.parents[use]]
            if statement.type == "expression_statement" and tree.parents[statement].type in _BLOCKS:
                self._certain[tree.parents[statement]].append(use)
        self._changes = self._changes_by_owner()

    def in_branches(self) -> tuple[PhaseCall, ...]:
        """The phase() calls in callbacks, and in the functions that callbacks lead to."""
        callees: dict[Node | None, list[Node]] = defaultdict(list)
        for function, uses in self._named.items():
            for place in map(self._place, uses):
                callees[None if place.in_branch else place.owner].append(function)
            if any(not self._tree.arguments(use) for use in uses):  # handed to something as a callback
                callees[None].append(function)
        pending, concurrent = callees[None], set()
        while pending:
            concurrent.add(function := pending.pop())
            pending += callees.pop(function, [])
        places = ((self._place(use), call) for use, call in self.calls.items())
        return tuple(call for place, call in places if place.in_branch or place.owner in concurrent)

    def in_force(self, use: Node) -> str | None:
        """The title of the phase() that surely came last before `use`, leaving aside its sibling branches."""
        owner, until = self._place(use).owner, use.start_byte
        scope: Scope | None = self._tree.scopes[use]
        while scope:
            certain = self._certain.get(scope.node, [])
            if count := bisect_left(certain, use.start_byte, key=lambda call: call.start_byte):
                last, changes = certain[count - 1], self._changes[owner]
                changed = bisect_left(changes, until) > bisect_left(changes, last.end_byte)
                return None if changed else self.calls[last].title
            if scope.node == owner:
                break
            if scope.node.type in LOOPS:
                until = scope.node.end_byte
            elif scope.node.type in FUNCTIONS:
                until = self._statement(scope.node).start_byte
            scope = scope.outer
        return None

    def _enclosing_statement(self, node: Node) -> Node:
        while self._tree.parents[node].type not in _BLOCKS:
            node = self._tree.parents[node]
        return node

    def _changes_by_owner(self) -> dict[Node, list[int]]:
        """Where the phase may change: at phase(), and at each use of a function that leads to one."""
        changes: dict[Node, list[int]] = defaultdict(list)
        pending = list(self.calls)
        while pending:
            use = pending.pop()
            owner = self._place(use).owner
            if owner not in changes:
                pending += self._named.get(owner, [])
            changes[owner].append(use.start_byte)
        return {owner: sorted(starts) for owner, starts in changes.items()}

    def _place(self, use: Node) -> _Place:
        scope, unplaced = self._tree.scopes[use], []
        while scope not in self._places and scope.outer:
            unplaced.append(scope)
            scope = scope.outer
        place = self._places[scope]
        for scope in reversed(unplaced):
            if scope.node.type in FUNCTIONS:
                place = self._place_in(scope.node, place)
            self._places[scope] = place
        return place

    def _place_in(self, function: Node, outer: _Place) -> _Place:
        holder = self._tree.parents[function]
        # The grammar reads `await (f)()` as a call of a function named await.
        awaited = holder.type == "arguments" and self._tree.parents[holder].children[0].text == b"await"
        callee = self._tree.parents[holder] if awaited else holder
        if (awaited or holder.type == "parenthesized_expression") and self._tree.arguments(callee):
            return outer  # called on the spot
        if function in self._named:
            return _Place(function, in_branch=False)
        stored = holder.type in ("pair", "variable_declarator", "assignment_expression")
        runs_elsewhere = stored or function.type.endswith(("declaration", "definition"))
        return _Place(function if runs_elsewhere else outer.owner, in_branch=True)
