"""What goes into a run, what it tells while it runs, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from effortwise.policy.vocabulary import Pair
from effortwise.pricing.rates import Tokens

Ending = Literal[
    "done",
    "tries",
    "cost-cap",
    "stuck",
    "blocked",
    "rejected",
    "failed",
    "rate-limit",
    "error",
    "interrupted",
]


@dataclass(frozen=True)
class Options:
    model: Pair = field(default_factory=Pair)  # --model: above everything, a ladder included
    max_cost: float | None = 20.0  # None lifts the cap
    ladder: tuple[Pair, ...] = ()
    fresh: bool = False
    autonomy: str = "semi-auto"
    wait: bool = False  # for a rate limit to reset
    check_timeout: float = 600.0
    resume: bool = True


class Person(Protocol):
    """None means that nobody is there, and then a gate is not passed. One question is asked at a time."""

    async def confirm(self, question: str) -> bool | None: ...

    async def ask(self, question: str) -> str | None: ...


class LoopStarted(Struct, frozen=True):
    loop: str  # in every event, the loop's name: parallel stages interleave
    goal: str


class TryStarted(Struct, frozen=True):
    loop: str
    number: int


class PhaseStarted(Struct, frozen=True):
    loop: str
    phase: str
    tier: str
    pair: Pair


class Activity(Struct, frozen=True):
    loop: str
    text: str  # a tool call, or a check that is starting


class PhaseEnded(Struct, frozen=True):
    loop: str
    phase: str
    status: str  # a runner's Outcome.status
    text: str
    usd: float
    seconds: float


class Checked(Struct, frozen=True):
    loop: str
    check: str  # in the file's words
    passed: bool
    output: str


class LoopEnded(Struct, frozen=True):
    loop: str
    outcome: Ending
    message: str


class Notice(Struct, frozen=True):
    text: str


class Spent(Struct, frozen=True):
    usd: float  # so far, an earlier part of a resumed run included


Event = LoopStarted | TryStarted | PhaseStarted | Activity | PhaseEnded | Checked | LoopEnded | Notice | Spent
Watcher = Callable[[Event], None]


@dataclass
class TierUse:
    calls: int = 0  # phases
    requests: int = 0
    tokens: Tokens = field(default_factory=lambda: Tokens(*[0] * len(Tokens._fields)))
    usd: float = 0.0  # of the priced requests
    unpriced: int = 0  # requests
    models: list[str] = field(default_factory=list)  # as served
    phases: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    outcome: Ending
    tries: int
    usd: float
    tiers: Mapping[str, TierUse]  # always has fast and strong
    message: str = ""
    resets_at: float | None = None
    attempts_kept: tuple[Path, ...] = ()
    earlier_usd: float = 0.0  # the part of `usd` that was spent before this run resumed
