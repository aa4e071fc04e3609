import json
import os
import time
from datetime import UTC, datetime

from click.testing import CliRunner
from helpers.quota import store_reading

from effortwise.cli.quota import command
from effortwise.hosts.claude_code.quota import account_store


def shown(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def test_no_reading_is_not_healthy_and_nothing_is_written(home):
    assert "Claude Code: unavailable" in shown()
    assert list(home.iterdir()) == []


def test_critical_pressure_shows_what_changes_without_assessing():
    store_reading(five_hour=86, seven_day=10, seven_day_opus=70)
    before, report = account_store().read(), json.loads(shown("--json"))
    (host,) = report["hosts"]
    assert (host["state"], host["pressure"], host["not_visible"]) == (
        "ready",
        "critical",
        ["fable", "sonnet", "haiku"],
    )
    assert [(w["window"], w["pressure"]) for w in host["windows"]] == [
        ("5h", "critical"),
        ("week", "none"),
        ("opus", "caution"),
    ]
    assert [change["class"] for change in report["changes"]] == ["sweep", "build"]
    assert "instead of sonnet/low" in shown()
    assert account_store().read() == before


def test_a_stale_reading_is_only_the_last_known():
    store_reading(age=900, five_hour=86)
    text = shown()
    assert "unavailable" in text and "last known" in text and "instead of" not in text


def test_codex_shows_its_newest_reading_outside_named_pools(home):
    def line(age, used, pool):
        window = {"used_percent": used, "window_minutes": 90, "resets_at": int(time.time()) + 600}
        limits = {"limit_id": pool, "primary": window, "secondary": None}
        stamp = datetime.fromtimestamp(time.time() - age, UTC).isoformat()
        return json.dumps({"timestamp": stamp, "payload": {"type": "token_count", "rate_limits": limits}})

    folder = home / ".codex/sessions/2027/01/02"
    folder.mkdir(parents=True)
    lines = ["x" * 600_000, line(20, 65, "codex"), line(10, 99, "spark"), line(5, 70, None)[:-9]]
    (folder / "rollout-a.jsonl").write_text("\n".join(lines))
    (folder / "rollout-b.jsonl").write_text(line(200, 61, None))
    codex = json.loads(shown("--json"))["hosts"][1]
    assert (codex["pressure"], [(w["window"], w["used"]) for w in codex["windows"]]) == (
        "caution",
        [("90m", 0.65)],
    )
    assert "moves only Codex's own subagents" in shown()


def test_the_bar_survives_a_pipe_in_a_windows_code_page(effortwise):
    store_reading(five_hour=50)
    text = effortwise("quota", env={**os.environ, "PYTHONIOENCODING": "cp1252"}).stdout
    assert "###..." in text and "?" not in text
