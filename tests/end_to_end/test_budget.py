"""Dollar budgets in the real client. Every scripted request costs $1, by a price in the user's file."""

import os
from pathlib import Path

import pytest

from effortwise.config.layers import user_file
from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

SESSION = ("--model", "opus", "--effort", "high", "--allowedTools", "Workflow")
A_DOLLAR_EACH = '[prices."claude-*"]\ninput = 10000\noutput = 0\n'
WORKFLOW = """export const meta = {name: 'hunt', description: 'd', phases: [{title: 'Find'}, {title: 'Verify'}]}
phase('Find')
const refused = []
for (let n = 0; n < FINDERS; n++) {
  try { await agent(`Find the callers. [script:find${n}]`, {label: `find:${n}`}) } catch (e) { refused.push(e.message) }
}
phase('Verify')
for (let n = 0; n < JUDGES; n++) {
  try { await agent(`Here: ${refused[0]} [script:judge${n}]`, {label: `item ${n}`}) } catch (e) {}
}
return refused"""


@pytest.fixture(autouse=True)
def plugin(sandbox):
    install(str(sandbox.config_dir), plugin_files.default_folder())


def set_policy(text):
    os.makedirs(os.path.dirname(user_file()), exist_ok=True)
    Path(user_file()).write_text(text)


def run_workflow(api, sandbox, finders, judges):
    script = WORKFLOW.replace("FINDERS", str(finders)).replace("JUDGES", str(judges))
    api.script["main"] = [Call("Workflow", {"script": script})]
    run = sandbox.run(marked("Begin.", "main"), *SESSION)
    return [event["text"] for event in run.events if event.get("subtype") == "ui_log"]


def scout(marker, **arguments):
    return spawn(marker, "Explore", "Find the callers.", description="Find callers", **arguments)


def test_a_run_goes_short_and_then_refuses_all_but_its_deciders(api, sandbox):
    set_policy(f"[budget]\nworkflow_usd = 3.3\n{A_DOLLAR_EACH}")
    shown = run_workflow(api, sandbox, finders=6, judges=1)
    assert [api.pairs(f"find{n}") for n in range(6)] == [*[["sonnet/low"]] * 3, ["haiku/low"], [], []]
    assert api.pairs("judge0") == ["opus/high"]
    assert "BUDGET_SPENT" in "".join(api.sent("judge0")[0].texts)
    assert len([line for line in shown if "$3.30 budget" in line]) == 2


def test_a_hard_budget_refuses_deciders_too(api, sandbox):
    set_policy(f"[budget]\nworkflow_usd = 1\nhard = true\n{A_DOLLAR_EACH}")
    run_workflow(api, sandbox, finders=2, judges=1)
    assert [len(api.sent(marker)) for marker in ("find0", "find1", "judge0")] == [1, 0, 0]


def test_a_sessions_budget_lets_a_running_agent_finish_and_survives_a_resume(api, sandbox):
    set_policy(f"[budget]\nsession_usd = 2\n{A_DOLLAR_EACH}")
    api.script |= {"main": [scout("a")], "a": [Call("Glob", {"pattern": "*"})] * 3}
    first = sandbox.run(marked("Begin.", "main"), *SESSION)
    api.script["again"] = [scout("b"), spawn("judge", "Plan")]
    sandbox.run(marked("Go on.", "again"), *SESSION, "--resume", first.session_id)
    assert [len(api.sent(marker)) for marker in ("a", "b", "judge")] == [4, 0, 1]
    assert "BUDGET_SPENT" in api.sent("again")[1].tool_results[-1]


def test_a_model_without_a_price_is_not_free(api, sandbox):
    set_policy("[budget]\nsession_usd = 0.001\n")
    sandbox.agent("miner", model="claude-opus-9")
    api.script["main"] = [spawn("a", "miner"), scout("b")]
    sandbox.run(marked("Begin.", "main"), *SESSION)
    assert (api.sent("a")[0].model, api.sent("b")) == ("claude-opus-9", [])


def test_a_run_that_passes_twenty_agents_on_the_sessions_model_is_named_once(api, sandbox):
    set_policy(A_DOLLAR_EACH)
    notices = [line for line in run_workflow(api, sandbox, finders=1, judges=23) if "passed 20" in line]
    assert len(notices) == 1
    assert "$21.00" in notices[0]


def test_through_a_wrapper_deciders_start_and_the_rest_make_no_request(api, sandbox):
    set_policy(f"[budget]\nworkflow_usd = 1\n{A_DOLLAR_EACH}")
    script = """export const meta = {name: 'w', description: 'd', phases: [{title: 'Find'}, {title: 'Verify'}]}
    const ask = (name, schema) => agent(`List each place. [script:${name}]`, {label: name, schema}).catch(String)
    phase('Find')
    const seen = [await ask('a'), await ask('b'), await ask('c', {type: 'object'})]
    phase('Verify')
    return await agent(`${seen[1]} [script:d]`, {label: 'd'}) + await ask('e')"""
    api.script["main"] = [Call("Workflow", {"script": script})]
    sandbox.run(marked("Begin.", "main"), *SESSION)
    assert [api.pairs(marker) for marker in "abcde"] == [["sonnet/low"], [], [], ["opus/high"], ["opus/high"]]
    assert "BUDGET_SPENT" in "".join(api.sent("d")[0].texts)
