import json
from itertools import permutations

import pytest
from helpers.claude_rows import OPUS, SONNET, lines, output_by_thread, prompt, reply, row, write

from effortwise.app.audit.history import read_history
from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

TASK = {"subagent_type": "Explore", "description": "Find callers", "prompt": "Find zebra.", "model": "sonnet"}
SPAWN = [{"type": "tool_use", "id": "t1", "name": "Task", "input": TASK}]


@pytest.fixture
def logs(home):
    return home / ".claude/projects/-shop"


def job(history):
    (thread,) = (thread for thread in history.threads.values() if thread.kind != "main")
    return thread


@pytest.mark.parametrize("request_id", [{"requestId": "r1"}, {}])
@pytest.mark.parametrize("outputs", [(9, 9, 159), (159, 9, 9)])
def test_a_message_on_several_lines_counts_once_at_its_largest(logs, request_id, outputs):
    write(logs / "s.jsonl", prompt(), *(reply("m", output, **request_id) for output in outputs))
    assert [(spend.calls, spend.tokens.output) for spend in read_history([]).spends] == [(1, 159)]


def test_a_call_with_no_final_usage_is_marked(logs):
    write(
        logs / "s/subagents/agent-a.jsonl",
        prompt(),
        reply("m", 1, stop=None),
        reply("n", 1, stop=None),
        reply("n", 1),
    )
    assert [(spend.calls, spend.incomplete_calls) for spend in read_history([]).spends] == [(2, 1)]


def test_a_workflow_agent_is_credited_to_its_run_and_the_journal_ignored(logs):
    run = logs / "s/subagents/workflows/wf_1"
    write(
        run / "agent-a.jsonl", prompt("Find the callers."), reply("m", content=[{"name": "StructuredOutput"}])
    )
    write(run / "agent-a.meta.json", {"workflowPhase": "Find"})
    write(run / "journal.jsonl", reply("other", 500))
    write(
        logs / "s/workflows/wf_1.json",
        {"workflowName": "hunt", "phases": [{"title": "Find"}, {"title": "Verify"}]},
    )
    history = read_history([])
    assert output_by_thread(history) == {"a": 10}
    assert job(history)[8:13] == ("hunt", "Find", "sweep", True, True)


def test_an_advisors_turn_and_fast_mode_stand_apart(logs):
    turns = [
        {"type": "message", "output_tokens": 10},
        {"type": "advisor_message", "model": OPUS, "output_tokens": 70},
    ]
    usage = {"iterations": turns, "speed": "fast"}
    write(logs / "s.jsonl", prompt(), *(reply("m", output, model=SONNET, usage=usage) for output in (1, 10)))
    spends = sorted((one.model, one.advisor, one.fast, one.tokens.output) for one in read_history([]).spends)
    assert spends == [(OPUS, True, False, 70), (SONNET, False, True, 10)]


def test_an_agent_that_died_on_the_limit_is_a_failure_and_no_call(logs):
    errors = [reply(key, 0, model="<synthetic>", isApiErrorMessage=key == "e") for key in "ef"]
    write(logs / "s/subagents/agent-a.jsonl", prompt(), *errors)
    history = read_history([])
    assert (history.spends, job(history).failures) == ([], 1)


@pytest.mark.parametrize("link", ["result", "progress", "meta"])
def test_a_child_has_its_own_model_and_its_parents_arguments(logs, link):
    own = reply("c", 5, 2, SONNET)
    main = write(logs / "s.jsonl", prompt(), reply("m", content=SPAWN, effort="high"))
    read_history([])
    write(logs / "s/subagents/agent-a.jsonl", prompt(at=1), own)
    result = row("user", message={"content": [{"tool_use_id": "t1"}]})
    if link == "meta":
        write(logs / "s/subagents/agent-a.meta.json", {"toolUseId": "t1"})
    elif link == "result":
        result["toolUseResult"] = {"agentId": "a"}
    else:
        result = row(
            "progress", data={"type": "agent_progress", "agentId": "a", "message": own}, parentToolUseID="t1"
        )
    write(main, result, mode="ab")
    history = read_history([])
    child = job(history)
    assert (child.agent, child.work_class, *child[13:17]) == (
        "Explore",
        "sweep",
        "sonnet",
        None,
        OPUS,
        "high",
    )
    assert sorted((one.model, one.calls) for one in history.spends) == [(OPUS, 1), (SONNET, 1)]
    with open(history.ledger_path, "rb") as ledger:
        stored = ledger.read()
    assert b"zebra" not in stored and b"callers" not in stored


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_copy_never_takes_a_call_from_its_maker(logs, order):
    files = [
        ("z.jsonl", prompt(), reply("m", 100)),
        ("a.jsonl", row("queue-operation", 50), prompt(), reply("m", 100), reply("n", 7, 51)),
        ("z/subagents/agent-f.jsonl", reply("m", 1), prompt(at=2), reply("o", 3, 3)),
    ]
    for name, *rows in (files[index] for index in order):
        write(logs / name, *rows)
        history = read_history([])
    assert output_by_thread(history) == {"z": 100, "a": 7, "f": 3}


def test_odd_but_billed_rows_count(logs):
    rows = lines(
        reply("a", 1, content=[{"text": "\ud83d"}]),
        reply("b", 2, usage={"cache_read_input_tokens": None, "speed": None, "iterations": None}),
        reply(None, 4, uuid="1"),
        reply(None, 8, uuid="2"),
        {"message": reply("c", 16, content=[{"input": {"type": "user"}}])["message"], "type": "assistant"},
    )
    spaced = json.dumps(reply("d", 32)).encode()
    body = lines(prompt()) + rows + b"\nnot json\n" + spaced
    write(logs / "s.jsonl").write_bytes(b"\xef\xbb\xbf" + body.replace(b"\n", b"\r\n"))
    history = read_history([str(logs)])
    assert (output_by_thread(history), history.skipped_lines) == ({"s": 63}, 1)


def test_the_real_clients_forks_and_workflows_add_up_to_what_was_served(api, sandbox):
    script = """export const meta = {name: 'hunt', description: 'd', phases: [{title: 'Find'}]}
await agent('Find the callers.', {phase: 'Find', model: 'sonnet', effort: 'low'})"""
    api.script["main"] = [[spawn("a", "Explore"), spawn("f", "fork"), Call("Workflow", {"script": script})]]
    arguments = ("--model", "opus", "--effort", "high", "--allowedTools", "Workflow")
    first = sandbox.run(marked("Go.", "main"), *arguments, env={"CLAUDE_CODE_FORK_SUBAGENT": "1"})
    second = sandbox.run("More.", "--resume", first.session_id, "--fork-session")
    history = read_history([])
    outputs = output_by_thread(history)
    assert sum(outputs.values()) == sum(request.usage.output for request in api.requests if request.usage)
    assert outputs[second.session_id] == api.requests[-1].usage.output
    jobs = {thread.kind: thread for thread in history.threads.values()}
    assert set(jobs) == {"main", "agent", "fork", "workflow"}
    stage = jobs["workflow"]
    assert (stage.workflow, stage.asked_model, stage.asked_effort, stage.parent_effort) == (
        "hunt",
        "sonnet",
        "low",
        "high",
    )


def with_each_field_spoilt(value):
    yield from (None, "", "a\nb", -1, 1e300, 10**30, True, [], [[1]], {}, "9999-12-31T23:59:59-23:00")
    for key in value if isinstance(value, dict) else ():
        yield from (value | {key: spoilt} for spoilt in with_each_field_spoilt(value[key]))
    if isinstance(value, list) and value:
        yield from ([spoilt] for spoilt in with_each_field_spoilt(value[0]))


def test_nonsense_in_any_field_costs_no_other_row(logs):
    marks = {"sessionId": "x", "agentId": "b", "isSidechain": True, "effort": "low"}
    usage = {"iterations": [{"type": "advisor_message", "model": OPUS}], "cache_creation": {}}
    call = reply("m", content=SPAWN, usage=usage, **marks)
    progress = row(
        "progress", data={"type": "agent_progress", "agentId": "a", "message": call}, parentToolUseID="t1"
    )
    result = row("user", message={"content": [{"tool_use_id": "t1"}]}, toolUseResult={"agentId": "a"})
    rows = [spoilt for one in (call, progress, result) for spoilt in with_each_field_spoilt(one)]
    for number, spoilt in enumerate(rows):
        write(logs / f"{number}.jsonl", call, spoilt, prompt(), reply(f"good{number}", model=SONNET))
    assert sum(one.calls for one in read_history([]).spends if one.model == SONNET) == len(rows)
