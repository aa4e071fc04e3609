"""A rehearsed session audits to exactly what the scripted API served."""

import json

import pytest

from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Usage, marked, spawn
from effortwise.pricing.prices import Prices, Tokens

WORKFLOW = """export const meta = {name: 'hunt', description: 'd', phases: [{title: 'Extract'}, {title: 'Verify'}]}
phase('Extract')
const options = {label: 'count', schema: {type: 'object'}}
await parallel([1, 2].map(n => () => agent(`Count the rows. [script:count${n}]`, options)))
phase('Verify')
return await agent('Is it so? [script:judge]')"""


@pytest.mark.parametrize("plugin", [True, False], ids=["plugin on", "plugin off"])
def test_a_session_with_subagents_a_fork_and_a_workflow(api, sandbox, effortwise, plugin):
    if plugin:
        install(str(sandbox.config_dir), plugin_files.default_folder())
    sandbox.agent("miner", model="haiku", effort="low")
    api.script["main"] = [
        spawn("scout", "Explore", "Find the callers of secret_name.", description="Find callers"),
        spawn("review", "Explore", "Review this diff.", description="Review the diff"),
        spawn("miner", "miner"),
        spawn("fork", "fork"),
        Call("Workflow", {"script": WORKFLOW}),
    ]
    api.script["scout"] = [Reply(calls=[Call("Glob", {"pattern": "*"})], usage=Usage(7, 900, 5000, 300, 400))]
    arguments = ("--model", "opus", "--effort", "high", "--allowedTools", "Workflow")
    sandbox.run(marked("Begin.", "main"), *arguments, env={"CLAUDE_CODE_FORK_SUBAGENT": "1"})

    report = json.loads(effortwise("audit", "--json", "--by", "agent").stdout)
    served = [request for request in api.requests if request.usage]
    usage = Usage(*map(sum, zip(*(request.usage for request in served), strict=True)))
    totals = report["totals"]
    assert totals["calls"] == len(served)
    assert (totals["input_tokens"], totals["output_tokens"], totals["cache_read_tokens"]) == usage[:3]
    assert totals["cache_write_tokens"] == usage.cache_write_5m + usage.cache_write_1h
    costs = [
        Prices().cost(request.model, Tokens(**request.usage._asdict()), "2027-01-01") for request in served
    ]
    assert totals["usd"] == pytest.approx(sum(costs))
    calls = {row["key"]: row["calls"] for row in report["rows"]}
    assert (calls["fork"], calls["miner"]) == (len(api.sent("fork")), 1)

    drift = sorted((one["agent"], one["wanted"], one["cause"]) for one in report["drift"]["details"])
    expected = [
        ("Explore", "sonnet/low", "not applied"),
        *[("workflow-subagent", "haiku/low", "not applied")] * 2,
    ]
    assert drift == ([] if plugin else expected)
    assert report["drift"]["checked"] == 4
