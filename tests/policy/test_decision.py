import pytest

from effortwise.policy.decision import decide
from effortwise.policy.efforts import clamp, supported_efforts
from effortwise.policy.types import AgentRule, Budget, Job, Policy, StageRule
from effortwise.policy.vocabulary import Pair

SESSION = {"session_model": "claude-fable-5-2", "session_effort": "high"}
SEARCH = {"label": "Find the callers", "prompt": "Find every caller of parse_date and list the files."}
REVIEW = {"label": "Review the diff", "prompt": "Review this diff for defects."}
BUILD = {"label": "Implement paging", "prompt": "Implement paging in the list endpoint."}
EXTRACT = {"kind": "workflow", "phase": "Extract", "phases": ("Extract", "Verify"), "has_schema": True}


def pair(policy=None, **job):
    decision = decide(Job(**SESSION | job), policy or Policy())
    return decision.model, decision.effort


def test_each_field_comes_from_the_first_source_that_names_it():
    policy = Policy(agents=(AgentRule("manager-*", effort="xhigh"),))
    decision = decide(Job(agent="manager-git", pinned_model="haiku", pinned_effort="low"), policy)
    assert (decision.model, decision.effort) == ("haiku", "xhigh")
    assert (decision.model_choice.source, decision.effort_choice.source) == ("pin", "policy")
    assert pair(policy, agent="manager-git", effort="max") == ("sonnet", "max")


def test_model_inherit_in_an_agent_file_is_no_pin():
    assert pair(agent="plan-auditor", pinned_model="inherit") == ("opus", "high")


def test_a_copy_of_a_built_in_cell_gives_way_to_a_pin_and_an_edited_cell_does_not():
    copy = Policy(profiles={"medium": {"manager-git": Pair("sonnet", "low")}})
    edited = Policy(profiles={"medium": {"manager-git": Pair("sonnet", "high")}})
    assert pair(copy, agent="manager-git", pinned_model="haiku") == ("haiku", "low")
    assert pair(edited, agent="manager-git", pinned_model="haiku") == ("sonnet", "high")


def test_an_override_of_inherit_stops_the_matrix_and_is_not_missing():
    decision = decide(
        Job(agent="manager-git"), Policy(agents=(AgentRule("manager-git", "inherit", "inherit"),))
    )
    assert (decision.model, decision.effort, decision.verdict) == (None, None, "unmapped")


@pytest.mark.parametrize(
    ("purpose", "profile", "effort"),
    [
        ("research", "medium", "high"),
        ("research", "low", "medium"),
        ("synthesize", "high", "low"),
        ("?", "low", "medium"),
    ],
)
def test_a_purpose_runs_on_opus_at_a_borrowed_effort(purpose, profile, effort):
    assert pair(Policy(profile), agent="miner", purpose=purpose) == ("opus", effort)


def test_a_purpose_can_come_from_the_policy_and_have_its_own_effort():
    policy = Policy(
        agents=(AgentRule("miner", purpose="research"),), purposes={"medium": {"research": "max"}}
    )
    assert pair(policy, agent="miner") == ("opus", "max")


def test_explore_is_cheap_unless_it_decides():
    assert pair(agent="Explore", **SEARCH) == ("sonnet", "low")
    assert pair(agent="Explore", **REVIEW) == (None, None)


def test_auto_off_leaves_exactly_the_matrix():
    assert pair(Policy(auto=False), agent="Explore", **REVIEW) == ("sonnet", "low")
    assert pair(Policy(auto=False), agent="general-purpose", **SEARCH) == (None, None)


def test_a_fork_inherits_whatever_is_set():
    policy = Policy(ceiling=Pair("haiku", "low"), mode="block")
    assert pair(policy, agent="manager-git", fork=True, model="opus") == (None, None)


def test_haiku_needs_a_schema_and_a_decider_after_it():
    assert pair(**EXTRACT) == ("haiku", "low")
    assert pair(**EXTRACT | {"has_schema": False}) == ("sonnet", "low")
    assert pair(**EXTRACT | {"phases": ("Extract",)}) == ("sonnet", "low")


def test_short_quota_sends_a_search_to_haiku_only_if_a_decider_reads_it():
    assert pair(agent="Explore", pressure="critical") == ("haiku", "low")
    assert pair(agent="Explore", pressure="critical", checked=False) == ("sonnet", "low")
    assert pair(Policy("high"), agent="Explore", pressure="critical") == ("sonnet", "low")


def test_a_budget_is_short_strictly_under_fifteen_percent():
    assert pair(**BUILD, budget_left=0.15) == ("opus", "medium")
    assert pair(**BUILD, budget_left=0.1499) == ("opus", "low")


def test_never_and_unavailable_take_the_next_model_up():
    assert pair(Policy(never=frozenset({"haiku"})), **EXTRACT) == ("sonnet", "low")
    assert pair(**EXTRACT, unavailable=frozenset({"haiku", "sonnet"})) == ("opus", "low")


def test_a_declared_model_that_the_host_excludes_is_not_chosen():
    assert pair(agent="manager-git", unavailable=frozenset({"sonnet"})) == (None, "low")


def test_a_job_on_a_weaker_model_than_its_cell_keeps_its_effort():
    assert pair(**BUILD, session_model="sonnet") == (None, None)
    assert pair(**SEARCH, model="haiku") == ("haiku", None)


def test_nothing_is_automatic_under_a_model_of_unknown_strength():
    assert pair(**SEARCH, session_model="my-gateway-model") == (None, None)


def test_a_ceiling_lowers_every_source():
    policy = Policy(ceiling=Pair("sonnet", "medium"))
    assert pair(policy, **REVIEW) == ("sonnet", "medium")
    assert pair(policy, model="opus", effort="max") == ("sonnet", "medium")
    assert pair(policy, model="haiku", effort="low") == ("haiku", "low")


def test_a_forced_model_stands():
    assert pair(Policy(ceiling=Pair("haiku")), agent="manager-git", forced_model="opus") == ("opus", "low")


def test_a_stage_rule_beats_the_reader_and_says_which_later_phases_decide():
    assert pair(Policy(stages=(StageRule("decide", phase="ext*"),)), **EXTRACT) == (None, None)
    rules = Policy(stages=(StageRule("decide", phase="Gauntlet 2"),))
    assert pair(rules, **EXTRACT | {"phases": ("Extract", "Gauntlet 2")}) == ("haiku", "low")
    assert pair(Policy(stages=(StageRule("sweep", phase="Verify"),)), **EXTRACT) == ("sonnet", "low")


def test_a_users_class_cell_still_bends_when_quota_is_short():
    policy = Policy(classes={"sweep": Pair("opus", "medium")})
    assert pair(policy, **SEARCH) == ("opus", "medium")
    assert pair(policy, **SEARCH, pressure="critical") == ("haiku", "low")


@pytest.mark.parametrize(
    ("model", "effort", "expected"),
    [
        ("claude-opus-4-6", "xhigh", "high"),
        ("claude-opus-4-6[1m]", "max", "max"),
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", "max", "high"),
        ("claude-haiku-4-5-20251001", "low", None),
        ("claude-sonnet-4-5@20250929", "low", None),
        ("claude-opus-4-20250514", "low", None),
        ("claude-opus-5", "max", "max"),
        ("haiku", "xhigh", "xhigh"),
    ],
)
def test_an_effort_is_clamped_to_what_the_model_has(model, effort, expected):
    assert pair(model=model, effort=effort) == (model, expected)


def test_clamping_goes_down_and_else_to_the_lowest():
    assert clamp("medium", ("low", "high", "max")) == "low"
    assert clamp("low", ("high", "max")) == "high"
    assert supported_efforts("claude-3-7-sonnet-latest") == ()


def test_an_alias_is_clamped_for_the_version_that_it_will_be():
    policy = Policy(agents=(AgentRule("a", "opus", "xhigh"), AgentRule("b", "haiku", "low")))
    assert pair(policy, agent="a", session_model="claude-opus-4-6") == ("opus", "high")
    assert pair(policy, agent="b", aliases={"haiku": "claude-haiku-4-5"}) == ("haiku", None)


@pytest.mark.parametrize(
    ("agent", "model", "verdict"),
    [
        ("manager-git", None, "missing"),
        ("manager-git", "claude-sonnet-5-6", "ok"),
        ("manager-git", "Opus", "mismatch"),
        ("Explore", None, "missing"),
        ("mine", "opus", "unmapped"),
    ],
)
def test_only_block_mode_denies_and_only_a_mismatch(agent, model, verdict):
    for mode in ("observe", "route", "block"):
        decision = decide(Job(agent=agent, model=model), Policy(mode=mode))
        assert decision.verdict == verdict
        assert decision.deny == (mode == "block" and verdict == "mismatch")


def test_block_mode_lets_a_review_given_to_explore_name_a_strong_model():
    assert not decide(Job(agent="Explore", model="opus", **REVIEW), Policy(mode="block")).deny


def test_observe_mode_changes_nothing_and_still_says_what_it_wants():
    decision = decide(Job(agent="manager-git"), Policy(mode="observe", ceiling=Pair("sonnet", "low")))
    assert (decision.model, decision.effort, decision.wanted) == (None, None, Pair("sonnet", "low"))


def test_a_spent_budget_refuses_all_but_deciders_unless_it_is_hard():
    def refused(policy):
        jobs = (SEARCH, REVIEW, {"purpose": "verify-judge"}, {"fork": True})
        return [decide(Job(**job, budget_left=0), policy).deny for job in jobs]

    assert refused(Policy()) == [True, False, False, True]
    assert refused(Policy(budget=Budget(hard=True))) == [True] * 4
    assert refused(Policy(mode="observe", budget=Budget(hard=True))) == [False] * 4


def test_a_spent_budget_refuses_the_managers_that_only_produce():
    managers = ("develop", "docs", "git", "spec", "design", "lead")
    refused = [decide(Job(agent=f"manager-{name}", budget_left=0), Policy()).deny for name in managers]
    assert refused == [True] * 3 + [False] * 3
    assert not decide(Job(agent="manager-develop", label="Verify the fix", budget_left=0), Policy()).deny


def test_a_field_that_the_call_may_set_is_left_alone():
    policy = Policy(agents=(AgentRule("helper", effort="max"),))
    assert pair(policy, **EXTRACT, agent="helper", may_set_effort=True) == ("haiku", None)


def test_a_rule_that_makes_a_report_decide_does_not_make_it_a_verifier():
    policy = Policy(stages=(StageRule("decide", phase="Wrap up"),))
    assert pair(policy, kind="workflow", phase="Review", phases=("Review", "Wrap up")) == (None, None)


def test_pressure_does_not_pick_a_model_that_would_drop_a_pinned_effort():
    job = {"agent": "Explore", "pinned_effort": "xhigh", "aliases": {"haiku": "claude-haiku-4-5"}}
    assert pair(**job, pressure="critical") == ("sonnet", "xhigh")
