import time

import pytest
from helpers.scripted_loop import ScriptedRunner, fixes_at, loop, prepare, program, run

from effortwise.loop.engine import session
from effortwise.loop.program import Flow, Models, Pipeline, Step
from effortwise.loop.runner import Outcome
from effortwise.policy.vocabulary import Pair

BIG = Pair("big")


@pytest.mark.parametrize("requests", [1, 100])
def test_the_cap_stops_between_phases_and_inside_one(requests):
    runner = ScriptedRunner(requests, act=fixes_at(99))
    result = run(loop(), runner, model=BIG, max_cost=5)
    assert (result.outcome, result.usd, runner.served) == ("cost-cap", pytest.approx(5), 5)
    assert runner.tasks[-1].usd_left == pytest.approx(5 if requests > 1 else 1)


def test_parallel_stages_share_the_cap():
    runner = ScriptedRunner(100)
    result = run(Pipeline("p", ((loop("a"), loop("b")),)), runner, model=BIG, max_cost=5)
    assert (result.outcome, result.usd, runner.served) == ("cost-cap", pytest.approx(6), 6)


def test_a_childs_lower_cap_holds_also_on_resume():
    flow = Flow("f", (Step("child", program(loop(), file="child.loop", max_cost=2), 1),))
    for served in (2, 0):
        runner = ScriptedRunner(100)
        result = run(flow, runner, model=BIG)
        assert (result.outcome, runner.served) == ("cost-cap", served) and "child.loop" in result.message


def test_an_unpriced_request_stops_only_a_capped_run():
    runner = ScriptedRunner(act=fixes_at(1))
    assert (run(loop(), runner, model=Pair("mystery")).outcome, runner.served) == ("error", 1)
    result = run(loop(), runner, model=Pair("mystery"), max_cost=None, resume=False)
    assert (result.outcome, result.tiers["strong"].unpriced) == ("done", 1)


def test_refusals_cover_children_rungs_and_permissions():
    child = program(loop(models=Models(ladder=(BIG, Pair("mystery"))), ask_before=frozenset({"deploy"})))
    flow = Flow("f", (Step("child", child, 1),))
    host, price = prepare(flow).refusals()
    assert host == "no deploys here" and "mystery" in price
    assert prepare(flow, max_cost=None).refusals() == [host]


def test_a_rate_limit_stops_with_its_reset_time_or_waits(monkeypatch):
    monkeypatch.setattr(session, "FIRST_PAUSE", 0)
    reset = time.time()

    def act(task, count):
        return Outcome("rate-limit", "", resets_at=reset) if count == 1 else fixes_at(1)(task, count)

    result = run(loop(), ScriptedRunner(act=act))
    assert (result.outcome, result.resets_at) == ("rate-limit", reset)
    result = run(loop(), ScriptedRunner(act=act), wait=True)
    assert (result.outcome, result.tries) == ("done", 1)
