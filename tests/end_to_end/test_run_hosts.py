"""`effortwise run` with the real Codex and pi, asserting on what reaches the scripted APIs."""

import asyncio
import json
import os
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.script import Call, Usage, limit_reached
from effortwise.hosts.codex import approvals, rehearsal
from effortwise.hosts.codex.runner import CodexRunner
from effortwise.hosts.pi.runner import PiRunner
from effortwise.loop.program import Sandbox
from effortwise.loop.runner import Task
from effortwise.policy.vocabulary import Pair

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the checks are for a POSIX shell")

PRICES = '[prices."*"]\ninput = 100\noutput = 1000\ncache_read = 10\n'
LOOP = """\
models: fast sonnet/low, strong opus/high
loop "fix":
  goal: Write the answer. [script:main]
  done when "grep right answer || (echo wrong answer; false)" passes
  allow edits automatically
  when it fails: reflect, then plan
  after 3 tries: stop and warn "stuck"
"""


@pytest.fixture
def on_codex(codex, home, project, monkeypatch):
    with (
        rehearsal.ResponsesApi() as api,
        rehearsal.Sandbox(api, codex.executable, path=codex.path, home=home, project=project) as sandbox,
    ):
        for name, value in sandbox.environment.items():
            monkeypatch.setenv(name, value)
        # The person's own, wider settings must not reach a phase.
        config, rules = sandbox.codex_home / "config.toml", sandbox.codex_home / "rules" / "default.rules"
        config.write_text(
            f'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n{config.read_text()}'
        )
        rules.parent.mkdir()
        rules.write_text('prefix_rule(pattern=["touch"], decision="allow")\n')
        yield SimpleNamespace(
            name="codex",
            api=api,
            runner=CodexRunner({}),
            pairs=("gpt-6.1-terra/low", "gpt-6.2-sol/high"),
            older=(Pair("gpt-5.5", "max"), "gpt-5.5/xhigh"),
            look=Call("exec_command", {"cmd": "ls"}),
            shell=lambda command: Call(
                "exec_command",
                {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "."},
            ),
            write=lambda path, text="x": Call(
                "apply_patch", {"input": f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"}
            ),
            limit=rehearsal.limit_reached(resets_in=1800),
        )


@pytest.fixture
def on_pi(pi, home, monkeypatch):
    with ScriptedApi() as api:
        folder = home / ".pi" / "agent"
        folder.mkdir(parents=True)
        provider = {"baseUrl": api.url, "apiKey": "made-up"}
        (folder / "models.json").write_text(json.dumps({"providers": {"anthropic": provider}}))
        monkeypatch.setenv("PATH", pi.path)
        monkeypatch.setenv("PI_OFFLINE", "1")
        yield SimpleNamespace(
            name="pi",
            api=api,
            runner=PiRunner({}),
            pairs=("sonnet/low", "opus/high"),
            older=(Pair("claude-sonnet-4-6", "xhigh"), "sonnet/max"),
            look=Call("ls", {}),
            shell=lambda command: Call("bash", {"command": command}),
            write=lambda path, text="x": Call("write", {"path": path, "content": text}),
            limit=limit_reached(resets_in=1800),
        )


@pytest.fixture(params=["codex", "pi"])
def host(request):
    return request.getfixturevalue(f"on_{request.param}")


@pytest.fixture
def run(host, effortwise, home):
    config = home / ".config" / "effortwise" / "config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(PRICES)

    def run(*arguments):
        process = effortwise("run", *arguments, "--host", host.name, "--json")
        assert process.stdout, process.stderr
        return process.returncode, json.loads(process.stdout)

    return run


def task(folder, phase="act", allowed="", **rest):
    return Task(
        phase, "Work. [script:main]", rest.pop("pair", Pair()), folder, frozenset(allowed.split()), **rest
    )


def connect(api):
    port = api.url.rpartition(":")[2]
    return f"{sys.executable} -c \"import socket; socket.create_connection(('127.0.0.1', {port}))\""


def test_a_loop_fails_reflects_fixes_and_passes_with_a_true_summary(host, run, project):
    (project / "fix.loop").write_text(LOOP)
    fast, strong = host.pairs

    def model(request):
        if request.pair == strong:
            has_learnt = any("Say right." in text for text in request.texts)
            return "Written." if request.step else host.write("answer", "right" if has_learnt else "left")
        if any(text.startswith("Reflect") and "wrong answer" in text for text in request.texts):
            return "Say right."
        return "1. Write it." if request.step else [host.write("a"), Call("exec_command", {"cmd": "touch b"})]

    host.api.script, host.api.usage = {"main": [model] * 2}, Usage(1200, 340, 9000)
    status, summary = run("fix.loop")

    assert (status, summary["outcome"], summary["tries"]) == (0, "done", 2)
    assert sorted(os.listdir(project)) == ["answer", "fix.loop"]  # plan changed nothing
    assert [r.pair for r in host.api.requests if r.step == 0] == [fast, strong, fast, fast, strong]
    for name, pair in (("fast", fast), ("strong", strong)):
        tier, served = summary["tiers"][name], host.api.pairs("main").count(pair)
        assert tier["requests"] == served
        assert tier["tokens"] == {kind: count * served for kind, count in host.api.usage._asdict().items()}
    assert summary["usd"] == pytest.approx(0.55 * len(host.api.requests))
    assert not any("collaboration" in request.tools for request in host.api.requests)


def test_a_cap_holds_inside_one_act(host, run, project):
    (project / "long.loop").write_text(LOOP.split("  when")[0] + "  each cycle: act, then observe\n")
    host.api.script, host.api.usage = {"main": [host.look] * 30}, Usage(input=0, output=1000)
    status, summary = run("long.loop", "--max-cost", "5")
    assert (status, summary["outcome"]) == (1, "cost-cap")
    assert summary["usd"] == pytest.approx(5)
    assert len(host.api.requests) in ((5,) if host.name == "pi" else (5, 6))  # Codex cannot be made to wait


def test_act_gets_its_classes_and_a_clamped_effort_until_a_rate_limit(host, project):
    (project / "old").touch()
    calls = [host.shell("rm old"), host.shell("mkdir made"), host.write("../outside"), host.write("new")]
    host.api.script = {"main": [calls, host.limit]}
    act = task(project, allowed="edit delete", pair=host.older[0])
    outcome = asyncio.run(host.runner.run(act, lambda _: True, print))
    assert os.listdir(project) == ["new"] and not (project.parent / "outside").exists()
    assert any("rm old" in line for line in outcome.tool_calls)
    assert host.api.pairs("main") == [host.older[1]] * 2
    assert (outcome.status, outcome.resets_at) == ("rate-limit", pytest.approx(time.time() + 1800, abs=120))
    assert host.runner.model_id(None, project)


def test_cancelling_ends_the_commands_that_the_client_started(host, project):
    host.api.script = {"main": [host.shell(f"{connect(host.api)} && mkdir reached; mkdir started; sleep 60")]}

    async def cancelled():
        running = asyncio.create_task(host.runner.run(task(project, allowed="deploy"), lambda _: True, print))
        while not (running.done() or (project / "started").exists()):
            await asyncio.sleep(0.02)
        processes = psutil.Process().children(recursive=True)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        return processes

    processes = asyncio.run(cancelled())
    assert len(processes) > 2 and not any(process.is_running() for process in processes)
    assert (project / "reached").exists()  # a deploy has the network


def test_codex_holds_no_network_and_gives_commands_a_copys_variables(on_codex, project):
    looks = [Call("exec_command", {"cmd": command}) for command in (connect(on_codex.api), "echo $PATH")]
    on_codex.api.script = {"main": [looks, "Seen."]}
    variables = {"PATH": f"/copy:{os.environ['PATH']}"}
    act = task(project, allowed="edit", sandbox=Sandbox(no_network=True), variables=variables)
    outcome = asyncio.run(on_codex.runner.run(act, lambda _: True, print))
    assert (outcome.status, outcome.text) == ("done", "Seen.")
    connected, path = on_codex.api.requests[-1].tool_results
    assert "Error" in connected and "/copy:" in path


def test_a_codex_rule_that_would_push_unasked_is_refused(project):
    rules = project / ".codex" / "rules" / "own.rules"
    rules.parent.mkdir(parents=True)
    rules.write_text(
        'prefix_rule(pattern=["rm"], decision="forbidden")\nprefix_rule(\n  pattern=["git", ["log", "push"]],\n)'
    )
    [refusal] = approvals.refusals(task(project, allowed="deploy"))
    assert f"{rules} lets Codex push" in refusal
    assert not approvals.refusals(task(project, allowed="deploy push"))


@pytest.mark.parametrize("runner", [CodexRunner, PiRunner])
def test_what_a_host_cannot_honour_is_refused(runner, project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))
    asked = task(project, allowed="push", autonomy="automatic", sandbox=Sandbox(no_network=True, line=3))
    tier, sandbox, missing = runner({}).refusals(asked)
    assert "--autonomy semi-auto" in tier and sandbox.startswith("line 3") and "npm install" in missing


def test_too_old_a_node_is_refused(project, monkeypatch):
    for name in ("node", "pi"):
        (project / name).write_text("#!/bin/sh\necho v20.11.0\n")
        (project / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(project))
    [refusal] = PiRunner({}).refusals(task(project))
    assert "Node 22.19" in refusal and "v20.11.0" in refusal
