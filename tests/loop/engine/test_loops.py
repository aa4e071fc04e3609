import csv
from pathlib import Path

import pytest
from helpers.scripted_loop import FIXED, REFLECT, STOP, ScriptedPerson, ScriptedRunner, fixes_at, loop, run

from effortwise.loop.engine.pairs import pair_of
from effortwise.loop.engine.types import Options
from effortwise.loop.program import Action, Check, Models
from effortwise.policy.vocabulary import Pair
from effortwise.support.folders import data_folder

TIERS = Models({"fast": Pair("small", "low"), "strong": Pair("big", "high")})
LADDER = (Pair("small", "low"), Pair("big", "low"), Pair("big", "high"))
FAILS, PASSES = Check("passes", "false", 1), Check("passes", "true", 1)


def test_a_loop_fails_reflects_and_passes_with_each_phase_on_its_tier():
    runner = ScriptedRunner(act=fixes_at(2))
    result = run(loop(models=TIERS, on_fail=(REFLECT,), also=("tidy",)), runner)
    assert [(task.phase, task.pair.model) for task in runner.tasks] == [
        ("plan", "small"), ("act", "big"), ("reflect", "small"), ("plan", "small"), ("act", "big"), ("also", "small"),
    ]  # fmt: skip
    assert "reflect reply 1" in runner.of("plan")[1].prompt
    assert "plan reply 2" in runner.of("act")[1].prompt
    assert (result.outcome, result.tries, result.usd) == ("done", 2, pytest.approx(2.4))
    assert result.tiers["fast"].phases == {"plan": 2, "reflect": 1, "also": 1}
    assert (result.tiers["strong"].requests, result.tiers["strong"].tokens.output) == (2, 2000)


@pytest.mark.parametrize(
    ("rules", "fixed_at", "outcome", "tries"),
    [
        ({"after_tries": {2: (Action("warn", "thrash"),)}}, 9, "tries", 2),
        ({"after_tries": {2: (Action("warn", "thrash"),)}}, 2, "done", 2),
        ({"after_tries": {2: (REFLECT,), 3: (STOP,)}}, 9, "tries", 3),
        ({"on_fail": (STOP,)}, 9, "failed", 1),
        ({"on_pass": (Action("act"),), "after_tries": {3: (STOP,)}}, 1, "done", 3),
        ({"cycle": ("act",)}, 1, "done", 1),
        ({"cycle": ("observe",)}, 1, "stuck", 2),
        ({"checks": (), "after_tries": {1: (STOP,)}}, 1, "tries", 1),
        ({"cycle": ("act", "observe")}, 99, "tries", 25),
    ],
)
def test_rules_end_a_loop(rules, fixed_at, outcome, tries):
    result = run(loop(**rules), ScriptedRunner(act=fixes_at(fixed_at)))
    assert (result.outcome, result.tries) == (outcome, tries)


def test_changing_nothing_and_failing_alike_stops_whatever_the_timings_and_logs():
    check = Check("passes", 'echo x >> log; echo "1 failed in 0.$(wc -l < log | tr -d " ")s"; false', 1)
    result = run(loop(checks=(check,)))
    assert (result.outcome, result.tries) == ("stuck", 2)


def test_a_different_failure_is_not_stuck():
    check = Check("passes", "echo x >> log; wc -l < log; false", 1)
    assert run(loop(checks=(check,), after_tries={4: (STOP,)})).tries == 4


def test_each_failed_check_climbs_a_rung_and_is_recorded():
    runner = ScriptedRunner()
    result = run(loop(cycle=("act", "observe")), runner, ladder=LADDER)
    assert (result.outcome, [task.pair for task in runner.tasks]) == ("stuck", list(LADDER))
    text = Path(data_folder(), "attempts.csv").read_text()
    rows = [
        (r["model"], r["effort"], r["solved"], float(r["cost_usd"]))
        for r in csv.DictReader(text.splitlines())
    ]
    assert rows == [("small", "low", "0", 0.1), ("big", "low", "0", 1), ("big", "high", "0", 1)]
    assert "goal" not in text


def test_the_model_flag_is_above_tiers_ladders_and_judges():
    options = Options(model=Pair("other"), ladder=LADDER)
    assert pair_of(loop(models=TIERS), "act", options, 7) == Pair("other", "high")
    assert pair_of(loop(models=TIERS), "judge", options) == Pair("other", "high")
    assert pair_of(loop(), "plan", Options()) == Pair()


def test_fresh_rungs_start_from_the_original_with_no_lessons(project):
    (project / "mine").write_text("uncommitted")
    runner = ScriptedRunner(act=fixes_at(2))
    result = run(loop(on_fail=(REFLECT,)), runner, ladder=LADDER, fresh=True)
    assert result.outcome == "done"
    assert sorted(path.name for path in project.iterdir()) == ["fixed", "mine"]
    assert [(kept / "try-1").exists() for kept in result.attempts_kept] == [True]
    assert not runner.of("reflect") and "Not met" not in runner.of("act")[1].prompt


def test_blocked_stops_or_asks():
    def act(task, count):
        return "Tried.\n**BLOCKED:** need the key" if count == 1 else fixes_at(1)(task, count)

    stopped = run(loop(on_fail=(REFLECT,)), ScriptedRunner(act=act))
    assert stopped.outcome == "blocked" and "need the key" in stopped.message
    runner = ScriptedRunner(act=act)
    assert run(loop(on_blocked=(Action("ask"),)), runner, ScriptedPerson(["it is in .env"])).outcome == "done"
    assert "it is in .env" in runner.of("act")[1].prompt


@pytest.mark.parametrize(("answers", "outcome"), [([True], "done"), ([False], "rejected"), ([], "blocked")])
@pytest.mark.parametrize(
    ("gate", "acts_first"),
    [
        ({"gate": "provisioning"}, False),
        ({"approves_plan": True}, False),
        ({"approves_plan": True, "cycle": ("act", "observe")}, False),
        ({"approves_plan": True, "checks": ()}, False),
        ({"reviews_before_stopping": True}, True),
        ({"reviews_before_stopping": True, "checks": ()}, True),
    ],
)
def test_no_autonomy_tier_skips_a_gate(gate, acts_first, answers, outcome):
    runner = ScriptedRunner(act=fixes_at(1))
    result = run(loop(**gate), runner, ScriptedPerson(list(answers)), autonomy="fully-autonomous")
    assert result.outcome == outcome
    assert bool(runner.of("act")) == (acts_first or outcome == "done")


def test_a_review_that_found_nobody_resumes_without_another_call():
    work = loop(reviews_before_stopping=True)
    run(work, ScriptedRunner(act=fixes_at(1)))
    runner = ScriptedRunner()
    result = run(work, runner, ScriptedPerson([True]))
    assert (result.outcome, result.tries, runner.tasks) == ("done", 1, [])


def test_a_review_can_ask_for_changes():
    runner = ScriptedRunner(act=fixes_at(1))
    result = run(loop(reviews_before_stopping=True), runner, ScriptedPerson([False, "rename it", True]))
    assert result.outcome == "done" and "rename it" in runner.of("act")[1].prompt


def test_permissions_are_asked_once_and_only_act_gets_them():
    runner, person = ScriptedRunner(act=fixes_at(2)), ScriptedPerson([True])
    run(loop(allowed=frozenset({"edit", "push"}), ask_before=frozenset({"migrate", "push"})), runner, person)
    assert len(person.questions) == 2
    assert [task.allowed for task in runner.tasks] == [set(), {"edit", "migrate"}] * 2


@pytest.mark.parametrize(
    "point", ["before each cycle", "after plan", "after act", "after observe", "on stop"]
)
def test_a_failing_hook_ends_the_loop_unmet(point):
    result = run(loop(checks=(PASSES,), hooks={point: (FAILS,)}))
    assert result.outcome == "failed" and point in result.message


def test_a_finishing_pass_that_breaks_the_goal_is_not_success():
    runner = ScriptedRunner(act=fixes_at(1), also=lambda task, _: (task.folder / "fixed").unlink())
    assert run(loop(checks=(FIXED,), also=("tidy",)), runner).outcome == "failed"


def test_a_plan_file_costs_nothing_and_memory_carries_the_lesson(project):
    (project / "plan.md").write_text("1. the written plan")
    runner = ScriptedRunner(act=fixes_at(2))
    run(loop(plan_file="plan.md", memory_file="notes/memory.md", on_fail=(REFLECT,)), runner)
    assert not runner.of("plan") and "the written plan" in runner.of("act")[0].prompt
    runner = ScriptedRunner()
    run(loop(memory_file="notes/memory.md"), runner)
    assert "outcome: done\n- lesson: reflect reply 1" in runner.of("plan")[0].prompt


@pytest.mark.parametrize(("answer", "autonomy"), [(True, "fully-autonomous"), (False, "semi-auto")])
def test_a_declined_deploy_is_not_left_to_an_autonomous_agent(answer, autonomy):
    runner = ScriptedRunner(act=fixes_at(1))
    run(loop(ask_before=frozenset({"deploy"})), runner, ScriptedPerson([answer]), autonomy="fully-autonomous")
    assert runner.of("act")[0].autonomy == autonomy
