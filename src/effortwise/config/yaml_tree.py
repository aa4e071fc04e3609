"""A stranger's YAML as nodes. Nodes know their lines, and the parts that are not ours are never built."""

import yaml
from yaml import MappingNode, Node, ScalarNode

from effortwise.config.checking import Trail
from effortwise.config.syntax_advice import syntax_advice
from effortwise.support.errors import InputError

MAX_NESTING = 100
MAX_VALUES = 100_000  # with every alias written out
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG = "tag:yaml.org,2002:"


def compose(text: str, path: str) -> Node | None:
    try:
        _refuse_excess(text, path)
        documents = [node for node in yaml.compose_all(text, _LOADER) if not is_blank(node)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        number = mark.line + 1 if mark else None
        advice = syntax_advice(text, number, "Check its quotes, and indent with spaces, not tabs.")
        raise InputError(f"not valid YAML: {cause}. {advice}", path, number) from None
    if len(documents) > 1:
        raise InputError("a second YAML document starts here. Remove the ---.", path, line(documents[1]))
    return documents[0] if documents else None


def _refuse_excess(text: str, path: str) -> None:
    """Measures the document from its events, since composing recurses and aliases multiply."""
    values = 0
    anchors: dict[str | None, tuple[int, int]] = {}  # name -> values, height
    opened: list[tuple[str | None, int]] = []  # anchor, values before it
    heights = [0]  # of the tallest child so far, for each open collection
    for event in yaml.parse(text, _LOADER):
        height = 0
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = (MAX_VALUES, 0)  # an alias inside its own anchor is endless
            opened.append((event.anchor, values))
            heights.append(0)
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), height = opened.pop(), heights.pop() + 1
            anchors[anchor] = (values - before, height)
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchors.get(event.anchor, (0, 0))
            values += size
        values += 1
        heights[-1] = max(heights[-1], height)
        if len(opened) + height > MAX_NESTING:
            raise InputError(f"nested deeper than the limit of {MAX_NESTING} levels.", path, line(event))
        if values > MAX_VALUES:
            raise InputError(f"expands past the limit of {MAX_VALUES:,} values.", path, line(event))


def line(part: Node | yaml.Event) -> int | None:
    return part.start_mark.line + 1 if part.start_mark else None


def is_blank(node: Node | None) -> bool:
    return node is None or (
        isinstance(node, ScalarNode) and (node.tag == f"{_TAG}null" or not node.value.strip())
    )


def entries(node: Node | None) -> list[tuple[ScalarNode, Node]]:
    """A mapping's keys and values, with `<<` merged in. Anything else has none."""
    if not isinstance(node, MappingNode):
        return []
    own = [(key, value) for key, value in node.value if isinstance(key, ScalarNode)]
    found = [(key, value) for key, value in own if key.tag != f"{_TAG}merge"]
    names = {key.value for key, _ in found}
    for merged in (value for key, value in own if key.tag == f"{_TAG}merge"):
        for source in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
            added = [(key, value) for key, value in entries(source) if key.value not in names]
            names.update(key.value for key, _ in added)
            found += added
    return found


def scalar(node: ScalarNode) -> str | bool:
    return node.value.lower() in ("true", "yes", "on") if node.tag == f"{_TAG}bool" else str(node.value)


def line_of(node: Node | None, trail: Trail) -> int | None:
    """The line of the last key of `trail` that exists."""
    found = line(node) if node else None
    for part in trail:
        matches = [(key, value) for key, value in entries(node) if key.value == part]
        if not matches:
            break
        found, node = line(matches[-1][0]), matches[-1][1]
    return found
