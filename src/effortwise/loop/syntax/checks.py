"""The predicates of `done when`, `check:` and hooks."""

import shlex
import sys
from dataclasses import replace
from typing import Literal

from effortwise.loop.program import Check
from effortwise.loop.syntax.outline import Statement, match, quoted, unquoted

MAX_TIMES = 1000
MAX_JUDGES = 25

_VERDICT = "passes|succeeds|finds nothing"
_COMMAND = rf'(the test )?"(.*)" ({_VERDICT})(?: ([0-9]+) times?)?'
_SKILL = (
    r'the skill "([^"]+)" (?:approves|scores ([0-9]+(?:\.[0-9]+)?)(?: or more)?)'
    r"(?: on (?:the )?(output|trajectory))?(?: by ([0-9]+) judges?)?"
)
_FORMS = (
    '"COMMAND" passes',
    '"COMMAND" finds nothing',
    'the test "NAME" passes',
    'the skill "NAME" approves',
    'the skill "NAME" scores 8 or more',
    'a human confirms "QUESTION"',
)


def read_check(statement: Statement, text: str, *, bare: bool = False) -> Check:
    """With `bare`, what is no predicate is a shell command."""
    if found := match(_COMMAND, text):
        test, command, verdict, times = found.groups()
        kind: Literal["passes", "finds-nothing"] = "passes" if len(verdict.split()) == 1 else "finds-nothing"
        command = _test_command(statement, command) if test else _command(statement, command)
        return Check(kind, command, statement.number, statement.count(times or "1", "`N times`", MAX_TIMES))
    if found := match(_SKILL, text):
        return _skill(statement, *found.groups())
    if found := match(r'a human confirms "(.+)"', text):
        return Check("human", found[1], statement.number)
    if bare and not match(rf'(?:the test|the skill|a human) .*|".*" (?:{_VERDICT})\b.*', text):
        return Check("passes", _command(statement, unquoted(text)), statement.number)
    raise statement.unknown("a check", _FORMS, text)


def _command(statement: Statement, command: str) -> str:
    if not command.strip('" \t'):
        raise statement.error("the command is empty, so it checks nothing. Write one between the quotes.")
    if match(rf'.*?" (?:{_VERDICT})\b.*', command):
        raise statement.error("this line holds two checks. Give each a line of its own.")
    if '\\"' in command:
        statement.warn('there are no escapes here, so the shell gets \\" as it is. Use single quotes inside.')
    return command


def _test_command(statement: Statement, name: str) -> str:
    _command(statement, name)
    if sys.platform != "win32":
        return f"npm test -- {shlex.quote(name)}"
    if '"' in name or "%" in name:
        raise statement.error("cmd.exe cannot quote a \" or % in a test's name. Write the whole command.")
    return f'npm test -- "{name}"'


def _skill(statement: Statement, *parts: str) -> Check:
    name, score, subject, judges = parts
    if score and float(score) > 10:
        raise statement.error(f"a judge cannot give {quoted(score)}. Use a score from 0 to 10.")
    check = Check(
        "skill",
        name,
        statement.number,
        score=float(score) if score else None,
        on_trajectory=bool(subject and match("trajectory", subject)),
        judges=statement.count(judges or "1", "`by N judges`", MAX_JUDGES),
    )
    bars = []
    for child in statement.children:
        if bar := child.value("the bar"):
            bars.append(bar)
            child.note = "the judge's rubric"
    return replace(check, bar="\n".join(bars) or None)
