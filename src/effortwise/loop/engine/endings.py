"""The two ways in which work ends."""

from typing import NamedTuple

from effortwise.loop.engine.types import Ending


class End(NamedTuple):
    """How a loop, pipeline or flow ended for good."""

    outcome: Ending
    message: str = ""
    summary: str = ""  # what the next step is told

    @property
    def is_done(self) -> bool:
        return self.outcome == "done"


class Halt(Exception):
    """The whole run stops here, and can be resumed."""

    def __init__(self, outcome: Ending, message: str, resets_at: float | None = None) -> None:
        super().__init__(message)
        self.outcome, self.message, self.resets_at = outcome, message, resets_at


class Unmet(Exception):
    """A hook or a person ended this loop for good."""

    def __init__(self, outcome: Ending, message: str) -> None:
        super().__init__(message)
        self.end = End(outcome, message)
