"""Sets `llm.profile` in a MoAI llm.yaml by changing as few characters as possible."""

import yaml
from yaml import MappingNode, Node, ScalarNode

from effortwise.config import moai, yaml_tree
from effortwise.support.errors import InputError


def with_profile(text: str, path: str, profile: str) -> str:
    yaml_tree.compose(text, path)  # refuses what is broken or too big
    # Only the Python loader counts positions in characters.
    root = next((n for n in yaml.compose_all(text, yaml.SafeLoader) if not yaml_tree.is_blank(n)), None)
    start, end, new = _edit(text, root, profile)
    edited = text[:start] + new.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
    try:
        worked = moai.read(edited, path, []).get("profile") == profile
    except InputError:
        moai.read(text, path, [])  # a mistake that was there already is the better thing to report
        worked = False
    if not worked:
        raise InputError(f"cannot be edited safely. Set llm.profile to {profile} by hand.", path)
    return edited


def _edit(text: str, root: Node | None, profile: str) -> tuple[int, int, str]:
    """The span to replace, and what replaces it."""
    llm = _own_entry(root, "llm")
    if llm is None:
        gap = "\n" if text and not text.endswith("\n") else ""
        return len(text), len(text), f"{gap}llm:\n  profile: {profile}\n"
    key, section = llm
    if entry := _own_entry(section, "profile"):
        start, end = _value_span(text, *entry)
        quote = entry[1].style if isinstance(entry[1], ScalarNode) and entry[1].style in ("'", '"') else ""
        return start, end, f"{' ' if text[start - 1] == ':' else ''}{quote}{profile}{quote}"
    if not isinstance(section, MappingNode) or not section.value:
        start, end = _value_span(text, key, section)
        return start, end, f"{' ' if text[start - 1] == ':' else ''}{{profile: {profile}}}"
    first = section.value[0][0].start_mark
    separator = ", " if section.flow_style else "\n" + " " * first.column
    return first.index, first.index, f"profile: {profile}{separator}"


def _value_span(text: str, key: Node, value: Node) -> tuple[int, int]:
    if value.start_mark.index < key.end_mark.index:  # an alias, whose node stands at its anchor
        start = text.index("*", key.end_mark.index)
        return start, start + len(text[start:].split(maxsplit=1)[0].rstrip(",}"))
    start = value.start_mark.index
    return start, start + len(text[start : value.end_mark.index].rstrip())


def _own_entry(node: Node | None, name: str) -> tuple[Node, Node] | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next(
        ((k, v) for k, v in pairs if isinstance(k, ScalarNode) and k.value.strip().lower() == name), None
    )
