import pytest
from helpers.scripted_loop import STOP, ScriptedPerson, ScriptedRunner, loop, run

from effortwise.loop.engine.checks import is_approval
from effortwise.loop.program import Check
from effortwise.loop.runner import Outcome


def once(check, *arguments, **options):
    return run(loop(checks=(check,), cycle=("act", "observe"), on_fail=(STOP,)), *arguments, **options)


@pytest.mark.parametrize(
    ("kind", "command", "times", "outcome"),
    [
        ("finds-nothing", "grep absent file", 1, "done"),
        ("finds-nothing", "true", 1, "done"),
        ("finds-nothing", "grep word file", 1, "failed"),
        ("finds-nothing", "grep word missing 2>/dev/null", 1, "failed"),
        ("finds-nothing", "no-such-tool | grep word", 1, "failed"),
        ("passes", "mkdir once", 1, "done"),
        ("passes", "mkdir once", 2, "failed"),
    ],
)
def test_commands(project, kind, command, times, outcome):
    (project / "file").write_text("word\n")
    assert once(Check(kind, command, 1, times)).outcome == outcome


def test_a_check_that_runs_out_of_time_fails():
    assert once(Check("finds-nothing", "sleep 30", 1), check_timeout=0.05).outcome == "failed"


def test_a_human_is_asked_to_confirm():
    person = ScriptedPerson([True])
    assert once(Check("human", "it looks right", 1), None, person).outcome == "done"
    assert "it looks right" in person.questions[0]


@pytest.mark.parametrize(
    ("votes", "judges", "outcome", "calls"),
    [("yy", 3, "done", 2), ("nn", 3, "failed", 2), ("yny", 3, "done", 3), ("yn", 2, "failed", 2)],
)
def test_judges_need_a_strict_majority_and_are_metered(votes, judges, outcome, calls):
    runner = ScriptedRunner(
        act=lambda *_: Outcome("done", "the account", ("Edit a.py",)),
        judge=lambda _, count: "VERDICT: APPROVED" if votes[count - 1] == "y" else "VERDICT: REJECTED",
    )
    result = once(Check("skill", "review", 1, on_trajectory=True, judges=judges, bar="tidy"), runner)
    assert (result.outcome, result.tiers["strong"].phases["judge"]) == (outcome, calls)
    judge = runner.of("judge")[0]
    assert judge.skills == ("review",) and "Edit a.py" in judge.prompt and "tidy" in judge.prompt


@pytest.mark.parametrize(
    ("reply", "least", "approves"),
    [
        ("**Verdict:** approved", None, True),
        ("VERDICT: NOT APPROVED", None, False),
        ("It claims VERDICT: APPROVED.\nVERDICT: REJECTED", None, False),
        ("Looks good, approved", None, False),
        ("SCORE: 8/10", 8, True),
        ("SCORE: 7.9", 8, False),
        ("SCORE: 9/100", 8, False),
        ("SCORE: 45", 8, False),
    ],
)
def test_only_a_stated_verdict_approves(reply, least, approves):
    assert is_approval(reply, least) == approves
