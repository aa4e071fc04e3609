"""The top-level fields of a Markdown file's frontmatter.

Claude Code accepts files that strict YAML refuses, such as a description with a colon in it, and the fallback
hook has no time to import a YAML parser for ordinary ones. So this reads keys, and skips whatever is nested.
"""

import re
from typing import NamedTuple

_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
# A key, the rest of its line, and the lines that are blank or indented under it.
_ENTRY = re.compile(r"""^["']?([\w-]+)["']?[ \t]*:(?=\s)(.*(?:\n(?=\s).*)*)""", re.MULTILINE)
_QUOTED = re.compile(r"""\s*("(?:[^"\\]++|\\.)*+"|'(?:[^']++|'')*+')[ \t]*(?:#[^\n]*|\r)?(?=\n)""", re.DOTALL)
# A mapping in braces, or an anchor, alias or tag where it matters.
_BEYOND_PLAIN = re.compile(r"^(?:\{|(?:name|model|effort): +[*&!])", re.MULTILINE)
MAX_YAML = 32 << 10  # characters; the parser needs seconds for a megabyte
_NULLS = ("", "~", "null", "Null", "NULL")


class Field(NamedTuple):
    value: str | None  # as written, less quotes and comments; None where the key has no value
    line: int


def read_fields(text: str) -> dict[str, Field]:
    """The fields by key; none if the text has no frontmatter. The last of two equal keys wins."""
    opening = _OPENING.match(text)
    end = text.find("---", opening.end()) if opening else -1  # for the client, even in the middle of a line
    if not opening or end < 0:
        return {}
    block = text[opening.end() : end] + "\n"
    if len(block) <= MAX_YAML and _BEYOND_PLAIN.search(block) and (parsed := _read_as_yaml(block)):
        return parsed
    if block.lstrip("\r\n").startswith((" ", "\t")):
        from textwrap import dedent

        block = dedent(block.replace("\r\n", "\n"))
    fields = {}
    position, counted, line = 0, 0, 2
    while entry := _ENTRY.search(block, position):
        line += block.count("\n", counted, entry.start())
        counted = entry.start()
        # A quoted value can run over lines that look like keys.
        if quoted := _QUOTED.match(block, entry.start(2)):
            fields[entry[1]], position = Field(quoted[1][1:-1], line), quoted.end()
        else:
            fields[entry[1]], position = Field(_unquoted(entry[2]), line), entry.end()
    return fields


def _read_as_yaml(block: str) -> dict[str, Field]:
    import yaml

    try:
        root = yaml.compose(block, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return {
        str(key.value): Field(value.value or None, key.start_mark.line + 2)
        for key, value in (root.value if isinstance(root, yaml.MappingNode) else ())
        if isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)
    }


def _unquoted(raw: str) -> str | None:
    first, _, rest = raw.partition("\n")
    header = first.partition(" #")[0].strip()
    if header.rstrip("+-123456789") in ("|", ">"):
        return rest.strip() or None
    if "#" in raw or rest:
        raw = " ".join(f" {line}".replace("\t", " ").partition(" #")[0].strip() for line in raw.split("\n"))
    value = raw.strip()
    return None if value in _NULLS else value
