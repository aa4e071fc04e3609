"""Quota pressure in the real client, from scripted rate-limit headers."""

import re
import threading

import pytest
from helpers.quota import store_reading
from helpers.terminal import interactive

from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.quota import from_event
from effortwise.hosts.claude_code.rehearsal.sandbox import MADE_UP_KEY, Sandbox
from effortwise.hosts.claude_code.rehearsal.script import Reply, Usage, marked, quota_headers, spawn

SESSION = ("--model", "opus", "--effort", "high", "--permission-mode", "default")


@pytest.fixture
def subscriber(api, home, project):
    with Sandbox(api, home=home, project=project, subscription=True) as sandbox:
        install(str(sandbox.config_dir), plugin_files.default_folder())
        yield sandbox


def scout(marker):
    return spawn(marker, "Explore", "Find the callers.", description="Find callers")


def notices(run):
    return [
        event["text"] for event in run.events if event.get("subtype") == "ui_log" and "Quota" in event["text"]
    ]


def test_at_86_percent_only_automatic_work_goes_down_and_all_of_it_starts(api, subscriber):
    subscriber.agent("finder", model="sonnet", effort="medium")
    judge = spawn(
        "judge", "Explore", "Verify each finding and give a verdict.", description="Verify findings"
    )
    pinned = spawn("pinned", "finder", "Find the callers.", description="Find callers")
    names, all_started = ["a", "b", "c", "judge", "pinned"], threading.Barrier(5, timeout=30)
    api.script = {name: [lambda request: str(all_started.wait())] for name in names}
    api.script["main"] = [scout("first"), [*map(scout, "abc"), judge, pinned]]
    api.headers = quota_headers(0.86, 0.1)
    run = subscriber.run(marked("Begin.", "main"), *SESSION)
    assert [api.pairs(name)[0].split("/")[0] for name in "abc"] == ["haiku"] * 3
    assert (api.pairs("judge"), api.pairs("pinned")) == (["opus/high"], ["sonnet/medium"])
    (notice,) = notices(run)
    assert "critical" in notice and "86%" in notice
    event = next(event for event in run.events if event["type"] == "rate_limit_event")
    assert [(r.window, r.used) for r in from_event(event["rate_limit_info"], 0)] == [
        ("5h", 0.86),
        ("week", 0.1),
    ]


def test_with_an_api_key_nothing_moves_whatever_is_stored(api, subscriber):
    store_reading(five_hour=86)
    api.headers, api.script["main"] = quota_headers(0.86), [scout("a"), scout("b")]
    key = {"ANTHROPIC_API_KEY": MADE_UP_KEY, "CLAUDE_CODE_OAUTH_TOKEN": ""}
    run = subscriber.run(marked("Begin.", "main"), *SESSION, env=key)
    assert (api.pairs("a"), api.pairs("b"), notices(run)) == (["sonnet/low"], ["sonnet/low"], [])


def test_with_a_stale_reading_nothing_moves(api, subscriber):
    store_reading(age=660, five_hour=86)
    api.script["main"] = [scout("a"), scout("b")]
    run = subscriber.run(marked("Begin.", "main"), *SESSION)
    assert (api.pairs("a"), api.pairs("b"), notices(run)) == (["sonnet/low"], ["sonnet/low"], [])


def test_a_first_spawn_follows_an_earlier_sessions_reading(api, subscriber):
    store_reading(five_hour=86)
    api.headers, api.script["main"] = quota_headers(0.86), [scout("a")]
    subscriber.run(marked("Begin.", "main"), *SESSION)
    assert "haiku" in api.sent("a")[0].model


@pytest.mark.parametrize("way", ["--resume", "--fork-session", "/resume"])
def test_coming_back_to_a_cold_cache_says_what_the_next_message_costs(api, subscriber, way):
    api.script["main"] = [Reply("Noted.", usage=Usage(0, 0, cache_read=200_000))]
    session = subscriber.run(marked("Begin.", "main"), "--model", "fable").session_id
    (transcript,) = subscriber.config_dir.rglob(f"{session}.jsonl")
    transcript.write_bytes(
        re.sub(rb'"timestamp":"\d{4}-\d\d-\d\d', b'"timestamp":"2025-01-01', transcript.read_bytes())
    )
    arguments = {"--resume": ("--resume", session), "--fork-session": ("--resume", session, way)}
    with interactive(subscriber, *arguments.get(way, ()), columns=200) as terminal:
        if way == "/resume":
            terminal.submit(f"/resume {session}")
        # Under the history, which replaces the screen. The price is an hour's cache on fable.
        terminal.wait_for(re.compile(r"(?s)Noted\..*sends 200,000 tokens again, about \$3\.20"))


def test_the_status_line_shows_usage_and_reset_time(api, subscriber):
    api.headers = quota_headers(0.42, 0.1)
    with interactive(subscriber, *SESSION) as terminal:
        terminal.submit("Hello there")
        assert "week 10%" in terminal.wait_for("quota 5h 42%, resets ")
