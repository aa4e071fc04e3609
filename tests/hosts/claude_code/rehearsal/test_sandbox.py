import json

import pytest
from helpers.terminal import interactive

from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import RehearsalError, Sandbox
from effortwise.hosts.claude_code.rehearsal.script import (
    Call,
    Reply,
    Usage,
    limit_reached,
    marked,
    quota_headers,
    spawn,
    structured,
)

MAIN = marked("Go.", "main")


def test_parent_and_children_follow_their_own_conversations(api, sandbox, project):
    (project / "note.txt").write_text("a needle")
    api.script = {
        "main": [
            [spawn("a"), spawn("b", model="sonnet", effort="low")],
            Reply("Finished.", usage=Usage(7, 11, 13, 17, 19)),
        ],
        "a": [Call("Read", {"file_path": str(project / "note.txt")})],
    }
    run = sandbox.run(MAIN, "--model", "opus", "--effort", "high")
    assert run.text == "Finished."
    assert (api.pairs("a"), api.pairs("b")) == (["opus/high"] * 2, ["sonnet/low"])
    assert "a needle" in api.wait_for("a", 1).tool_results[0]
    assert len(api.wait_for("main", 1).agent_ids) == 2
    counted = run.result["modelUsage"].values()
    assert sum(model["outputTokens"] for model in counted) == sum(r.usage.output for r in api.requests)
    assert api.requests[-1].message_id in json.dumps(run.events)


def test_workflow_agents_answer_their_schema_with_or_without_a_script(api, sandbox):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    calls = [f"await agent({marked('Count.', name)!r}, {json.dumps({'schema': schema})})" for name in "ab"]
    source = f"export const meta = {{name: 'w', description: 'w'}}\nreturn [{', '.join(calls)}]"
    api.script = {"main": [Call("Workflow", {"script": source})], "a": [structured({"n": 42})]}
    sandbox.run(MAIN, "--allowedTools", "Workflow")
    assert '[{"n":42},{"n":1}]' in "".join(api.sent("main")[-1].texts)


def test_a_flagged_call_is_denied_in_auto_mode(api, sandbox):
    api.script = {"main": [[spawn("fine"), Call("Agent", spawn("flagged").input, flagged=True)]]}
    sandbox.run(MAIN, "--permission-mode", "auto")
    assert {request.marker for request in api.requests} == {"main", "fine"}


@pytest.mark.parametrize(("retypes", "pairs"), [(True, ["sonnet/low"]), (False, [])])
def test_a_call_that_a_hook_changed_runs_only_if_retyped(api, sandbox, retypes, pairs):
    changed = spawn("child", model="sonnet", effort="low").input
    answer = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": changed}})
    hook = {"matcher": "Agent", "hooks": [{"type": "command", "command": f"echo '{answer}'"}]}
    sandbox.settings(hooks={"PreToolUse": [hook]})
    api.script, api.retypes = {"main": [spawn("child")]}, retypes
    sandbox.run(MAIN, "--permission-mode", "auto")
    assert sum(bool(request.retype) for request in api.requests) == 1
    assert api.pairs("child") == pairs


def test_a_subscription_sees_quota_and_its_end(api):
    api.headers = quota_headers(0.86)
    api.script = {"main": [Call("Bash", {"command": "echo"}), limit_reached()]}
    with Sandbox(api, subscription=True) as sandbox:
        run = sandbox.run(MAIN)
    first = next(event["rate_limit_info"] for event in run.events if event["type"] == "rate_limit_event")
    assert first["unifiedWindows"]["five_hour"]["utilization"] == 0.86
    assert run.result["api_error_status"] == 429
    assert not sandbox.root.exists()


def test_a_failing_step_is_raised_to_its_author():
    script = {"main": [lambda request: request.agent_ids[0]]}
    with pytest.raises(IndexError), ScriptedApi(script) as api, Sandbox(api) as sandbox:
        sandbox.run(MAIN)


def test_a_client_that_gives_no_result_is_quoted(sandbox):
    with pytest.raises(RehearsalError, match="no-such-option"):
        sandbox.run(MAIN, "--no-such-option")


def test_the_interactive_client_can_be_typed_at(api, sandbox):
    api.script = {"main": ["A scripted greeting."]}
    with interactive(sandbox) as terminal:
        terminal.submit(MAIN)
        terminal.wait_for("A scripted greeting.")
    assert [request.step for request in api.sent("main")] == [0]
