import hashlib
import json
from copy import deepcopy
from itertools import pairwise

import pytest
from helpers.responses_api import responses_api
from hypothesis import given
from hypothesis import strategies as st

from effortwise import InputError
from effortwise.policy.vocabulary import EFFORTS
from effortwise.transport import EffortTransport

PROVIDER, MODEL = "openai-codex", "gpt-6.1-sol"
U1, U2, U3 = ({"role": "user", "content": text} for text in ("one", "two", "three"))
A1, SUMMARY = ({"role": "assistant", "content": text} for text in ("answer", "summary"))
RESULT = {"type": "function_call_output", "call_id": "c1", "output": "é"}


def update(effort):
    return {"type": "configuration_update", "reasoning": {"effort": effort}}


def request(items, effort, **more):
    return {"model": MODEL, "input": items, "reasoning": {"effort": effort, "summary": "auto"}, **more}


@pytest.fixture
def changed():
    """A conversation that began on low and has gone to high."""
    transport = EffortTransport(PROVIDER)
    transport.prepare(request([U1], "low"))
    transport.prepare(request([U1, RESULT], "high"))
    return transport


def test_the_worked_example():
    transport = EffortTransport(PROVIDER)
    for items, wanted, sent_effort, sent_items in [
        ([U1], "low", "low", [U1]),
        ([U1, RESULT], "high", "low", [U1, RESULT, update("high")]),
        ([U1, RESULT, A1, U2], "xhigh", "low", [U1, RESULT, update("high"), A1, update("xhigh"), U2]),
        ([SUMMARY, U3], "xhigh", "xhigh", [SUMMARY, U3]),
    ]:
        assert transport.prepare(request(items, wanted)) == request(sent_items, sent_effort)


def test_a_second_change_at_one_place_replaces_the_first(changed):
    assert changed.prepare(request([U1, RESULT], "max"))["input"] == [U1, RESULT, update("max")]
    assert changed.prepare(request([U1, RESULT, U2], "low"))["input"] == [U1, RESULT, U2]


@pytest.mark.parametrize(
    "asked",
    [
        request("Hello", "max"),
        request([U1, RESULT], "minimal"),
        request([U1, update("max"), RESULT], "low"),
        request([U1, RESULT], "max", model="gpt-5"),
        request([U2], "max", previous_response_id="resp_1"),
        request([U2], "max", conversation="conv_1"),
        {"model": MODEL, "input": [U1, RESULT]},
    ],
)
def test_other_requests_are_left_alone(changed, asked):
    before = changed.save()
    assert changed.prepare(asked) == asked
    assert changed.save() == before


@pytest.mark.parametrize(
    "asked",
    [request([U1], "max"), request([U1, A1, U2], "max"), request([U1, RESULT], "max", model="gpt-6-astra")],
)
def test_a_compaction_a_branch_or_a_new_model_starts_again(changed, asked):
    assert changed.prepare(asked) == asked
    assert changed.save()["base"] == "max"


def test_half_an_emoji_can_be_an_anchor(changed):
    items = [U1, RESULT, {**RESULT, "output": "\ud83d"}]
    changed.prepare(request(items, "max"))
    assert changed.prepare(request([*items, A1], "max"))["input"][-2:] == [update("max"), A1]


def test_reset_starts_again(changed):
    changed.reset()
    assert changed.prepare(request([U1, RESULT], "max")) == request([U1, RESULT], "max")


@pytest.mark.parametrize(
    "wrap", [dict, lambda data: {"customType": "cache-guard:effort-updates", "data": data}]
)
def test_the_state_of_pis_cache_guard_is_read(wrap):
    anchor = hashlib.sha1('{"type":"function_call_output","call_id":"c1","output":"é"}'.encode()).hexdigest()
    saved = {
        "base": "low",
        "current": "high",
        "transitions": [{"index": 2, "anchor": anchor, "effort": "high"}],
    }
    items = [U1, {**RESULT, "id": "new", "status": "completed"}]
    sent = EffortTransport(PROVIDER, state=wrap(saved)).prepare(request([*items, A1], "high"))
    assert sent == request([*items, update("high"), A1], "low")


@pytest.mark.parametrize("state", [{"version": 2}, {"base": "huge"}, {"transitions": [{"index": -1}]}, "{}"])
def test_unreadable_state_is_refused(state):
    with pytest.raises(InputError, match="saved state"):
        EffortTransport(PROVIDER, state=state)


def test_the_allowlist_and_switch_follow_the_scopes(home, project):
    def write(path, **values):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"enabled": False, "effortUpdates": values}))

    def covered():
        return list(filter(EffortTransport("openai").covers, ["a1", "b1", "c1", "c?"]))

    assert covered() == []
    write(home / ".config/agents/auto-effort.json", models=["openai/a*"])
    assert covered() == ["a1"]
    write(home / ".config/agents/cache-guard.json", models=["*/b1", "openai/c?", "a1"])
    assert covered() == ["b1", "c?"]
    write(project / ".agents/cache-guard.json", models="openai/*", enabled="no")
    with pytest.warns(UserWarning, match="is ignored"):
        assert covered() == ["b1", "c?"]
    write(project / ".agents/cache-guard.json", enabled=False)
    assert covered() == []
    assert not EffortTransport("openai", models=["*"]).covers("a1")


STEP = st.tuples(
    st.integers(0, 12),  # below 3, this many items are cut from the end
    st.lists(st.sampled_from([U1, U2, A1, RESULT]), max_size=3),
    st.sampled_from(EFFORTS),
)


@given(st.lists(STEP, max_size=25))
def test_any_history_runs_on_the_wanted_effort_and_keeps_its_prefix(steps):
    state, items, before = None, [], None
    for cut, added, wanted in steps:
        is_cut = cut < 3
        items = items[: -cut - 1] + added if is_cut else items + added
        asked = request(items, wanted)
        untouched, transport = deepcopy(asked), EffortTransport(PROVIDER, state=state)
        sent = transport.prepare(asked)
        state = json.loads(json.dumps(transport.save()))

        places = [n for n, item in enumerate(sent["input"]) if "reasoning" in item]
        assert asked == untouched
        assert [item for item in sent["input"] if "reasoning" not in item] == items
        assert (sent["input"][places[-1]] if places else sent)["reasoning"]["effort"] == wanted
        assert all(later - earlier > 1 for earlier, later in pairwise(places))
        if before and not is_cut:
            assert sent["reasoning"] == before["reasoning"]
            if added[:1] == [A1]:  # the request before was answered
                assert sent["input"][: len(before["input"])] == before["input"]
        before = sent


def test_through_the_openai_package_each_request_extends_the_one_before():
    import openai

    efforts = ["low", "high", "high", "xhigh", "low", "max", "medium", "medium"]
    transport, history = EffortTransport(PROVIDER), [U1]
    with responses_api() as (url, bodies), openai.OpenAI(base_url=url, api_key="made-up") as client:
        for turn, effort in enumerate(efforts):
            history += client.responses.create(**transport.prepare(request(history, effort))).output
            if history[-1].type == "function_call":
                history.append({**RESULT, "call_id": history[-1].call_id})
            elif turn % 4 == 1:  # otherwise the next change follows one of the package's own objects
                history.append(U2)

    def split(body):
        """The bytes up to the end of the input's items, and those after."""
        text = body.decode()
        end = json.JSONDecoder().raw_decode(text, text.index("[", text.index('"input"')))[1] - 1
        return text[:end].encode(), text[end:].encode()

    for (head, tail), (next_head, next_tail) in pairwise(map(split, bodies)):
        assert next_head.startswith(head) and next_tail == tail
    for body, effort in zip(map(json.loads, bodies), efforts, strict=True):
        holders = [body, *(item for item in body["input"] if item.get("type") == "configuration_update")]
        assert (holders[0]["reasoning"]["effort"], holders[-1]["reasoning"]["effort"]) == ("low", effort)
