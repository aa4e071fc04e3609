"""The session's decisions so far, and how much of them to show as they are made."""

import time
from collections import Counter, deque

from effortwise.app.engine.session import Session
from effortwise.app.notices import advice_line, choice_line
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair
from effortwise.support.text import printable

LATEST = 10
BURST_SECONDS = 30


class Tally:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.latest: deque[tuple[Job, Decision, Pair]] = deque(maxlen=LATEST)
        self._counts: Counter[Pair] = Counter()
        self._last_seen: dict[object, float] = {}

    def add(self, job: Job, decision: Decision, applied: Pair) -> None:
        self.latest.append((job, decision, applied))
        self._counts[decision.wanted if any(applied) else Pair()] += 1
        line = choice_line(job, decision, applied) or advice_line(job, decision)
        # A fan-out gets one line; the status line counts the rest.
        kind, now = (job.agent, job.phase, decision.wanted), time.monotonic()
        if line and now - self._last_seen.get(kind, -BURST_SECONDS) >= BURST_SECONDS:
            self._session.say(line)
        self._last_seen[kind] = now

    def status(self) -> str:
        counts = [
            f"{n} on {pair}" if any(pair) else f"{n} unchanged" for pair, n in self._counts.most_common(4)
        ]
        return printable(f"subagents: {' · '.join(counts)}") if counts else ""
