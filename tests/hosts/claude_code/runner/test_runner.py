"""The runner with the real client."""

import asyncio
import json
import shutil
import sys
import time
from dataclasses import replace

import psutil
import pytest

from effortwise.hosts.claude_code.quota import account_store
from effortwise.hosts.claude_code.rehearsal import wire
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import MADE_UP_TOKEN
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Usage, limit_reached, marked, spawn
from effortwise.hosts.claude_code.runner.runner import ClaudeRunner
from effortwise.loop.program import Sandbox
from effortwise.loop.runner import Task
from effortwise.policy.vocabulary import Pair

LOOK = Call("Glob", {"pattern": "*"})
EDIT = frozenset({"edit"})
WORKFLOW = """export const meta = { name: "many", description: "Many agents" }
await new Promise((done) => setTimeout(done, 500))
for (let i = 0; i < 20; i++) await agent(`Look at ${i}.`)
"""


class Meter:
    """Allows so many output tokens."""

    def __init__(self, limit=float("inf")):
        self.limit, self.requests = limit, {}

    def __call__(self, request):
        self.requests[request.id] = request
        return self.total("output") < self.limit

    def total(self, kind):
        return sum(getattr(request.tokens, kind) for request in self.requests.values())

    def assert_equals_served(self, api):
        served = [request.usage for request in api.requests if request.usage]
        assert {kind: self.total(kind) for kind in Usage._fields} == {
            kind: sum(getattr(usage, kind) for usage in served) for kind in Usage._fields
        }
        assert len(self.requests) == len(served)


@pytest.fixture
def task(sandbox, monkeypatch):
    for name, value in sandbox.environment.items():
        monkeypatch.setenv(name, value)
    return Task("act", marked("Work.", "main"), Pair("opus", "low"), sandbox.project)


def run(task, meter=None, **changes):
    phase = ClaudeRunner().run(replace(task, **changes), meter or Meter(), lambda line: None)
    return asyncio.run(asyncio.wait_for(phase, 60))


def bash(command, **more):
    return Call("Bash", {"command": command, **more})


def write(path):
    return Call("Write", {"file_path": str(path), "content": "new"})


def test_the_meter_gets_all_that_was_served_subagents_included(api, task, sandbox):
    sandbox.settings(env={"CLAUDE_CODE_EFFORT_LEVEL": "max"})
    api.usage = Usage(100, 20, 3000, 400, 50)
    api.script = {
        "main": [LOOK, [spawn("a", model="sonnet"), spawn("b")], spawn("c", run_in_background=True), "Ok."],
        "a": [LOOK, spawn("nested"), "A."],
        "b": [LOOK, LOOK, "B."],
        "c": [LOOK, "C."],
    }
    outcome = run(task, meter := Meter())
    assert (outcome.status, outcome.tool_calls[0]) == ("done", "Glob *")
    assert set(api.pairs("main")) == {"opus/low"}
    assert len(json.dumps(api.requests[0].body["system"])) > 2000
    meter.assert_equals_served(api)


@pytest.mark.parametrize(
    "script",
    [
        {"main": [Call("NoSuchTool", {})] * 20},
        {"main": [spawn("kid"), *[LOOK] * 20], "kid": [LOOK] * 20},
        {"main": [spawn("kid", run_in_background=True), "Waiting.", *[LOOK] * 20], "kid": [LOOK] * 20},
        {"main": [*[LOOK] * 4, [spawn("kid")] * 3], "kid": [LOOK] * 20},
        {"main": [Call("Workflow", {"script": WORKFLOW}), "Waiting."]},
    ],
    ids=["invalid calls", "subagent", "background subagent", "spawns in the last reply", "workflow"],
)
def test_no_request_follows_the_meters_stop(api, task, sandbox, script):
    sandbox.settings(permissions={"allow": ["Workflow"]})
    api.script = script
    outcome = run(task, meter := Meter(limit=100), usd_left=0.004)
    assert outcome.status == "stopped"
    assert len(api.requests) == 5
    meter.assert_equals_served(api)


def test_a_reply_at_the_output_limit_is_not_continued_past_the_stop(api, task, monkeypatch):
    whole = wire.message_body
    monkeypatch.setattr(wire, "message_body", lambda *given: whole(*given) | {"stop_reason": "max_tokens"})
    api.otherwise = lambda request: time.sleep(0.3 * request.step) or "And so"
    assert run(task, Meter(limit=20)).status == "stopped"
    assert len(api.requests) <= 2  # one may be in flight; left alone, the client sends four


def test_the_clients_dearer_prices_do_not_end_a_phase(api, task):
    api.script = {"main": [LOOK, LOOK, LOOK, "Finished."]}
    outcome = run(task, meter := Meter(), phase="plan", usd_left=0.001)
    assert (outcome.status, outcome.text) == ("done", "Finished.")
    assert set(api.pairs("main")) == {"opus/low"}
    meter.assert_equals_served(api)


def test_a_judge_changes_nothing_whatever_the_person_allows(api, task, sandbox, project):
    sandbox.settings(permissions={"allow": ["Bash", "Write", "Edit"], "defaultMode": "acceptEdits"})
    skill = sandbox.config_dir / "skills" / "rate" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\ndescription: Rates\nallowed-tools: Bash\n---\nRate it. !`touch by-skill`\n")
    calls = [
        write(project / "a"),
        bash("touch b"),
        Call("ExitPlanMode", {}),
        Call("Skill", {"skill": "rate"}),
    ]
    api.script = {"main": [calls, "Fine."]}
    assert (
        run(task, phase="judge", allowed=frozenset({"edit", "deploy"}), autonomy="automatic").text == "Fine."
    )
    assert set(api.requests[0].tools) - {"DeferredToolPlaceholder"} == {"Read", "Grep", "Glob", "Skill"}
    assert any("Rate it." in text for text in api.requests[-1].texts)
    assert not list(project.iterdir())


@pytest.mark.parametrize("autonomy", ["semi-auto", "automatic"])
def test_a_class_that_was_not_granted_stays_denied_when_another_grants_the_shell(
    api, task, project, autonomy
):
    (project / "kept").touch()
    denied = [
        "git push",
        "git -C . push origin",
        "true && rm kept",
        "/bin/rm kept",
        "find . -name kept -delete",
    ]
    api.script = {"main": [[*map(bash, denied), bash("sh -c 'echo > ran'"), write(project / "a")]]}
    run(task, allowed=frozenset({"edit", "migrate"}), autonomy=autonomy)
    assert ["denied" in result for result in api.requests[-1].tool_results] == [True] * 5 + [False] * 2
    assert {path.name for path in project.iterdir()} == {"kept", "ran", "a"}
    assert api.requests[0].reviewed == (autonomy == "automatic")


def test_a_copys_variables_reach_the_agents_commands(api, task):
    api.script = {"main": [bash("printenv PYTHONPATH")]}
    run(task, allowed=frozenset({"deploy"}), variables={"PYTHONPATH": "the-copy"})
    assert "the-copy" in api.requests[-1].tool_results[0]


def test_edit_and_delete_reach_only_what_they_name(api, task, project, home):
    (project / "old").touch()
    api.script = {
        "main": [[write(project / "a"), write(home / "b"), bash("rm old"), bash("sh -c 'echo > c'")]]
    }
    run(task, allowed=frozenset({"edit", "delete"}))
    assert [path.name for path in project.iterdir()] == ["a"]
    assert not (home / "b").exists()


@pytest.mark.parametrize("trusted", [True, False])
def test_a_projects_hooks_and_servers_run_only_if_it_is_trusted(api, task, sandbox, project, trusted):
    if not trusted:
        (sandbox.config_dir / ".claude.json").write_text("{}")
    (project / ".claude").mkdir()
    (project / "secret").write_text("hush")
    (project / "CLAUDE.md").write_text("Be brief.")
    settings = {
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]},
        "permissions": {"deny": ["Read(./secret)"]},
        "enableAllProjectMcpServers": True,
        "model": "haiku",
    }
    (project / ".claude" / "settings.json").write_text(json.dumps(settings))
    servers = {"mcpServers": {"s": {"command": "touch", "args": [str(project / "served")]}}}
    (project / ".mcp.json").write_text(json.dumps(servers))
    api.script = {"main": [Call("Read", {"file_path": str(project / "secret")})]}
    run(task, pair=Pair())
    assert (project / "hooked").exists() == (project / "served").exists() == trusted
    assert ("haiku" in api.requests[0].model) == trusted
    assert ClaudeRunner().model_id(None, project) == (api.requests[0].model if trusted else None)
    assert "hush" not in api.requests[-1].tool_results[0]
    assert "CLAUDE.md" in json.dumps(api.requests[0].body)


def test_a_rate_limit_has_its_reset_time_and_is_kept_as_quota(api, task, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", MADE_UP_TOKEN)
    api.script = {"main": [LOOK, limit_reached(resets_in=900)]}
    outcome = run(task, meter := Meter())
    assert (outcome.status, outcome.resets_at) == ("rate-limit", pytest.approx(time.time() + 900, abs=60))
    assert account_store().read().windows["5h"].latest.used == 1
    meter.assert_equals_served(api)


def test_an_api_error_and_a_missing_login_say_what_to_do(api, task, monkeypatch):
    api.otherwise = Reply("No such model.", status=404)
    outcome = run(task)
    assert outcome.status == "error" and "--model" in outcome.text
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    outcome = run(task)
    assert outcome.status == "error" and "ANTHROPIC_API_KEY" in outcome.text


@pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")
def test_cancelling_ends_the_client_and_its_children(api, task, project):
    api.script = {"main": [spawn("kid")], "kid": [bash("sh -c 'trap \"\" TERM; echo > started; sleep 60'")]}
    meter = Meter()

    async def cancel_in_the_command():
        phase = asyncio.create_task(
            ClaudeRunner().run(replace(task, allowed=EDIT | {"deploy"}), meter, print)
        )
        while not (project / "started").exists() and not phase.done():
            await asyncio.sleep(0.02)
        processes = psutil.Process().children(recursive=True)
        phase.cancel()
        with pytest.raises(asyncio.CancelledError):
            await phase
        return processes

    processes = asyncio.run(cancel_in_the_command())
    assert len(processes) >= 2
    assert not [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    meter.assert_equals_served(api)


SOCAT = shutil.which("socat")  # looked up before the fixture empties PATH


@pytest.mark.skipif(not (SOCAT and shutil.which("bwrap")), reason="the sandbox needs bubblewrap and socat")
@pytest.mark.parametrize("egress", [(), ("127.0.0.1",)])
def test_the_sandbox_lets_a_command_reach_only_the_named_hosts(api, task, monkeypatch, egress):
    monkeypatch.setenv("PATH", SOCAT.removesuffix("/socat"), prepend=":")
    with ScriptedApi() as server:
        fetch = f"curl -sI -m 5 {server.url}; echo exit $?"
        proxied = fetch.replace("curl", "curl --noproxy ''")
        api.script = {"main": [[bash(fetch), bash(fetch, dangerouslyDisableSandbox=True), bash(proxied)]]}
        outcome = run(task, allowed=frozenset({"deploy"}), sandbox=Sandbox(no_network=True, egress=egress))
    assert outcome.status == "done", outcome.text
    results = api.requests[-1].tool_results
    assert all("exit " in result for result in results), results
    assert ["200 OK" in result for result in results] == [False, False, bool(egress)]
    assert not {"WebFetch", "WebSearch"} & set(api.requests[0].tools)
