import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from math import nan
from pathlib import Path

import pytest
from helpers.claude_rows import OPUS, SONNET, START, lines, output_by_thread, prompt, reply, write

from effortwise.app.audit.history import read_history
from effortwise.app.audit.priced import cost
from effortwise.pricing.prices import Prices
from effortwise.support.errors import InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, limits and modes")


@pytest.fixture
def log(home):
    return write(home / ".claude/projects/-shop/s.jsonl", prompt(), reply("first", 1))


def output(*paths):
    return sum(output_by_thread(read_history([str(path) for path in paths])).values())


def add_many(log):
    """Enough files for worker processes, and 8,000 output tokens."""
    for n in range(400):
        write(log.with_name(f"{n}.jsonl"), prompt(), *(reply(f"{n}-{m}", 1) for m in range(20)))


def audit(setup="", options=""):
    code = f"""import os, signal
from effortwise.app.audit.history import read_history
{setup}
print(sum(spend.calls for spend in read_history([], {options}).spends))"""
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def test_totals_outlive_a_deleted_transcript(log):
    assert output() == output(log) == 1
    log.unlink()
    write(log.with_name("other.jsonl"), prompt())
    assert output() == output(log) == 1


def test_a_transcript_scanned_at_any_byte_ends_up_right(log):
    for byte in lines(reply("m", 2), reply("m", 20), reply(None, 300)):
        with log.open("ab") as file:
            file.write(bytes([byte]))
        history = read_history([]) if byte in b"}\n0" else None
    assert (output_by_thread(history), history.skipped_lines) == ({"s": 321}, 0)


@pytest.mark.parametrize("padding", [0, 50])
def test_a_rewritten_transcript_adds_its_new_calls_and_keeps_the_old(log, padding):
    output()
    write(log, prompt(), reply("other", 5), *[prompt()] * padding)
    os.utime(log, (1, 1))
    assert output() == 6


def test_given_paths_stay_out_of_a_persons_history(log, tmp_path):
    assert output(write(tmp_path / "theirs/export.jsonl", prompt(), reply("x", 40)).parent) == 40
    assert output() == 1
    with pytest.raises(InputError, match="no such file"):
        output(tmp_path / "typo")


def test_a_scan_that_its_deadline_cut_short_is_finished_by_the_next(log):
    add_many(log)
    assert not read_history([], deadline=0).complete
    assert output() == 8001


@posix
def test_the_ledger_is_private(log):
    assert os.stat(read_history([]).ledger_path).st_mode & 0o777 == 0o600


@posix
def test_a_scan_that_is_killed_loses_nothing(log):
    output()
    log.unlink()
    add_many(log)
    killed = audit(options="progress=lambda done, _: done > 300 and os.kill(os.getpid(), signal.SIGKILL)")
    killed.communicate(timeout=60)  # returns only once its workers have ended too
    assert (killed.returncode, output()) == (-9, 8001)


@posix
def test_a_full_disk_is_named_and_loses_nothing(log):
    output()
    log.unlink()
    add_many(log)
    limited = audit("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))")
    assert "Free some disk space" in limited.communicate(timeout=60)[1]
    assert output() == 8001


def test_audits_at_once_agree(log):
    add_many(log)
    assert [one.communicate(timeout=60) for one in [audit(), audit(), audit()]] == [("8001\n", "")] * 3


@pytest.mark.parametrize("damage", ["header", "middle", "last page", "cut", "newer"])
def test_a_ledger_that_cannot_be_read_is_left_as_it_is(log, damage):
    ledger = Path(read_history([]).ledger_path)
    whole, junk = ledger.read_bytes(), b"x" * 4096
    spoilt = {
        "header": junk + whole[4096:],
        "middle": whole[:4096] + junk + whole[8192:],
        "last page": whole[:-4096] + junk,
        "cut": whole[:6000],
    }
    ledger.write_bytes(spoilt.get(damage, whole))
    if damage == "newer":
        with closing(sqlite3.connect(ledger)) as database:
            database.execute("PRAGMA user_version = 99")
    before = ledger.read_bytes()
    write(log, reply("next"), mode="ab")
    with pytest.raises(InputError, match="Upgrade" if damage == "newer" else "move it aside"):
        output()
    assert ledger.read_bytes() == before


def test_public_transcripts_give_the_known_totals(shared_data, tmp_path):
    with tarfile.open(shared_data / "transcripts.tar.xz") as archive:
        archive.extractall(tmp_path / "all", filter="data")
    history = read_history([str(tmp_path / "all")])
    found = {}
    for spend in history.spends:
        tokens, key = spend.tokens, (history.threads[spend.thread].host, spend.model)
        counts = (spend.calls, *tokens[:2], tokens.cache_write_5m + tokens.cache_write_1h, tokens.cache_read)
        found[key] = [sum(pair) for pair in zip(found.get(key, [0] * 5), counts, strict=True)]
    expected = json.loads((shared_data / "transcripts-expected.json").read_bytes())
    for host in ("claude", "codex", "pi"):
        for model, totals in expected[host]["models"].items():
            assert found.pop((host, model)) == list(totals.values())[:5]
    assert not found


def test_each_usage_case_has_its_output_and_price(shared_data):
    for name, case in json.loads((shared_data / "usage-cases/expected.json").read_bytes()).items():
        spends = read_history([str(shared_data / "usage-cases" / name)]).spends
        dollars = [cost(spend, Prices()) for spend in spends]
        assert sum(spend.tokens.output for spend in spends) == case["output_tokens"], name
        assert (None if None in dollars else round(sum(dollars), 6)) == case["usd"], name


@pytest.mark.parametrize("at_first", [None, "", '{"agentType": "Exp'])
def test_an_agent_is_named_once_its_side_file_is_whole(log, at_first):
    agent = write(log.parent / "s/subagents/agent-a1.jsonl", prompt(), reply("one", 10))
    meta = agent.with_suffix(".meta.json")
    if at_first is not None:
        meta.write_text(at_first)
    read_history([])
    write(agent, reply("two", 100), mode="ab")
    read_history([])
    meta.write_text('{"agentType": "Explore"}')
    history = read_history([])
    assert {thread.agent for thread in history.threads.values()} == {None, "Explore"}
    assert output_by_thread(history) == {"s": 1, "a1": 110}


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_line_past_the_limit_is_skipped_and_counted(tmp_path, monkeypatch, place):
    monkeypatch.setattr("effortwise.ledger.reading.MAX_LINE", 200_000)
    rows = [reply("a", 1), reply("b", 10, content="x" * 150_000)]
    rows.insert(place, reply("huge", 100, content="x" * 1_000_000))
    history = read_history([str(write(tmp_path / "s.jsonl", *rows))])
    assert (output_by_thread(history), history.skipped_lines) == ({"s": 11}, 1)
    assert f"s.jsonl:{place + 1}: longer than the limit" in history.skipped_note


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"type":"assistant",}\n', "not one whole JSON object"),
        (lines(reply("b", "n/a")), "got str in message.usage.output_tokens"),
    ],
)
def test_a_bad_line_is_named_with_its_cause_also_after_an_append(log, bad, cause):
    read_history([])
    with log.open("ab") as file:
        file.write(b"\n" + bad + lines(reply("c", 10)) + b"rubbish\n")
    for history in (read_history([]), read_history([])):
        assert output_by_thread(history) == {"s": 11}
        assert history.skipped_note.startswith(f"2 log lines could not be read, from {log}:4: ")
        assert cause in history.skipped_note


@pytest.mark.parametrize("indent", [None, 2])
def test_a_log_saved_as_an_array_is_named_and_other_json_lines_are_not(tmp_path, indent):
    (tmp_path / "history.jsonl").write_text('{"display": "hello"}\n')
    (tmp_path / "s.jsonl").write_text(json.dumps([prompt(), reply("a", 1)], indent=indent))
    history = read_history([str(tmp_path)])
    assert history.skipped_lines == 1
    assert "s.jsonl:1: " in history.skipped_note


@pytest.mark.parametrize("count", ["7", 7.0])
@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_counts_as_text_and_bare_carriage_returns_are_read(tmp_path, count, end):
    log = tmp_path / "s.jsonl"
    log.write_bytes(lines(prompt(), reply("a", count), reply("b", 10) | {"cost": nan}).replace(b"\n", end))
    assert output(log) == 17


def test_a_thread_says_how_it_began_whatever_the_range(log):
    write(log, reply("later", 1, at=1000, model=SONNET), mode="ab")
    (thread,) = read_history([], since=START + 500).threads.values()
    assert thread.began == (START + 1, OPUS, None)
