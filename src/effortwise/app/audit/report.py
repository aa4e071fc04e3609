"""An audit as plain JSON data, which the terminal, CSV and HTML all show.

totals    T
by        the name of the view in `rows`
rows      [{"key", ...T}], dearest first; days in order
views     {name: rows} for every view, in the order of VIEWS; only with `all_views`
split     rows with the keys "main" and "subagents", each only if it has spend
drift, findings, what_if    see `review`
profile   the one in force
range     {"since", "until": ISO times or None, "zone", "first_day", "last_day": with calls, or None}
unpriced_models    ids, the most called first
notes     [{"kind": "unpriced" | "incomplete" | "failures" | "skipped" | "policy" | "ledger", "text"}]

T is {"calls", "input_tokens", "output_tokens", "cache_write_tokens", "cache_write_1h_tokens",
"cache_read_tokens", "usd", "share", "unpriced_calls", "incomplete_calls", "failures"}. `usd` is None where
no call has a price, `share` (0 to 1) where either amount is unknown, and `failures` by model, effort and day.
Keys and ids are a stranger's text.
"""

import json
import os
from collections import Counter
from typing import TYPE_CHECKING, Any

from effortwise.app.audit.daily import daily
from effortwise.app.audit.priced import Priced, priced
from effortwise.app.audit.review import review
from effortwise.app.audit.time_range import TimeRange
from effortwise.app.audit.views import SPLIT, UNKNOWN, VIEWS, Row, grouped, totals
from effortwise.config.layers import Config, load, user_file
from effortwise.policy.types import Policy
from effortwise.pricing.prices import Prices
from effortwise.support.errors import InputError
from effortwise.support.text import counted, printable

if TYPE_CHECKING:
    from effortwise.app.audit.history import History

Report = dict[str, Any]

# The kinds of notes that are about files, not about the calls.
WARNINGS = ("policy", "ledger", "exports", "skipped")


def usable_config(cwd: str) -> Config:
    """The policy in force, or as much of it as can be read: a broken file must not hide the spend."""
    try:
        return load(cwd)
    except InputError as error:
        problem = str(error)
    try:
        config, instead = load(os.path.expanduser("~")), "your own policy without the project's"
    except InputError:
        config, instead = Config(Policy(), cwd, (), (), {}), "the built-in policy and prices"
    return config._replace(warnings=(f"{problem} Until that is fixed, the audit uses {instead}.",))


def build_report(
    history: "History", config: Config, period: TimeRange, by: str = "agent", *, all_views: bool = False
) -> Report:
    prices, threads = Prices(config.prices), history.threads.values()
    rows = priced(history.spends, history.threads, prices)
    whole = totals(rows, sum(thread.failures for thread in threads))
    views = {
        name: grouped(VIEWS[name], rows, threads, whole["usd"]) for name in (VIEWS if all_views else [by])
    }
    reviewed, unpriced = review(rows, config, prices), _unpriced_models(rows)
    days = {spend.day for spend in history.spends if spend.day}
    return {
        "totals": whole,
        "by": by,
        "rows": views[by],
        **({"views": views, "daily": daily(rows)} if all_views else {}),
        "split": grouped(SPLIT, rows, threads, whole["usd"]),
        "drift": reviewed.drift,
        "findings": reviewed.findings,
        "what_if": reviewed.what_if,
        "profile": config.policy.profile,
        "range": {
            **period.described(),
            "first_day": min(days, default=None),
            "last_day": max(days, default=None),
        },
        "unpriced_models": unpriced,
        "notes": _notes(whole, unpriced, history, config),
    }


def incomplete_note(whole: Row) -> str:
    count = whole["incomplete_calls"]
    calls = f"{counted(count, 'call')} ({count / max(whole['calls'], count):.1%})"
    return f"{calls} had no final usage, so the dollars are a lower bound."


def _unpriced_models(rows: list[Priced]) -> list[str]:
    calls = Counter[str]()
    for row in rows:
        if row.usd is None:
            calls[_price_name(row.spend.model, fast=row.spend.fast)] += row.spend.calls
    return [model for model, _ in calls.most_common()]


def _price_name(model: str, *, fast: bool) -> str:
    return f"{model.removesuffix('-fast')}-fast" if fast else model or UNKNOWN


def _notes(whole: Row, unpriced: list[str], history: "History", config: Config) -> list[dict[str, str]]:
    notes = [("policy", warning) for warning in config.warnings]
    notes += [("ledger", warning) for warning in history.warnings]
    if unpriced:
        notes.append(("unpriced", _unpriced_note(whole["unpriced_calls"], unpriced)))
    if whole["incomplete_calls"]:
        notes.append(("incomplete", incomplete_note(whole)))
    if count := whole["failures"]:
        notes.append(("failures", f"{counted(count, 'request')} failed, as on a rate limit, at no cost."))
    if history.skipped_note:
        notes.append(("skipped", history.skipped_note))
    return [{"kind": kind, "text": text} for kind, text in notes]


def _unpriced_note(calls: int, models: list[str]) -> str:
    named = ", ".join(printable(model, 40) for model in models[:3])
    more = f" and {len(models) - 3} more" if models[3:] else ""
    return (
        f"The dollars leave out {counted(calls, 'unpriced call')}: {named}{more}. "
        f'Add [prices.{json.dumps(models[0], ensure_ascii=False)}] with like = "<model>", '
        f"or input and output rates, to {user_file()}"
    )
