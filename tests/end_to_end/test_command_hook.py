"""The installed command hook under the real client, judged by what reaches the API."""

import json

import pytest
from helpers.agent_files import write

from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import marked, spawn

FIND = {"prompt": "Find where the parser is defined.", "description": "Find the parser"}
JUDGE = {"prompt": "Verify each finding and give a verdict.", "description": "Verify the findings"}


def install_hook(sandbox):
    install(str(sandbox.config_dir), str(sandbox.home / "our plugin"), route="hook")


def run(sandbox, mode="default", effort="high"):
    return sandbox.run(
        marked("Go.", "main"), "--model", "opus", "--effort", effort, "--permission-mode", mode
    )


def test_default_mode_routes_open_jobs_and_leaves_the_rest(api, sandbox):
    sandbox.agent("pinned", model="fable", effort="xhigh")
    sandbox.agent("manager-develop")
    jobs = {
        "scout": (spawn("scout", "Explore", **FIND), "sonnet/low"),
        "untyped": (spawn("untyped", None, **FIND), "sonnet/low"),
        "background": (spawn("background", "explore", run_in_background=True, **FIND), "sonnet/low"),
        "cell": (spawn("cell", "manager-develop"), "opus/medium"),
        "judge": (spawn("judge", "Explore", **JUDGE), "opus/high"),
        "pinned": (spawn("pinned", "pinned", **FIND), "fable/xhigh"),
        "named": (spawn("named", "Explore", model="haiku", effort="max", **FIND), "haiku/max"),
    }
    api.script["main"] = [[call for call, _ in jobs.values()]]
    install_hook(sandbox)
    session = run(sandbox)
    assert {name: api.pairs(name) for name in jobs} == {name: [pair] for name, (_, pair) in jobs.items()}
    assert "sonnet/low" in json.dumps(session.events)


@pytest.mark.parametrize("effort", ["low", "xhigh"])
def test_judges_under_a_routed_scout_arrive_as_they_would_without_us(api, sandbox, effort):
    sandbox.agent("pinned", model="fable")
    judges = ["judge", "pinned-judge", "deep-judge", "named-judge"]
    api.script = {
        "main": [[spawn("scout", **FIND), spawn("named-scout", model="sonnet", **FIND)]],
        "scout": [
            [spawn("judge", **JUDGE), spawn("pinned-judge", "pinned", **JUDGE), spawn("inner", **FIND)]
        ],
        "inner": [spawn("deep-judge", **JUDGE)],
        "named-scout": [spawn("named-judge", **JUDGE)],
    }
    run(sandbox, effort=effort)
    without_us = {name: api.pairs(name) for name in judges}
    api.requests.clear()
    install_hook(sandbox)
    run(sandbox, effort=effort)
    assert all(without_us.values())
    assert set(api.pairs("scout")) == {"sonnet/low"}
    assert {name: api.pairs(name) for name in judges} == without_us


def test_auto_mode_advises_with_no_extra_request(api, sandbox):
    api.script["main"] = [spawn("scout", "Explore", **FIND)]
    install_hook(sandbox)
    session = run(sandbox, "auto")
    assert api.sent("main")[0].reviewed
    assert [(request.marker, request.pair) for request in api.requests] == [
        (marker, "opus/high") for marker in ("main", "scout", "main")
    ]
    assert "the policy says sonnet/low" in json.dumps(session.events)


def test_deny_rules_hold_and_no_job_is_sent_into_one(api, sandbox, home):
    write(home / ".config/effortwise/config.toml", 'ceiling = { model = "opus" }')
    sandbox.settings(permissions={"deny": ["Agent(Plan)", "Agent(model:fable)", "Task(model:son*)"]})
    api.script["main"] = [
        [spawn("agent", "Plan"), spawn("model", model="fable"), spawn("scout", "Explore", **FIND)]
    ]
    install_hook(sandbox)
    run(sandbox)
    assert api.pairs("agent") == api.pairs("model") == []
    assert [request.pair.split("/")[0] for request in api.sent("scout")] == ["opus"]
