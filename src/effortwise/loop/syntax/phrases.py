"""The short lists inside a line: actions, a cycle's steps and permissions."""

from typing import Literal

from effortwise.loop.program import Action
from effortwise.loop.syntax.outline import Statement, match, quoted, split, unquoted

MAX_STEPS = 25

_THEN = r",|(?<![^\s,])(?:and )?then(?!\S)"
_ACTIONS: dict[Literal["stop", "warn", "reflect", "plan", "act", "observe", "ask"], str] = {
    "stop": "stop",
    "warn": r'stop and warn(?: (".*"))?',
    "reflect": "reflect(?: on (.+))?",
    "plan": "plan(?: again)?|re-?plan",
    "act": "act(?: again)?",
    "observe": "observe(?: again)?",
    "ask": "ask (?:a |the )?human",
}
_ACTION_FORMS = (
    "reflect on X",
    "plan again",
    "stop",
    'stop and warn "X"',
    "ask a human",
    "act again",
    "observe",
)
_CLASSES = {
    "edit": "edit(?:s|ing)?",
    "migrate": "migrat(?:es?|ing|ions?)",
    "push": "push(?:es|ing)?",
    "deploy": "deploy(?:s|ing|ments?)?",
    "delete": "delet(?:es?|ing|ions?)",
}


def read_actions(statement: Statement, text: str) -> tuple[Action, ...]:
    actions: list[Action] = []
    for part in split(text, _THEN) or [text]:
        action = _action(part)
        if action is None:
            raise statement.unknown("an action", _ACTION_FORMS, part)
        if actions and actions[-1].kind in ("stop", "warn"):
            statement.warn(f"{quoted(part)} comes after the loop has stopped. Put it before the stop.")
        else:
            actions.append(action)
    statement.count(str(len(actions)), "a rule's actions", MAX_STEPS)
    return tuple(actions)


def _action(text: str) -> Action | None:
    for kind, form in _ACTIONS.items():
        if found := match(form, text):
            return Action(kind, unquoted(found[1]) if found.lastindex else None)
    return None


def read_cycle(statement: Statement) -> tuple[str, ...] | None:
    if not (text := statement.value("(?:then )?each cycle")):
        return None
    steps = tuple(step.lower() for step in split(text, rf"{_THEN}|\band\b"))
    for step in steps:
        if step not in ("plan", "act", "observe"):
            raise statement.unknown("a step of a cycle", ("plan", "act", "observe"), step)
    statement.count(str(len(steps)), "a cycle's steps", MAX_STEPS)
    return steps


def read_classes(statement: Statement, text: str, *, grants: bool) -> frozenset[str]:
    """A grant must be just a class, as "edits to the docs" would grant more than it says."""
    classes = set[str]()
    unknown = []
    for item in split(text, r",|\b(?:and|or)\b") or [text]:
        around = "(?:all |any |file )?(?:{})(?: files)?" if grants else r".*?\b(?:{})\b.*"
        named = {name for name, form in _CLASSES.items() if match(around.format(form), item)}
        classes |= named
        unknown += [] if named else [item]
    if unknown:
        effect = "it grants nothing" if grants else "nobody is asked about it"
        statement.warn(
            f"{quoted(', '.join(unknown))} is no permission, so {effect}. Use {', '.join(_CLASSES)}."
        )
    return frozenset(classes)
