"""Plan boundaries with the real client, asserted on the requests that it sends."""

import asyncio
import json
import re
import time

import pytest
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionResultAllow
from helpers.terminal import interactive

from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Usage, marked, spawn

SESSION = ("--model", "opus", "--effort", "high")
PLANNING = (*SESSION, "--permission-mode", "plan")
SHIFT_TAB, ESCAPE = "\x1b[Z", "\x1b"
QUESTION = "(recommended)"
PRESENT = Reply(calls=[Call("ExitPlanMode", {})], usage=Usage(cache_read=200_000))


@pytest.fixture(autouse=True)
def plugin(sandbox):
    install(str(sandbox.config_dir), plugin_files.default_folder())


@pytest.fixture
def declare(project):
    def write(planner, worker):
        (project / "effortwise.toml").write_text(f'[plan]\nplanner = "{planner}"\nworker = "{worker}"')

    return write


def write_plan(request):
    path = re.findall(r'/[^\s"]*/plans/[\w-]+\.md', json.dumps(request.body))[-1]
    return Call("Write", {"file_path": path, "content": "Rename the function."})


def answer(terminal, dialog, keys):
    screen = terminal.wait_for(dialog)
    time.sleep(0.4)  # a dialog ignores keys as it opens
    terminal.type(keys)
    return screen


def say(terminal, api, marker, words="Go on."):
    api.script[marker] = [f"Finished {marker}."]
    terminal.submit(marked(words, marker))
    terminal.wait_for(f"Finished {marker}.")
    return api.wait_for(marker).pair


def test_plan_on_one_pair_work_on_another_and_resume(api, sandbox, declare):
    declare("fable", "opus")
    api.script["main"] = [write_plan, PRESENT, spawn("judge", "Plan"), "The work is done."]
    settings = (sandbox.config_dir / "settings.json").read_text()
    with interactive(
        sandbox, "--model", "sonnet", "--effort", "high", "--permission-mode", "acceptEdits"
    ) as terminal:
        terminal.type(SHIFT_TAB)
        terminal.wait_for("plan mode on")
        terminal.submit(marked("Plan it.", "main"))
        answer(terminal, "Would you like to proceed?", "2")
        asked = answer(terminal, QUESTION, "1")
        terminal.wait_for("The work is done.")
        terminal.wait_for("in force: opus/medium")
        api.wait_for("judge")
    assert re.search(r"caches 200,\d+ tokens again, about \$\d", asked)
    assert api.pairs("main")[:4] == ["fable/high", "fable/high", "opus/medium", "opus/medium"]
    assert api.pairs("judge") == ["opus/medium"]
    assert (sandbox.config_dir / "settings.json").read_text() == settings

    with interactive(sandbox, "--continue", "--effort", "high") as terminal:
        assert say(terminal, api, "resumed") == "opus/medium"
        terminal.wait_for("in force: opus/medium")
        terminal.submit("/effort")
        answer(terminal, "to cancel", ESCAPE)
        terminal.wait_for("Cancelled")
        assert say(terminal, api, "unchanged") == "opus/medium"
        terminal.submit("/effort high")  # the level that the host believes it has
        terminal.wait_for("Set effort level")
        assert say(terminal, api, "by-hand") == "opus/high"


def test_a_session_quit_while_planning_gets_its_own_model_back(api, sandbox, declare):
    declare("fable", "opus")

    def resume_a_plan():
        plan = sandbox.run(marked("Plan it.", "main"), "--model", "sonnet", "--permission-mode", "plan")
        return "--resume", plan.session_id, "--effort", "high"

    api.script["out"] = [spawn("judge", "Plan")]
    sandbox.run(marked("Go on.", "out"), *resume_a_plan(), "--permission-mode", "default")
    sandbox.run(
        marked("Go on.", "flag"), *resume_a_plan(), "--permission-mode", "default", "--model", "fable"
    )
    assert {*api.pairs("out"), *api.pairs("judge")} == {"sonnet/high"}
    assert api.pairs("flag") == ["fable/high"]

    with interactive(sandbox, *resume_a_plan()) as terminal:
        assert say(terminal, api, "planning") == "fable/high"
        terminal.type(SHIFT_TAB)
        terminal.wait_for("in force: sonnet/high (the session's own)")
        assert say(terminal, api, "left") == "sonnet/high"


def test_a_rejected_plan_stays_with_the_planner_and_the_person_picks_the_level(api, sandbox, declare):
    declare("fable", "sonnet")
    api.script |= {"main": [write_plan, PRESENT], "again": [PRESENT, "The work is done."]}
    with interactive(sandbox, *SESSION) as terminal:
        terminal.submit("/plan")
        terminal.wait_for("plan mode on")
        terminal.submit("/effort xhigh")
        terminal.wait_for("Set effort level")
        terminal.submit(marked("Plan it.", "main"))
        answer(terminal, "Would you like to proceed?", ESCAPE)
        terminal.wait_for("rejected")
        terminal.submit(marked("Once more.", "again"))
        answer(terminal, "Would you like to proceed?", "2")
        assert "2. sonnet/high" in answer(terminal, QUESTION, "2")
        terminal.wait_for("The work is done.")
        assert say(terminal, api, "later") == "sonnet/high"
        assert say(terminal, api, "deeper", "ultrathink").startswith("sonnet/")
        assert say(terminal, api, "after") == "sonnet/xhigh"
        terminal.submit("/clear")
        time.sleep(0.5)
        assert say(terminal, api, "cleared") == "opus/xhigh"
        assert "in force" not in terminal.screen
    assert api.pairs("main") + api.pairs("again") == ["fable/xhigh"] * 3 + ["sonnet/high"]


def test_with_no_pair_a_yes_changes_the_level_also_with_a_cleared_context(api, sandbox):
    sandbox.settings(showClearContextOnPlanAccept=True)

    def write_marked_plan(request):
        return Call("Write", write_plan(request).input | {"content": marked("Rename it.", "work")})

    api.script |= {
        "main": [write_plan, PRESENT, "First done."],
        "second": [Call("EnterPlanMode", {}), write_marked_plan, PRESENT],
        "work": ["Second done."],
    }
    with interactive(sandbox, *PLANNING) as terminal:
        terminal.submit(marked("Plan it.", "main"))
        answer(terminal, "Would you like to proceed?", "2")
        answer(terminal, QUESTION, "1")
        terminal.wait_for("First done.")
        terminal.submit(marked("Plan more.", "second"))
        answer(terminal, "Would you like to proceed?", "1")
        answer(terminal, QUESTION, "2")
        terminal.wait_for("Second done.")
    assert api.pairs("main") == ["opus/high", "opus/high", "opus/medium"]
    assert api.pairs("second") == ["opus/medium", "opus/high", "opus/high"]
    assert api.pairs("work")[-1] == "opus/low"


@pytest.mark.parametrize(
    ("declared", "planner", "worker"),
    [(True, "fable/high", "opus/high"), (False, "opus/high", "opus/high")],
)
def test_headless_only_a_declared_pair_changes_anything(api, sandbox, declare, declared, planner, worker):
    async def allow(tool, arguments, context):
        return PermissionResultAllow()

    async def run():
        options = ClaudeAgentOptions(
            cli_path=sandbox.client,
            cwd=sandbox.project,
            env=sandbox.environment,
            model="opus",
            effort="high",
            permission_mode="plan",
            setting_sources=["user"],
            can_use_tool=allow,
        )
        async with asyncio.timeout(30), ClaudeSDKClient(options) as client:
            await client.query(marked("Plan it.", "main"))
            async for _ in client.receive_response():
                pass

    if declared:
        declare("fable", "opus")
    api.script["main"] = [write_plan, PRESENT]
    asyncio.run(run())
    assert api.pairs("main") == [planner, planner, worker]
