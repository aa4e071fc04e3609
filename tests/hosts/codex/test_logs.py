import json

import pytest
from helpers.log_reading import calls, lines, read, read_line_by_line

from effortwise.hosts.codex import logs


def uuid(moment):
    return f"019d0000-{moment:04x}-7000-8000-000000000000"


PARENT, CHILD, SIBLING = uuid(10), uuid(20), uuid(30)


def line(kind, /, **payload):
    return {"timestamp": "2026-05-01T10:00:00.000Z", "type": kind, "payload": payload}


def meta(thread, **more):
    return line("session_meta", id=thread, cwd="/shop", model_provider="openai", **more)


def turn(moment=None, model="gpt-5.4", effort="high"):
    return line("turn_context", turn_id=moment and uuid(moment), model=model, effort=effort)


def count(total, last):
    last_usage = None if last is None else {"input_tokens": last}
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": last_usage}
    return line("event_msg", type="token_count", info=info)


def record(response, last, **more):
    return line("token_usage_record", response_id=response, usage={"input_tokens": last}, **more)


def spent(*rollouts):
    return sum(call.input for call in calls(*(read(logs, rollout) for rollout in rollouts)))


@pytest.mark.parametrize("first, second", [(11, 21), (None, None)])
def test_a_fork_does_not_spend_what_it_copied(first, second):
    parent = [meta(PARENT), turn(first), count(100, 100)]
    fork = [meta(CHILD, forked_from_id=PARENT), *parent, turn(second), count(100, 100), count(150, 50)]
    grandchild = [meta(SIBLING, forked_from_id=CHILD), *fork]
    assert spent(parent, fork) == spent(grandchild, fork, parent) == 150


def test_a_fork_knows_its_copies_and_its_parents_pair():
    spawned = meta(CHILD, forked_from_id=PARENT, parent_thread_id=PARENT, agent_role="explorer")
    own = [turn(21, "gpt-5.4-mini", "low"), count(150, 50)]
    [part] = read(logs, [spawned, meta(PARENT), turn(11), count(100, 100), *own]).parts
    assert [(call.model, call.copied) for call in part.calls] == [("gpt-5.4", True), ("gpt-5.4-mini", False)]
    assert (part.session, part.name, part.facts.kind, part.facts.agent) == (PARENT, CHILD, "fork", "explorer")
    assert (part.facts.parent_model, part.facts.parent_effort) == ("gpt-5.4", "high")


@pytest.mark.parametrize("last, later", [(0, 40), (None, None)])
def test_a_childs_first_total_is_a_baseline(last, later):
    child = [meta(CHILD, parent_thread_id=PARENT), turn(21), count(9000, last), count(9040, later)]
    assert spent(child) == 40


def test_reasoning_is_part_of_output_and_cached_tokens_are_part_of_input():
    usage = {"input_tokens": 50, "cached_input_tokens": 30, "cache_write_input_tokens": 5}
    usage |= {"output_tokens": 100, "reasoning_output_tokens": 40}
    event = line("event_msg", type="token_count", info={"last_token_usage": usage})
    [call] = calls(read(logs, [meta(PARENT), turn(11), event]))
    assert (call.input, call.cache_read, call.cache_write_5m, call.output) == (15, 30, 5, 100)


def test_threads_with_equal_totals_all_count():
    assert spent(*([meta(thread), turn(), count(100, 100)] for thread in (PARENT, CHILD))) == 200
    forks = [[meta(uuid(at), forked_from_id=PARENT), turn(at + 1), count(150, 50)] for at in (20, 30)]
    assert spent(*forks) == 100


@pytest.mark.parametrize(
    "events",
    [
        [record("a", 10), count(10, 10), count(10, 10), record("b", 10), count(20, 10)],
        [count(10, 10), record("a", 10), count(20, 10), record("b", 10)],
        [record("a", 10), record("a", 10), record("b", 10)],
        [count(10, 10), turn(12), record("b", 10), count(20, 10)],
        [record("a", 10), count(10, 10), turn(12), count(20, 10)],
    ],
)
def test_a_record_and_its_count_are_one_call_wherever_a_reading_stops(events):
    rollout = [meta(PARENT), turn(11), *events]
    assert spent(rollout) == 20
    assert calls(*read_line_by_line(logs, rollout)) == calls(read(logs, rollout))


def test_the_pair_and_the_tier_are_those_in_force():
    def tier(name):
        return line("event_msg", type="thread_settings_applied", thread_settings={"service_tier": name})

    rollout = [meta(PARENT), turn(11), tier("priority"), count(1, 1), tier(None), line("compacted")]
    found = read(logs, [*rollout, turn(12, "gpt-5.5", None), count(2, 1)])
    assert [(c.model, c.effort, c.fast, c.after_compaction) for c in calls(found)] == [
        ("gpt-5.4", "high", True, False),
        ("gpt-5.5", None, False, True),
    ]


@pytest.mark.parametrize(
    "started",
    [
        {"type": "collab_agent_spawn_end", "call_id": "c1", "new_thread_id": CHILD},
        {"type": "sub_agent_activity", "event_id": "c1", "kind": "started", "agent_thread_id": CHILD},
        {
            "type": "item_completed",
            "item": {"type": "SubAgentActivity", "id": "c1", "kind": "started", "agent_thread_id": CHILD},
        },
    ],
)
def test_a_parent_tells_what_it_asked_of_a_child_but_not_the_prompt(started):
    arguments = json.dumps({"message": "Find every caller of xyzzy", "reasoning_effort": "low"})
    spawn = line("response_item", type="function_call", name="spawn_agent", arguments=arguments, call_id="c1")
    readings = read_line_by_line(logs, [meta(PARENT), turn(11), spawn, line("event_msg", **started)])
    told = readings[-1].parts[1]
    [own] = read(logs, [meta(CHILD, parent_thread_id=PARENT, session_id=PARENT)]).parts
    assert (told.session, told.name) == (own.session, own.name)
    assert (told.facts.asked_effort, told.facts.parent_effort) == ("low", "high")
    assert told.facts.work_class == "sweep"
    assert "xyzzy" not in repr(readings)


def test_odd_lines_cost_only_themselves():
    odd = line("turn_context", model="gpt-5.4", user_instructions="\ud83d")
    rollout = [meta(PARENT), odd, line("event_msg", type="token_count", info=None), count(7, 7)]
    found = logs.read("log.jsonl", [b"\r\n", b"{oops\n", *lines(rollout, (", ", ": "), "\r\n")], None)
    assert [(call.model, call.input) for call in calls(found)] == [("gpt-5.4", 7)]
    assert found.skipped.count == 1


def test_it_knows_its_own_logs_and_folders(monkeypatch, home):
    assert logs.recognises("x", lines([meta(PARENT)]))
    assert not logs.recognises("x", lines([{"type": "session", "id": "s"}, {"type": "user"}]))
    assert logs.folders()[0] == str(home / ".codex" / "sessions")
    monkeypatch.setenv("CODEX_HOME", str(home / "other"))
    assert logs.folders() == [str(home / "other" / name) for name in ("sessions", "archived_sessions")]


def test_an_error_is_one_failure_however_the_client_writes_it():
    ended = line("event_msg", type="task_complete", error={"message": "limit"})
    older = line("event_msg", type="error") | {"timestamp": "2026-05-01T09:59:59.000Z"}
    fine = line("event_msg", type="task_complete")
    rollout = [meta(PARENT), turn(11), ended, turn(12), older, ended, turn(13), fine]
    assert [call.failed for call in calls(read(logs, rollout))] == [True, True]


def test_a_payload_need_not_open_with_its_type():
    event = count(100, 100)
    event["payload"] = dict(sorted(event["payload"].items()))
    assert spent([meta(PARENT), turn(11), event]) == 100
