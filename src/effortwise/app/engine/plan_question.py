"""What the person is asked when an approved plan would change the main thread's pair."""

from typing import NamedTuple

from effortwise.app.engine.plan_phase import is_running
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.efforts import clamp, supported_efforts
from effortwise.policy.glm import is_glm
from effortwise.policy.vocabulary import EFFORTS, Pair, family
from effortwise.pricing.rates import price_day

MOST_OPTIONS = 4  # that the host's dialog takes
GLM_LEVELS = ("low", "max")


class Question(NamedTuple):
    text: str
    options: dict[str, Pair]  # by label, the recommendation first

    def chosen(self, reply: str) -> Pair | None:
        """The pair for a label, or for a level that was typed instead."""
        if reply in self.options:
            return self.options[reply]
        model, level = next(iter(self.options.values())).model, reply.strip().lower()
        return Pair(model, clamp(level, supported_efforts(model))) if level in EFFORTS else None


def named(pair: Pair) -> str:
    effort = pair.effort if supported_efforts(pair.model) else None
    return "/".join(filter(None, (family(pair.model) or pair.model, effort)))


def question(running: Pair, worker: Pair, cost: str, *, is_level_pinned: bool) -> Question:
    levels = GLM_LEVELS if is_glm(worker.model) else supported_efforts(worker.model)
    levels = () if is_level_pinned else levels
    middle = levels.index(worker.effort) if worker.effort in levels else 0
    nearest = sorted(levels, key=lambda level: abs(levels.index(level) - middle))
    others = [pair for level in nearest if (pair := Pair(worker.model, level)) not in (worker, running)]
    options = {
        f"{named(worker)} (recommended)": worker,
        **{named(pair): pair for pair in others[: MOST_OPTIONS - 2]},
        f"Stay on {named(running)}": running,
    }
    return Question(f"{cost} Which pair does the work?".lstrip(), options)


def switch_cost(session: Session, before: str | None, after: str | None, cache: Message | None) -> str:
    """What it costs that `after` cannot read the prompt cache of `before`. Empty if nothing is lost."""
    if after is None or is_running(after, before) or not cache or not cache.get("recacheTokens"):
        return ""
    name, count = family(after) or after, cache["recacheTokens"]
    if not cache.get("isWarm"):
        return f"The cache is cold already, so switching to {name} loses nothing."
    from effortwise.pricing.prices import Prices, Tokens

    written = Tokens(cache_write_1h=count) if cache.get("ttl") == "1h" else Tokens(cache_write_5m=count)
    prices, today = Prices(session.config.prices), price_day()
    usd = prices.cost(after, written, today)
    price = "at a price that is not known" if usd is None else f"about ${max(usd, 0.01):.2f} at API prices"
    return f"Switching to {name} caches {count:,} tokens again, {price}."
