import pytest

from effortwise.support.errors import InputError
from effortwise.workflows.script import Child, read_script


def last_call(source):
    return read_script(source).calls[-1]


@pytest.mark.parametrize(
    ("source", "effort"),
    [
        ("agent('a')", "absent"),
        ("agent('a', {label: 'x', effort: undefined})", "absent"),
        ("for (const agent of xs) log(agent.name); agent('a')", "absent"),
        ("agent('a', {/* deep */ 'effort': `low`})", "low"),
        ("const effort = 'low'; agent('a', {effort})", "low"),
        ("const O = {effort: 'low'}; agent('a', O); agent('b', {...O})", "low"),
        ("const R = {find: {effort: 'low'}}; agent('a', {...R.find})", "low"),
        ("const E = {find: 'low'}; agent('a', {effort: E.find})", "low"),
        ("agent('a', {...other, effort: 'low'})", "low"),
        ("agent('a', {effort: 'low', ...other})", "unknown"),
        ("agent('a', {[key]: 'low'})", "unknown"),
        ("agent('a', {get effort() { return 'low' }})", "unknown"),
        ("agent('a', {...(deep && {effort: 'max'})})", "unknown"),
        ("agent(...all)", "unknown"),
        ("let e = 'low'; agent('a', {effort: e})", "unknown"),
        ("const O = {}; O.effort = 'max'; agent('a', O)", "unknown"),
        ("const O = {}; Object.assign(O, args); agent('a', O)", "unknown"),
        ("const O = {}; const P = {O}; agent('a', O)", "unknown"),
        ("const R = {find: {}}; tune(R.find); agent('a', R.find)", "unknown"),
        ("const O = {}; xs.map(O => agent('a', O))", "unknown"),
        ("const O = P, P = O; agent('a', O)", "unknown"),
        ("const run = (p, o) => agent(p, {...o})", "unknown"),
        ("const run = (p, o = {}) => agent(p, o)", "unknown"),
        ("const a = agent; a('x')", "unknown"),
        ("xs.map(agent)", "unknown"),
        ("const api = {agent}", "unknown"),
        ("function f(agent) { agent('a') }", "unknown"),
        ("agent = wrap; agent('a')", "unknown"),
        ("globalThis.agent = wrap\nagent('a')", "unknown"),
    ],
)
def test_an_effort_is_literal_absent_or_unknown(source, effort):
    setting = last_call(source).effort
    assert (setting.value or setting.state) == effort


@pytest.mark.parametrize(
    ("prompt", "template"),
    [
        ("`Find ${x} in ${HERE}`", "Find {x} in here"),
        ("'a\\n' + (n + 1) + \"\\u00e9\\ud83d\\ude00\"", "a\n{x}é😀"),
        ("['a', x, HERE].join('-')", "a-{x}-here"),
        ("ask(x)", "Check {x}."),
        ("(() => {})()", "{x}"),
        ("x ? 'a' : 'b'", "{x}"),
    ],
)
def test_a_prompt_becomes_a_template(prompt, template):
    source = f"const HERE = 'here', ask = HERE => `Check ${{HERE}}.`; agent({prompt})"
    assert str(last_call(source).prompt) == template


@pytest.mark.parametrize(
    ("body", "phase", "races"),
    [
        ("await parallel(xs.map(x => () => agent(x)))", "A", False),
        ("agent('a', {phase: 'B'})", "B", False),
        ("agent('a', {phase: p})", None, False),
        ("if (x) phase('B'); agent('a')", None, False),
        ("while (x) { await agent('a'); phase('B') }", None, False),
        ("while (x) { phase('B'); await agent('a'); phase('C') }", "B", False),
        ("const f = () => agent('a'); phase('B'); f()", None, False),
        ("function f() { phase('B') }; f(); agent('a')", None, False),
        ("await (async () => { phase('B'); agent('a') })()", "B", False),
        ("parallel([() => { phase('B') }, () => agent('a')])", "A", True),
        ("await parallel([() => { phase('B') }]); agent('a')", None, True),
        ("function f() { phase('B'); agent('a') }; pipeline(xs, f)", "B", True),
        ("const p = phase; agent('a')", None, True),
    ],
)
def test_the_phase_in_force_is_given_only_where_it_is_sure(body, phase, races):
    script = read_script(f"phase('A'); {body}")
    assert (script.calls[-1].phase, script.phase_can_race) == (phase, races)


def test_meta_is_completed_and_spans_count_bytes():
    source = """export const meta = {name: 'é', phases: [{title: 'Find', model: 'haiku'}, {title: 'Report'}]}
phase('Scope'); phase('Find')
await agent('é', {phase: 'Verify', schema: {}})
await workflow('kid'); await workflow({scriptPath: 'a.js'}); await workflow(args.next)
return 1"""
    script = read_script(source)
    call, data = script.calls[0], source.encode()
    assert script.titles == ("Scope", "Find", "Verify", "Report")
    assert data[slice(*script.phases[1].model_span)] == b"'haiku'"
    assert data[slice(*call.options_span)] == b"{phase: 'Verify', schema: {}}"
    assert (call.line, call.editable, call.has_schema, call.own_phase) == (3, True, True, True)
    assert script.children == (Child("kid"), Child(None, "a.js"))


@pytest.mark.parametrize(
    "broken",
    [
        *("const = 3", "agent('a', {label: })", "agent('a)", "f(1", "x = <a/>", "agent('a\n')", "const a"),
        *("const a = 1; let {a} = b", "xs.map(x => await agent(x))", "x = a ?? b || c", "x = a && b ?? c"),
    ],
)
def test_a_syntax_error_names_its_line(broken):
    with pytest.raises(InputError, match=r"w\.js:3: syntax error"):
        read_script(f"phase('A')\nlog(1)\n{broken}\n", "w.js")


def test_what_only_looks_like_a_syntax_error_is_read():
    read_script(
        "var a; var a; const b = 1; { const b = 2 } for (const b of c) {} for (let b; ; ) {}\n"
        "x = { async f() { await g() } }; x = a ?? (b || c) ?? d; x = a && b || c; x = 'a\\\r\nb\\\nc'"
    )


@pytest.mark.parametrize(
    "source", ["[" * 3000 + "]" * 3000, "() => " * 200 + "1", " " * 2**21, "agent('a');" * 5001], ids=len
)
def test_a_script_past_a_limit_is_refused(source):
    with pytest.raises(InputError, match="limit"):
        read_script(source)


def test_constants_that_double_each_other_do_not_blow_up():
    lines = [f"const t{n + 1} = t{n} + t{n}, o{n + 1} = {{...o{n}, ...o{n}}}" for n in range(500)]
    call = last_call("\n".join(["const t0 = 'a', o0 = {}", *lines, "agent(t500, o500)"]))
    assert (call.prompt.literal, call.effort.state) == (None, "unknown")
