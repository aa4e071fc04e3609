"""Rules for a model or an effort as somebody wrote it, in a script or an agent file."""

import re
from collections.abc import Iterator

from effortwise.app.lint.findings import ERROR, WARNING
from effortwise.policy.efforts import version
from effortwise.policy.vocabulary import EFFORTS, INHERIT, MODELS, family
from effortwise.support.errors import suggestion
from effortwise.support.text import printable

Complaint = tuple[str, str, str]  # rule, severity, message

_ALIASES = (*MODELS, INHERIT, "best", "default", "opusplan")
_FULL_ID = re.compile(r"[\w.:/@-]*claude-[\w.:/@-]+")


def quoted(value: object) -> str:
    return f'"{printable(str(value), 60)}"'


def model_complaints(model: str, gateway: bool) -> Iterator[Complaint]:
    """Behind a `gateway`, any name may be a model."""
    name = model.strip().lower().removesuffix("[1m]")
    if name in _ALIASES or name.startswith("arn:"):
        return
    if family(name) and _FULL_ID.fullmatch(name) and version(name):
        advice = f'Write "{family(name)}", which follows new releases.'
        yield "dated-model", WARNING, f"{quoted(model)} names one release, which will be retired. {advice}"
    elif not gateway:
        advice = suggestion(family(name) or name, MODELS)
        yield "invalid-model", ERROR, f"{quoted(model)} is no Claude model, so the request fails. {advice}"


def invalid_effort(effort: object) -> Complaint:
    message = f"{quoted(effort)} is not an effort, so it is ignored. {suggestion(effort, EFFORTS)}"
    return "invalid-effort", ERROR, message
