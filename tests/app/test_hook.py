import json
import os

import pytest
from helpers.agent_files import define, write

from effortwise.app import decision_log, hook, session_memory

SEARCH = {"subagent_type": "Explore", "description": "Find the parser", "prompt": "Find the parser."}


def ask(arguments=SEARCH, **event):
    event = {
        "session_id": "s1",
        "tool_name": "Agent",
        "tool_input": arguments,
        "tool_use_id": "t1",
        "permission_mode": "default",
        "model": "claude-opus-5-6",
        "effort": {"level": "high"},
    } | event
    return json.loads(hook.respond(json.dumps(event).encode()) or "{}")


def routed(answer):
    arguments = answer.get("hookSpecificOutput", {}).get("updatedInput")
    return arguments and f"{arguments.get('model')}/{arguments.get('effort')}"


@pytest.fixture
def policy(home):
    return lambda text: write(home / ".config/effortwise/config.toml", text)


@pytest.mark.parametrize("tool", ["Agent", "Task"])
def test_the_whole_input_comes_back_with_no_permission_decision(tool):
    arguments = SEARCH | {"future": {"key": ["é", "\ud83d"]}}
    assert ask(arguments, tool_name=tool)["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "updatedInput": arguments | {"model": "sonnet", "effort": "low"},
    }


@pytest.mark.parametrize("mode", ["auto", "plan", "a-future-mode", None])
def test_under_review_it_advises_once(mode):
    answer = ask(permission_mode=mode)
    assert list(answer) == ["systemMessage"]
    assert "sonnet/low" in answer["systemMessage"]
    assert ask(SEARCH | {"description": "Find the lexer"}, permission_mode=mode) == {}


@pytest.mark.parametrize(
    "arguments",
    [
        SEARCH | {"subagent_type": "fork"},
        SEARCH | {"resume": "a1"},
        SEARCH | {"model": "fable", "effort": "max"},
        SEARCH | {"subagent_type": "defined-by-a-flag"},
        SEARCH | {"subagent_type": "manager-git"},  # by a flag too, as it has no file
        SEARCH | {"subagent_type": "pinned"},
        "not an object",
    ],
)
def test_what_is_not_ours_to_choose_is_left_alone(project, arguments):
    define(project, "pinned", "model: fable", "effort: max")
    assert "hookSpecificOutput" not in ask(arguments)


def test_an_unknown_session_model_leaves_only_declared_choices(project):
    define(project, "manager-git")
    assert routed(ask(model=None, effort=None)) is None
    assert routed(ask(SEARCH | {"subagent_type": "manager-git"}, model=None, effort=None)) == "sonnet/low"


def test_a_full_model_id_goes_as_its_alias_with_an_effort(policy):
    policy('[agents]\nPlan = { model = "claude-sonnet-4-6" }')
    answer = ask(SEARCH | {"subagent_type": "Plan"})
    assert routed(answer) == "sonnet/high"
    assert "claude-sonnet-4-6" in answer["systemMessage"]


def test_only_block_mode_denies_and_observe_mode_changes_nothing(policy, project):
    define(project, "manager-git")
    mismatch = SEARCH | {"subagent_type": "manager-git", "model": "opus"}
    assert "permissionDecision" not in ask(mismatch)["hookSpecificOutput"]
    policy('mode = "block"')
    assert ask(mismatch)["hookSpecificOutput"]["permissionDecision"] == "deny"
    policy('mode = "observe"')
    assert list(ask()) == ["systemMessage"]


def test_a_rewrite_never_runs_into_a_rule_on_effort(project):
    write(project / ".claude/settings.json", {"permissions": {"deny": ["Agent(effort:low)"]}})
    assert routed(ask()) is None


def test_no_job_is_made_cheap_whose_judges_could_not_get_the_sessions_model_back(project):
    general = SEARCH | {"subagent_type": "general-purpose"}
    assert routed(ask(general)) == "sonnet/low"
    write(project / ".claude/settings.json", {"permissions": {"deny": ["Agent(model:opus)"]}})
    assert (routed(ask(general)), routed(ask(SEARCH))) == (None, "sonnet/low")


def test_a_broken_policy_is_named_once_per_session(policy):
    path = policy("profile = ")
    answer = ask()
    assert list(answer) == ["systemMessage"]
    assert str(path) in answer["systemMessage"]
    assert ask() == {}
    assert ask(session_id="s2") == answer


@pytest.mark.parametrize("payload", [b"", b"\xff", pytest.param(b"[" * 100_000, id="deep")])
def test_rubbish_gets_only_a_message(payload):
    assert list(json.loads(hook.respond(payload))) == ["systemMessage"]


def test_a_state_folder_that_cannot_be_written_leaves_the_job_unchanged(home):
    write(home / ".local/state", "a file in the way")
    assert list(ask()) == ["systemMessage"]


def test_workflows_are_reported_as_unrouted_once():
    assert "workflow" in ask({"script": ""}, tool_name="Workflow")["systemMessage"]
    assert ask({"script": ""}, tool_name="Workflow") == {}


def test_the_log_holds_what_was_applied():
    ask()
    ask(permission_mode="auto")
    with open(decision_log.log_path()) as log:
        assert [json.loads(line)["applied"]["model"] for line in log] == ["sonnet", None]


def test_old_sessions_are_forgotten(home):
    session_memory.first_time("../old", "topic")
    (old,) = (home / ".local/state/effortwise/sessions").iterdir()
    os.utime(old, (0, 0))
    session_memory.first_time("new", "topic")
    assert [folder.name for folder in old.parent.iterdir()] == ["new"]
