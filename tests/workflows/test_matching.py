from effortwise.workflows.matching import Facts, facts_for
from effortwise.workflows.script import read_script

TWO = """phase('Find'); agent(`Look at ${x} now`, {label: `a:${x}`, schema: {}, effort: 'low'})
phase('Verify'); agent(`Look at ${y}`, {label: `a:${y}`, phase: 'Verify'})"""


def facts(source, label="a:1", prompt="Look at 1 now", phase=None):
    return facts_for(read_script(source), label=label, prompt=prompt, agent_type=None, phase=phase)


def test_several_candidates_give_only_what_they_share():
    assert facts(TWO) == Facts(None, False, None, True, ("Find", "Verify"))


def test_the_prompt_or_the_recorded_phase_tells_candidates_apart():
    assert facts(TWO, prompt="Look at 1") == Facts("Verify", False, None, False, ("Verify",))
    assert facts(TWO, phase="Find") == Facts("Find", True, "low", True, ("Find",))


def test_no_candidate_means_doubt():
    assert facts(TWO, label="other") == Facts(None, False, None, True, (None,))


def test_a_cut_prompt_matches_by_its_opening():
    assert facts(TWO, prompt="Look at " + "😀" * 1996, phase="Find").has_schema


def test_a_call_with_no_label_is_named_after_its_prompt():
    source = "agent(p, {effort: 'max'}); agent(q, {label: 'mine'})"
    assert facts(source, label="Look at 1", prompt="Look  at\n1 now").effort == "max"
    assert not facts(source, label="mine").may_set_effort


def test_a_recorded_phase_that_can_race_gives_way_to_the_source():
    source = "phase('Verify'); await parallel([() => phase('Collect'), () => agent('one')]); agent('two')"
    assert facts(source, None, "one", phase="Collect").phase == "Verify"
    assert facts(source, None, "two", phase="Collect").phase is None


def test_many_holes_do_not_backtrack():
    source = "agent(`" + "a${x}" * 200 + "b${x}`, {schema: {}})"
    assert not facts(source, None, "a" * 3900).has_schema
