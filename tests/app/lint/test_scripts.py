import pytest

from effortwise.app.lint.run import lint

META = "export const meta = { name: 'w', description: 'w', phases: [%s, { title: '%s' }] }, S = {}\n"
EXTRACT = "phase: 'Extract', schema: S"


@pytest.fixture
def check(project):
    def run(body, *, first="{ title: 'Extract' }", last="Verify", fix=False):
        (project / "w.js").write_text(META % (first, last) + body)
        return lint(["w.js"], str(project), fix=fix).results["w.js"]

    return run


def rules(result):
    return [finding.rule for finding in result.findings]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (EXTRACT, ["collector-inherits"]),
        (f"{EXTRACT}, model: 'haiku', effort: 'low'", []),
        (f"{EXTRACT}, model: args.model", []),
        (f"{EXTRACT}, ...route('collect', budget)", []),
        ("phase: 'Extract', model: 'haiku'", ["cheap-without-schema"]),
        (f"{EXTRACT}, model: 'claude-haiku-4-5-20251001'", ["dated-model"]),
        (f"{EXTRACT}, model: 'sonet'", ["invalid-model"]),
        (f"{EXTRACT}, model: 'haiku', effort: 'minimal'", ["invalid-effort"]),
        (f"{EXTRACT}, agentType: 'fork'", []),
        (f"{EXTRACT}, agentType: 'fork', model: 'haiku'", ["fork-model"]),
        ("phase: 'Verify'", []),
        ("phase: 'Verify', effort: 'high'", []),
        ("phase: 'Verify', effort: 'low'", ["decider-weakened"]),
        ("phase: 'Verify', model: 'haiku', effort: 'low'", ["decider-weakened"]),
        ("phase: 'Verify', model: 'opus'", ["decider-pinned"]),
    ],
)
def test_each_rule_reports_its_call(check, options, expected):
    result = check(f"await agent(p, {{ {options} }})")
    assert [(finding.rule, finding.line) for finding in result.findings] == [(rule, 2) for rule in expected]


def test_haiku_needs_a_decider_after_it(check):
    result = check(f"await agent(p, {{ {EXTRACT}, model: 'haiku' }})", last="Count")
    assert rules(result) == ["cheap-without-verifier"]


@pytest.mark.parametrize(("model", "expected"), [("haiku", []), ("sonnet", ["phase-label"])])
def test_a_phase_label_must_match_its_calls(check, model, expected):
    body = f"await agent(p, {{ {EXTRACT}, model: '{model}' }})"
    assert rules(check(body, first="{ title: 'Extract', model: 'haiku' }")) == expected


def test_phase_in_a_parallel_branch_is_reported(check):
    body = "await parallel(xs.map(x => async () => { phase('Verify'); return agent(x) }))"
    assert rules(check(body)) == ["phase-in-parallel"]


def test_routes_follow_the_policy_in_force(check, project):
    (project / "effortwise.toml").write_text('never = ["haiku"]')
    (stage,) = check(f"await agent(p, {{ {EXTRACT} }})").stages
    assert (stage.work_class, stage.model, stage.effort) == ("collect", "sonnet", "low")


@pytest.mark.parametrize(
    "options",
    [
        "{ phase: 'Verify' }",
        f"{{ {EXTRACT}, model: 'opus', effort: 'high' }}",
        f"{{ {EXTRACT}, agentType: 'fork' }}",
        f"{{ {EXTRACT}, agentType: kind }}",
        f"{{ {EXTRACT}, agentType: 'defined-elsewhere' }}",
        f"{{ {EXTRACT}, model: undefined }}",
        "{ phase: stage }",
        "{ label: `${kind} ${n}` }",
        f"{{ ...shared, {EXTRACT} }}",
        f"{{ {EXTRACT}, [key]: 1 }}",
        f"options({{ {EXTRACT} }})",
    ],
)
def test_fix_leaves_alone_what_is_not_its_own(check, project, options):
    check(f"await agent('Extract the names.', {options})", fix=True)
    assert (project / "w.js").read_text().endswith(f"await agent('Extract the names.', {options})")


def test_fix_leaves_a_pinned_field_to_the_agent_file(check, project):
    (project / ".claude/agents").mkdir(parents=True)
    (project / ".claude/agents/bot.md").write_text("---\nname: bot\ndescription: d\nmodel: sonnet\n---\n")
    check(f"await agent(p, {{ {EXTRACT}, agentType: 'bot' }})", fix=True)
    assert "agentType: 'bot', effort: 'low' })" in (project / "w.js").read_text()


@pytest.mark.parametrize(("second", "labelled"), [(EXTRACT, True), ("phase: 'Extract'", False)])
def test_fix_labels_a_phase_only_if_its_calls_agree(check, project, second, labelled):
    result = check(f"await agent(p, {{ {EXTRACT} }})\nawait agent(p, {{ {second} }})", fix=True)
    assert ("{ title: 'Extract', model: " in (project / "w.js").read_text()) == labelled
    assert result.findings == []


def test_fix_writes_nothing_under_a_broken_policy(check, project):
    (project / "effortwise.toml").write_text("profile = low")
    assert rules(check(f"await agent(p, {{ {EXTRACT} }})", fix=True)) == ["collector-inherits"]


def test_a_rule_for_every_agent_reaches_plain_workflow_agents(check, project):
    (project / "effortwise.toml").write_text('[agents]\n"*" = { model = "opus" }')
    assert check(f"await agent(p, {{ {EXTRACT} }})").stages[0].model == "opus"


SCAN = "phase: 'Scan'"
SHARED_CALLS = [
    "const T = [{ p: 'List the docs' }, { p: '%s' }]\nawait pipeline(T, t => agent(t.p, { SCAN }))",
    "const T = [{ p: '%s' }]\nawait parallel(T.map(({ p }) => () => agent(`Repo ${r}. ${p}`, { SCAN })))",
    "const T = { a: '%s' }\nfor (const [k, p] of Object.entries(T)) await agent(p, { SCAN })",
    "const T = { a: () => '%s' }\nawait agent(T[args.kind](), { SCAN })",
    "const T = []\nT.push({ p: '%s' })\nfor (const t of T.slice(0, 9)) await agent(t.p, { SCAN })",
    "function ask(task) { return agent(task, { SCAN }) }\nawait ask('List the docs'); await ask('%s')",
    "const ask = task => agent(task, { SCAN })\nawait Promise.all(['%s'].map(ask))",
    "const ask = ({ task = '%s' }) => agent(task, { SCAN })",
    "function task(f) { const end = '.'; return `%s ${f}${end}` }\nawait agent(task(1), { SCAN })",
    "await agent(args.deep ? '%s' : 'List the docs', { SCAN })",
    "await agent('List the docs', { SCAN, label: args.label ?? '%s' })",
    "let p = 'List the docs'\nif (args.deep) p = '%s'\nawait agent(p, { SCAN })",
    "await agent(`\n%s\n`.trim(), { SCAN })",
    "await agent(['%s', args.more].filter(Boolean).join(' '), { SCAN })",
    "await agent(String.raw`%s`, { SCAN })",
]


@pytest.mark.parametrize("body", SHARED_CALLS)
def test_fix_writes_into_a_shared_call_only_if_all_of_its_jobs_are_cheap(check, body):
    body = body.replace("SCAN", SCAN)
    assert check(body % "Find the callers", first="'Scan'", fix=True).fixed == 1
    result = check(body % "Verify the claim and give a verdict", first="'Scan'", fix=True)
    assert (result.fixed, result.findings, result.stages[0].source["model"]) == (0, [], "varies")


@pytest.mark.parametrize(
    "body",
    [
        "const T = [{ p: 'List the docs', next: 'Verify it' }]\nawait pipeline(T, t => agent(t.p, { SCAN }))",
        "const ruled = t => { return t + RULES }\nawait agent(ruled('List'), { SCAN }); ruled('Verify it')",
        "const T = { description: 'Verify it' }\nawait agent(`List it as ${JSON.stringify(T)}`, { SCAN })",
        "const got = await workflow('Verify it')\nawait agent(got, { SCAN })",
        "function again(p) { return again(p + p) }\nawait agent(again('List '), { SCAN })",
    ],
)
def test_text_that_cannot_reach_a_call_does_not_stop_its_fix(check, body):
    assert check(body.replace("SCAN", SCAN), first="'Scan'", fix=True).fixed == 1
