"""Which `when` or `after` rule follows a try."""

from typing import NamedTuple

from effortwise.loop.engine.types import Ending
from effortwise.loop.program import MAX_TRIES, Action, Loop

_STOP = (Action("stop"),)


class Rule(NamedTuple):
    actions: tuple[Action, ...]
    outcome: Ending  # if it stops

    @property
    def stop(self) -> Action | None:
        stops = [action for action in self.actions if action.kind in ("stop", "warn")]
        return next((action for action in stops if action.text), stops[0]) if stops else None

    @property
    def asks(self) -> bool:
        return any(action.kind == "ask" for action in self.actions)


def rule_after(loop: Loop, tries: int, *, passed: bool, blocked: bool) -> Rule:
    """By priority: blocked, `after N tries`, pass, fail. A last try that passes is still a success."""
    limit = max((count for count in loop.after_tries if count <= tries), default=None)
    late = Rule(() if limit is None else loop.after_tries[limit], "tries")
    if blocked and loop.on_blocked:
        return Rule(loop.on_blocked, "blocked")
    if passed:
        return Rule(_STOP if late.stop or tries >= MAX_TRIES else loop.on_pass or _STOP, "done")
    if late.actions:
        return late
    if blocked:  # a fail rule would only pay to hear the same again
        return Rule(_STOP, "blocked")
    return Rule(loop.on_fail, "failed")
