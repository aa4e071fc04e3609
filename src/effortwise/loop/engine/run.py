"""One run of one program: the engine's entry point."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from effortwise.loop.engine.endings import End, Halt
from effortwise.loop.engine.meter import Cap, Totals
from effortwise.loop.engine.programs import run_program
from effortwise.loop.engine.progress import Progress
from effortwise.loop.engine.refusals import refusals
from effortwise.loop.engine.scope import Scope
from effortwise.loop.engine.session import Session
from effortwise.loop.engine.types import Notice, Options, Person, Result, Spent, Watcher
from effortwise.loop.program import Program
from effortwise.loop.runner import Runner
from effortwise.loop.tree import fingerprint
from effortwise.pricing.prices import Prices
from effortwise.support.errors import InputError


@dataclass
class Run:
    program: Program
    options: Options
    runner: Runner
    prices: Prices
    person: Person
    watcher: Watcher
    _totals: Totals = field(default_factory=Totals, init=False)
    _end: End = field(default=End("interrupted", "Interrupted. Run again to resume."), init=False)
    _resets_at: float | None = field(default=None, init=False)
    _earlier_usd: float = field(default=0.0, init=False)

    def refusals(self) -> list[str]:
        is_capped = self.options.max_cost is not None
        found = refusals(Scope.of(self.program), self.options, self.runner, self.prices, is_capped)
        return list(dict.fromkeys(found))

    async def execute(self) -> Result:
        """Bad input, such as a missing data file, raises InputError. The progress is kept, as for a Halt."""
        try:
            with Progress(self.program) as progress:
                self._take_up(progress)
                self._end = await self._run(progress)
                progress.clear()
                self._tidy()
        except Halt as halt:
            self._end, self._resets_at = End(halt.outcome, halt.message), halt.resets_at
        except Exception as error:
            self._end = End("error", str(error))
            raise
        return self.result()

    def result(self) -> Result:
        """Valid at any time, also after an exception or a cancellation."""
        totals, end = self._totals, self._end
        kept = tuple(map(Path, totals.kept))
        return Result(
            end.outcome,
            totals.tries,
            totals.usd,
            totals.tiers,
            end.message,
            self._resets_at,
            kept,
            self._earlier_usd,
        )

    def _take_up(self, progress: Progress) -> None:
        if not self.options.resume:
            progress.clear()
        elif totals := progress.get("totals", Totals):
            self._totals, self._earlier_usd = totals, totals.usd
            self.watcher(Notice(f"Resuming an unfinished run, which has spent ${totals.usd:,.2f}."))
            self.watcher(Spent(totals.usd))

    def _tidy(self) -> None:
        if not self._totals.kept:
            shutil.rmtree(self._totals.folder, ignore_errors=True)

    async def _run(self, progress: Progress) -> End:
        scope, limit = Scope.of(self.program), self.options.max_cost
        if limit is not None:
            scope = replace(scope, caps=(Cap("spent", limit, self._totals.usd),))
        session = Session(
            self.options, self.runner, self.prices, self.person, self.watcher, progress, self._totals
        )
        left_as = progress.get("tree", str)
        session.tree_has_changed = left_as is not None and left_as != fingerprint(self.program.folder)
        try:
            return await run_program(session, scope)
        except BaseException:  # this run can be resumed
            with suppress(InputError, OSError):
                progress.save({"tree": fingerprint(self.program.folder)})
            raise
