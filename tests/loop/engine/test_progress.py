import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from helpers.scripted_loop import STOP, ScriptedRunner, fixes_at, loop, prepare, program, run

from effortwise.loop.engine.progress import Progress
from effortwise.loop.engine.types import PhaseStarted
from effortwise.loop.program import Check, Pipeline
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError

BIG, ACT = Pair("big"), ("act", "observe")
FIRST = loop("first", checks=(Check("passes", "true", 1),), cycle=ACT)
SECOND = loop("second", cycle=ACT)


def pipeline(first=FIRST):
    return Pipeline("p", ((first,), (SECOND,)))


def interrupt_the_second_stage():
    def watcher(event):
        if isinstance(event, PhaseStarted) and event.loop == "second":
            asyncio.current_task().cancel()

    started = prepare(pipeline(), watcher=watcher, model=BIG)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(started.execute())
    return started.result()


def test_an_interrupted_run_resumes_with_its_summaries_and_spend_then_starts_anew():
    result = interrupt_the_second_stage()
    assert (result.outcome, result.usd) == ("interrupted", pytest.approx(1))
    runner = ScriptedRunner(act=fixes_at(1))
    result = run(pipeline(replace(FIRST, line=40)), runner, model=BIG)
    assert (result.outcome, result.tries, result.usd, result.earlier_usd) == pytest.approx(("done", 2, 2, 1))
    assert len(runner.tasks) == 1 and "goal of first): done\nact reply 1" in runner.tasks[0].prompt
    assert run(pipeline(), model=BIG).earlier_usd == 0


def test_a_changed_stage_reruns():
    interrupt_the_second_stage()
    runner = ScriptedRunner(act=fixes_at(1))
    run(pipeline(replace(FIRST, goal="another")), runner)
    assert len(runner.tasks) == 2


def test_the_cap_counts_what_was_spent_and_the_rung_is_kept():
    ladder = (Pair("big", "low"), Pair("big", "high"))
    assert run(SECOND, ladder=ladder, max_cost=1.5).outcome == "cost-cap"
    runner = ScriptedRunner(act=fixes_at(1))
    assert (run(SECOND, runner, ladder=ladder, max_cost=1.5).outcome, runner.tasks) == ("cost-cap", [])
    assert run(SECOND, runner, ladder=ladder, max_cost=9).outcome == "done"
    assert [task.pair for task in runner.tasks] == [ladder[1]]


def test_a_run_that_failed_for_good_starts_anew():
    for _ in range(2):
        result = run(replace(SECOND, on_fail=(STOP,)))
        assert (result.outcome, result.tries, result.earlier_usd) == ("failed", 1, 0)


def test_a_second_run_is_refused_while_the_first_holds_the_lock():
    with Progress(program(FIRST)), pytest.raises(InputError, match="already running"):
        run(FIRST)


def test_newer_or_damaged_progress_is_named_and_left_alone():
    run(FIRST)
    path = Progress(program(FIRST)).path
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer"):
        run(FIRST)
    path.write_text("damaged " * 100)
    with pytest.raises(InputError, match="Delete it"):
        run(FIRST)
