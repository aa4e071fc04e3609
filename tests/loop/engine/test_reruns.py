"""What a run does to a repository across flows, reruns and resumes."""

import subprocess

import pytest
from helpers.scripted_loop import STOP, ScriptedRunner, fixes_at, loop, prepare, program, run

from effortwise.app.running import goal_program
from effortwise.loop.program import Check, Flow, Git, Pipeline, Step
from effortwise.policy.vocabulary import Pair

ACT = ("act", "observe")
PUSHING = Git("branch", "work", "done", push=True)


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture(autouse=True)
def repository(project):
    (project / ".gitignore").write_text("built\n")
    git("init", "-b", "main")
    git("config", "user.name", "tests")
    git("config", "user.email", "tests@example.org")
    git("add", ".")
    git("commit", "-m", "Start")
    git("init", "--bare", "../remote.git")
    git("remote", "add", "origin", "../remote.git")


def writes(name):
    return ScriptedRunner(act=lambda task, count: (task.folder / name).touch())


def test_a_flow_does_not_push_past_its_files_question():
    child = program(loop(cycle=ACT, ask_before=frozenset({"push"})), file="child.loop")
    result = run(program(Flow("f", (Step("child", child, 1),)), git=PUSHING), writes("fixed"))
    assert (result.outcome, git("ls-remote", "origin")) == ("blocked", "")


def test_a_rerun_commits_what_the_failed_run_left_but_not_the_persons_files(project):
    work = program(loop(cycle=ACT, on_fail=(STOP,)), git=PUSHING)
    assert run(work, writes("half")).outcome != "done"
    (project / "mine").touch()
    assert run(work, writes("fixed")).outcome == "done"
    assert git("ls-tree", "--name-only", "origin/work").split() == [".gitignore", "fixed", "half"]


def test_a_resume_redoes_a_stage_whose_work_is_gone(project):
    stages = Pipeline(
        "p", ((loop("a", cycle=ACT),), (loop("b", cycle=ACT, checks=(Check("passes", "true", 1),)),))
    )
    assert run(stages, ScriptedRunner(act=fixes_at(1)), model=Pair("big"), max_cost=1.5).outcome == "cost-cap"
    (project / "fixed").unlink()
    assert run(stages, writes("fixed")).outcome == "done"
    assert (project / "fixed").exists()


def test_a_fresh_attempt_must_also_pass_in_the_persons_tree():
    result = run(loop(cycle=ACT, checks=(Check("passes", "test -f built", 1),)), writes("built"), fresh=True)
    assert (result.outcome, len(result.attempts_kept)) == ("failed", 1)


def test_a_loop_that_must_not_be_committed_cannot_share_a_tree_with_one_that_is():
    work = program(loop("a", git=Git()), loop("b"), git=Git(commit="done"))
    assert "must not be committed" in prepare(work).refusals()[0]


def test_a_goal_runs_under_the_nearest_loop_config(project):
    (project / "loop.config").write_text(
        'models: strong sonnet\nobserve:\n  stop and warn if cost exceeds "$2"\n'
    )
    work = goal_program("g", ["true"], 3)
    assert (work.max_cost, work.definitions[0].models.tiers["strong"].model) == (2, "sonnet")
