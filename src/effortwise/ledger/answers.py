"""The threads and spends of a range of time, from the stored sums wherever they are exact."""

from bisect import bisect_right
from collections.abc import Mapping
from operator import attrgetter, itemgetter

from effortwise.ledger.book import Book, Head
from effortwise.ledger.days import DAY, day_name
from effortwise.ledger.rollup import Sum, roll_up
from effortwise.ledger.types import Spend, Thread
from effortwise.pricing.rates import Tokens


def threads_and_spends(book: Book, since: float, until: float) -> tuple[dict[int, Thread], list[Spend]]:
    """`since` is included and `until` is not. A thread with no call or failure between them is left out."""
    mains = {(head.host, head.session): head for head in book.heads.values() if not head.name}
    threads, spends = {}, []
    # Ids follow the order in which workers finished, and a sum of dollars must not.
    for head in sorted(book.heads.values(), key=attrgetter("host", "session", "name")):
        own = _spends(book, head, head.rollup.sums, since, until)
        if own is None:
            sums = roll_up(book.calls(head), book.days, since, until).sums
            own = _spends(book, head, sums, since, until) or []
        times = head.rollup.failures
        failures = sum(since <= time < until for time in times) if times else 0
        if own or failures:
            threads[head.id] = _thread(head, failures, mains)
            spends += own
    return threads, spends


def _spends(book: Book, head: Head, sums: list[Sum], since: float, until: float) -> list[Spend] | None:
    """None if midnight or an end of the range falls inside one of the sums."""
    spends = []
    day_of = book.days.number
    for one in sums:
        first, last = one.first, one.last
        if last < since or first >= until:
            continue
        day = day_of(first)
        if first < since or last >= until or day_of(last) != day:
            return None
        spends.append(
            Spend(
                head.id,
                day_name(day),
                day_name(int(first // DAY)),
                first,
                one.model,
                one.effort,
                one.provider,
                one.fast,
                one.advisor,
                one.prompt_size,
                one.calls,
                one.incomplete_calls,
                Tokens(one.input, one.output, one.cache_write_5m, one.cache_write_1h, one.cache_read),
                one.after_idle,
                one.after_switch,
            )
        )
    return spends


def _thread(head: Head, failures: int, mains: Mapping[tuple[str, str], Head]) -> Thread:
    facts = head.facts
    parent = facts.parent_model, facts.parent_effort
    main = mains.get((head.host, head.session)) if head.name else None
    if main and not facts.parent_model:
        parent = _pair_at_start(main, head)
    return Thread(
        head.id,
        head.host,
        head.session,
        (main and main.facts.project) or facts.project,  # a job may work in a worktree of its own
        facts.kind or ("agent" if head.name else "main"),
        facts.agent_id,
        facts.tool_use_id,
        facts.agent,
        facts.workflow,
        facts.phase,
        facts.work_class or facts.likely_class,
        facts.decider_after,
        facts.has_schema,
        facts.asked_model,
        facts.asked_effort,
        *parent,
        failures,
        head.rollup.pairs[0] if head.rollup.pairs else None,
    )


def _pair_at_start(main: Head, job: Head) -> tuple[str | None, str | None]:
    started = job.rollup.sums[0].first if job.rollup.sums else job.rollup.failures[0]
    place = bisect_right(main.rollup.pairs, started, key=itemgetter(0))
    return main.rollup.pairs[place - 1][1:] if place else (None, None)
