"""The one error that a person is expected to see."""

from collections.abc import Iterable
from os import PathLike


class InputError(Exception):
    """Bad usage or bad input. The command line prints it and exits with 2."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


def suggestion(wrong: object, choices: Iterable[str]) -> str:
    """The sentence that follows a complaint about `wrong`: the nearest choice, or else all of them."""
    from difflib import get_close_matches

    by_folded = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(str(wrong)[:80].lower(), by_folded, n=1):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"Use one of: {', '.join(by_folded.values())}."
