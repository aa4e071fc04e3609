"""What `lint` writes, run by the real client with no plugin."""

import json

from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.script import Call, marked

SCRIPT = """\
export const meta = {
  name: 'survey',
  description: 'Übersicht 🔎',
  phases: [{ title: 'Find' }, { title: 'Extract' }, { title: 'Verify' }],
}
const COUNT = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] }
phase('Find')
await agent('Find the parser. [script:find]')
await parallel([1, 2].map(n => () => agent(`Extract the names of file ${n}. [script:extract]`, {
  phase: 'Extract',
  schema: COUNT, // counted later
})))
await agent('Extract the dates. [script:own]', { phase: 'Extract', schema: COUNT, model: 'sonnet' })
await agent('Verify the names. [script:verify]', { phase: 'Verify' })
"""
PAIRS = {"find": "sonnet/low", "extract": "haiku/low", "own": "sonnet/low", "verify": "opus/high"}


def wire(api):
    return {marker: " ".join(set(api.pairs(marker))) for marker in PAIRS}


def run_workflow(api, sandbox, **call):
    api.script = {"main": [Call("Workflow", call)]}
    sandbox.run(marked("Go.", "main"), "--model", "opus", "--effort", "high", "--allowedTools", "Workflow")


def test_a_fixed_script_reaches_the_wire_with_the_routes_that_lint_showed(api, sandbox, effortwise, project):
    path = project / ".claude" / "workflows" / "survey.js"
    path.parent.mkdir(parents=True)
    path.write_bytes(SCRIPT.replace("\n", "\r\n").encode())
    stages = json.loads(effortwise("lint", "--json").stdout)["stages"]
    shown = [f"{stage['model'] or 'opus'}/{stage['effort'] or 'high'}" for stage in stages]
    assert shown == list(PAIRS.values())

    assert effortwise("lint", "--fix").returncode == 0
    run_workflow(api, sandbox, name="survey")
    assert wire(api) == PAIRS


def test_the_plugin_gives_the_unfixed_script_the_same_pairs(api, sandbox):
    install(str(sandbox.config_dir), str(sandbox.root / "plugin"))
    run_workflow(api, sandbox, script=SCRIPT)
    pairs = wire(api)
    assert pairs == PAIRS


def test_the_helper_routes_by_class_and_budget(api, sandbox, effortwise):
    cases = {
        "'collect', budget": "haiku/low",
        "'mechanical'": "haiku/low",
        "'sweep', budget": "sonnet/low",
        "'scout', left(15000, 100000)": "sonnet/low",
        "'scout', left(14999, 100000)": "haiku/low",
        "'scout', left(0, 0)": "sonnet/low",
        "'scout', left(0, null)": "sonnet/low",
        "'review', null": "sonnet/medium",
        "'build', budget": "opus/medium",
        "'build', left(0, 100)": "opus/low",
        "'judge', left(0, 100)": "opus/high",
        "'synthesize', left(0, 100)": "opus/high",
        "'constructor', left(0, 100)": "opus/high",
    }
    calls = ", ".join(f"() => agent('Go. [script:{n}]', route({case}))" for n, case in enumerate(cases))
    lines = (
        "export const meta = { name: 'w', description: 'w' }",
        effortwise("lint", "--helper").stdout,
        "const left = (tokens, total) => ({ total, remaining: () => tokens })",
        f"await parallel([{calls}])",
    )
    run_workflow(api, sandbox, script="\n".join(lines))
    assert {case: api.pairs(str(n))[0] for n, case in enumerate(cases)} == cases
