"""A file's text as statements, nested by indentation. Each keeps what became of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal

from effortwise.loop.program import Line, ModelChoice
from effortwise.support.errors import InputError
from effortwise.support.text import printable

MAX_LINE_LENGTH = 10_000
MAX_NESTING = 8

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_OPENS_CURLY = re.compile(r'[^"“”„]*[“”„]')
_STRAIGHT = str.maketrans("“”„", '"""')
_CODE = re.compile(r'(?:[^"#]++|"[^"]*+"|")*+')


@dataclass(eq=False)
class Statement:
    path: Path
    number: int
    text: str
    children: list["Statement"] = field(default_factory=list)
    fate: Literal["honoured", "warned", "protects"] = "honoured"
    note: str = ""
    warnings: list[str] = field(default_factory=list)
    rule: str = Line.rule
    sets: dict[str, ModelChoice] = field(default_factory=dict)

    def match(self, form: str) -> re.Match[str] | None:
        return match(form, self.text)

    def value(self, keyword: str) -> str | None:
        """What follows `keyword:`, if this is such a line."""
        found = self.match(rf"(?:{keyword})\s*+:\s*+(.*)")
        if found and not found[1]:
            raise self.error(f"nothing follows {quoted(self.text)}. Write its value on the same line.")
        return found[1] if found else None

    def count(self, digits: str, what: str, most: int) -> int:
        if len(digits) > 9 or not 1 <= int(digits) <= most:
            raise self.error(f"{quoted(digits)} is out of range for {what}. Use 1 to {most:,}.")
        return int(digits)

    def warn(self, note: str, rule: str = Line.rule) -> None:
        self.fate, self.rule = "warned", rule
        if note not in self.warnings:
            self.warnings.append(note)

    def protect(self, note: str) -> None:
        self.fate, self.note = "warned" if self.warnings else "protects", note

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.number)

    def unknown(self, what: str, forms: Sequence[str], text: str | None = None) -> InputError:
        text = self.text if text is None else text
        advice = "A double quote is not closed." if text.count('"') % 2 else _nearest(text, forms)
        return self.error(f"{quoted(text)} is not {what}. {advice}")

    def body(self, example: str) -> list["Statement"]:
        if not self.children:
            raise self.error(
                f"nothing is indented under {quoted(self.text)}. Add a line such as `{example}`."
            )
        return self.children


def match(form: str, text: str) -> re.Match[str] | None:
    """Match a whole text in any letter case. A space in `form` stands for any run of blanks."""
    return _compiled(form).fullmatch(text)


@cache
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(form.replace(" ", r"(?<!\s)\s++"), re.IGNORECASE)


def quoted(text: str) -> str:
    return f"`{printable(text, 60)}`"


def unquoted(text: str) -> str:
    found = match(r'"([^"]+)"', text)
    return found[1] if found else text


def split(text: str, separator: str = ",") -> list[str]:
    """The parts between separators that stand outside double quotes."""
    parts, start = [], 0
    for found in _compiled(f'"[^"]*"|({separator})').finditer(text):
        if found[1]:
            parts.append(text[start : found.start()])
            start = found.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def claim(taken: dict[str, Statement], key: str, statement: Statement) -> None:
    """Of two lines for one setting in one scope, the later counts."""
    if key in taken and taken[key] is not statement:
        taken[key].warn(f"replaced by line {statement.number}. Remove one of the two.")
    taken[key] = statement


def outline(text: str, path: Path) -> list[Statement]:
    top: list[Statement] = []
    parents: list[tuple[int, Statement]] = []
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if not raw.strip() or raw.lstrip().startswith("#"):
            continue
        statement = _statement(raw, path, number)
        indent = len(raw[: -len(raw.lstrip())].expandtabs(4))
        while parents and parents[-1][0] >= indent:
            parents.pop()
        if indent and not parents:
            raise statement.error(
                "this line is indented, but belongs to nothing. Start it in the first column."
            )
        if len(parents) >= MAX_NESTING:
            raise statement.error(f"nested more than {MAX_NESTING} deep. Line it up with its neighbours.")
        (parents[-1][1].children if parents else top).append(statement)
        parents.append((indent, statement))
    return top


def account(statements: Iterable[Statement], parent: Statement | None = None) -> Iterator[Line]:
    """Every statement's fate. One that nothing has read is an error, so none is dropped in silence."""
    for one in statements:
        if parent and not one.note:
            raise one.error(
                f"this line cannot be indented under line {parent.number}. Line it up with that one."
            )
        note = " Also, ".join(one.warnings) or one.note
        yield Line(one.path, one.number, one.text, one.fate, note, one.rule, one.sets)
        yield from account(one.children, one)


def _statement(raw: str, path: Path, number: int) -> Statement:
    if len(raw) > MAX_LINE_LENGTH:
        raise InputError(
            f"longer than the limit of {MAX_LINE_LENGTH:,} characters. Shorten it.", path, number
        )
    if _CONTROL.search(raw):
        raise InputError("this line holds a control character. Save the file as plain UTF-8.", path, number)
    if _OPENS_CURLY.match(raw):  # inside straight quotes, a curly one is part of the text
        raw = raw.translate(_STRAIGHT)
    comment = _CODE.sub("", raw, count=1)
    code = raw.removesuffix(comment)
    statement = Statement(path, number, code.strip())
    if comment and (comment[1:2].isdecimal() or not (code[-1].isspace() or code[-1] in '":')):
        statement.warn(f"{quoted(comment)} is read as a comment. To keep it, use double quotes.")
    return statement


def _nearest(text: str, forms: Sequence[str]) -> str:
    words = text[:80].lower().split()
    for size in (4, 3, 2, 1):
        openings = {" ".join(form.split()[:size]): form for form in reversed(forms)}
        if close := get_close_matches(" ".join(words[:size]), openings, n=1, cutoff=0.72):
            return f"Did you mean `{openings[close[0]]}`?"
    return f"Write a line such as {', '.join(f'`{form}`' for form in forms[:6])}."
