"""One loop's way to the model: its pairs, its permissions and its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from effortwise.loop.engine.pairs import pair_of, tier_of
from effortwise.loop.engine.prompts import Notes
from effortwise.loop.engine.scope import Scope
from effortwise.loop.engine.session import Session
from effortwise.loop.engine.types import Notice
from effortwise.loop.program import Loop
from effortwise.loop.runner import Outcome, Task

CHANGING_PHASES = ("act", "also")
# No rule can tell these from other commands, so a higher autonomy tier would walk past the person's no.
_ANY_COMMAND = frozenset({"migrate", "deploy"})


class Copy(NamedTuple):
    folder: Path
    variables: Mapping[str, str]


@dataclass
class Agent:
    session: Session
    scope: Scope
    loop: Loop
    notes: Notes
    copy: Copy | None = None  # of a fresh attempt
    usd: float = 0.0
    _withheld: frozenset[str] | None = None

    async def call(self, phase: str, prompt: str, skill: str | None = None) -> Outcome:
        loop, options = self.loop, self.session.options
        allowed, autonomy = frozenset[str](), options.autonomy
        if phase in CHANGING_PHASES:
            allowed = (loop.allowed | loop.ask_before) - await self.withheld()
            if await self.withheld() & _ANY_COMMAND:
                autonomy = "semi-auto"
        pair = pair_of(loop, phase, options, self.notes.rung)
        skills = (skill,) if skill else loop.skills
        task = Task(
            phase,
            prompt,
            pair,
            self.folder,
            allowed,
            skills,
            autonomy,
            self.scope.sandbox,
            variables=self.variables,
        )
        outcome, usd = await self.session.call(loop.name, tier_of(loop, phase), task, self.scope.caps)
        self.usd += usd
        return outcome

    @property
    def folder(self) -> Path:
        return self.copy.folder if self.copy else self.scope.folder

    @property
    def variables(self) -> Mapping[str, str]:
        return self.copy.variables if self.copy else self.scope.variables

    def save(self) -> None:
        self.session.progress.save({f"notes {self.scope.address}": self.notes, "totals": self.session.totals})

    async def withheld(self) -> frozenset[str]:
        """The `ask me before` classes that the person did not grant. They are asked once."""
        if self._withheld is None:
            name, refused = self.loop.name, []
            for kind in sorted(self.loop.ask_before):
                if not await self.session.confirm(f'May the agent {kind} in "{name}"?'):
                    refused.append(kind)
            if refused:
                self.session.tell(Notice(f'"{name}" goes on without leave to {" or ".join(refused)}.'))
            if _ANY_COMMAND.intersection(refused) and self.session.options.autonomy != "semi-auto":
                self.session.tell(Notice(f'To hold that, "{name}" runs as semi-auto.'))
            self._withheld = frozenset(refused)
        return self._withheld
