import asyncio
import json
from copy import deepcopy
from pathlib import Path

import pytest
from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions, HookMatcher, query

from effortwise import Pair, Policy
from effortwise.app.decision_log import log_path
from effortwise.hosts.claude_code import install, plugin_files
from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn
from effortwise.policy.types import AgentRule
from effortwise.sdk import route_agents, route_options

WORKFLOW = """export const meta = {name: 'hunt', description: 'd', phases: [{title: 'Find'}, {title: 'Verify'}]}
phase('Find')
await agent('Find the callers. [script:find]', {label: 'find'})
phase('Verify')
return await agent('Verify the finding. [script:verify]', {label: 'verify'})"""
SESSION = {"session_model": "opus", "session_effort": "high"}


def finder(**pins):
    return AgentDefinition("Find the files that match a question", "Search the code and list paths.", **pins)


def judge(**pins):
    return AgentDefinition("Verify a finding", "Judge whether the finding is real.", **pins)


def pair(agent):
    return agent.model, agent.effort


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        (finder(), ("sonnet", "low")),
        (finder(model="inherit"), ("sonnet", "low")),
        (finder(model="opus"), ("opus", "low")),
        (finder(effort="max"), ("sonnet", "max")),
        (finder(effort=4000), ("sonnet", 4000)),
        (judge(), (None, None)),
        (judge(model="inherit"), ("inherit", None)),
    ],
)
def test_open_fields_are_filled_and_pins_are_kept(agent, expected):
    before = deepcopy(agent)
    routed = route_agents({"helper": agent}, Policy(), **SESSION)["helper"]
    assert pair(routed) == expected
    assert routed is not agent and agent == before


def test_a_changed_model_also_gets_an_effort():
    policy = Policy(agents=(AgentRule("judge", model="sonnet"),))
    assert pair(route_agents({"judge": judge()}, policy, **SESSION)["judge"]) == ("sonnet", "high")
    assert pair(route_agents({"judge": judge()}, policy)["judge"]) == ("sonnet", "medium")


def test_a_ceiling_lowers_a_pin():
    policy, agents = Policy(ceiling=Pair("sonnet", "high")), {"judge": judge(model="opus", effort="max")}
    assert pair(route_agents(agents, policy, **SESSION)["judge"]) == ("sonnet", "high")


def test_nothing_automatic_can_go_above_an_unknown_session():
    agents = {"finder": finder(), "builder": AgentDefinition("Implement a feature", "Write the code.")}
    assert list(map(pair, route_agents(agents, Policy()).values())) == [("sonnet", "low"), (None, None)]


@pytest.mark.parametrize(
    "given",
    [
        {"model": "haiku"},
        {"env": {"ANTHROPIC_MODEL": "haiku"}},
        {"settings": '{"model": "haiku"}'},
        {"model": "opus", "env": {"CLAUDE_CODE_SUBAGENT_MODEL": "opus"}},
        {"model": "opus", "settings": '{"availableModels": ["opus"]}'},
        {"model": "opus", "disallowed_tools": ["Agent(model:sonnet)"]},
    ],
)
def test_what_the_options_say_of_models_is_obeyed(given):
    assert (
        route_options(ClaudeAgentOptions(agents={"finder": finder()}, **given)).agents["finder"].model is None
    )


def test_only_agents_and_plugins_change_and_only_once():
    theirs = {"type": "local", "path": "theirs"}
    options = ClaudeAgentOptions(model="opus", agents={"finder": finder()}, plugins=[theirs])
    routed = route_options(options)
    assert {name for name, value in vars(routed).items() if value != vars(options)[name]} == {
        "agents",
        "plugins",
    }
    assert (options.agents, options.plugins) == ({"finder": finder()}, [theirs])
    assert routed.plugins[0] == theirs
    assert route_options(routed) == routed


def test_observe_mode_changes_nothing(project):
    (project / "effortwise.toml").write_text('mode = "observe"')
    options = ClaudeAgentOptions(model="opus", agents={"finder": finder()})
    assert route_options(options) == options
    assert route_agents(options.agents, Policy(mode="observe")) == options.agents


def test_a_cache_that_cannot_be_written_does_not_stop_the_program(home):
    (home / ".cache").write_text("")
    with pytest.warns(UserWarning, match="only the options' own agents"):
        routed = route_options(ClaudeAgentOptions(model="opus", agents={"finder": finder()}))
    assert (routed.plugins, pair(routed.agents["finder"])) == ([], ("sonnet", "low"))


@pytest.mark.parametrize("installed", [None, "mod", "hook"])
def test_the_real_client_sends_each_pair_and_routes_each_job_once(api, sandbox, installed):
    if installed:
        install.install(str(sandbox.config_dir), plugin_files.default_folder(), route=installed)
    (sandbox.project / "effortwise.toml").write_text('[agents]\nnamed = { model = "sonnet" }')
    api.script["main"] = [
        *(spawn(name, name) for name in ("finder", "judge", "pinned", "named")),
        spawn("explore", "Explore", "Find the parser.", description="Find the parser"),
        Call("Workflow", {"script": WORKFLOW}),
    ]
    hooked = []

    async def their_hook(event, *_):
        hooked.append(event["tool_input"]["subagent_type"])
        return {}

    options = ClaudeAgentOptions(
        model="opus",
        effort="high",
        cwd=sandbox.project,
        env=sandbox.environment,
        allowed_tools=["Workflow"],
        wait_for_background_agents=True,
        hooks={"PreToolUse": [HookMatcher("Agent", [their_hook])]},
        agents={
            "finder": finder(),
            "judge": judge(),
            "pinned": finder(model="fable", effort="max"),
            "named": judge(),
        },
    )

    async def run():
        return [
            message async for message in query(prompt=marked("Go.", "main"), options=route_options(options))
        ]

    messages = asyncio.run(asyncio.wait_for(run(), 60))
    expected = {
        "main": "opus/high",
        "finder": "sonnet/low",
        "judge": "opus/high",
        "pinned": "fable/max",
        "named": "sonnet/high",
        "explore": "sonnet/low",
        "find": "sonnet/low",
        "verify": "opus/high",
    }
    assert {marker: " ".join(set(api.pairs(marker))) for marker in expected} == expected
    assert hooked == ["finder", "judge", "pinned", "named", "Explore"]
    opening = next(message.data for message in messages if getattr(message, "subtype", "") == "init")
    assert [plugin["name"] for plugin in opening["plugins"]].count("effortwise") == 1
    logged = [json.loads(line)["agent"] for line in Path(log_path()).read_text().splitlines()]
    assert (logged.count("Explore"), len(logged)) == (1, 7)
