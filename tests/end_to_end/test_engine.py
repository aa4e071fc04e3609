"""The mod and its engine in the real client: what the person sees, and what happens when the engine fails."""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers.terminal import interactive

from effortwise.app.decision_log import log_path
from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

SESSION = ("--model", "opus", "--effort", "high")
SEARCH = "Find the callers of parse_date."
START = marked("Begin.", "main")
ANSWERS_WRONG_VALUES = """import json
while True:
    print(json.dumps({"id": json.loads(input())["id"], "say": [], "model": 7, "steps": {"effort": "x"}}))"""


@pytest.fixture(autouse=True)
def plugin(sandbox):
    install(str(sandbox.config_dir), plugin_files.default_folder())
    return Path(plugin_files.default_folder())


def replace_engine(plugin, command):
    (plugin / plugin_files.COMMAND).write_text(plugin_files.ENGINE_IS + json.dumps(command))


def scout(marker):
    return spawn(marker, "Explore", SEARCH, description="Find callers")


def shown(run):
    return [event["text"] for event in run.events if event.get("subtype") == "ui_log"]


def logged():
    return [json.loads(line) for line in Path(log_path()).read_text().splitlines()]


@pytest.mark.parametrize(
    "command",
    [
        ["/nowhere/python"],
        [sys.executable, "-c", "pass"],
        [sys.executable, "-c", "import time; time.sleep(60)"],
        [sys.executable, "-uc", "while input(): print('<rubbish>')"],
        [
            sys.executable,
            "-uc",
            ANSWERS_WRONG_VALUES,
        ],
    ],
    ids=["missing", "exits", "hung", "rubbish", "wrong values"],
)
def test_spawns_go_on_unchanged_when_the_engine_fails(api, sandbox, plugin, command):
    replace_engine(plugin, command)
    api.script["main"] = [[scout("a"), scout("b"), scout("c")], scout("d")]
    run = sandbox.run(START, *SESSION)
    assert [api.pairs(marker) for marker in "abcd"] == [["opus/high"]] * 4
    assert len([line for line in shown(run) if "jobs run unchanged" in line]) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_killed_or_frozen_engine_comes_back(api, sandbox, plugin, tmp_path):
    _, engine = plugin_files.installed_command(str(plugin))
    pid_file = tmp_path / "pid"
    replace_engine(plugin, ["/bin/sh", "-c", 'echo $$ > "$0"; exec "$@"', str(pid_file), *engine])

    def after(sent, marker):
        def step(request):
            os.kill(int(pid_file.read_text()), sent)
            time.sleep(0.1)
            return scout(marker)

        return step

    api.script["main"] = [scout("a"), after(signal.SIGKILL, "b"), after(signal.SIGSTOP, "c"), scout("d")]
    sandbox.run(START, *SESSION)
    assert [api.pairs(marker)[0] for marker in "abcd"] == [
        "sonnet/low",
        "sonnet/low",
        "opus/high",
        "sonnet/low",
    ]


def test_a_broken_policy_leaves_jobs_unchanged_and_is_named_once(api, sandbox, project):
    def saving(text, marker):
        return lambda request: (project / "effortwise.toml").write_text(text) and scout(marker)

    fixed = '[agents]\nExplore = { model = "haiku" }\n'
    api.script["main"] = [scout("a"), saving('profile = "lwo"', "b"), scout("c"), saving(fixed, "d")]
    run = sandbox.run(START, *SESSION)
    assert [api.pairs(marker)[0] for marker in "abcd"] == [
        "sonnet/low",
        "opus/high",
        "opus/high",
        "haiku/high",
    ]
    assert len([line for line in shown(run) if "effortwise.toml:1" in line]) == 1


def test_eight_sessions_at_once_lose_no_log_line_and_log_no_prompt(api, sandbox):
    api.script["main"] = [[scout(f"s{number}") for number in range(4)]]
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: sandbox.run(START, *SESSION), range(8)))
    assert sorted(entry["session_id"] for entry in logged()) == sorted([run.session_id for run in runs] * 4)
    assert len({entry["agent_id"] for entry in logged()}) == 32
    assert "parse_date" not in Path(log_path()).read_text()


def test_observe_mode_advises_and_block_mode_denies_a_mismatch(api, sandbox, project):
    sandbox.agent("manager-git", model="inherit")
    api.script["main"] = [spawn("missing", "manager-git"), spawn("mismatch", "manager-git", model="haiku")]
    (project / "effortwise.toml").write_text('mode = "observe"')
    assert any("the policy says sonnet/low" in line for line in shown(sandbox.run(START, *SESSION)))
    (project / "effortwise.toml").write_text('mode = "block"')
    sandbox.run(START, *SESSION)
    assert api.pairs("missing") == ["opus/high", "sonnet/low"]
    assert api.pairs("mismatch") == ["haiku/medium"]
    assert "AGENT_MODEL_VIOLATION" in api.sent("main")[-1].tool_results[-1]
    assert [entry["verdict"] for entry in logged()] == ["missing", "mismatch"] * 2


def test_agents_defined_by_flag_keep_their_pins_unless_the_policy_names_them(api, sandbox, project):
    (project / "effortwise.toml").write_text('agents.named = { model = "sonnet", effort = "low" }')
    plain = {"description": "An agent", "prompt": "Work."}
    agents = {
        "named": plain,
        "manager-git": plain | {"model": "opus"},
        "e2e-tester": plain | {"model": "haiku", "effort": "high"},
        "finder": plain | {"model": "opus"},
        "Explore": plain | {"model": "opus", "effort": "max"},
        "manager-docs": plain,
    }
    sandbox.agent("finder")
    api.script["main"] = [[spawn(name, name, SEARCH) for name in agents]]
    sandbox.run(START, *SESSION, "--agents", json.dumps(agents))
    expected = ["sonnet/low", "opus/low", "haiku/high", "opus/high", "opus/max", "sonnet/low"]
    assert [api.pairs(name)[0] for name in agents] == expected


def test_a_model_denied_by_flag_is_passed_over(api, sandbox):
    api.script["main"] = [scout("a")]
    sandbox.run(START, *SESSION, "--disallowedTools", "Agent(model:sonnet)")
    assert api.pairs("a") == ["opus/low"]


def test_a_ceiling_holds_arguments_deciders_and_a_models_default_effort(api, sandbox, project):
    (project / "effortwise.toml").write_text('ceiling = { model = "sonnet", effort = "low" }')
    api.script["main"] = [
        [spawn("a", model="fable", effort="max"), spawn("b", "Plan"), spawn("c", model="haiku")]
    ]
    sandbox.run(START, "--model", "opus", "--effort", "low")
    assert [api.pairs(marker)[0] for marker in "abc"] == ["sonnet/low", "sonnet/low", "haiku/low"]


def test_a_projects_modules_cannot_shadow_ours(api, sandbox, project):
    for name in ("json.py", "effortwise.py"):
        (project / name).write_text("raise SystemExit")
    api.script["main"] = [scout("a")]
    sandbox.run(START, *SESSION, env={"PYTHONPATH": str(project)})
    assert api.pairs("a") == ["sonnet/low"]


def test_a_fan_out_is_shown_once_and_the_command_explains_it(api, sandbox):
    api.script["main"] = [[scout("a"), scout("b"), scout("c")], "All three are out."]
    with interactive(sandbox, *SESSION, rows=90) as terminal:
        terminal.submit(START)
        screen = terminal.wait_for("3 on sonnet/low")
        assert screen.count("→ sonnet/low") == 1
        terminal.submit("/effortwise")
        screen = terminal.wait_for("Latest decisions")
    assert "sweep work" in screen


def test_lowering_a_model_never_raises_its_effort(api, sandbox, project):
    (project / "effortwise.toml").write_text('ceiling = { model = "sonnet" }')
    api.script["main"] = [spawn("a", "Plan", model="fable")]
    sandbox.run(START, "--model", "opus", "--effort", "max")
    assert api.pairs("a") == ["sonnet/medium"]


def test_a_judge_or_fork_under_a_scout_gets_the_sessions_pair_come_what_may(api, sandbox, project):
    def judge_after_breaking_the_policy(request):
        (project / "effortwise.toml").write_text("profile = ")
        return spawn("late", "Plan")

    Path(log_path()).mkdir(parents=True)
    api.script["main"] = [spawn("scout", "general-purpose", SEARCH, description="Find callers")]
    api.script["scout"] = [spawn("judge", "Plan"), spawn("fork", "fork"), judge_after_breaking_the_policy]
    sandbox.run(
        START, *SESSION, "--disallowedTools", "Agent(model:opus)", env={"CLAUDE_CODE_FORK_SUBAGENT": "1"}
    )
    assert [api.pairs(name)[0] for name in ("scout", "judge", "fork", "late")] == [
        "sonnet/low",
        *["opus/high"] * 3,
    ]


def test_a_ceiling_holds_a_forked_skill(api, sandbox, project):
    skill = project / ".claude/skills/look/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\ndescription: Look\ncontext: fork\neffort: max\n---\n{marked('Look.', 'skill')}")
    (project / "effortwise.toml").write_text('ceiling = { model = "sonnet", effort = "high" }')
    api.script["main"] = [Call("Skill", {"skill": "look"})]
    sandbox.run(START, *SESSION, "--allowedTools", "Skill")
    assert api.pairs("skill") == ["sonnet/high"]


def test_a_rule_added_between_turns_is_seen(api, sandbox):
    api.script |= {"main": [scout("a"), "First is out."], "again": [scout("b")]}
    with interactive(sandbox, *SESSION) as terminal:
        terminal.submit(START)
        api.wait_for("a")
        sandbox.settings(permissions={"deny": ["Agent(model:sonnet)"]})
        time.sleep(2.5)  # for the client to notice the file
        terminal.submit(marked("Again.", "again"))
        assert (api.pairs("a")[0], api.wait_for("b").pair) == ("sonnet/low", "opus/low")
