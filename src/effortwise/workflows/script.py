"""Reading a Workflow script without running it. What the source does not settle comes out as unknown."""

from collections import defaultdict
from os import PathLike

from tree_sitter import Node

from effortwise.support.errors import InputError
from effortwise.workflows.phase_flow import PhaseFlow
from effortwise.workflows.syntax import Tree, fields, items, text
from effortwise.workflows.types import ABSENT, ANY_TEXT, UNKNOWN, Call, Child, Phase, Script, Setting, Span
from effortwise.workflows.values import Properties, Values

__all__ = ["Call", "Child", "Phase", "Script", "Setting", "Span", "read_script"]

MAX_CALLS = 5000
_NO_PROPERTIES = Properties({}, open=False)


def read_script(source: str, path: str | PathLike[str] | None = None) -> Script:
    """Raises InputError for a syntax error, and past the limits of size, nesting and calls."""
    tree = Tree(source, path)
    values = Values(tree)
    flow = PhaseFlow(values)
    phase_is_plain = not _is_replaced(tree, "phase") and len(flow.calls) == len(tree.globals.get("phase", []))
    calls = _calls(values, flow if phase_is_plain else None)
    declared = tree.top.names.get("meta")
    meta = values.properties(declared.value) if declared and declared.value else _NO_PROPERTIES
    used = [Phase(call.title, call.line) for call in flow.calls.values() if call.title]
    used += [Phase(call.phase, call.line) for call in calls if call.phase and call.own_phase]
    children = [_child(values, use) for use in tree.globals.get("workflow", [])]
    in_branches = flow.in_branches()
    return Script(
        name=values.string(meta.values.get("name")),
        phases=_completed(_listed_phases(values, meta), used),
        calls=calls,
        children=tuple(dict.fromkeys(child for child in children if child)),
        branch_phase_calls=in_branches,
        phase_can_race=bool(in_branches) or not phase_is_plain,
    )


def _is_replaced(tree: Tree, name: str) -> bool:
    return any(map(tree.is_written, tree.globals.get(name, []))) or bool(_indirect_uses(tree, name))


def _indirect_uses(tree: Tree, name: str) -> list[Node]:
    """Where the script may reach the global `name` without naming it as a variable."""
    through_object = [
        use
        for use in tree.globals.get("globalThis", [])
        if all(text(member) == name for member in fields(tree.parents[use], "property"))
    ]
    return through_object + tree.globals.get("eval", [])


def _calls(values: Values, flow: PhaseFlow | None) -> tuple[Call, ...]:
    tree = values.tree
    shadowed = [use for use in tree.bindings if use.text == b"agent" and tree.arguments(use)]
    unfollowed = shadowed + _indirect_uses(tree, "agent")
    direct = tree.globals.get("agent", [])
    if len(direct) + len(unfollowed) > MAX_CALLS:
        raise InputError(f"has more than the limit of {MAX_CALLS:,} agent() calls.", tree.path)
    if _is_replaced(tree, "agent"):
        direct, unfollowed = [], direct + unfollowed
    calls = [_call(values, flow, use) for use in direct] + [Call(tree.line(use)) for use in unfollowed]
    return tuple(sorted(calls, key=lambda call: call.line))


def _call(values: Values, flow: PhaseFlow | None, use: Node) -> Call:
    line, argument_list = values.tree.line(use), values.tree.arguments(use)
    arguments = items(argument_list) if argument_list else []
    if not argument_list or not arguments or any(node.type == "spread_element" for node in arguments):
        return Call(line)
    written = arguments[1] if len(arguments) > 1 else None
    options = values.properties(written) if written else _NO_PROPERTIES
    inline = written if written and written.type == "object" else None
    members = items(inline) if inline else []
    is_plain = bool(inline) and not options.open and all(node.type != "spread_element" for node in members)
    label, phase, schema = (_setting(values, options, name, inline) for name in ("label", "phase", "schema"))
    label_node = options.values.get("label")
    return Call(
        line=line,
        arguments_span=_span(argument_list),
        options_span=_span(inline) if inline else None,
        last_property_end=members[-1].end_byte if members else None,
        editable=is_plain or not written,
        prompt=values.template(arguments[0]),
        label=None if label.state == "absent" else values.template(label_node) if label_node else ANY_TEXT,
        agent_type=_setting(values, options, "agentType", inline),
        phase=flow.in_force(use) if flow and phase.state == "absent" else phase.value,
        own_phase=phase.state != "absent" and options.values.get("phase") is not None,
        schema=schema._replace(state="literal")
        if _is_object(values, options.values.get("schema"))
        else schema,
        model=_setting(values, options, "model", inline),
        effort=_setting(values, options, "effort", inline),
    )


def _setting(values: Values, options: Properties, name: str, inline: Node | None) -> Setting:
    node = options.values.get(name)
    if node is None:
        return UNKNOWN if options.open or name in options.values else ABSENT
    holder = values.tree.parents[node]
    span = _span(node) if holder.type == "pair" and values.tree.parents[holder] == inline else None
    if values.is_nothing(node):
        return Setting("absent", span=span)
    value = values.string(node)
    return Setting("unknown" if value is None else "literal", value, span)


def _is_object(values: Values, node: Node | None) -> bool:
    """Whether `node` is an object, though perhaps one that gets changed."""
    binding = values.tree.bindings.get(node) if node else None
    node = binding.value if binding else node
    return node is not None and values.resolved(node).type == "object"


def _listed_phases(values: Values, meta: Properties) -> list[Phase]:
    listed = meta.values.get("phases")
    phases = []
    for entry in items(listed) if listed and listed.type == "array" else []:
        is_object = entry.type == "object"
        properties = values.properties(entry)
        if title := values.string(properties.values.get("title") if is_object else entry):
            model = _setting(values, properties, "model", entry)
            end = items(entry)[-1].end_byte if is_object else None
            phases.append(Phase(title, values.tree.line(entry), model.value, _span(entry), model.span, end))
    return phases


def _completed(listed: list[Phase], used: list[Phase]) -> tuple[Phase, ...]:
    """A phase that meta lacks goes after the listed one that the source used last before it."""
    listed_titles = {phase.title for phase in listed}
    seen = set(listed_titles)
    after: dict[str | None, list[Phase]] = defaultdict(list)
    previous = None
    for phase in sorted(used, key=lambda phase: phase.line):
        if phase.title in listed_titles:
            previous = phase.title
        elif phase.title not in seen:
            seen.add(phase.title)
            after[previous].append(phase)
    return (*after[None], *(each for phase in listed for each in (phase, *after.pop(phase.title, []))))


def _child(values: Values, use: Node) -> Child | None:
    arguments = values.tree.arguments(use)
    if not arguments or not items(arguments):
        return None
    reference = items(arguments)[0]
    given = values.properties(reference).values
    if path := values.string(given.get("scriptPath")):
        return Child(script_path=path)
    name = values.string(given.get("name") or reference)
    return Child(name=name) if name and "scriptPath" not in given else None


def _span(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)
