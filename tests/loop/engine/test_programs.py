import subprocess

import pytest
from helpers.scripted_loop import STOP, ScriptedPerson, ScriptedRunner, fixes_at, loop, prepare, program, run

from effortwise.loop.engine.items import read_items
from effortwise.loop.engine.scope import Scope
from effortwise.loop.program import Check, Flow, Git, Pipeline, Sandbox, Step
from effortwise.loop.runner import Outcome
from effortwise.support.errors import InputError


def quick(name, command="true", **parts):
    return loop(
        name, checks=(Check("passes", command, 1),), cycle=("act", "observe"), on_fail=(STOP,), **parts
    )


def step(name, command="true", **parts):
    return Step(name, program(quick(name, command), file=f"{name}.loop"), 1, **parts)


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repository(project):
    git("init", "-q", "-b", "main")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.invalid")
    git("commit", "--allow-empty", "-m", "start")
    return project


def test_a_pipeline_stops_after_the_group_that_failed():
    runner = ScriptedRunner()
    result = run(Pipeline("p", ((quick("a", "false"), quick("b")), (quick("c"),))), runner)
    assert (result.outcome, len(runner.tasks)) == ("failed", 2)


def test_a_flow_passes_summaries_on():
    runner = ScriptedRunner()
    assert run(Flow("f", (step("a"), step("b"), step("c", result_of="a"))), runner).outcome == "done"
    assert ["act reply 1" in task.prompt for task in runner.tasks] == [False, True, True]
    assert "act reply 2" not in runner.tasks[2].prompt


def test_for_each_reads_its_file_when_reached_and_resumes_at_the_unfinished_item(project):
    def act(task, count):
        (project / "items.yaml").write_text("- apple\n- apple\n- pear\n")
        return Outcome("rate-limit", "") if "pear" in task.prompt else None

    flow = Flow("f", (step("a", gate="first"), step("b", each=("item", "items.yaml"))))
    runner = ScriptedRunner(act=act)
    assert (run(flow, runner, ScriptedPerson([True])).outcome, len(runner.tasks)) == ("rate-limit", 4)
    runner = ScriptedRunner()
    assert run(flow, runner).outcome == "done"
    assert ["pear" in task.prompt for task in runner.tasks] == [True]


@pytest.mark.parametrize(("answers", "acts"), [([True], 2), ([False], 1), ([], 1)])
def test_going_on_past_a_failed_item_is_still_not_success(project, answers, acts):
    (project / "items.md").write_text("## one\n## two\n")
    runner = ScriptedRunner(act=fixes_at(2))
    flow = Flow("f", (step("b", "test -f fixed", each=("item", "items.md")),))
    assert (run(flow, runner, ScriptedPerson(answers)).outcome, len(runner.tasks)) == ("failed", acts)


@pytest.mark.parametrize(
    ("name", "text", "items"),
    [
        (
            "a.yaml",
            "\ufeffstories:\r\n  - a: 1.10\r\n    b: no\r\n  # next\r\n  - two\r\n  -\r\n",
            ["a: 1.10\nb: no", "two"],
        ),
        ("a.yaml", "tags: [x]\nStories: [one, {a: b}]", ["one", "{a: b}"]),
        (
            "a.MD",
            "# Title\n## one\n```\n## code\n```\n### sub\n## two",
            ["## one\n```\n## code\n```\n### sub", "## two"],
        ),
    ],
)
def test_items_are_read_as_written(project, name, text, items):
    (project / name).write_bytes(text.encode())
    assert read_items(project / name, "story") == items


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no items"),
        ("a: [1]\nb: [2]", "several lists"),
        ("a: b\n\t- c", "a.yaml:2"),
        ("- " * 999, "deeply"),
    ],
    ids=["empty", "ambiguous", "broken", "deep"],
)
def test_a_bad_item_file_is_an_error(project, text, cause):
    (project / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_items(project / "a.yaml", "story")


def test_with_no_git_block_nothing_is_committed(repository):
    assert run(loop(), ScriptedRunner(act=fixes_at(1))).outcome == "done"
    assert (git("log", "--format=%s"), git("status", "--short")) == ("start", "?? fixed")


@pytest.mark.parametrize(("policy", "commits"), [("done", 1), ("story", 1), ("cycle", 2), ("never", 0)])
def test_commits_follow_the_policy_and_leave_the_persons_files_out(repository, policy, commits):
    (repository / "mine").write_text("uncommitted")
    run(program(loop(), git=Git("branch", commit=policy)), ScriptedRunner(act=fixes_at(2)))
    assert git("rev-list", "--count", "main..loop/fix") == str(commits)
    assert "?? mine" in git("status", "--short")


def test_a_failing_commit_hook_stops_the_commit(repository):
    work = quick("a", hooks={"on commit": (Check("passes", "false", 1),)})
    assert run(program(work, git=Git(commit="done")), ScriptedRunner(act=fixes_at(1))).outcome == "failed"
    assert git("log", "--format=%s") == "start"


def test_a_child_works_in_its_callers_worktree(repository):
    (repository / "items.yaml").write_text("[one, two]")
    flow = Flow("f", (step("b", each=("item", "items.yaml")),))
    assert (
        run(program(flow, git=Git("worktree", commit="story")), ScriptedRunner(act=fixes_at(9))).outcome
        == "done"
    )
    assert git("log", "--format=%s", "main..loop/f").splitlines() == ["b: two", "b: one"]
    assert git("status", "--short") == "?? items.yaml"


def test_a_child_cannot_loosen_its_callers_sandbox():
    scope = Scope.of(program(loop(), sandbox=Sandbox(no_network=True)))
    for own in (None, Sandbox(), Sandbox(egress=("example.invalid",))):
        assert scope.for_child(program(loop(), sandbox=own)).sandbox == Sandbox(no_network=True)


def test_a_memory_file_outside_the_sandbox_is_refused():
    outside = program(loop(memory_file="../notes.md"), sandbox=Sandbox())
    assert any("outside the sandbox" in refusal for refusal in prepare(outside).refusals())


@pytest.mark.parametrize(("last_check", "pushed"), [("false", False), ("true", True)])
def test_a_stage_with_its_own_commits_does_not_push_before_the_pipeline_is_done(
    repository, last_check, pushed
):
    git("init", "-q", "--bare", "../remote")
    git("remote", "add", "origin", "../remote")
    file = Git("branch", commit="done", push=True)
    stages = ((quick("a", git=Git("branch", commit="cycle", push=True)),), (quick("b", last_check),))
    run(program(Pipeline("p", stages), git=file), ScriptedRunner(act=fixes_at(9)))
    assert ("loop/p" in git("ls-remote", "origin")) == pushed
