"""The items of a `for each`: a YAML list's entries or a Markdown file's `## ` sections, as they were written."""

import re
import textwrap
from pathlib import Path

from effortwise.support.errors import InputError
from effortwise.support.files import read_text
from effortwise.support.text import well_formed

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def read_items(path: Path, variable: str) -> list[str]:
    text = read_text(path)
    if text is None:
        raise InputError("no such file for `for each`. Create it, or have an earlier step write it.", path)
    text = text.replace("\r\n", "\n")
    is_markdown = path.suffix.lower() in (".md", ".markdown")
    if items := _sections(text) if is_markdown else _entries(text, variable, path):
        return items
    wanted = 'a "## " heading' if is_markdown else 'a list entry ("- ...")'
    raise InputError(f"no items for `for each`. Give each item {wanted}.", path)


def _sections(text: str) -> list[str]:
    sections: list[list[str]] = []
    fence = ""
    for line in text.split("\n"):
        if marks := _FENCE.match(line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        elif not fence and re.match(r" {0,3}##[ \t]", line):
            sections.append([])
        if sections:
            sections[-1].append(line)
    return ["\n".join(lines).strip() for lines in sections]


def _entries(text: str, variable: str, path: Path) -> list[str]:
    import yaml

    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(f"not YAML: {cause}.", path, mark and mark.line + 1) from error
    except RecursionError as error:
        raise InputError("nested too deeply.", path) from error
    if isinstance(root, yaml.MappingNode):
        lists = {str(key.value): node for key, node in root.value if isinstance(node, yaml.SequenceNode)}
        name = variable.lower()
        named = [key for key in lists if key.lower() in (name, f"{name}s", f"{name}es", f"{name[:-1]}ies")]
        if len(keys := named or list(lists)) > 1:
            raise InputError(
                f"several lists ({', '.join(keys)}). Name the one to run after `{variable}`.", path
            )
        root = lists[keys[0]] if keys else None
    if not isinstance(root, yaml.SequenceNode):
        return []
    entries = (
        well_formed(node.value).strip()
        if isinstance(node, yaml.ScalarNode)
        else _tidy(" " * node.start_mark.column + text[node.start_mark.index : node.end_mark.index])
        for node in root.value
    )
    return list(filter(None, entries))


def _tidy(entry: str) -> str:
    """Comments that trail an entry, further left than its keys, are about the next one."""
    lines = entry.rstrip().split("\n")
    indent = len(lines[0]) - len(lines[0].lstrip())
    while not lines[-1].strip() or lines[-1][: indent + 1].lstrip().startswith("#"):
        lines.pop()
    return textwrap.dedent("\n".join(lines))
