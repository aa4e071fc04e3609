"""The request and reply of each service. A reply of another shape raises msgspec.DecodeError."""

import json
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import msgspec

from effortwise.classifiers.answers import Answers
from effortwise.classifiers.questions import QUESTIONS, Inquiry
from effortwise.policy.types import Answer


class _Choice(msgspec.Struct):
    type: Literal["choice", "refusal"] = "choice"
    choice: str | None = None
    confidence: float | None = None

    def answer(self, odds: dict[str, float] | None) -> Answer | None:
        return None if self.type == "refusal" else Answer(odds or None, self.choice, self.confidence)


class _SystemOneChoice(_Choice):
    probabilities: dict[str, float] | None = None


class _SystemOneReply(msgspec.Struct):
    answers: dict[str, _SystemOneChoice]


class _Odds(msgspec.Struct):
    value: str
    probability: float


class _DecisionsChoice(_Choice):
    name: str | None = None
    probabilities: list[_Odds] | None = None


class _DecisionsReply(msgspec.Struct):
    answers: list[_DecisionsChoice]


def _system_one_request(model: str, asked: Inquiry) -> dict[str, Any]:
    questions = {
        name: {
            "type": "choice",
            "instructions": QUESTIONS[name].instructions,
            "criteria": QUESTIONS[name].options,
        }
        for name in asked.questions
    }
    return {"model": model, "state": asked.evidence, "questions": questions}


def _system_one_answers(body: bytes) -> Answers:
    reply = msgspec.json.decode(body, type=_SystemOneReply)
    return {name: one.answer(one.probabilities) for name, one in reply.answers.items()}


def _decisions_request(model: str, asked: Inquiry) -> dict[str, Any]:
    questions = [
        {
            "type": "choice",
            "name": name,
            "instructions": QUESTIONS[name].instructions,
            "choices": [
                {"value": value, "description": text} for value, text in QUESTIONS[name].options.items()
            ],
        }
        for name in asked.questions
    ]
    return {"model": model, "input": json.dumps(asked.evidence, ensure_ascii=False), "questions": questions}


def _decisions_answers(body: bytes) -> Answers:
    reply = msgspec.json.decode(body, type=_DecisionsReply)
    if any(one.type == "refusal" and one.name is None for one in reply.answers):
        return dict.fromkeys(QUESTIONS)
    return {
        one.name or "": one.answer({odds.value: odds.probability for odds in one.probabilities or ()})
        for one in reply.answers
    }


class Format(NamedTuple):
    request: Callable[[str, Inquiry], dict[str, Any]]
    answers: Callable[[bytes], Answers]


FORMATS = {
    "systemone": Format(_system_one_request, _system_one_answers),
    "openai-decisions": Format(_decisions_request, _decisions_answers),
}
