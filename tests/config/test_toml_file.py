import pytest
from helpers.policy_files import write_layer

from effortwise.config.layers import load
from effortwise.support.errors import InputError

MISTAKES = [
    ('# profle\nprofle = "low"', 2, 'Did you mean "profile"?'),
    ('\nprofile = "meduim"', 2, 'Did you mean "medium"?'),
    ("auto = true\nprofile = low", 2, "quotes"),
    ('profile =\u00a0"low"', 1, "non-breaking space"),
    ('```toml\nprofile = "low"', 1, "Markdown fence"),
    ('auto = true\rprofile = "low"', 1, "CR alone"),
    ("auto = 1", 1, "true or false"),
    ('never = "haiku"', 1, 'like ["haiku"]'),
    ('never = ["inherit"]', 1, "never[1]"),
    ('[agents]\na = { model = "opus" }\nb = { model = "sonet" }', 3, 'Did you mean "sonnet"?'),
    ('[agents.a]\nmodel = "opus"\n[agents."b:*"]\nmodel = "gpt-5"', 4, "Use one of"),
    ('agents.a.model = "haiku/claude-opus-5"', 1, "not known"),
    ('[agents]\na = "opus"', 2, "model, effort, purpose"),
    ('[agents]\na = { purpose = "reserch" }', 2, 'Did you mean "research"?'),
    ('[profiles.low]\n[profiles.hihg]\na.effort = "low"', 2, 'Did you mean "high"?'),
    ('[classes]\ndecide = { model = "haiku" }', 2, "never weakened"),
    ('[classes]\nunclear = { model = "haiku" }', 2, "may be a decider"),
    ('[[stages]]\nphase = "A"\nclass = "sweep"\n[[stages]]\nphase = "B"', 4, "Add class"),
    ('[[stages]]\nphase = "A"\nclass = "sweep"\n[[stages]]\nphase = "B"\nclass = "x"', 6, "Use one of"),
    ('[[stages]]\nclass = "sweep"', 1, "Add agent or phase or label"),
    ('mode = "route"\nMODE = "block"', 2, "twice"),
    ("a = " + "[\n" * 5000, 101, "nested deeper"),
    ("a." * 50_000 + "a = 1", 1, "nested deeper"),
    ("#" * 300_000, None, "larger than"),
]


@pytest.mark.parametrize(("text", "line", "advice"), MISTAKES, ids=[advice for _, _, advice in MISTAKES])
def test_a_mistake_is_named_with_its_file_line_and_cure(text, line, advice):
    path = write_layer("project", text)
    with pytest.raises(InputError) as caught:
        load(".")
    assert (caught.value.path, caught.value.line) == (str(path), line)
    assert advice in caught.value.cause


def test_dots_and_brackets_in_comments_and_text_are_not_nesting():
    write_layer("user", f'# {"." * 200}\nagents."{"[" * 200}".model = "us.anthropic.claude-opus-5-v1:0"')
    assert load(".").policy.agents[0].model == "us.anthropic.claude-opus-5-v1:0"
