"""What the engine needs of a host: one phase, run as one fresh conversation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from effortwise.loop.program import Sandbox
from effortwise.policy.vocabulary import Pair
from effortwise.pricing.rates import Tokens


@dataclass(frozen=True)
class Task:
    phase: str  # plan, act, reflect, also or judge; only act and also may change anything
    prompt: str
    pair: Pair  # an open field is the host's default
    folder: Path
    allowed: frozenset[str] = frozenset()  # edit, migrate, push, deploy, delete
    skills: tuple[str, ...] = ()
    autonomy: str = "semi-auto"  # or automatic, or fully-autonomous
    sandbox: Sandbox | None = None
    usd_left: float | None = None  # handed down, for a host that can hold a cap itself
    variables: Mapping[str, str] = field(default_factory=dict)  # so that its commands use a copy's code


@dataclass(frozen=True)
class Request:
    """One model request of a phase, its subagents' included. The same `id` comes again as its counts grow."""

    id: str
    model: str
    tokens: Tokens
    fast: bool = False
    provider: str | None = None


@dataclass(frozen=True)
class Outcome:
    status: Literal["done", "blocked", "stopped", "rate-limit", "error"]
    text: str  # the final reply, or what went wrong
    tool_calls: tuple[str, ...] = ()  # a line each, for a judge of the trajectory
    resets_at: float | None = None  # of a rate limit, in epoch seconds


# Told of each request as soon as it is known. False means: make no further request, and return "stopped".
Meter = Callable[[Request], bool]
Activity = Callable[[str], None]  # a line for the live view, such as a tool call


class Runner(Protocol):
    HOST: str

    def model_id(self, model: str | None, folder: Path) -> str | None:
        """The id that this alias, or the host's default, will run as; None if that cannot be told yet."""

    def refusals(self, task: Task) -> list[str]:
        """Why the host cannot honour this task's permissions, autonomy or sandbox. Asked before anything runs."""

    async def run(self, task: Task, meter: Meter, activity: Activity) -> Outcome:
        """Cancelling this ends the client and all its processes."""
