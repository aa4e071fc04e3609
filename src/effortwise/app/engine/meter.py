"""What a session's subagents have cost, and how much of the user's budget that leaves."""

import json
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from effortwise.app import session_memory
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.mod_events import Message, tokens_used
from effortwise.policy.classes import SHORT_BUDGET
from effortwise.pricing.rates import price_day
from effortwise.support.files import append_line

if TYPE_CHECKING:
    from effortwise.pricing.prices import Prices

SESSION = ""  # in place of a run's id: all of the session's subagents
SPEND_FILE = "spend-1.jsonl"


class Request(NamedTuple):
    run: str
    day: str
    usage: Message
    fast: bool


class Meter:
    """Requests are priced only when a figure is needed, so a session with no budget never loads prices."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._session_id: str | None = None
        self._prices: Prices | None = None
        self._unpriced: list[Request] = []
        self._spent: Counter[str] = Counter()

    def add(self, run: str | None, usage: Message) -> None:
        self._follow_session()
        fast = self._session.host.settings.get("fastMode") is True and "opus" in usage["model"]
        request = Request(run or SESSION, price_day(), usage, fast)
        self._unpriced.append(request)
        if any(self._limits(run).values()):  # so that a restart or a resume gives nothing back
            append_line(session_memory.path_of(self._session.id, SPEND_FILE), json.dumps(request))

    def spent(self, run: str | None) -> float:
        self._follow_session()
        while self._unpriced:
            request = self._unpriced[-1]
            self._spent.update(dict.fromkeys({request.run, SESSION}, self._cost(request)))
            self._unpriced.pop()
        return self._spent[run or SESSION]

    def budget_left(self, run: str | None) -> float | None:
        """The share that is left of the tighter budget, or None with no budget."""
        shares = [self._share_left(scope, limit) for scope, limit in self._limits(run).items() if limit]
        return min(shares, default=None)

    def _limits(self, run: str | None) -> dict[str, float | None]:
        budget = self._session.config.policy.budget
        return {SESSION: budget.session_usd, **({run: budget.workflow_usd} if run else {})}

    def _share_left(self, scope: str, limit: float) -> float:
        spent = self.spent(scope)
        left = max(0.0, 1 - spent / limit)
        if left < SHORT_BUDGET and self._session.config.policy.mode != "observe":
            refused = (
                "all new agents"
                if self._session.config.policy.budget.hard
                else "new agents, but for deciders,"
            )
            effect = "cheaper pairs now apply" if left else f"{refused} are refused. Raise it under [budget]"
            whose = "This workflow" if scope else "This session's subagents"
            line = f"{whose} used ${spent:.2f} of a ${limit:.2f} budget: {effect}."
            self._session.say_once(line, topic=f"{scope} {limit} {bool(left)}")
        return left

    def _cost(self, request: Request) -> float:
        from effortwise.pricing.prices import Prices, Tokens

        self._prices = self._prices or Prices(self._session.config.prices)
        model, tokens = request.usage["model"], Tokens(*tokens_used(request.usage))
        rates = self._prices.rates(model, request.day, fast=request.fast)
        if rates and (cost := rates.cost(tokens)) is not None:
            return cost
        self._session.say_once(
            f"{model} has no price, so it counts at the dearest rate. Add it under [prices]."
        )
        return self._prices.dearest(request.day).cost(tokens) or 0.0

    def _follow_session(self) -> None:
        """Start from what the session spent in earlier processes. /clear starts a new session."""
        if self._session_id == self._session.id:
            return
        self._session_id, self._unpriced, self._spent = self._session.id, [], Counter()
        path = session_memory.path_of(self._session.id, SPEND_FILE, create=False)
        with suppress(OSError), open(path, "rb") as lines:
            for line in lines:
                with suppress(ValueError):  # a line cut short
                    self._unpriced.append(Request(*json.loads(line)))
