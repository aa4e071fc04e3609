"""Tries each classifier once, in order, under one deadline."""

import time
from collections.abc import Callable, Sequence

from effortwise.classifiers import session_model
from effortwise.classifiers.answers import Answers, judgement
from effortwise.classifiers.failures import CANCELLED, NO_KEY, Cause, Failure
from effortwise.classifiers.questions import Inquiry
from effortwise.classifiers.session_model import Labeller
from effortwise.classifiers.settings import SESSION, Backend
from effortwise.policy.types import Judgement


class Chain:
    """Remembers which classifiers are cooling down. Threads may share one."""

    def __init__(self, tell: Callable[[str], None], clock: Callable[[], float] = time.monotonic) -> None:
        """`tell` gets a line for a person about each failure."""
        self._tell, self._clock = tell, clock
        self._rests_until: dict[Backend, float] = {}

    def ready(self, backends: Sequence[Backend]) -> list[Backend]:
        for backend in backends:
            if backend.lacks_key() and not self._rests(backend):
                self._failed(backend, NO_KEY)
        return [backend for backend in backends if not self._rests(backend)]

    def ask(
        self, backends: Sequence[Backend], asked: Inquiry, ends: float, labeller: Labeller | None = None
    ) -> Judgement | None:
        """`ends` is a time on the clock. The session's model is passed over if there is no `labeller`."""
        ready = [backend for backend in self.ready(backends) if labeller or backend.name != SESSION]
        for position, backend in enumerate(ready):
            # An equal share of what is left, so that one that hangs leaves the next a chance.
            seconds = max(ends - self._clock(), 0) / (len(ready) - position)
            if not seconds and backend.name != SESSION:  # the session's labels may be in already
                return None
            try:
                return judgement(asked, _answers(backend, asked, seconds, labeller))
            except Failure as failure:
                self._failed(backend, failure.cause)
                if not failure.cause.moves_on:
                    break
        return None

    def _rests(self, backend: Backend) -> bool:
        return backend in self._rests_until and self._clock() < self._rests_until[backend]

    def _failed(self, backend: Backend, cause: Cause) -> None:
        if cause.rest_seconds:
            self._rests_until[backend] = self._clock() + cause.rest_seconds
        if cause != CANCELLED:
            advice = f"Set {backend.key_variable}." if cause == NO_KEY else 'See "effortwise classifier".'
            fallback = "Where no classifier answers, the work class applies."
            self._tell(f"The {backend.name} classifier {cause.words}. {fallback} {advice}")


def prepare(backends: Sequence[Backend]) -> None:
    """Loads the HTTP library if it will be needed, so that this is not taken out of a deadline."""
    if any(backend.name != SESSION and backend.key() for backend in backends):
        import effortwise.classifiers.service  # noqa: F401


def _answers(backend: Backend, asked: Inquiry, seconds: float, labeller: Labeller | None) -> Answers:
    if labeller and backend.name == SESSION:
        return session_model.ask(labeller, backend.model, asked, seconds)
    from effortwise.classifiers import service

    return service.ask(backend, asked, seconds)
