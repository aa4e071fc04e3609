"""The classifiers outside a session, where only those reached over HTTP can answer."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from effortwise.classifiers.chain import Chain, prepare
from effortwise.classifiers.questions import inquiry
from effortwise.classifiers.settings import SESSION, settings_from
from effortwise.config.layers import Config
from effortwise.policy.decision import open_questions
from effortwise.policy.types import Job
from effortwise.support.errors import InputError

AT_ONCE = 16


class Classifier:
    def __init__(self, config: Config, tell: Callable[[str], None]) -> None:
        self._policy, self._settings = config.policy, settings_from(config.values)
        self._backends = [backend for backend in self._settings.backends if backend.name != SESSION]
        if not self._backends:
            raise InputError(
                "--classify needs the systemone or openai-decisions classifier, and neither is on. "
                'See "effortwise classifier --help".'
            )
        self._tell, self._told, self._telling = tell, set[str](), Lock()
        self._chain = Chain(self._tell_once)
        prepare(self._backends)

    def judged(self, job: Job) -> Job:
        asked = inquiry(open_questions(job, self._policy), {"task": job.prompt or job.label})
        if asked is None:
            return job
        ends = time.monotonic() + self._settings.deadline_ms() / 1000
        return job._replace(judgement=self._chain.ask(self._backends, asked, ends))

    def all_judged(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """Concurrently, and in order."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            yield from pool.map(self.judged, jobs)

    def _tell_once(self, line: str) -> None:
        with self._telling:
            if line not in self._told:
                self._told.add(line)
                self._tell(line)
