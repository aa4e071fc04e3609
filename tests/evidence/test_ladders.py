from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from helpers.trials import EFFORTS, HEADER, brute_force, random_table, report, save, write
from pytest import approx

from effortwise.support.errors import InputError

LADDER = ["opus/low", "opus/medium", "opus/high"]
LOG = f"""{HEADER},fresh
a,r,opus,low,1,1,1,1
b,r,opus,low,1,0,1,1
b,r,opus,medium,2,0,2,1
b,r,opus,high,3,1,4,1
c,r,opus,low,1,0,1,1
c,r,opus,medium,2,1,2,1
c,r,opus,high,2,1,50,0
d,r,unpriced,low,1,1,,1
"""


@pytest.mark.parametrize("miss_rate", [0, 0.3, 1])
def test_every_ladder_equals_brute_force(miss_rate):
    table = random_table(1, tasks=6)
    path = save(table)
    for ladder in [("low",), ("high", "high"), *product(EFFORTS, repeat=3)]:
        found = report(path, ladder=[f"opus/{effort}" for effort in ladder], miss_rate=miss_rate)
        expected = np.mean([brute_force(table, task, ladder, miss_rate) for task in range(6)], axis=0)
        assert [found["solved"], found["usd"]] == approx(expected)


def test_the_fit_equals_choosing_by_brute_force_on_the_other_repos():
    table = random_table(2)  # with eight repos, each is a fold
    ladders = [ladder for size in (1, 2, 3) for ladder in combinations_with_replacement(EFFORTS, size)]
    outcomes = np.array([[brute_force(table, task, ladder, 0.25) for task in range(8)] for ladder in ladders])
    points = []
    for price in [*np.geomspace(5, 0.0005, 70), 0]:
        held_out = []
        for task in range(8):
            solved, usd = np.delete(outcomes, task, axis=1).mean(axis=1).T
            held_out.append(outcomes[np.lexsort((usd, (price * usd - solved).round(10)))[0], task])
        points.append(np.mean(held_out, axis=0))
    found = report(save(table), fit=True, miss_rate=0.25)
    curve = [(point["solved"], point["usd"]) for point in found["curve"]]
    same = np.isclose(np.array(curve)[:, None], points).all(axis=2)
    assert same.any(axis=0).all() and same.any(axis=1).all()


def test_a_fit_that_falls_short_claims_no_saving():
    rows = "".join(
        f"t{n},r{n},{model},high,1,{int(model == 'opus')},1\n" for n in range(6) for model in ("opus", "gpt")
    )
    found = report(write(f"{HEADER}\n{rows}"), fit=True, pool="gpt")
    assert [found[key] for key in ("solved", "usd", "saving", "times_cheaper", "cost_vs_retry")] == [None] * 5


def test_a_log_replays_the_ladder_that_was_run_and_claims_no_frontier():
    found = report(write(LOG), ladder=LADDER)
    assert (found["solved"], found["usd"], found["usd_interval"]) == (approx(1), approx(11 / 3), None)
    assert [row["frontier"] for row in found["configs"]] == [None] * 3
    assert [row["usd"] for row in found["continued"]] == [50]
    assert "from line 9" in found["notes"][0]


def test_a_rung_that_never_ran_on_a_task_gives_only_bounds():
    found = report(write(LOG), ladder=["opus/low", "opus/high"])
    assert (found["solved"], found["usd"], found["tasks_with_gaps"]) == (None, None, 1)
    assert found["bounds"] == {"solved": approx([2 / 3, 1]), "usd": [approx(7 / 3), None]}


def test_one_repo_cannot_be_cross_validated():
    with pytest.raises(InputError, match="two repositories"):
        report(write(LOG), fit=True)


def test_the_public_trials_give_the_published_ladder_table(shared_data):
    rows = report(shared_data / "deepswe-trials.csv", ladder=LADDER)["by_miss_rate"]
    assert [row["solved"] for row in rows] == approx([0.877, 0.844, 0.796, 0.724, 0.639], abs=0.001)
    assert [row["usd"] for row in rows] == approx([4.09, 3.75, 3.27, 2.60, 1.90], abs=0.01)
    assert rows[2]["gain_interval"] == approx([0.012, 0.093], abs=0.001)


@pytest.mark.parametrize(("pool", "saving", "against_retry"), [("all", 0.69, 0.58), ("claude", 0.62, 1)])
def test_a_fit_on_the_public_trials_matches_opus_high_for_less(shared_data, pool, saving, against_retry):
    found = report(shared_data / "deepswe-trials.csv", fit=True, miss_rate=0.25, pool=pool)
    assert found["baseline"]["config"] == "claude-opus-5/high"
    assert found["times_cheaper"] >= 2.5
    assert (found["saving"], found["cost_vs_retry"]) == approx((saving, against_retry), abs=0.005)


def test_a_retry_that_a_run_never_made_is_unknown():
    found = report(write(LOG), ladder=["opus/low", "opus/low"])
    assert (found["solved"], found["bounds"]["solved"]) == (None, approx([1 / 3, 1]))


def test_one_trial_a_task_gives_no_retry_control():
    found = report(save({key: trials[:1] for key, trials in random_table(2).items()}), fit=True)
    assert (found["retry_only"], found["cost_vs_retry"]) == (None, None)
    assert "cannot show what retrying gains" in found["notes"][-1]
