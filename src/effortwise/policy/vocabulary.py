"""The names of profiles, models, efforts and classes, and how they compare."""

from functools import lru_cache
from typing import NamedTuple

PROFILES = ("high", "medium", "low")
MODES = ("observe", "route", "block")
PRESSURES = ("none", "caution", "critical")
WORK_CLASSES = ("collect", "sweep", "review", "build", "decide", "unclear")
# Weakest first.
MODELS = ("haiku", "sonnet", "opus", "fable")
EFFORTS = ("low", "medium", "high", "xhigh", "max")
INHERIT = "inherit"


class Pair(NamedTuple):
    """A model and an effort. None leaves that field open."""

    model: str | None = None
    effort: str | None = None

    def __str__(self) -> str:
        return f"{self.model or INHERIT}/{self.effort or INHERIT}" if any(self) else INHERIT


@lru_cache(maxsize=256)
def family(model: str | None) -> str | None:
    """`opus` for `claude-opus-5-6`, `Opus[1m]` or a Bedrock id; None for a model of no known family."""
    words = "".join(c if c.isalpha() else " " for c in (model or "").lower()).split()
    return next((word for word in words if word in MODELS), None)


@lru_cache(maxsize=256)
def same_model(one: str | None, other: str | None) -> bool:
    return (family(one) or (one or "").lower()) == (family(other) or (other or "").lower())


@lru_cache(maxsize=256)
def model_above(one: str | None, other: str | None) -> bool:
    """Whether `one` is known to be of a stronger family than `other`."""
    first, second = family(one), family(other)
    return first is not None and second is not None and MODELS.index(first) > MODELS.index(second)


def effort_above(one: str | None, other: str | None) -> bool:
    """Whether `one` is known to be a higher effort than `other`."""
    return one in EFFORTS and other in EFFORTS and EFFORTS.index(one) > EFFORTS.index(other)


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern
