"""A loop's memory file: read before planning, and added to at the end."""

from pathlib import Path

from effortwise.pricing.rates import price_day
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

MAX_RECALLED = 8000
MAX_BYTES = 64 << 20


def recall(path: Path) -> str:
    """The newest entries, as a whole history would be paid for in every plan."""
    return (read_text(path, MAX_BYTES) or "")[-MAX_RECALLED:]


def remember(path: Path, goal: str, outcome: str, lesson: str) -> None:
    facts = {"goal": goal, "outcome": outcome, "lesson": lesson}
    lines = [
        f"## {price_day()}",
        *(f"- {name}: {' '.join(text.split())}" for name, text in facts.items() if text),
    ]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * bool(file.tell()) + "\n".join(lines) + "\n")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", path) from error
