import json

from helpers.log_reading import calls, lines, read, read_line_by_line

from effortwise.hosts.pi import logs

EARLY, LATE = "2026-05-01T10:00:00.000Z", "2026-05-02T10:00:00.000Z"
HEADER = {"type": "session", "version": 3, "id": "s1", "timestamp": EARLY, "cwd": "/shop"}
OPUS = {"provider": "anthropic", "model": "claude-opus-4-8"}


def entry(kind, own, parent, /, timestamp=EARLY, **more):
    return {"type": kind, "id": own, "parentId": parent, "timestamp": timestamp, **more}


def reply(own, parent, timestamp=EARLY, **more):
    message = {"role": "assistant", **OPUS, "usage": {"input": 10, "output": 5}, **more}
    return entry("message", own, parent, timestamp, message=message)


def level(own, parent, name):
    return entry("thinking_level_change", own, parent, thinkingLevel=name)


def test_every_branch_counts_at_its_own_thinking_level():
    trunk = [HEADER, reply("z", None), level("a", "z", "low"), reply("b", "a"), level("c", "b", "high")]
    branches = [reply("d", "c"), reply("e", "b"), reply("f", "d"), reply("g", "f", thinkingLevel="off")]
    whole = calls(read(logs, trunk + branches))
    assert [call.effort for call in whole] == [None, "low", "high", "low", "high", "off"]
    assert calls(*read_line_by_line(logs, trunk + branches)) == whole


def test_a_forked_session_marks_its_copies():
    header = HEADER | {"id": "s2", "timestamp": LATE, "parentSession": "/old.jsonl"}
    fork = read(logs, [header, reply("a", None), reply("b", "a", LATE)])
    assert [call.copied for call in calls(fork)] == [True, False]
    assert len(calls(read(logs, [HEADER, reply("a", None)]), fork)) == 2


def test_an_old_session_keeps_its_keys_when_pi_gives_it_ids():
    before, after = ([HEADER, reply(own, None, "2025-11-01T10:00:00Z")] for own in (None, "a"))
    assert calls(read(logs, before)) == calls(read(logs, after))


def test_one_hour_writes_are_part_of_the_writes_and_reasoning_of_the_output():
    usage = {"input": None, "output": 100, "reasoning": 40, "cacheWrite": 1000, "cacheWrite1h": 400}
    [call] = calls(read(logs, [HEADER, reply("a", None, usage=usage)]))
    assert (call.input, call.output, call.cache_write_5m, call.cache_write_1h) == (0, 100, 600, 400)
    assert call.provider == "anthropic"


def test_usage_outside_replies_counts_and_a_tools_model_is_not_guessed():
    session = [
        HEADER,
        reply("a", None),
        entry("usage", "b", "a", kind="cache_warm", **OPUS, usage={"cacheRead": 500}),
        entry("compaction", "c", "b", summary="xyzzy", usage={"output": 9}),
        entry("message", "d", "c", message={"role": "toolResult", "usage": {"input": 3}}),
    ]
    found = read(logs, session)
    assert [call.model for call in calls(found)] == [OPUS["model"]] * 3 + [""]
    assert "xyzzy" not in repr(found)


def test_an_error_is_a_failure_and_an_aborted_reply_is_incomplete():
    failed, empty = reply("a", None, usage={}, stopReason="error"), reply("b", "a", usage=None)
    found = read(logs, [HEADER, failed, empty, reply("c", "b", stopReason="aborted")])
    assert [(call.failed, call.complete) for call in calls(found)] == [(True, False), (False, False)]


def test_odd_lines_cost_only_themselves():
    session = lines([HEADER, reply("a", None, content="\ud83d")], end="\r\n")
    found = logs.read("log.jsonl", [b"\n", b"[1]\n", *session], None)
    assert (len(calls(found)), found.skipped.count) == (1, 1)


def test_it_knows_its_own_logs_and_folders(monkeypatch, home):
    assert logs.recognises("x", lines([HEADER]))
    assert not logs.recognises("x", lines([{"type": "assistant", "message": {}}, {"type": "session_meta"}]))
    assert logs.folders() == [str(home / ".pi" / "agent" / "sessions")]
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(home))
    (home / "settings.json").write_text(json.dumps({"sessionDir": str(home / "kept")}))
    assert logs.folders() == [str(home / "sessions"), str(home / "kept")]
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(home / "chosen"))
    assert logs.folders()[1] == str(home / "chosen")
