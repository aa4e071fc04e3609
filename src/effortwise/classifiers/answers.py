"""Checks what a classifier answered."""

from collections.abc import Mapping

from effortwise.classifiers.failures import MALFORMED, REFUSAL, Failure
from effortwise.classifiers.questions import QUESTIONS, Inquiry
from effortwise.policy.types import Answer, Judgement

_ROUNDING = 0.02  # four probabilities, each rounded to two places
_PLAN_ROUNDING = 0.001

Answers = Mapping[str, Answer | None]  # by question; None is a refusal


def judgement(asked: Inquiry, answers: Answers) -> Judgement:
    """An answer to a question that was not asked is dropped."""
    if any(name not in answers for name in asked.questions):
        raise Failure(MALFORMED)
    given = {name: answer for name in asked.questions if (answer := answers[name])}
    if not given:
        raise Failure(REFUSAL)
    if not all(_is_valid(answer, QUESTIONS[name].options, asked.plan) for name, answer in given.items()):
        raise Failure(MALFORMED)
    return Judgement(**given)


def _is_valid(answer: Answer, options: Mapping[str, str], plan: bool) -> bool:
    odds = answer.probabilities or {}
    if not all(0 <= share <= 1 for share in (*odds.values(), answer.confidence or 0)):
        return False
    if not odds:
        return answer.choice in options
    if plan:
        return odds.keys() == options.keys() and abs(sum(odds.values()) - 1) <= _PLAN_ROUNDING + 1e-9
    return odds.keys() <= options.keys() and 0 < sum(odds.values()) <= 1 + _ROUNDING
