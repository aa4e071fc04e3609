"""From a classifier's answer to a model and an effort: the theta rule."""

from collections.abc import Sequence
from math import isfinite

from effortwise.policy.types import Answer
from effortwise.policy.vocabulary import MODELS

# Weakest first.
TIERS = ("fast", "balanced", "strong", "premium")
TIER_OF = dict(zip(MODELS, TIERS, strict=True))
LEVELS = ("low", "medium", "high", "xhigh")
_RELAXED, _TIGHT = 0.5, 0.85
_WEIGHTS = {"none": 0.0, "caution": 0.5, "critical": 1.0}


def theta(pressure: str) -> float:
    return _RELAXED + (_TIGHT - _RELAXED) * _WEIGHTS[pressure]


def pick(answer: Answer, options: Sequence[str], pressure: str) -> str | None:
    """The strongest option that is, with those above it, at least as likely as theta. None if it names none."""
    odds = {name: p for name, p in (answer.probabilities or {}).items() if name in options and isfinite(p)}
    if not odds:
        if answer.choice not in options or answer.choice is None:
            return None
        if answer.confidence is None:  # a bare label has no odds for theta to raise, so it steps down
            return options[max(options.index(answer.choice) - (pressure == "critical"), 0)]
        odds = {answer.choice: answer.confidence}
    total = 0.0
    for option in reversed(options):
        total += min(max(odds.get(option, 0), 0), 1)
        if total >= theta(pressure) - 1e-9:
            return option
    return options[0]
