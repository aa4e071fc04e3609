"""The three promises that hold for automatic choices."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from effortwise.policy.decision import decide
from effortwise.policy.judged import LEVELS, TIERS
from effortwise.policy.types import Answer, Job, Judgement, Policy
from effortwise.policy.vocabulary import EFFORTS, MODELS, PRESSURES, PROFILES, Pair, effort_above, model_above

PHASES = ("Extract", "Search", "Review", "Implement", "Verify", "Report", "Mumble")
families = st.frozensets(st.sampled_from(MODELS), max_size=2)
jobs = st.builds(
    lambda **fields: Job(**fields),
    kind=st.sampled_from(["agent", "workflow"]),
    agent=st.sampled_from([None, "Explore", "general-purpose", "Plan"]),
    label=st.sampled_from([None, "count rows", "find callers", "fix the bug", "judge", "review:auth"]),
    phase=st.sampled_from([None, *PHASES]),
    phases=st.lists(st.sampled_from(PHASES), unique=True).map(tuple),
    has_schema=st.booleans(),
    session_model=st.sampled_from(MODELS),
    session_effort=st.sampled_from(EFFORTS),
    budget_left=st.none() | st.floats(0.001, 1),
    pressure=st.sampled_from(PRESSURES),
    unavailable=families,
    checked=st.sampled_from([None, True, False]),
)
policies = st.builds(lambda profile, never: Policy(profile, never=never), st.sampled_from(PROFILES), families)


def answers(options):
    odds = st.dictionaries(st.sampled_from(options), st.floats(0, 1))
    return st.builds(Answer, st.none() | odds, st.sampled_from(options), st.none() | st.floats(0, 1))


judgements = st.none() | st.builds(Judgement, answers(TIERS), answers(LEVELS))
thorough = settings(max_examples=300)


def running(job, policy):
    decision = decide(job, policy)
    return Pair(decision.model or job.session_model, decision.effort or job.session_effort)


def raises(pair, other):
    return model_above(pair.model, other.model) or effort_above(pair.effort, other.effort)


@thorough
@given(
    jobs, policies, st.sampled_from([{"phase": "Verify"}, {"label": "judge"}, {"agent": "Plan"}]), judgements
)
def test_a_decider_is_never_weakened(job, policy, sign, judgement):
    decision = decide(job._replace(**sign, judgement=judgement), policy)
    assert (decision.work_class, decision.model, decision.effort) == ("decide", None, None)


@thorough
@given(jobs, policies)
def test_neither_field_goes_above_the_sessions(job, policy):
    assert not raises(running(job, policy), Pair(job.session_model, job.session_effort))


@thorough
@given(jobs, policies, judgements)
def test_a_lower_profile_or_more_pressure_never_raises_a_field(job, policy, judgement):
    job = job._replace(judgement=judgement)
    by_profile = [running(job, policy._replace(profile=profile)) for profile in PROFILES]
    by_pressure = [running(job._replace(pressure=pressure), policy) for pressure in PRESSURES]
    by_budget = [running(job._replace(budget_left=left), policy) for left in (None, 0.5, 0.1)]
    for series in (by_profile, by_pressure, by_budget):
        assert not any(raises(later, earlier) for earlier, later in pairwise(series))
