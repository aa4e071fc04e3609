import pytest

from effortwise.policy.decision import decide, open_questions
from effortwise.policy.judged import LEVELS, pick
from effortwise.policy.types import Answer, Job, Judgement, Policy
from effortwise.policy.vocabulary import PRESSURES

SEARCH = Job(agent="Explore", session_model="sonnet", session_effort="medium")


def odds(*values):
    return Answer(dict(zip(LEVELS, values, strict=True)))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (odds(0.10, 0.30, 0.40, 0.20), "high medium medium"),
        (odds(0.05, 0.10, 0.35, 0.50), "xhigh high high"),
        (odds(0.20, 0.25, 0.30, 0.25), "high medium low"),
        (odds(0.40, 0.05, 0.10, 0.45), "high low low"),
        (odds(0.25, 0.25, 0.25, 0.25), "high medium low"),
        (Answer(choice="high", confidence=0.80), "high high low"),
        (Answer(choice="high", confidence=0.45), "low low low"),
        (Answer(choice="high"), "high high medium"),
    ],
)
def test_pressure_raises_the_bar_for_a_stronger_level(answer, expected):
    assert [pick(answer, LEVELS, pressure) for pressure in PRESSURES] == expected.split()


def test_only_a_classifier_goes_above_the_session():
    decision = decide(
        SEARCH._replace(judgement=Judgement(Answer(choice="strong"), Answer(choice="high"))), Policy()
    )
    assert (decision.model, decision.effort) == ("opus", "high")


def test_a_question_without_a_usable_answer_falls_to_the_class():
    decision = decide(
        SEARCH._replace(judgement=Judgement(Answer(choice="?"), Answer(choice="high"))), Policy()
    )
    assert (decision.model, decision.model_choice.source, decision.effort) == ("sonnet", "class", "high")


def test_never_holds_for_a_classifier():
    job = SEARCH._replace(judgement=Judgement(Answer(choice="fast")))
    assert decide(job, Policy(never=frozenset({"haiku"}))).model == "sonnet"


@pytest.mark.parametrize(
    ("changes", "asked"),
    [
        ({}, ("tier", "effort")),
        ({"pinned_model": "opus"}, ("effort",)),
        ({"effort": "low"}, ("tier",)),
        ({"model": "claude-haiku-4-5"}, ()),
        ({"agent": "Plan"}, ()),
        ({"agent": "manager-git"}, ()),
        ({"fork": True}, ()),
    ],
)
def test_only_open_fields_are_asked_about(changes, asked):
    assert open_questions(SEARCH._replace(**changes), Policy()) == asked
    assert open_questions(SEARCH._replace(**changes), Policy(auto=False)) == ()
