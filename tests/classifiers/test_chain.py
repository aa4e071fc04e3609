import json
import socket
import tomllib
from functools import partial

import pytest
from helpers.classifier_service import DECISIONS, KEYS, ODDS, SYSTEMONE, answer, serving

from effortwise.classifiers.chain import Chain
from effortwise.classifiers.questions import inquiry
from effortwise.classifiers.settings import settings_from
from effortwise.policy.types import Answer, Judgement

TASK = inquiry(("tier", "effort"), {"task": "A private task"})
each_service = pytest.mark.parametrize("name", [SYSTEMONE, DECISIONS])


@pytest.fixture
def service(monkeypatch):
    for variable, key in KEYS.items():
        monkeypatch.setenv(variable, key)
    with serving() as service:
        yield service


class Asker:
    def __init__(self, service, *names):
        self.now, self.told = 0, []
        self.backends = settings_from(tomllib.loads(service.policy(*names))).backends
        self.chain = Chain(self.told.append, lambda: self.now)

    def ask(self, asked=TASK, seconds=10, labeller=None):
        return self.chain.ask(self.backends, asked, self.now + seconds, labeller)


def other(name):
    return DECISIONS if name == SYSTEMONE else SYSTEMONE


def test_system_one_is_asked_in_its_format(service):
    assert Asker(service, SYSTEMONE).ask().effort == Answer(ODDS["effort"], "high", 0.6)
    [(_, body, headers)] = service.requests
    assert headers["authorization"] == "Bearer made-up-typesafe-key"
    assert (body["model"], body["state"]) == ("jev-latest", {"task": "A private task"})
    assert body["questions"]["tier"].keys() == {"type", "instructions", "criteria"}
    assert list(body["questions"]["tier"]["criteria"]) == list(ODDS["tier"])


def test_decisions_is_asked_only_the_open_question_in_its_format(service):
    judgement = Asker(service, DECISIONS).ask(TASK._replace(questions=["effort"]))
    assert judgement == Judgement(effort=Answer(ODDS["effort"], "high", 0.6))
    [(_, body, headers)] = service.requests
    assert headers["authorization"] == "Bearer made-up-decisions-key"
    assert (body["model"], json.loads(body["input"])) == ("gpt-6-luna", {"task": "A private task"})
    [question] = body["questions"]
    assert [choice["value"] for choice in question["choices"]] == list(ODDS["effort"])


def with_effort(**odds):
    return partial(answer, odds={**ODDS, "effort": odds})


@each_service
@pytest.mark.parametrize(
    ("reply", "words", "rest"),
    [
        ((401, {"error": "made-up-typesafe-key is wrong"}), "its key", 300),
        ((404, {}), "model", 300),
        ((400, {"error": {"code": "model_not_found"}}), "model", 300),
        ((429, {"error": {"code": "insufficient_quota"}}), "quota", 300),
        ((429, {}), "rate-limited", 30),
        ((503, b"A private task"), "failed", 30),
        ((307, {}), "failed", 30),
        ((200, b"<html>"), "cannot be used", 0),
        ((200, b'{"x":' + b"[" * 100_000), "cannot be used", 0),
        ((200, {"answers": {}}), "cannot be used", 0),
        ((200, {"answers": []}), "cannot be used", 0),
        (partial(answer, padding="x" * 300_000), "cannot be used", 0),
        (partial(answer, confidence="sure"), "cannot be used", 0),
        (with_effort(enormous=1), "cannot be used", 0),
        (with_effort(low=-1, high=2), "cannot be used", 0),
        (with_effort(low=0.9, high=0.9), "cannot be used", 0),
        (with_effort(high=float("nan")), "cannot be used", 0),
    ],
)
def test_a_failure_moves_on_and_cools_down(service, name, reply, words, rest):
    service.replies[name] = reply
    asker = Asker(service, name, other(name))
    assert asker.ask().tier.choice == "strong"
    assert service.asked() == [name, other(name)]
    [line] = asker.told
    assert words in line and "made-up" not in line and "private" not in line
    if rest:
        asker.now = rest - 1
        assert asker.ask() and service.asked().count(name) == 1
    asker.now = rest
    assert asker.ask() and service.asked().count(name) == 2


@each_service
@pytest.mark.parametrize("reply", [partial(answer, type="refusal"), (400, {})])
def test_a_refusal_or_bad_input_ends_the_chain_with_no_cool_down(service, name, reply):
    service.replies[name] = reply
    asker = Asker(service, name, other(name))
    assert asker.ask() is None and asker.ask() is None
    assert service.asked() == [name, name]


@each_service
def test_one_that_hangs_leaves_the_next_its_share_of_the_deadline(service, name):
    service.replies[name] = service.hang
    asker = Asker(service, name, "session")
    judgement = asker.ask(seconds=0.2, labeller=lambda *_: {"tier": "fast", "effort": "low"})
    assert judgement == Judgement(Answer(choice="fast"), Answer(choice="low"))
    assert "in time" in asker.told[0]
    assert len(asker.chain.ready(asker.backends)) == 2


def test_nobody_is_asked_after_the_deadline(service):
    asker = Asker(service, "session", SYSTEMONE)

    def slow(*_):
        asker.now = 11
        return {"tier": None, "effort": "low"}

    assert asker.ask(labeller=slow) is None
    assert service.connections == 0


def test_a_closed_port_moves_on(service):
    asker = Asker(service, SYSTEMONE, DECISIONS)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        asker.backends = (asker.backends[0]._replace(url=url), asker.backends[1])
        assert asker.ask()
    assert service.asked() == [DECISIONS]


def test_the_ordinary_openai_key_is_never_used(service, monkeypatch):
    monkeypatch.delenv("SYSTEM1_OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-ordinary-key")
    asker = Asker(service, DECISIONS)
    assert asker.ask() is None and service.connections == 0
    assert "Set SYSTEM1_OPENAI_API_KEY" in asker.told[0]


def test_a_plan_needs_all_four_probabilities(service):
    asker, plan = Asker(service, SYSTEMONE), inquiry(["effort"], {"plan": "Steps"}, plan=True)
    assert asker.ask(plan).effort.probabilities == ODDS["effort"]
    service.replies[SYSTEMONE] = with_effort(low=0.2, medium=0.8)
    assert asker.ask(plan) is None and asker.ask()


def test_evidence_is_cut_and_holds_nothing_else():
    evidence = {"task": "\ud83d" + "t" * 9000, "plan": "A" + "p" * 50_000 + "Z", "quota": "86%"}
    assert inquiry(["tier"], evidence).evidence == {"task": "?" + "t" * 5999}
    asked = inquiry(["tier", "effort"], evidence, plan=True)
    plan = asked.evidence["plan_untrusted"]
    assert asked.questions == ("effort",) and "86%" not in str(asked)
    assert len(plan) <= 24_000 and plan[0] + plan[-1] == "AZ"
    assert inquiry(["tier"], {"task": " "}) is None and inquiry([], evidence) is None
