"""After a real `effortwise init --yes`, what the real client sends is what the policy says."""

import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from threading import Barrier

import pytest
from helpers.terminal import interactive

from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

MAIN = marked("Go.", "main")
# Above every cell, so that no routed job can pass by inheriting.
SESSION = ("--model", "opus", "--effort", "xhigh")
INHERITED, SCOUTING = "opus/xhigh", "sonnet/low"
SEARCH = {"description": "Find the parser", "prompt": "Find the files that parse dates, and list them."}
REVIEW = {"description": "Review the change", "prompt": "Review this diff for bugs. Is it safe to merge?"}
JUDGE = {"description": "Judge the findings", "prompt": "Verify each finding, and give a verdict."}
BUILD = {"description": "Implement the fix", "prompt": "Implement the fix in parser.py."}
WORK = Call("Bash", {"command": "echo working"})
# The high, medium and low profiles.
CELLS = {
    "manager-spec": "opus/medium opus/medium opus/medium",
    "plan-auditor": "opus/high opus/high opus/medium",
    "sync-auditor": "opus/high opus/high opus/medium",
    "manager-develop": "opus/medium opus/medium opus/medium",
    "super-advisor": "opus/high opus/high opus/high",
    "manager-design": "opus/high opus/high opus/medium",
    "manager-lead": "opus/high opus/high opus/medium",
    "builder-harness": "opus/high opus/medium opus/low",
    "e2e-tester": "opus/medium opus/low sonnet/low",
    "manager-docs": "sonnet/low sonnet/low sonnet/low",
    "manager-git": "sonnet/low sonnet/low sonnet/low",
    "Explore": "sonnet/low sonnet/low sonnet/low",
}


@pytest.fixture
def cli(sandbox):
    """Runs effortwise in the sandbox, where the client under test is the `claude` on PATH."""

    def run(*arguments):
        command = [sys.executable, "-m", "effortwise", *arguments]
        result = subprocess.run(command, env=sandbox.environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


@pytest.fixture
def claude(sandbox, cli):
    cli("init", "--yes")
    return sandbox


def scout(marker, agent="Explore", **arguments):
    return spawn(marker, agent, **SEARCH, **arguments)


def resume(marker, agent=0):
    """A step that sends one of the conversation's agents on to `marker`."""
    message = {"summary": "Carry on", "message": marked("Now judge what you found.", marker)}
    return lambda request: Call("SendMessage", {"to": request.agent_ids[agent], **message})


def once_seen(api, *markers, step=0):
    """A closing step that waits for requests from the background."""

    def wait(request):
        for marker in markers:
            api.wait_for(marker, step)
        return "Done."

    return wait


def children(api):
    """Each child's pair, or its pairs if they differ from request to request."""
    markers = {request.marker for request in api.requests} - {None, "main", "later"}
    return {marker: " ".join(dict.fromkeys(api.pairs(marker))) for marker in markers}


def test_all_36_cells_arrive_and_use_switches_mid_session(api, claude, cli):
    for agent in CELLS.keys() - {"Explore"}:
        claude.agent(agent, model="inherit")
    cells = {
        profile: {agent: row.split()[column] for agent, row in CELLS.items()}
        for column, profile in enumerate(("high", "medium", "low"))
    }
    numbers = {agent: number for number, agent in enumerate(CELLS)}  # a name in a prompt might sway its class

    def spawn_all(profile):
        def step(request):
            cli("use", profile)
            return [
                (scout if agent == "Explore" else spawn)(f"{profile}{number}", agent)
                for agent, number in numbers.items()
            ]

        return step

    api.script["main"] = [spawn_all(profile) for profile in cells]
    claude.run(MAIN, "--model", "fable", "--effort", "xhigh")
    sent = children(api)
    assert {p: {agent: sent.get(f"{p}{n}") for agent, n in numbers.items()} for p in cells} == cells
    assert api.pairs("main") == ["fable/xhigh"] * 4


@pytest.mark.parametrize("mode", ["default", "auto", "plan"])
def test_every_kind_of_spawn_is_routed_with_no_extra_request(api, claude, mode):
    crowd = [f"p{number}" for number in range(20)]
    all_running = Barrier(len(crowd), timeout=30)

    def meet(request):
        all_running.wait()
        return WORK

    api.script = {
        "main": [
            scout("foreground", "general-purpose"),  # Explore cannot be resumed
            spawn("parent", **JUDGE),
            [scout(marker) for marker in crowd],
            scout("background", run_in_background=True),
            resume("resumed"),
            once_seen(api, "background", "resumed", step=1),
        ],
        "parent": [scout("nested")],
        **{marker: [WORK] for marker in ("foreground", "background", "nested", "resumed")},
        **{marker: [meet] for marker in crowd},
    }
    limit = {"CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY": "20"}
    claude.run(MAIN, *SESSION, "--permission-mode", mode, env=limit)

    for marker in ("foreground", "background", "nested", "resumed", *crowd):
        assert api.pairs(marker) == [SCOUTING] * 2, marker
    assert api.pairs("parent") == [INHERITED] * 2
    main = api.sent("main")
    assert {(request.pair, request.reviewed) for request in main} == {(INHERITED, mode != "default")}
    assert [request.step for request in main] == list(range(len(main)))
    for before, request in pairwise(main[5:]):  # past the script, only a background agent's news wakes it
        news = "".join(request.texts[len(before.texts) :])
        assert any(agent_id in news for agent_id in request.agent_ids)
    assert api.sent(None) == []


@pytest.mark.parametrize("mode", ["default", "auto", "plan"])
def test_an_agent_resumed_in_a_new_process_keeps_its_pair(api, claude, cli, mode):
    claude.agent("builder-harness")
    api.script = {
        "main": [spawn("first", "builder-harness"), scout("second", "general-purpose")],
        "later": [
            resume("first-again"),
            resume("second-again", agent=1),
            once_seen(api, "first-again", "second-again", "judge"),
        ],
        "second-again": [spawn("judge", **JUDGE)],
    }
    session = claude.run(MAIN, *SESSION, "--permission-mode", mode).session_id
    cli("use", "low")
    claude.run(marked("Go on.", "later"), *SESSION, "--permission-mode", mode, "--resume", session)
    assert children(api) == {
        "first": "opus/medium",
        "first-again": "opus/medium",
        "second": SCOUTING,
        "second-again": SCOUTING,
        "judge": INHERITED,
    }


def test_plain_interactive_claude_is_routed(api, claude):
    api.script = {"main": [scout("child"), "The scout is away."]}
    with interactive(claude) as terminal:
        terminal.submit(MAIN)
        assert api.wait_for("child").pair == SCOUTING


@pytest.mark.parametrize(
    "session",
    [
        SESSION,
        ("--model", "fable", "--effort", "high"),
        ("--model", "claude-opus-4-8"),
        ("--model", "sonnet"),
    ],
    ids=["opus", "fable", "older-opus", "sonnet"],
)
def test_arguments_pins_forks_and_deciders_arrive_as_they_would_without_us(api, sandbox, cli, session):
    sandbox.agent("pinned", model="haiku", effort="high")
    sandbox.agent("manager-git", model="opus", effort="xhigh")
    api.script = {
        "main": [
            [
                scout("arguments", model="opus", effort="max"),
                scout("pin", "pinned"),
                scout("pin-over-cell", "manager-git"),
                scout("fork", "fork"),
                spawn("review", "Explore", **REVIEW),
                spawn("review-on-haiku", **REVIEW, model="haiku"),
                spawn("plan", "Plan", "Plan the migration."),
                scout("routed", "general-purpose"),
            ],
            once_seen(api, "fork"),
        ],
        "routed": [[spawn("judge", **JUDGE), spawn("nested-review", "Explore", **REVIEW)]],
        "judge": [spawn("second-judge", **JUDGE)],
        "pin": [spawn("judge-under-pin", **JUDGE)],
    }
    forks = {"CLAUDE_CODE_FORK_SUBAGENT": "1"}
    sandbox.run(MAIN, *session, env=forks)
    without_us = children(api)
    models = {request.marker: request.model for request in api.requests if request.marker != "routed"}
    api.requests.clear()
    cli("init", "--yes")
    sandbox.run(MAIN, *session, env=forks)

    assert len(without_us) == 12
    assert without_us["routed"] != SCOUTING
    assert children(api) == without_us | {"routed": SCOUTING}
    assert {marker: api.sent(marker)[0].model for marker in models} == models
    assert MAIN in api.sent("fork")[0].texts


def test_model_and_effort_are_resolved_separately(api, claude, project):
    claude.agent("overridden", model="haiku", effort="high")
    claude.agent("effort-pinned", effort="high")
    (project / "effortwise.toml").write_text('[agents]\noverridden = { model = "sonnet" }\n')
    api.script["main"] = [
        [
            scout("model", model="opus"),
            scout("effort", effort="high"),
            scout("effort-pin", "effort-pinned"),
            scout("override", "overridden"),
            spawn("no-type", None, **BUILD),
        ]
    ]
    claude.run(MAIN, *SESSION)
    assert children(api) == {
        "model": "opus/low",
        "effort": "sonnet/high",
        "effort-pin": "sonnet/high",
        "override": "sonnet/high",
        "no-type": "opus/medium",
    }


@pytest.mark.parametrize("mode", ["default", "auto"])
def test_deny_rules_still_deny(api, claude, mode):
    claude.settings(permissions={"deny": ["Agent(Explore)", "Agent(model:fable)"]})
    calls = [scout("type"), scout("model", None, model="fable"), scout("allowed", "general-purpose")]
    api.script["main"] = [calls]
    claude.run(MAIN, *SESSION, "--permission-mode", mode)
    assert children(api) == {"allowed": SCOUTING}


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ({"permissions": {"deny": ["Agent(model:sonnet)"]}}, ()),
        ({"availableModels": ["opus", "haiku"]}, ()),
        ({}, ("--disallowedTools", "Agent(model:sonnet)")),
        ({}, ("--settings", '{"availableModels": ["opus"]}')),
    ],
    ids=["denied", "unavailable", "denied-by-flag", "unavailable-by-flag"],
)
def test_a_job_is_never_sent_to_a_model_that_is_ruled_out(api, claude, settings, arguments):
    claude.settings(**settings)
    claude.agent("manager-git")
    api.script["main"] = [[scout("by-class"), spawn("by-cell", "manager-git"), spawn("builder", **BUILD)]]
    claude.run(MAIN, *SESSION, *arguments)
    sent = children(api)
    assert sent.pop("builder") == "opus/medium"
    assert {marker: pair.split("/")[0] for marker, pair in sent.items()} == {
        "by-class": "opus",
        "by-cell": "opus",
    }


@pytest.mark.parametrize("mode", ["auto", "plan"])
def test_a_call_that_review_flagged_stays_denied(api, claude, mode):
    api.script["main"] = [[replace(scout("flagged"), flagged=True), scout("passed")]]
    claude.run(MAIN, *SESSION, "--permission-mode", mode)
    assert children(api) == {"passed": SCOUTING}


@pytest.mark.parametrize("session", ["opus/low", "sonnet/low", "sonnet/high", "haiku/low"])
def test_nothing_automatic_goes_above_a_cheap_session(api, claude, session):
    model, effort = session.split("/")
    api.script = {
        "main": [[scout("scout", "general-purpose"), spawn("builder", **BUILD)]],
        "scout": [spawn("judge", **JUDGE)],
    }
    claude.run(MAIN, "--model", model, "--effort", effort)
    assert children(api) == {
        "scout": "haiku/low" if model == "haiku" else SCOUTING,
        "builder": session,
        "judge": session,
    }
