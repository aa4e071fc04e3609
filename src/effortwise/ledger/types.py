"""What the ledger answers with. None of it is prompt text."""

from typing import NamedTuple

from effortwise.pricing.rates import Tokens


class Thread(NamedTuple):
    """One conversation: a session's main thread, or a job that it started."""

    id: int
    host: str  # claude, codex or pi
    session: str
    project: str | None  # the working folder
    kind: str  # main, agent, workflow or fork
    agent_id: str | None = None  # the host's, as in the decision log
    tool_use_id: str | None = None
    agent: str | None = None  # the agent's type
    workflow: str | None = None  # the script's name, else the run's id
    phase: str | None = None
    work_class: str | None = None  # read from its names and prompt when it was scanned
    decider_after: bool = False
    has_schema: bool = False
    asked_model: str | None = None  # the call's own arguments
    asked_effort: str | None = None
    parent_model: str | None = None  # the pair of the thread that started it, at that time
    parent_effort: str | None = None
    failures: int = 0  # errors that the host wrote in place of a reply, such as a rate limit
    began: tuple[float, str, str | None] | None = None  # its first call's time and pair, in any range


class Spend(NamedTuple):
    """Calls of one thread on one day that have the same pair and the same price tier under every model."""

    thread: int
    day: str  # in the zone that was asked for
    price_day: str  # in UTC
    started: float  # the first of these calls, in epoch seconds
    model: str
    effort: str | None  # None where it was not recorded
    provider: str | None
    fast: bool
    advisor: bool  # turns that another model took inside the thread's own requests
    prompt_size: int  # the largest of these calls', to pick the tier with
    calls: int
    incomplete_calls: int  # with no final usage, so their output is a lower bound
    tokens: Tokens
    # Tokens written to the cache again that the thread's previous call had there: (five-minute, one-hour).
    rebuilt_after_idle: tuple[int, int]
    rebuilt_after_switch: tuple[int, int]
