"""The pair that the last plan boundary gave the main thread, and how it is kept for a resume."""

import json
from typing import NamedTuple

from effortwise.app import session_memory
from effortwise.hosts.claude_code.settings import read_object
from effortwise.policy.vocabulary import EFFORTS, Pair, same_model
from effortwise.support.files import write_atomically

FILE, FORMAT = "plan-phase.json", 1
PLANNER, WORKER = "planner", "worker"


class Phase(NamedTuple):
    role: str | None = None
    pair: Pair = Pair()
    replaces: Pair = Pair()  # the host's own pair when the phase began

    def changes(self, host: Pair) -> Pair:
        """What to send instead of the host's pair.

        When the host itself has moved since the boundary, for a skill's pin or a fallback model, it wins.
        """
        if self.replaces.model and not same_model(host.model, self.replaces.model):
            return Pair()
        model, effort = self.pair
        has_moved = self.replaces.effort and host.effort and host.effort != self.replaces.effort
        return Pair(
            None if is_running(model, host.model) else model,
            None if has_moved or effort == host.effort else effort,
        )

    def over(self, host: Pair) -> Pair:
        model, effort = self.changes(host)
        return Pair(model or host.model, effort or host.effort)


def is_running(wanted: str | None, running: str | None) -> bool:
    """An alias of the running family is no change: it would cost the session its version or its `[1m]`."""
    return wanted is None or wanted == running or (wanted.isalpha() and same_model(wanted, running))


def save(session_id: str, phase: Phase) -> None:
    text = json.dumps({"format": FORMAT, **phase._asdict()})
    write_atomically(session_memory.path_of(session_id, FILE), text, 0o600)


def saved(session_id: str) -> Phase:
    kept = read_object(session_memory.path_of(session_id, FILE, create=False))
    if kept.get("format") != FORMAT or kept.get("role") not in (PLANNER, WORKER):
        return Phase()
    return Phase(kept["role"], _pair(kept.get("pair")), _pair(kept.get("replaces")))


def _pair(kept: object) -> Pair:
    match kept:
        case [str() | None as model, effort] if effort is None or effort in EFFORTS:
            return Pair(model, effort)
    return Pair()
