import pytest

from effortwise.hosts.claude_code.changes import changes
from effortwise.policy.decision import decide
from effortwise.policy.matrix import MATRIX
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair

SLOTS = Policy(glm_models={"high": "glm-5.3", "medium": "glm-5.2", "low": "glm-4.7"})


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (Job(agent="manager-git"), ("medium", "glm-5.2", "low")),
        (Job(agent="manager-spec"), ("high", "glm-5.3", "max")),
        (Job(agent="manager-develop", effort="low"), ("high", "glm-5.3", "max")),
        (Job(model="fable", effort="unheard-of"), ("fable", "glm-5.3-flash", "max")),
        (Job(model="claude-haiku-4-5", effort="low"), ("low", "glm-4.7", "low")),
        (Job(), ("high", "glm-5.3", "max")),
        (Job(session_model="GLM-5.2", session_effort="low"), ("medium", "GLM-5.2", "low")),
        (Job(session_model="glm-9"), (None, "glm-9", "max")),
    ],
)
def test_a_job_gets_its_slot_and_level(job, expected):
    assert decide(job._replace(backend="glm"), SLOTS).glm[:3] == expected


@pytest.mark.parametrize("models", [{}, {"high": "zai/GLM-5.3-Flash[1m]", "medium": "glm-5.2"}])
def test_flash_in_the_high_slot_puts_every_agent_at_max(models):
    policy = Policy(glm_models=models)
    assert {decide(Job(agent=name, backend="glm"), policy).glm.reasoning for name in MATRIX} == {"max"}


def test_a_glm_session_model_selects_the_backend_and_a_claude_one_does_not():
    shown = decide(Job(agent="manager-git", session_model="glm-5.3"), Policy()).as_dict()
    assert (shown["model"], shown["glm_slot_model"], shown["glm_reasoning"]) == ("sonnet", "glm-5.3", "low")
    assert decide(Job(session_model="claude-opus-5-6", aliases={"haiku": "glm-4.7"}), SLOTS).glm is None


def test_an_automatic_choice_stays_under_the_sessions_slot():
    job = Job(label="Implement the fix", session_model="glm-5.2", session_effort="max")
    assert decide(job, SLOTS).glm.model == "glm-5.2"


def test_observe_mode_sends_no_level():
    job = Job(agent="manager-git", session_model="glm-5.3", session_effort="high")
    sent = [changes(decide(job, SLOTS._replace(mode=m)), job, Pair("glm-5.3")) for m in ("route", "observe")]
    assert sent == [Pair("glm-5.2", "low"), Pair()]
