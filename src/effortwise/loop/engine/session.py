"""What all the loops of one run share: the host, the meter, the person and the saved progress."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from effortwise.loop.engine.endings import Halt
from effortwise.loop.engine.meter import Cap, Tab, Totals, unpriced
from effortwise.loop.engine.progress import Progress
from effortwise.loop.engine.types import (
    Activity,
    Notice,
    Options,
    Person,
    PhaseEnded,
    PhaseStarted,
    Spent,
    Watcher,
)
from effortwise.loop.runner import Outcome, Request, Runner, Task
from effortwise.pricing.prices import Prices
from effortwise.support.text import well_formed

FIRST_PAUSE, LONGEST_PAUSE = 1.0, 300.0  # seconds past a reset time, which may be unknown or wrong


@dataclass
class Session:
    options: Options
    runner: Runner
    prices: Prices
    person: Person
    tell: Watcher
    progress: Progress
    totals: Totals
    one_question: asyncio.Lock = field(default_factory=asyncio.Lock)
    one_git_command: asyncio.Lock = field(default_factory=asyncio.Lock)
    tree_has_changed: bool = False  # since the run that this one resumes
    halt: Halt | None = None  # stops parallel stages too

    async def call(self, loop: str, tier: str, task: Task, caps: tuple[Cap, ...]) -> tuple[Outcome, float]:
        """Run one phase to its end, and say what it cost. Anything short of that halts the run."""
        usd, pause = 0.0, FIRST_PAUSE
        while True:
            outcome, cost = await self._metered(loop, tier, task, caps)
            usd += cost
            if self.halt and caps:
                raise self.halt
            if outcome.status in ("done", "blocked"):
                return outcome, usd
            if halt := self._obstacle(caps):
                raise halt
            if outcome.status == "stopped":  # by the host's own count of the cap that it was handed
                raise Halt(
                    "cost-cap", "The host stopped at the cap. Raise --max-cost and run again to resume."
                )
            if outcome.status == "error":
                raise Halt("error", f"The {task.phase} phase failed: {outcome.text}")
            limited = f"Rate limited{_until(outcome.resets_at)}."
            if not self.options.wait:
                raise Halt("rate-limit", f"{limited} Run again later to resume.", outcome.resets_at)
            self.tell(Notice(f"{limited} Waiting."))
            await asyncio.sleep(max((outcome.resets_at or 0) - time.time(), 0) + pause)
            pause = min(pause * 4, LONGEST_PAUSE)

    async def confirm(self, question: str) -> bool | None:
        async with self.one_question:
            return await self.person.confirm(question)

    async def ask(self, question: str) -> str | None:
        async with self.one_question:
            return await self.person.ask(question)

    async def approves(self, question: str) -> bool:
        """A human gate. With nobody there, the run halts in front of it."""
        answer = await self.confirm(question)
        if answer is None:
            raise nobody_there(question)
        return answer

    def _obstacle(self, caps: tuple[Cap, ...]) -> Halt | None:
        return self.halt or next(filter(None, (cap.reached() for cap in caps)), None)

    async def _metered(
        self, loop: str, tier: str, task: Task, caps: tuple[Cap, ...]
    ) -> tuple[Outcome, float]:
        if halt := self._obstacle(caps):
            raise halt
        use = self.totals.tiers[tier]
        use.calls += 1
        use.phases[task.phase] = use.phases.get(task.phase, 0) + 1
        tab = Tab(self.prices, use, caps)

        def meter(request: Request) -> bool:
            tab.add(request)
            if tab.unpriced_model and caps:
                self.halt = Halt("error", unpriced(tab.unpriced_model))
            self.progress.save({"totals": self.totals} | {cap.key: cap.spent for cap in caps})
            self.tell(Spent(self.totals.usd))
            return not self._obstacle(caps)

        self.tell(PhaseStarted(loop, task.phase, tier, task.pair))
        started = time.monotonic()
        task = replace(task, usd_left=min((cap.limit - cap.spent for cap in caps), default=None))
        outcome = await self.runner.run(task, meter, lambda text: self.tell(Activity(loop, text)))
        outcome = replace(outcome, text=well_formed(outcome.text))
        self.tell(
            PhaseEnded(loop, task.phase, outcome.status, outcome.text, tab.usd, time.monotonic() - started)
        )
        return outcome, tab.usd


def nobody_there(question: str) -> Halt:
    asked = question.strip().splitlines()[-1]
    return Halt("blocked", f'Nobody is there to answer "{asked}" Run again in a terminal to resume.')


def _until(resets_at: float | None) -> str:
    return time.strftime(" until %Y-%m-%d %H:%M %Z", time.localtime(resets_at)) if resets_at else ""
