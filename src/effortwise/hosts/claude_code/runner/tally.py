"""One conversation's requests, told to the meter so that they add up to the client's own totals.

The stream has final counts only for the main thread. It shows a subagent's request before its output is
counted, and a side request (compaction, a page's summary) not at all. The totals supply the rest.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from uuid import uuid4

from effortwise.hosts.claude_code.settings import table
from effortwise.loop.runner import Meter, Request
from effortwise.policy.vocabulary import same_model
from effortwise.pricing.model_ids import plain_claude, without_options
from effortwise.pricing.rates import Tokens

Json = Mapping[str, Any]


class Tally:
    def __init__(self, meter: Meter) -> None:
        self.stopped = False
        self._meter = meter
        self._requests: dict[str, Request] = {}  # by message id
        self._unfinished: set[str] = set()  # requests whose output only the totals have so far
        self._unseen: list[str] = []  # requests known only from the totals

    def saw(self, message_id: str, model: str, usage: Json, *, final: bool = False) -> None:
        tokens = _streamed(usage)
        known = self._requests.get(message_id)
        if known is None:
            known = self._claim(model, tokens) or Request(message_id, model, Tokens())
            self._unfinished.add(message_id)
        tokens = _larger(known.tokens, tokens)
        if final and message_id in self._unfinished and "output_tokens" in usage:
            self._unfinished.remove(message_id)
            tokens = tokens._replace(output=usage["output_tokens"])  # it may have carried another's
        fast = known.fast or usage.get("speed") == "fast"
        self._tell(message_id, replace(known, tokens=tokens, fast=fast))

    def settle(self, model_usage: Mapping[str, Json]) -> None:
        """Account for whatever the client's totals have beyond the requests so far."""
        for model, usage in model_usage.items():
            mine = [key for key, r in self._requests.items() if _total_of(r.model, model_usage) == model]
            total, counted = _totalled(usage), _sum(self._requests[key].tokens for key in mine)
            # The latest unfinished one, else the latest: at its own budget the client makes up a last event.
            carrier = max(reversed(mine), key=lambda key: key in self._unfinished, default=None)
            if total.prompt > counted.prompt:
                self._unseen.append(key := f"side_{uuid4().hex}")
                self._tell(key, Request(key, model, _excess(total, counted)))
            # With a request in flight the totals are behind, and can only show that output is missing.
            elif carrier and (total.output > counted.output or total.prompt == counted.prompt):
                known = self._requests[carrier]
                output = max(known.tokens.output + total.output - counted.output, 0)
                self._tell(carrier, replace(known, tokens=known.tokens._replace(output=output)))

    def ask_again(self) -> None:
        """A parallel stage may have spent the rest since the meter last answered."""
        if self._requests:
            self._tell(*next(reversed(self._requests.items())))

    def _claim(self, model: str, tokens: Tokens) -> Request | None:
        """The totals can run ahead of the stream, so a request may be counted already."""
        for key in self._unseen:
            request = self._requests[key]
            if request.tokens.prompt == tokens.prompt and same_model(request.model, model):
                self._unseen.remove(key)
                return self._requests.pop(key)
        return None

    def _tell(self, key: str, request: Request) -> None:
        self._requests[key] = request
        if not self._meter(request):
            self.stopped = True


def _total_of(model: str, totals: Mapping[str, Json]) -> str:
    """Totals go by the id that was asked for, and a provider or gateway may answer under another."""

    def plain(name: str) -> str:
        return plain_claude(without_options(name)) or without_options(name)

    return max(totals, key=lambda name: (name == model, plain(name) == plain(model), same_model(name, model)))


def _streamed(usage: Json) -> Tokens:
    written = usage.get("cache_creation_input_tokens")
    for_an_hour = table(usage, "cache_creation").get("ephemeral_1h_input_tokens")
    read = usage.get("cache_read_input_tokens")
    return _tokens(usage.get("input_tokens"), usage.get("output_tokens"), written, for_an_hour, read)


def _totalled(usage: Json) -> Tokens:
    kinds = ("cacheCreationInputTokens", "cacheCreationEphemeral1hInputTokens", "cacheReadInputTokens")
    return _tokens(*map(usage.get, ("inputTokens", "outputTokens", *kinds)))


def _tokens(*counts: int | None) -> Tokens:
    fresh, output, written, for_an_hour, read = (count or 0 for count in counts)
    return Tokens(fresh, output, max(written - for_an_hour, 0), for_an_hour, read)


def _sum(many: Iterable[Tokens]) -> Tokens:
    return Tokens(*map(sum, zip(Tokens(), *many, strict=True)))


def _excess(one: Tokens, other: Tokens) -> Tokens:
    return Tokens(*(max(a - b, 0) for a, b in zip(one, other, strict=True)))


def _larger(known: Tokens, new: Tokens) -> Tokens:
    """A request's last event repeats its cache writes without saying how long they last."""
    larger = Tokens(*map(max, known, new))
    written = max(known.cache_write_5m + known.cache_write_1h, new.cache_write_5m + new.cache_write_1h)
    return larger._replace(cache_write_5m=written - larger.cache_write_1h)
