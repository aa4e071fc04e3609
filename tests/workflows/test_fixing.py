import pytest
from hypothesis import given
from hypothesis import strategies as st

from effortwise.app.lint.run import lint
from effortwise.workflows.fixing import with_properties
from effortwise.workflows.script import read_script


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("agent('é🔎')", "agent('é🔎', { model: 'haiku' })"),
        ("agent(p, {})", "agent(p, { model: 'haiku' })"),
        ('agent(p, { label: "a" })', 'agent(p, { label: "a", model: "haiku" })'),
        ('agent(p, {"label": "a",})', 'agent(p, {"label": "a", "model": "haiku",})'),
        (
            "f({ a: 'b', c: 'd' }); agent(p,{label:'a'})",
            "f({ a: 'b', c: 'd' }); agent(p,{label:'a',model:'haiku'})",
        ),
        ("agent(p, {\n\tschema,\n})", "agent(p, {\n\tschema,\n\tmodel: 'haiku',\n})"),
        ("agent(p, {\r\n  a // b, c\r\n})", "agent(p, {\r\n  a, // b, c\r\n  model: 'haiku'\r\n})"),
        ("agent(p, {\n  a, b, // c\n})", "agent(p, {\n  a, b, model: 'haiku', // c\n})"),
        ("agent(\n  p, // why\n)", "agent(\n  p, // why\n  { model: 'haiku' },\n)"),
    ],
)
def test_a_property_is_added_in_the_scripts_own_style(before, after):
    (call,) = read_script(before).calls
    assert with_properties(before, {call.options_span or call.arguments_span: {"model": "haiku"}}) == after


GAPS = st.sampled_from(["", " ", "\n", "\n\t", " // é, }\n  ", " /* 🔎,\n) */ ", "\n  // note\n  "])


@st.composite
def calls(draw):
    def listed(opening, items, closing):
        inside = ",".join(draw(GAPS) + item + draw(GAPS) for item in items)
        return opening + inside + ("," if items and draw(st.booleans()) else "") + draw(GAPS) + closing

    verb = draw(st.sampled_from(["Extract", "Find", "Verify"]))
    options = st.lists(st.sampled_from([f'label: "{verb} ü"', "schema: {}", "'effort': 'high'"]), unique=True)
    arguments = [f"`{verb} the 名前 in ${{x}}`", listed("{", draw(options), "}")]
    return "await agent" + listed("(", arguments[: draw(st.integers(1, 2))], ")")


@given(st.lists(calls(), min_size=1, max_size=4), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_fixing_only_adds_keeps_the_routes_and_settles(project, body, newline, bom):
    path = project / "w.js"
    before = "\ufeff" * bom + "\n".join(["export const meta = { name: 'ü' }", *body]).replace("\n", newline)
    path.write_bytes(before.encode())
    shown, fixed, again = (lint(["w.js"], str(project), fix=f).results["w.js"] for f in (False, True, True))
    after = path.read_bytes().decode()

    remaining = iter(after)
    assert all(character in remaining for character in before)
    assert "\n" not in after.replace(newline, "")
    assert len(fixed.stages) == len(body)
    assert [(s.model, s.effort) for s in fixed.stages] == [(s.model, s.effort) for s in shown.stages]
    assert {stage.source["model"] for stage in fixed.stages} <= {"argument", "inherit"}
    assert again.fixed == 0
