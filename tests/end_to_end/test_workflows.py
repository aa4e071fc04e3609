"""Workflow agents reach the wire on their class's pair, in the real client, with no change to the script."""

import json
from collections import Counter

import pytest

from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import Call, closing_step, marked, structured

# Above every cell, so that no routed job can pass by inheriting.
SESSION = ("--model", "opus", "--effort", "xhigh", "--allowedTools", "Workflow")
INHERITED, SWEEPING, COLLECTING = "opus/xhigh", "sonnet/low", "haiku/low"
SCHEMA = "const COUNT = {type: 'object', properties: {n: {type: 'integer'}}, required: ['n']}"
# Three stages for each of 20 items, so that phases overlap.
SIXTY = """
await pipeline(
  Array.from({length: 20}, (_, n) => n),
  (_, n) => agent(`Extract the ids from log ${n}. [script:collect${n}]`,
                  {label: `extract:${n}`, phase: 'Collect', schema: COUNT}),
  (_, n) => agent(`Find the callers in module ${n}. [script:sweep${n}]`, {label: `find:${n}`, phase: 'Find'}),
  (_, n) => agent(`List what holds of finding ${n}. [script:decide${n}]`,
                  {label: `verify:${n}`, phase: 'Verify', schema: COUNT}),
)"""


def installed(sandbox):
    install(str(sandbox.config_dir), str(sandbox.root / "plugin"))
    return sandbox


@pytest.fixture
def claude(sandbox):
    return installed(sandbox)


def source(body, phases=("Collect", "Find", "Verify"), name="hunt"):
    entries = [{"title": phase} if isinstance(phase, str) else phase for phase in phases]
    meta = json.dumps({"name": name, "description": "A hunt", "phases": entries})
    return f"export const meta = {meta}\n{SCHEMA}\n{body}"


def save(claude, text):
    """Under a file name that is not the workflow's: the client goes by meta.name."""
    path = claude.project / ".claude" / "workflows" / "saved.js"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def run(api, claude, *arguments, **call):
    """Each agent's pair, or its pairs if they differ from request to request."""
    api.script["main"] = [Call("Workflow", call)]
    claude.run(marked("Go.", "main"), *SESSION, *arguments)
    markers = {request.marker for request in api.requests} - {None, "main"}
    return {marker: " ".join(dict.fromkeys(api.pairs(marker))) for marker in markers}


def sixty_with(collectors):
    pairs = {"collect": collectors, "sweep": SWEEPING, "decide": INHERITED}
    return {f"{kind}{n}": pair for kind, pair in pairs.items() for n in range(20)}


def test_sixty_inline_agents_are_routed_by_their_overlapping_phases(api, claude):
    assert run(api, claude, script=source(SIXTY)) == sixty_with(COLLECTING)


def test_sixty_agents_of_a_saved_workflow_are_routed(api, claude):
    save(claude, source(SIXTY))
    assert run(api, claude, name="hunt") == sixty_with(COLLECTING)


def test_sixty_agents_of_a_child_workflow_are_routed_by_label(api, claude):
    save(claude, source(SIXTY))
    parent = source("await workflow('hunt')", phases=(), name="parent")
    assert run(api, claude, script=parent) == sixty_with(SWEEPING)


def test_a_child_given_by_path_keeps_its_own_effort(api, claude):
    child = """
await agent('Find the callers. [script:own]', {label: 'find:own', effort: 'xhigh'})
await agent('Find the callers. [script:open]', {label: 'find:open'})"""
    path = claude.project / "child.js"
    path.write_text(source(child))
    parent = source(f"await workflow({json.dumps({'scriptPath': str(path)})})", phases=(), name="parent")
    assert run(api, claude, script=parent) == {"own": "sonnet/xhigh", "open": SWEEPING}


def test_the_built_in_research_searches_cheaply_and_verifies_on_the_session(api, claude):
    def stage(request):
        keys = request.tools["StructuredOutput"]["input_schema"]["properties"]
        return next(key for key in ("angles", "results", "claims", "refuted", "findings") if key in keys)

    def answer(request):
        step = closing_step(request)
        if isinstance(step, str):
            return step
        schema = request.tools["StructuredOutput"]["input_schema"]
        if (key := stage(request)) == "refuted":
            return structured(step.input | {"refuted": False})
        if key in ("results", "claims"):
            item = schema["properties"][key]["items"]
            one = {name: item["properties"][name].get("enum", ["text"])[0] for name in item["required"]}
            return structured(
                step.input | {key: [one | ({"url": "https://a.test/"} if "url" in one else {})]}
            )
        return step

    api.otherwise = answer
    run(api, claude, name="deep-research", args="Why is the sky blue?")
    pairs = {}
    for request in api.requests:
        if "StructuredOutput" in request.tools:
            pairs.setdefault(stage(request), set()).add(request.pair)
    fetchers = pairs.pop("claims")
    assert pairs == {
        "angles": {INHERITED},
        "results": {SWEEPING},
        "refuted": {INHERITED},
        "findings": {INHERITED},
    }
    assert fetchers <= {SWEEPING, COLLECTING}


def test_a_deny_rule_for_the_workflows_name_still_denies(api, claude):
    save(claude, source(SIXTY))
    claude.settings(permissions={"deny": ["Workflow(hunt)"]})
    assert run(api, claude, name="hunt") == {}
    assert "permission" in api.sent("main")[-1].tool_results[0].lower()


def test_the_scripts_own_choices_and_an_agents_pin_win(api, claude):
    claude.agent("pinned", model="opus", effort="xhigh")
    body = """
const DEEP = {effort: 'xhigh'}
const find = (prompt, options) => agent(`Find the wrapped. ${prompt}`, {...options})
phase('Find')
await agent('Find the callers. [script:open]')
await agent('Find the callers. [script:model]', {model: 'opus'})
await agent('Find the callers. [script:effort]', {effort: 'medium'})
await agent('Find the callers. [script:both]', {model: 'haiku', effort: 'high'})
await agent('Find the callers. [script:same]', {effort: 'xhigh'})
await agent('Find the callers. [script:spread]', {...DEEP})
await find('[script:wrapped]', {effort: 'xhigh'})
await agent('Find the callers. [script:pinned]', {agentType: 'pinned'})
phase('Verify')
await agent('Judge them. [script:judge]')
await agent('Judge them. [script:cheap-judge]', {model: 'sonnet', effort: 'low'})"""
    labelled = [{"title": "Find", "model": "opus"}, {"title": "Verify", "model": "haiku"}]
    assert run(api, claude, script=source(body, labelled)) == {
        "open": SWEEPING,
        "model": "opus/low",
        "effort": "sonnet/medium",
        "both": "haiku/high",
        "same": "sonnet/xhigh",
        "spread": "sonnet/xhigh",
        "wrapped": "sonnet/xhigh",
        "pinned": INHERITED,
        "judge": INHERITED,
        "cheap-judge": "sonnet/low",
    }


def test_a_racing_phase_does_not_send_a_verifier_down(api, claude):
    body = """
phase('Verify')
await parallel([
  async () => { phase('Collect'); await agent('Extract the ids. [script:collector]', {schema: COUNT}) },
  async () => { await agent('Item one. [script:first]'); await agent('Item two. [script:raced]', {schema: COUNT}) },
])
await agent('Item three. [script:after]')"""
    pairs = run(api, claude, script=source(body, ("Collect", "Verify")))
    assert pairs == {"collector": COLLECTING, "first": INHERITED, "raced": INHERITED, "after": INHERITED}


def test_in_auto_mode_an_agent_is_told_its_new_model_and_no_request_is_added(api, sandbox):
    body = """
await agent('Find the callers. [script:finder]', {phase: 'Find'})
await agent('Extract the ids. [script:collector]', {phase: 'Collect', schema: COUNT})
await agent('Judge them. [script:judge]', {phase: 'Verify'})"""
    run(api, sandbox, "--permission-mode", "auto", script=source(body))
    without_us = Counter(request.marker for request in api.requests)
    api.requests.clear()
    pairs = run(api, installed(sandbox), "--permission-mode", "auto", script=source(body))
    assert pairs == {"finder": SWEEPING, "collector": COLLECTING, "judge": INHERITED}
    assert api.sent("main")[0].reviewed
    assert Counter(request.marker for request in api.requests) == without_us
    session_model = api.sent("main")[0].model
    for marker in pairs:
        request = api.sent(marker)[0]
        told = json.dumps([request.body["system"], request.body["messages"]])
        assert f"the model named {request.pair.partition('/')[0].title()}" in told
        assert (f"exact model ID is {session_model}" in told) == (marker == "judge")
