from helpers.policy_files import write_agent

from effortwise.app.overview import agent_rows, overview_lines, stray_overrides
from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.matrix import MATRIX
from effortwise.policy.types import AgentRule, Policy
from effortwise.policy.vocabulary import PROFILES, Pair


def table(policy):
    return [" ".join(line.split()) for line in overview_lines(policy, HostContext("."))]


def test_the_rows_are_the_matrix_in_every_profile_and_mode():
    for profile in PROFILES:
        rows = agent_rows(Policy(profile, mode="observe"), HostContext("."))
        assert [(name, Pair(d.model, d.effort)) for name, _, d in rows] == [
            (name, row.cells[profile]) for name, row in MATRIX.items()
        ]


def test_without_moai_agents_the_classes_lead():
    lines = table(Policy(never=frozenset({"haiku"})))
    assert lines[1] == "collect extract, count, reformat sonnet/low sonnet/low"
    assert "manager" not in "".join(lines)


def test_a_pin_that_wins_is_shown():
    write_agent("manager-git", "model: opus")
    write_agent("mine", "effort: high")
    lines = table(Policy())
    assert "manager-git git opus low pinned + built-in" in lines
    assert "With a pin in their own file: mine." in lines


def test_an_own_row_tells_an_open_field_from_an_inherited_one():
    lines = table(Policy(agents=(AgentRule("a:*", "opus"), AgentRule("b\x1b", "opus", "inherit"))))
    assert {"a:* opus by class your policy", "b\ufffd opus inherit your policy"} <= set(lines)


def test_only_overrides_that_match_no_agent_are_reported():
    write_agent("reviewer")
    patterns = ("reviewer", "rev*", "manager-*", "Plan", "reviwer", "gone:*")
    rules = tuple(AgentRule(pattern, "opus", origin="my.toml") for pattern in patterns)
    policy = Policy(agents=rules, profiles={"low": {"explore": Pair("opus")}})
    assert sorted(stray_overrides(policy, HostContext("."))) == [
        'my.toml: "gone:*" matches no agent here. Check the name, or remove the entry.',
        'my.toml: "reviwer" matches no agent here. Did you mean "reviewer"?',
        'profiles.low: "explore" matches no agent here. Did you mean "Explore"?',
    ]


def test_the_groups_of_an_older_moai_get_one_warning():
    cells = dict.fromkeys(("spec_auditors", "develop", "git"), Pair("opus"))
    (warning,) = stray_overrides(Policy(profiles={"low": cells}), HostContext("."))
    assert '"spec_auditors" and 2 more are groups' in warning


def test_a_projects_strays_past_those_named_are_still_counted():
    policy = Policy(agents=tuple(AgentRule(f"gone-{n}", "opus", origin="my.toml") for n in range(25)))
    assert stray_overrides(policy, HostContext("."), sure=True)[-1].startswith("5 more names")
