"""The main thread's pair, from the messages that the mod sends."""

import json
from pathlib import Path

import pytest

from effortwise.app import session_memory
from effortwise.app.engine import plan_phase
from effortwise.app.engine.boundaries import Boundaries
from effortwise.app.engine.chooser import NeedsJudgement
from effortwise.app.engine.session import Session
from effortwise.policy.vocabulary import Pair

HOST = Pair("claude-opus-5-6", "high")
PAIR = '[plan]\nplanner = "fable"\nworker = "opus"\n'
OTHER_WORKER = '[plan]\nplanner = "fable"\nworker = "sonnet"\n'
WARM = {"isWarm": True, "ttl": "5m", "recacheTokens": 100_000}


class Thread:
    """A main thread, which also plays the quota and the classifier, and counts their use."""

    def __init__(self, project, policy=PAIR, *, host=HOST, settings=None, level=None, tier="none"):
        (project / "effortwise.toml").write_text(policy)
        self.facts = {"id": "one", "root": str(project), "transcript": "", "settings": settings or {}}
        self.host, self.level, self.tier, self.planning = host, level, tier, False
        self.evidence, self.quota_reads = [], 0
        self.session = Session()
        self.boundaries = Boundaries(self.session, self, self)

    def pressure(self, model):
        self.quota_reads += 1
        return self.tier

    def request(self, questions, evidence, plan):
        if not self.level:
            return None
        self.evidence.append(evidence)
        return {"asked": True}

    def tell(self, kind, **details):
        self.session.refresh(self.facts)
        message = {"kind": kind, "planning": self.planning, **details}
        try:
            return self.boundaries.handle(message)
        except NeedsJudgement:
            return self.boundaries.handle(message | {"judgement": {"effort": {"choice": self.level}}})

    def at(self, index):
        return {"step": {**self.host._asdict(), "index": index}, "task": "The task."}

    def step(self, index=0, **details):
        return self.tell("step", **self.at(index), **details)["steps"]

    def mode(self, planning):
        self.planning = planning
        self.tell("mode")
        return self

    def approve(self, pick=0, interactive=True, cache=WARM):
        """Plans, approves, and picks an option by its place, types a reply, or dismisses with None."""
        self.mode(True).step()
        self.asked = self.mode(False).tell(
            "approved", **self.at(1), plan="The plan.", interactive=interactive, cache=cache
        )
        self.answer = self.asked
        if "question" in self.asked:
            reply = self.asked["options"][pick] if isinstance(pick, int) else pick
            self.answer = self.tell("answered", reply=reply, running=self.asked["running"])
        return self.step(2)


def test_the_planner_keeps_the_sessions_level_whatever_the_pressure(project):
    thread = Thread(project, tier="critical").mode(True)
    assert thread.boundaries.status() == "your next message plans on fable"
    assert thread.step() == {"model": "fable"}
    assert thread.boundaries.status() == "in force: fable/high (planner)"
    assert thread.quota_reads == 0


@pytest.mark.parametrize(("level", "raised"), [("xhigh", {"effort": "xhigh"}), ("low", {})])
def test_a_classifier_only_raises_the_planner_and_is_asked_once(project, level, raised):
    thread = Thread(project, level=level).mode(True)
    assert [thread.step(), thread.step(1), thread.step()] == [{"model": "fable", **raised}] * 3
    assert thread.evidence == [{"task": "The task.", "plan": None}]


@pytest.mark.parametrize(("field", "steps"), [("effort", {"model": "fable"}), ("model", {})])
def test_a_choice_since_entering_plan_mode_beats_the_recommendation(project, field, steps):
    thread = Thread(project, level="xhigh").mode(True)
    thread.tell("by-hand", field=field)
    assert (thread.step(), thread.evidence) == (steps, [])


def test_a_choice_before_plan_mode_lasts_only_until_it(project):
    thread = Thread(project, level="xhigh")
    thread.tell("by-hand", field="effort")
    assert thread.mode(True).step() == {"model": "fable", "effort": "xhigh"}


def test_the_models_own_entry_moves_at_once_and_a_key_waits_for_the_next_message(project):
    thread = Thread(project).mode(True)
    assert thread.step(3) == {}
    assert thread.tell("entered", **thread.at(3)) == {}
    assert thread.step(4) == {"model": "fable"}


def test_leaving_without_approval_gives_the_sessions_pair_back(project):
    thread = Thread(project).mode(True)
    thread.step()
    thread.mode(False)
    assert (thread.boundaries.status(), thread.boundaries.in_force(HOST), thread.step()) == ("", HOST, {})


def test_cycling_through_plan_mode_keeps_the_workers_pair(project):
    thread = Thread(project)
    thread.approve()
    assert thread.mode(True).mode(False).step() == {"effort": "medium"}


@pytest.mark.parametrize(
    ("pick", "steps", "nudged"),
    [
        (0, {"effort": "medium"}, True),
        (1, {"effort": "low"}, True),
        (-1, {"model": "fable"}, False),
        (" MAX ", {"effort": "max"}, True),
        ("whatever", {}, False),
        (None, {}, False),
    ],
)
def test_the_person_has_the_last_word_and_only_a_new_level_adds_a_message(project, pick, steps, nudged):
    thread = Thread(project)
    assert (thread.approve(pick), "nudge" in thread.answer) == (steps, nudged)


def test_the_worker_is_judged_once_and_subagents_inherit_its_pair(project):
    thread = Thread(project, OTHER_WORKER.replace('planner = "fable"', ""), level="low")
    assert [thread.approve(), thread.step()] == [{"model": "sonnet", "effort": "low"}] * 2
    assert ([one["plan"] for one in thread.evidence], thread.quota_reads) == ([None, "The plan."], 1)
    assert thread.boundaries.in_force(HOST) == Pair("sonnet", "low")


def test_pressure_lowers_the_worker_and_a_subagent_ceiling_does_not(project):
    thread = Thread(project, 'ceiling = { model = "haiku" }\n' + PAIR, tier="critical")
    assert thread.approve() == {"effort": "low"}


@pytest.mark.parametrize(
    ("policy", "cache", "words"),
    [
        (PAIR, WARM, "Switching to opus caches 100,000 tokens again, about $0."),
        (PAIR, WARM | {"isWarm": False}, "The cache is cold already"),
        ('[plan]\nworker = "claude-sonnet-99-9"', WARM, "at a price that is not known"),
    ],
)
def test_the_question_says_what_a_switch_costs(project, policy, cache, words):
    thread = Thread(project, policy)
    thread.approve(cache=cache)
    assert words in thread.asked["question"]


@pytest.mark.parametrize(
    ("policy", "options", "steps"),
    [
        ("", {}, {"effort": "medium"}),
        ("", {"pick": None}, {}),
        ("", {"pick": -1}, {}),
        ("", {"interactive": False}, {}),
        (PAIR, {"interactive": False}, {"effort": "medium"}),
    ],
)
def test_with_no_pair_the_level_changes_only_on_a_yes(project, policy, options, steps):
    assert Thread(project, policy).approve(**options) == steps


@pytest.mark.parametrize(
    ("policy", "host"),
    [
        ("", HOST._replace(effort="medium")),
        ('profile = "high"', HOST),
        ("auto = false", HOST),
        ('[plan]\nworker = "opus"', Pair("claude-opus-4-8[1m]", "low")),
    ],
)
def test_nothing_interrupts_if_nothing_would_change(project, policy, host):
    thread = Thread(project, policy, host=host)
    assert (thread.approve(), thread.asked, thread.session.take_lines()) == ({}, {}, [])
    assert thread.boundaries.status() == ""


def on_glm(**slots):
    variables = {f"ANTHROPIC_DEFAULT_{name.upper()}_MODEL": model for name, model in slots.items()}
    return {"host": Pair(slots["opus"], "max"), "settings": {"env": variables}}


def test_on_glm_a_pair_that_shares_one_model_changes_nothing(project):
    thread = Thread(project, **on_glm(opus="glm-5.3-flash", fable="glm-5.3-flash"))
    assert (thread.approve(), thread.asked, thread.session.take_lines()) == ({}, {}, [])


@pytest.mark.parametrize(("level", "steps"), [("medium", {}), ("low", {"effort": "low"})])
def test_on_glm_a_role_gets_its_slots_model_and_the_overlays_level(project, level, steps):
    policy = '[plan]\nworker = "claude-sonnet-5-6"'
    thread = Thread(project, policy, level=level, **on_glm(opus="glm-5.3", sonnet="glm-5.2"))
    assert thread.approve() == {"model": "glm-5.2", **steps}
    assert len(thread.asked["options"]) == 3  # low, max and staying


def test_observe_mode_only_advises(project):
    thread = Thread(project, 'mode = "observe"\n' + PAIR, level="max")
    assert (thread.mode(True).step(), thread.approve(), thread.asked, thread.evidence) == ({}, {}, {}, [])
    assert "The worker would run on opus/medium" in thread.session.take_lines()[-1]


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({"availableModels": ["opus"]}, {}),
        ({"permissions": {"deny": ["Agent(model:fable)"]}}, {"model": "fable"}),
    ],
)
def test_a_model_that_the_host_keeps_from_the_main_thread_is_not_chosen(project, settings, steps):
    assert Thread(project, settings=settings).mode(True).step() == steps


def test_a_level_pinned_by_the_hosts_variable_is_left_alone(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_EFFORT_LEVEL", "high")
    thread = Thread(project, OTHER_WORKER, level="low")
    assert (thread.approve(), thread.evidence) == ({"model": "sonnet"}, [])


@pytest.mark.parametrize(("field", "steps"), [("effort", {"model": "sonnet"}), ("model", {})])
def test_a_choice_by_hand_wins_until_the_next_boundary(project, field, steps):
    thread = Thread(project, OTHER_WORKER)
    chosen = thread.approve("low")
    thread.tell("by-hand", field=field)
    assert [thread.step(), thread.step()] == [steps] * 2
    assert thread.approve("low") == chosen


def test_a_fallback_model_or_a_skills_pin_wins_while_it_lasts(project):
    thread = Thread(project)
    thread.approve()
    thread.host = Pair("claude-sonnet-5-6", "high")
    assert thread.step(3) == {}
    thread.host = HOST
    assert thread.step() == {"effort": "medium"}


@pytest.mark.parametrize(
    ("host", "settings", "steps"),
    [
        (HOST, {}, {"model": "sonnet", "effort": "low"}),
        (Pair("claude-sonnet-5-6", "medium"), {}, {"effort": "low"}),
        (Pair("claude-sonnet-5-6", "xhigh"), {"effortLevel": "xhigh"}, {"effort": "low"}),
        (Pair("claude-sonnet-5-6", "max"), {}, {}),  # --effort
        (Pair("claude-haiku-5-6", "medium"), {}, {}),  # --model
    ],
)
def test_a_resume_restores_the_pair_with_no_classifier_and_no_quota(project, host, settings, steps):
    Thread(project, OTHER_WORKER).approve("low")
    resumed = Thread(project, OTHER_WORKER, host=host, settings=settings, level="max")
    resumed.tell("opened")
    assert (resumed.step(), resumed.evidence, resumed.quota_reads) == (steps, [], 0)


@pytest.mark.parametrize(
    ("last_reply", "steps"),
    [("claude-fable-5-2", {"model": "sonnet", "effort": "low"}), ("claude-sonnet-5-6", {})],  # --model fable
)
def test_a_resume_before_the_workers_first_reply_leaves_the_planner(project, last_reply, steps):
    Thread(project, OTHER_WORKER).approve("low")
    transcript = project / "one.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": {"model": last_reply}}))
    resumed = Thread(project, OTHER_WORKER, host=Pair("claude-fable-5-2", "high"))
    resumed.facts["transcript"] = str(transcript)
    resumed.tell("opened")
    assert resumed.step() == steps


@pytest.mark.parametrize(
    ("afterwards", "steps"),
    [
        (lambda thread: None, {"model": HOST.model}),
        (lambda thread: thread.approve(None), {"model": HOST.model}),
        (lambda thread: thread.tell("by-hand", field="effort"), {"model": HOST.model}),
        (lambda thread: thread.tell("by-hand", field="model"), {}),
        (lambda thread: thread.mode(True), {}),
    ],
)
def test_the_planners_model_does_not_become_the_sessions_by_a_resume(project, afterwards, steps):
    policy, planner = '[plan]\nplanner = "fable"', Pair("claude-fable-5-2", "high")
    Thread(project, policy).mode(True).step()
    resumed = Thread(project, policy, host=planner)
    resumed.tell("resumed", model=planner.model, setting=planner.model)
    assert resumed.boundaries.status() == "in force: opus (the session's own)"
    afterwards(resumed)
    assert [resumed.step(), resumed.step()] == [steps] * 2


@pytest.mark.parametrize(("continues", "steps"), [(False, {}), (True, {"effort": "medium"})])
def test_a_clear_ends_the_phase_and_a_branch_keeps_it(project, continues, steps):
    thread = Thread(project)
    thread.approve()
    thread.facts["id"] = "two"
    thread.tell("opened", continues=continues)
    assert thread.step() == steps


@pytest.mark.parametrize(
    "text", ["{", '{"format": 2, "role": "worker"}', '{"format": 1, "role": "worker", "pair": [3, "x"]}']
)
def test_a_damaged_memory_restores_nothing(project, text):
    Path(session_memory.path_of("one", plan_phase.FILE)).write_text(text)
    assert Thread(project).step() == {}
