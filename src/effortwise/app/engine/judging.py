"""The classifiers in a session.

Only the mod can call the session's own model. When the chain reaches that one, the answer to `classify`
holds `prompts`, and the mod sends the message again with the `labels`. Nothing is kept in between.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from effortwise.app.engine.session import Session
from effortwise.classifiers import failures
from effortwise.classifiers.chain import Chain, prepare
from effortwise.classifiers.failures import Failure
from effortwise.classifiers.questions import Inquiry, inquiry
from effortwise.classifiers.session_model import Prompt
from effortwise.classifiers.settings import SESSION, settings_from
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.types import Answer, Judgement

_MOD_FAILURES = {"timeout": failures.TIMEOUT, "cancelled": failures.CANCELLED, "failed": failures.TRANSPORT}


class _NeedsLabels(Exception):
    def __init__(self, prompts: Mapping[str, Prompt], model: str, seconds: float) -> None:
        asked = {name: prompt._asdict() for name, prompt in prompts.items()}
        self.answer = {
            "prompts": asked,
            "options": {"model": model} if model else {},
            "waitMs": int(seconds * 1000),
        }


class Judging:
    def __init__(self, session: Session) -> None:
        self._session, self._chain = session, Chain(session.say_once)

    def request(
        self, questions: Sequence[str], evidence: Mapping[str, str | None], *, plan: bool = False
    ) -> dict[str, Any] | None:
        """For the mod's `judge`, or None if nobody can be asked. `evidence` has `task`, and may have `plan`."""
        settings = settings_from(self._session.config.values)
        if not settings.backends or not (asked := inquiry(questions, evidence, plan)):
            return None
        self._session.say_once(
            f'A classifier is on. {settings.disclosure()} "effortwise classifier off" stops that.'
        )
        if not self._chain.ready(settings.backends):
            return None
        return {"inquiry": asked._asdict(), "deadlineMs": settings.deadline_ms(plan)}

    def handle(self, message: Message) -> dict[str, Any]:
        if not self._session.root:  # the engine was restarted since the request
            return {}
        backends = settings_from(self._session.config.values).backends
        if "labels" in message:
            names = [backend.name for backend in backends]
            backends = backends[names.index(SESSION) :] if SESSION in names else ()

        def labeller(prompts: Mapping[str, Prompt], model: str, seconds: float) -> Mapping[str, str | None]:
            if "labels" not in message:
                raise _NeedsLabels(prompts, model, seconds)
            if message.get("failure"):
                raise Failure(_MOD_FAILURES[message["failure"]])
            return dict(message["labels"])

        prepare(backends)
        ends = message.get("ends") or time.monotonic() + message["deadlineMs"] / 1000
        try:
            judgement = self._chain.ask(backends, Inquiry(**message["inquiry"]), ends, labeller)
        except _NeedsLabels as need:
            return {**need.answer, "ends": ends}
        answers = judgement._asdict().items() if judgement else ()
        return {"judgement": {name: answer._asdict() for name, answer in answers if answer} or None}


def judgement_from(sent: Mapping[str, Any] | None) -> Judgement | None:
    """What `handle` answered, back from the mod."""
    return Judgement(**{name: Answer(**answer) for name, answer in sent.items()}) if sent else None
