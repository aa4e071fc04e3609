"""A session's quota: what the mod reports, the pressure on each choice, and what the person is told."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from effortwise.app.engine.session import Session
from effortwise.app.quota_words import UNTOUCHED, cause, effect, usage
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.hosts.claude_code.quota import account_store, from_mod, may_bypass_subscription
from effortwise.pricing.rates import price_day
from effortwise.quota.account import DISABLED, NOT_APPLICABLE, Pressure, assess, look, observed
from effortwise.quota.limits import Limits, limit_files, load_limits
from effortwise.quota.readings import Reading
from effortwise.support.files import stamp

LARGE_CONTEXT = 50_000  # tokens; below it a cold cache costs cents


class QuotaWatch:
    """No method raises: a job runs as it would with no pressure."""

    def __init__(self, session: Session, clock: Callable[[], float] = time.time) -> None:
        self._session, self._clock, self._store = session, clock, account_store()
        self._last: Message | None = None
        self._report: list[Reading] | None = None  # None until the session's first response
        self._told: dict[str, str] = {}
        self._root: str | None = None
        self._files: list[str] = []
        self._stamps: list[object] = []
        self._loaded = Limits()

    def observe(self, reading: Message | None) -> None:
        with self._failing_quietly():
            if not reading or reading == self._last or reading.get("rateLimits") is None:
                return
            if not self._limits().enabled:
                return
            at, now, was_unmetered = reading["at"] / 1000, self._clock(), self._is_unmetered()
            self._last, self._report = reading, []
            self._report = report = from_mod(reading["rateLimits"], at)
            if report:
                self._store.change(lambda account: (observed(account, report, now), None))
            elif self._is_unmetered() and not was_unmetered:
                self._store.change(lambda account: (account._replace(unmetered_at=at), None))

    def pressure(self, model: str | None = None) -> str:
        """One assessment, of the shared windows and, for a fixed model, its family's."""
        with self._failing_quietly():
            limits, now = self._limits(), self._clock()
            pressure = self._obstacle(limits) or self._store.change(
                lambda account: assess(account, model, now, limits)
            )
            if pressure.tier != self._told.get(pressure.target, "none"):
                self._told[pressure.target] = pressure.tier
                self._session.say(self._notice(pressure, now))
            return pressure.tier
        return "none"

    def status(self) -> str:
        with self._failing_quietly():
            limits, now = self._limits(), self._clock()
            pressure = self._obstacle(limits) or look(self._store.read(), None, now, limits)
            if pressure.state == "ready":
                readings = [window.reading for window in pressure.windows]
                text = "; ".join(usage(one, now) for one in sorted(readings, key=lambda r: r.length or 0))
                return f"quota {text}" if pressure.tier == "none" else f"quota {pressure.tier}: {text}"
            if pressure.state != "unavailable" or self._last is None:
                return ""
            return f"quota unknown: {pressure.why}"
        return "quota unknown"

    def cache_cold(self, message: Message) -> None:
        with self._failing_quietly():
            if (message.get("tokens") or 0) >= LARGE_CONTEXT:
                # The same context goes cold only once.
                topic = f"cold {self._session.id} {message['tokens']}"
                self._session.say_once(self._cold_notice(message), topic)

    def _is_unmetered(self) -> bool:
        return self._last is not None and not self._last["rateLimits"]

    def _obstacle(self, limits: Limits) -> Pressure | None:
        """What keeps the account's readings from applying to this session, if anything does."""
        if not limits.enabled:
            return DISABLED
        if self._last is not None:
            if self._is_unmetered():
                return NOT_APPLICABLE
            return None if self._report else Pressure("unavailable", "the host's reading makes no sense")
        if self._store.read().is_unmetered or may_bypass_subscription(self._session.host.settings):
            return Pressure("unavailable", "this session has had no reading yet")
        return None

    def _limits(self) -> Limits:
        if self._root != self._session.root:
            self._root, self._files, self._stamps = self._session.root, limit_files(self._session.root), []
        stamps: list[object] = [stamp(path) for path in self._files]
        if stamps != self._stamps:
            (self._loaded, warnings), self._stamps = load_limits(self._files), stamps
            for warning in warnings:
                self._session.say_once(warning)
        return self._loaded

    def _notice(self, pressure: Pressure, now: float) -> str:
        if pressure.state != "ready":
            return f"Quota no longer presses, as {pressure.why}. New jobs get their usual pairs."
        if pressure.tier == "none":
            return "Quota pressure is over. New jobs get their usual pairs."
        changes = effect(self._session.config.policy, self._session.host, pressure.tier)
        if not pressure.windows[0].reading.shared:
            changes = f"New jobs that are fixed on {pressure.target} may get a lower effort."
        promise = f" {UNTOUCHED}" if pressure.tier == "critical" else ""
        return f"Quota {pressure.tier}: {cause(pressure.windows[0], now)}. {changes}{promise}"

    def _cold_notice(self, message: Message) -> str:
        from effortwise.pricing.prices import Prices, Tokens

        count, model = int(message["tokens"]), message.get("model") or "this model"
        # A resume does not say the cache's lifetime. The host asks for an hour on a subscription.
        ttl = message.get("ttl") or ("5m" if self._obstacle(Limits()) else "1h")
        written = Tokens(cache_write_1h=count) if ttl == "1h" else Tokens(cache_write_5m=count)
        prices, day = (
            Prices(self._session.config.prices),
            price_day(self._clock()),
        )
        fast = self._session.host.settings.get("fastMode") is True and "opus" in model
        cold, warm = (prices.cost(model, t, day, fast=fast) for t in (written, Tokens(cache_read=count)))
        if cold is None:
            cost = f"at a cost that is not known, as {model} has no price under [prices]"
        else:
            cost = f"about ${cold:.2f} at API prices" + (f" instead of ${warm:.2f}" if warm else "")
        return (
            f"The prompt cache has expired. Your next message sends {count:,} tokens again, {cost}. "
            "For a new task, /clear avoids that."
        )

    @contextmanager
    def _failing_quietly(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            line = f'Quota cannot be followed ({error!r}), so jobs get their usual pairs. Run "effortwise doctor".'
            self._session.say_once(line, topic="quota failed")
