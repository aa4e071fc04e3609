"""The session's own small model as a classifier. It gives a label, and no probabilities."""

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

from effortwise.classifiers.answers import Answers
from effortwise.classifiers.questions import QUESTIONS, Inquiry
from effortwise.policy.types import Answer


class Prompt(NamedTuple):
    text: str
    labels: tuple[str, ...]


# The host's part: (prompts by question, model or "", seconds) -> labels by question. It may raise Failure.
Labeller = Callable[[Mapping[str, Prompt], str, float], Mapping[str, str | None]]


def ask(labeller: Labeller, model: str, asked: Inquiry, seconds: float) -> Answers:
    labels = labeller({name: _prompt(name, asked) for name in asked.questions}, model, seconds)
    return {name: Answer(choice=label) for name, label in labels.items()}


def _prompt(name: str, asked: Inquiry) -> Prompt:
    instructions, options = QUESTIONS[name]
    meanings = "\n".join(f"{label}: {meaning}" for label, meaning in options.items())
    evidence = json.dumps(asked.evidence, ensure_ascii=False)
    return Prompt(f"{instructions}\n\n{meanings}\n\nEvidence: {evidence}", tuple(options))
