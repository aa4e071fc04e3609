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
        self._counts: Counter[str] = Counter()
        self._last_seen: dict[object, float] = {}

    def add(self, job: Job, decision: Decision, applied: Pair) -> None:
        self.latest.append((job, decision, applied))
        if decision.deny:
            self._counts["refused"] += 1
            return
        self._counts[f"on {decision.wanted}" if any(applied) and any(decision.wanted) else "unchanged"] += 1
        line = choice_line(job, decision, applied) or advice_line(job, decision)
        # A fan-out gets one line; the status line counts the rest.
        kind, now = (job.agent, job.phase, decision.wanted), time.monotonic()
        if line and now - self._last_seen.get(kind, -BURST_SECONDS) >= BURST_SECONDS:
            self._session.say(line)
        self._last_seen[kind] = now

    def status(self) -> str:
        counts = " · ".join(f"{count} {outcome}" for outcome, count in self._counts.most_common(4))
        return printable(f"subagents: {counts}") if counts else ""
