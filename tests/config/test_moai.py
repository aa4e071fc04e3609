import pytest
from helpers.policy_files import write_layer

from effortwise.config.layers import load
from effortwise.policy.types import Policy
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
MISTAKES = [
    ("llm:\n  profile: hihg", 2, 'Did you mean "high"?'),
    ("llm:\n  agent_overrides:\n    a:\n      model: opsu", 4, 'Did you mean "opus"?'),
    ("llm:\n  agent_overrides:\n    a: {efort: low}", 3, 'Did you mean "effort"?'),
    ("llm:\n  agent_overrides: [a]", 2, "expected a table"),
    ("llm:\n  harness_agents:\n    low:\n      reserch: {effort: low}", 4, 'Did you mean "research"?'),
    ("llm:\n  profile: low\n  profile: high", 3, "twice"),
    ("llm: low", 1, "expected keys"),
    ("llm:\n\tprofile: low", 2, "indent with spaces"),
    ("a: 1\n---\nllm: {profile: low}", 3, "second YAML document"),
    ("a: " + "[" * 500, 1, "nested deeper"),
    ("a: " + "[" * 100_000, 1, "nest"),
    ("llm: &a {profiles: *a}", 1, "expands past"),
    (BOMB, 15, "expands past"),
]


@pytest.mark.parametrize(
    ("text", "profile"),
    [
        ("llm: {profile: Low, performance_tier: nonsense}", "low"),
        ('llm: {profile: " ", performance_tier: max}', "high"),
        ("llm: {profile: null, performance_tier: low}", "low"),
        ("base: &base {profile: low}\nllm: {<<: *base}", "low"),
    ],
)
def test_the_profile_falls_back_to_the_performance_tier(text, profile):
    write_layer("llm", text)
    assert load(".").policy.profile == profile


@pytest.mark.parametrize(
    "text",
    ["", "llm:", "llm:\n  profiles:\n  agent_overrides: []", "llm: {glm: !odd {x: 2026-99-99}, mode: x}"],
)
def test_blanks_and_keys_that_are_not_ours_say_nothing(text):
    write_layer("llm", text)
    assert (load(".").policy, load(".").origins, load(".").warnings) == (Policy(), {}, ())


def test_overrides_cells_and_harness_efforts_are_read():
    write_layer(
        "llm",
        """llm:
  agent_overrides: {manager-git: {model: "", effort: High}}
  profiles: {max: {Explore: {model: opus, effort: low}}}
  harness_agents: {low: {research: {model: anything, effort: xhigh}, implement: {effort: ""}}}""",
    )
    policy = load(".").policy
    assert policy.agents[0][:3] == ("manager-git", None, "high")
    assert policy.profiles == {"high": {"Explore": Pair("opus", "low")}}
    assert policy.purposes == {"low": {"research": "xhigh"}}


def test_a_copied_cell_does_not_hide_the_users():
    write_layer("user", 'profiles.medium.Explore = { model = "haiku" }')
    write_layer("llm", "llm: {profiles: {medium: {Explore: {model: sonnet, effort: low}}}}")
    assert load(".").policy.profiles["medium"]["Explore"] == Pair("haiku")


@pytest.mark.parametrize(("switch", "mode"), [("true", "block"), ("false", "observe"), ("", "observe")])
def test_the_guard_switch_only_turns_blocking_on(switch, mode):
    write_layer("user", 'mode = "observe"')
    write_layer("workflow", f"workflow:\n  agent_model_guard:\n    enabled: {switch}")
    assert load(".").policy.mode == mode


def test_a_misspelt_or_misplaced_key_of_ours_is_warned_about():
    write_layer("llm", "profile: low\nllm:\n  agent_override: {}")
    misplaced, misspelt = load(".").warnings
    assert misplaced.endswith(':1: profile is ignored. Did you mean "llm.profile"?')
    assert misspelt.endswith(':3: llm.agent_override is ignored. Did you mean "agent_overrides"?')


@pytest.mark.parametrize(("text", "line", "advice"), MISTAKES, ids=[advice for _, _, advice in MISTAKES])
def test_a_mistake_is_named_with_its_file_line_and_cure(text, line, advice):
    path = write_layer("llm", text)
    with pytest.raises(InputError) as caught:
        load(".")
    assert (caught.value.path, caught.value.line) == (str(path), line)
    assert advice in caught.value.cause
