"""The ways to group spend, and the totals of a group."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from effortwise.app.audit.priced import Priced
from effortwise.ledger.types import Spend, Thread
from effortwise.pricing.rates import Tokens

Row = dict[str, Any]

MAIN = "main"
PERSON = "person"  # a view that only exports have
UNKNOWN = "unknown"  # the logs do not say
NONE = "none"  # it does not apply, as a phase outside a workflow


class ByThread(NamedTuple):
    key: Callable[[Thread], str]


class BySpend(NamedTuple):
    key: Callable[[Spend], str]
    by_date: bool = False  # otherwise the dearest row comes first


def agent_of(thread: Thread) -> str:
    return thread.agent or (UNKNOWN if thread.kind == "agent" else thread.kind)


def work_class_of(thread: Thread) -> str:
    return MAIN if thread.kind == MAIN else thread.work_class or "unclear"


def _outside_workflow(thread: Thread) -> str:
    return UNKNOWN if thread.kind == "workflow" else NONE


VIEWS: dict[str, ByThread | BySpend] = {
    "agent": ByThread(agent_of),
    "model": BySpend(lambda spend: spend.model or UNKNOWN),
    "effort": BySpend(lambda spend: spend.effort or UNKNOWN),
    "class": ByThread(work_class_of),
    "workflow": ByThread(lambda thread: thread.workflow or _outside_workflow(thread)),
    "phase": ByThread(lambda thread: thread.phase or _outside_workflow(thread)),
    "session": ByThread(lambda thread: thread.session or UNKNOWN),
    "project": ByThread(lambda thread: thread.project or UNKNOWN),
    "host": ByThread(lambda thread: thread.host),
    "day": BySpend(lambda spend: spend.day or UNKNOWN, by_date=True),
}
SPLIT = ByThread(lambda thread: MAIN if thread.kind == MAIN else "subagents")


def totals(rows: Sequence[Priced], failures: int | None, whole: float | None = None) -> Row:
    """The sums of a group. Its share is of `whole` dollars, or else of its own."""
    spends = [row.spend for row in rows]
    tokens = Tokens(*map(sum, zip(*(spend.tokens for spend in spends), strict=True)))
    dollars = [row.usd for row in rows if row.usd is not None]
    usd = round(sum(dollars, 0.0), 10) if dollars or not rows else None
    whole = whole or usd
    return {
        "calls": sum(spend.calls for spend in spends),
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "cache_write_tokens": tokens.cache_write_5m + tokens.cache_write_1h,
        "cache_write_1h_tokens": tokens.cache_write_1h,
        "cache_read_tokens": tokens.cache_read,
        "usd": usd,
        "share": round(usd / whole, 10) if usd is not None and whole else None,
        "unpriced_calls": sum(row.spend.calls for row in rows if row.usd is None),
        "incomplete_calls": sum(spend.incomplete_calls for spend in spends),
        "failures": failures,
    }


def grouped(
    view: ByThread | BySpend, rows: Sequence[Priced], threads: Iterable[Thread], whole: float | None
) -> list[Row]:
    groups = defaultdict[str, list[Priced]](list)
    if isinstance(view, BySpend):
        for row in rows:
            groups[view.key(row.spend)].append(row)
        # Failures are known by thread, so they have no model, effort or day.
        table = [{"key": key, **totals(groups[key], None, whole)} for key in sorted(groups)]
        return table if view.by_date else dearest_first(table)
    for row in rows:
        groups[view.key(row.thread)].append(row)
    failures = defaultdict[str, int](int)
    for thread in threads:
        if thread.failures:
            failures[view.key(thread)] += thread.failures
    return dearest_first(
        {"key": key, **totals(groups[key], failures[key], whole)} for key in {*groups, *failures}
    )


def dearest_first(table: Iterable[Row]) -> list[Row]:
    return sorted(table, key=lambda row: (-(row["usd"] or 0), -row["calls"], row["key"]))
