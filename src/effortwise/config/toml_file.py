"""Reads a TOML policy file, and finds the line of a mistake in it."""

import re
import tomllib
from typing import Any

from effortwise.config.checking import Mistake, Trail, check
from effortwise.config.schema import FILE
from effortwise.config.syntax_advice import syntax_advice
from effortwise.support.errors import InputError

MAX_NESTING = 100
_STRING_OR_COMMENT = r"""(?:"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#.*)"""
_LINE_MARK = "--at-line-"


def read(text: str, path: str) -> dict[str, Any]:
    """The file's checked values."""
    try:
        return dict(check(parse(text, path), FILE))
    except Mistake as mistake:
        raise InputError(str(mistake), path, _line_of(text, mistake.trail)) from None


def parse(text: str, path: str) -> dict[str, Any]:
    _refuse_deep_nesting(text, path)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = int(found[1]) if found else len(text.splitlines()) if place else None
        hint = 'Put text in straight quotes, as in profile = "low".' if cause == "Invalid value" else ""
        advice = syntax_advice(text, line, hint or "Correct this line.")
        raise InputError(f"not valid TOML: {cause}. {advice}", path, line) from None


def _refuse_deep_nesting(text: str, path: str) -> None:
    """tomllib recurses into brackets, and takes quadratic time over a long dotted key."""
    if sum(map(text.count, ".[{")) <= MAX_NESTING:
        return
    depth = 0
    for number, line in enumerate(re.sub(_STRING_OR_COMMENT, "", text).split("\n"), 1):
        for bracket in re.findall(r"[][{}]", line):
            depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
            if depth > MAX_NESTING:
                break
        if max(depth, line.count(".")) > MAX_NESTING:
            raise InputError(f"nested deeper than the limit of {MAX_NESTING} levels.", path, number)


def _line_of(text: str, trail: Trail) -> int | None:
    """tomllib keeps no positions, so this parses a copy in which the last key's name carries its line."""
    last = next(part for part in reversed(trail) if isinstance(part, str))
    name = re.compile(rf"""(?<![\w-]){re.escape(last[:1000])}(?=["']?[ \t]*[=.\]])""")
    marked = (name.sub(rf"\g<0>{_LINE_MARK}{n}", line) for n, line in enumerate(text.split("\n"), 1))
    try:
        found: list[tuple[Any, str]] = [(tomllib.loads("\n".join(marked)), "")]
    except ValueError:
        return None
    for part in trail:
        if isinstance(part, int):
            items = [(item, line) for value, line in found if isinstance(value, list) for item in value]
            found = items[part : part + 1]
        else:
            entries = (entry for value, _ in found if isinstance(value, dict) for entry in value.items())
            split = ((key.partition(_LINE_MARK), value) for key, value in entries)
            found = [(value, line) for (key, _, line), value in split if key == part]
    return int(found[0][1]) if found and found[0][1].isdecimal() else None
