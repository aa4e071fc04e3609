import os
from pathlib import Path

import pytest

from effortwise.app import decision_log
from effortwise.app.audit.priced import priced
from effortwise.app.audit.review import review
from effortwise.config.layers import load, user_file
from effortwise.hosts.codex.context import CodexContext
from effortwise.ledger.types import Spend, Thread
from effortwise.policy.decision import decide
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair
from effortwise.pricing.prices import Prices, Tokens

# A million input tokens cost $4 on this Opus, $2 on this Sonnet and $0.10 on this Haiku.
OPUS, SONNET, HAIKU = "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"


def reviewed(*runs, rebuilt=(0, 0), **facts):
    """The review of one thread, which ran a million tokens on each of the pairs."""
    defaults = {"kind": "agent", "agent": "Explore", "work_class": "sweep", "agent_id": "a1"}
    defaults |= {"host": "claude", "parent_model": OPUS, "parent_effort": "high"}
    thread = Thread(1, session="s", project=None, **defaults | facts)
    day, tokens = "2027-01-01", Tokens(input=1_000_000)
    spends = [
        Spend(1, day, day, at, model, effort, None, False, False, 1000, 1, 0, tokens, rebuilt, (0, 0))
        for at, (model, effort) in enumerate(runs)
    ]
    return review(priced(spends, {1: thread}, Prices()), load("."), Prices())


def log_routing():
    job = Job(agent="Explore", session_model=OPUS, session_effort="high")
    routed = Pair("sonnet", "low")
    decision_log.append(
        decision_log.new_entry(job, decide(job, Policy()), routed, session_id="s", project=".", agent_id="a1")
    )


def causes(result):
    return [detail["cause"] for detail in result.drift["details"]]


def dollars(result):
    return {finding["kind"]: round(finding["usd"], 2) for finding in result.findings}


def pin(project, name, lines, saved=0):
    path = project / ".claude" / "agents" / f"{name}.md"
    path.parent.mkdir(parents=True)
    path.write_text(f"---\nname: {name}\ndescription: d\n{lines}\n---\n")
    os.utime(path, (saved, saved))


def test_an_unrouted_search_is_drift_and_a_finding():
    result = reviewed((OPUS, "high"))
    assert causes(result) == ["not applied"]
    assert [result.drift[key] for key in ("jobs", "rate", "usd", "excess_usd")] == pytest.approx([1, 1, 4, 2])
    assert dollars(result) == {"inherited-premium": 2}


def test_a_rewrite_lost_to_another_hook_is_told_from_one_that_held():
    log_routing()
    assert causes(reviewed((SONNET, "low"), asked_model="sonnet")) == []
    assert causes(reviewed((OPUS, "high"))) == ["rewrite lost"]


def test_only_the_calls_after_a_resume_count_when_a_pin_is_lost(project):
    pin(project, "miner", "model: sonnet")
    result = reviewed((SONNET, "low"), (OPUS, "low"), agent="miner")
    assert (causes(result), result.drift["usd"]) == (["lost at a resume"], pytest.approx(4))


def test_a_pinned_effort_that_did_not_hold_is_drift_and_an_unrecorded_one_is_unknown(project):
    pin(project, "miner", "effort: low")
    assert causes(reviewed((OPUS, "high"), agent="miner", work_class="unclear")) == [
        "pin or argument not honoured"
    ]
    unknown = reviewed((OPUS, None), agent="miner", work_class="unclear").drift
    assert (unknown["jobs"], unknown["unknown_effort"]) == (0, 1)


def test_a_job_that_inherits_has_no_drift_rate():
    assert reviewed((OPUS, "high"), work_class="decide").drift["rate"] is None


def test_what_if_shows_an_increase_as_an_increase():
    medium = reviewed((HAIKU, None)).what_if["profiles"][1]
    assert (medium["profile"], medium["change_usd"]) == ("medium", pytest.approx(1.9))


def test_a_model_that_only_a_pin_explains_stays_in_the_what_if():
    result = reviewed((HAIKU, None), agent="long-gone")
    assert [row["change_usd"] for row in result.what_if["profiles"]] == [0, 0, 0]


def test_a_rebuilt_cache_costs_its_writes_less_the_reads():
    assert dollars(reviewed((OPUS, "high"), kind="main", rebuilt=(0, 100_000))) == {"cache-idle": 0.78}


def test_a_decider_that_an_argument_made_weak_is_named():
    assert dollars(reviewed((SONNET, None), work_class="decide", asked_model="sonnet")) == {"weak-decider": 2}


def test_a_dominated_pair_counts_only_for_the_generation_that_was_measured():
    assert dollars(reviewed((OPUS, "xhigh"), kind="main")) == {"dominated-pair": 1.32}
    assert dollars(reviewed(("claude-opus-4-7", "xhigh"), kind="main")) == {}


def own_policy(text):
    path = Path(user_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def fix_of(kind, *runs, **facts):
    return next((one["fix"] for one in reviewed(*runs, **facts).findings if one["kind"] == kind), None)


@pytest.mark.parametrize("name", ['odd "one" \\', "🔍 Scan [1]*", "👩\u200d💻\x7f"])
@pytest.mark.parametrize("field", ["agent", "phase"])
def test_suggested_lines_work_at_the_end_of_a_policy(field, name):
    before = '[agents]\nother = { model = "opus" }\n[[stages]]\nphase = "Other"\nclass = "decide"\n'
    own_policy(before)
    fix = fix_of("inherited-unclear", (OPUS, "high"), work_class="unclear", **{"agent": None, field: name})
    own_policy(before + fix.partition("\n")[2])
    assert decide(Job(session_model=OPUS, **{field: name}), load(".").policy).model == "sonnet"


@pytest.mark.parametrize(
    "policy, agent",
    [("auto = false", None), ('agents.dev.effort = "high"', "dev"), ('agents."d*".model = "inherit"', "dev")],
)
def test_no_line_is_suggested_that_the_policy_would_defeat(policy, agent):
    own_policy(policy)
    assert not fix_of("inherited-unclear", (OPUS, "high"), work_class="unclear", agent=agent, phase="Zork")


def test_a_class_is_suggested_only_for_builders_that_it_reaches():
    builder = {"agent": "general-purpose", "work_class": "build"}
    fix = fix_of("dominated-pair", (SONNET, "high"), asked_model="sonnet", **builder)
    assert "classes" not in fix_of("dominated-pair", (SONNET, "high"), parent_model=SONNET, **builder)
    own_policy('[classes]\nsweep = { model = "haiku" }\n' + fix.partition("\n")[2])
    assert load(".").policy.classes["build"] == Pair("opus", "low")


def test_explore_inherits_opus_from_a_fable_session():
    assert dollars(reviewed((OPUS, "high"), parent_model="claude-fable-5-2")) == {"inherited-premium": 2}


def test_a_built_in_decider_is_not_said_to_have_an_agent_file():
    fix = fix_of("weak-decider", (SONNET, None), agent="general-purpose", work_class="decide")
    assert "CLAUDE_CODE_SUBAGENT_MODEL" in fix


def test_a_pin_saved_after_the_job_is_not_blamed_on_the_host(project):
    pin(project, "miner", "model: haiku", saved=100)
    result = reviewed((OPUS, "high"), agent="miner")
    assert (causes(result), dollars(result)) == (["pin saved since"], {})


def test_a_variable_that_was_set_in_the_session_is_no_drift():
    assert causes(reviewed((HAIKU, None), agent="general-purpose")) == []


def test_unpriced_drift_is_not_free():
    assert reviewed(("claude-opus-9", "high")).drift["usd"] is None


def test_a_pair_lost_at_a_resume_is_named_so_when_the_start_is_out_of_range():
    result = reviewed((OPUS, "high"), began=(-100, SONNET, "low"))
    assert causes(result) == ["lost at a resume"]
    assert dollars(result) == {"lost-pair": 4}


def codex_tiers():
    return CodexContext(".", {}).enrich(Job(session_model="gpt-5")).aliases


def reviewed_on_codex(*runs):
    parent = codex_tiers()["opus"]
    return reviewed(*runs, host="codex", agent="explorer", tool_use_id="c1", parent_model=parent)


def test_a_codex_history_has_a_what_if_and_advice_for_codex():
    result = reviewed_on_codex((codex_tiers()["opus"], "high"))
    assert [profile["change_usd"] < 0 for profile in result.what_if["profiles"]] == [True] * 3
    assert "Claude" not in result.what_if["note"]
    assert "init --host codex" in result.findings[0]["fix"]


def test_a_codex_job_that_loses_its_pair_gets_no_advice_about_claude_code():
    tiers = codex_tiers()
    (finding,) = reviewed_on_codex((tiers["sonnet"], "low"), (tiers["opus"], "high")).findings
    assert "Codex" in finding["fix"]
    assert "Claude" not in finding["fix"]
