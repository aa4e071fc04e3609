"""Which efforts a model has, and the nearest one that it has."""

from functools import lru_cache

from effortwise.policy.vocabulary import EFFORTS, effort_above, family

# Claude versions that lack a level. Later ones, the aliases and unknown ids have all five.
_LEVELS_SINCE = {
    "haiku": (((5, 0), EFFORTS),),
    "sonnet": (((5, 0), EFFORTS), ((4, 6), ("low", "medium", "high", "max"))),
    "opus": (
        ((4, 7), EFFORTS),
        ((4, 6), ("low", "medium", "high", "max")),
        ((4, 5), ("low", "medium", "high")),
    ),
}


def version(model: str) -> tuple[int, ...]:
    """(4, 5) for `claude-haiku-4-5-20251001`, (3, 7) for `claude-3-7-sonnet`, and () for an alias."""
    name = model.lower().rpartition("claude")[2].partition("[")[0].partition("@")[0]
    words = name.replace(".", "-").split("-")
    return tuple(int(word) for word in words if word.isdecimal() and len(word) <= 2)[:2]


@lru_cache(maxsize=256)
def supported_efforts(model: str | None) -> tuple[str, ...]:
    thresholds = _LEVELS_SINCE.get(family(model) or "")
    if not model or not thresholds or not version(model):
        return EFFORTS
    return next((levels for since, levels in thresholds if (*version(model), 0) >= since), ())


def default_effort(model: str) -> str:
    """What a subagent gets when it names no effort and is not on its parent's model."""
    release = version(model)
    if family(model) and (not release or release > (5,)):
        return "medium"
    return "xhigh" if release == (4, 7) else "high"


def clamp(effort: str, supported: tuple[str, ...]) -> str | None:
    """The nearest supported level at or below `effort`, else the lowest. A model without effort gets none."""
    if not supported:
        return None
    if effort in supported or effort not in EFFORTS:
        return effort
    return next((level for level in reversed(supported) if effort_above(effort, level)), supported[0])
