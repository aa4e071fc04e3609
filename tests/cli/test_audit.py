import csv
import io
import json
import os
import sys
import tarfile

import pytest
from click.testing import CliRunner
from helpers.audit_logs import reply, write_agent, write_session
from helpers.terminal import Terminal

from effortwise.app.audit.views import VIEWS
from effortwise.cli.audit import command
from effortwise.cli.audit_table import cells

ARN = "arn:aws:bedrock:eu-west-1:7:application-inference-profile/k3x9"
LATER = "2026-08-01T10:05:00Z"


def audit(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def report(*arguments):
    return json.loads(audit("--json", *arguments).stdout)


def column(field, *arguments):
    return {row["key"]: row[field] for row in report(*arguments)["rows"]}


@pytest.fixture
def policy(home):
    path = home / ".config" / "effortwise" / "config.toml"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def history(home):
    write_session(home, reply(line={"effort": "high"}), reply(at="2026-08-02T10:00:00Z"))
    write_agent(home, "Explore", reply(at=LATER))
    write_agent(home, "tally", reply("claude-haiku-4-5", LATER), folder="workflows/wf_7")


def test_each_cache_lifetime_has_its_own_price(home):
    lifetimes = {"ephemeral_5m_input_tokens": 600_000, "ephemeral_1h_input_tokens": 400_000}
    write_session(
        home, reply(output_tokens=0, cache_creation_input_tokens=1_000_000, cache_creation=lifetimes)
    )
    totals = report()["totals"]
    assert (totals["usd"], totals["cache_write_tokens"], totals["cache_write_1h_tokens"]) == (7.75, 1e6, 4e5)


def test_fast_mode_and_a_context_suffix_follow_the_model(home):
    write_session(
        home, reply("claude-opus-4-6", speed="fast"), reply(speed="fast"), reply("claude-opus-4-8[1m]")
    )
    expected = {"claude-opus-4-6": 0.15, "claude-opus-4-8": 0.05, "claude-opus-4-8[1m]": 0.025}
    assert column("usd", "--by", "model") == expected


def test_an_opaque_id_is_unpriced_until_the_suggested_entry_is_added(home, policy):
    write_session(home, reply(ARN))
    unpriced = report()
    assert (unpriced["totals"]["usd"], unpriced["totals"]["unpriced_calls"]) == (None, 1)
    assert (unpriced["rows"][0]["usd"], unpriced["rows"][0]["share"]) == (None, None)
    assert f'[prices."{ARN}"]' in audit().stdout
    assert "$0" not in audit().stdout
    policy.write_text(f'[prices."{ARN}"]\nlike = "claude-opus-4-8"')
    assert report()["totals"]["usd"] == 0.025


def codex_count(at):
    info = {"last_token_usage": {"input_tokens": 1_000_000}}
    return {"timestamp": at, "type": "event_msg", "payload": {"type": "token_count", "info": info}}


def pi_reply(at):
    return {
        "timestamp": at,
        "type": "message",
        "message": {"role": "assistant", "usage": {"input": 1_000_000}},
    }


@pytest.mark.parametrize("row", [codex_count, pi_reply])
def test_a_call_with_no_model_takes_the_suggested_price(row, project, policy):
    (project / "log.jsonl").write_text(json.dumps(row(LATER)))
    assert '[prices."unknown"]' in audit(project).stdout
    policy.write_text('[prices."unknown"]\ninput = 2\noutput = 8')
    assert report(project)["totals"]["usd"] == 2


@pytest.mark.parametrize("row", [codex_count, pi_reply])
def test_an_impossible_time_is_taken_from_the_row_before(row, project):
    times = ("2026-08-01T10:00:00Z", "9999-12-31T23:59:59Z")
    (project / "log.jsonl").write_text("".join(json.dumps(row(at)) + "\n" for at in times))
    assert list(column("calls", project, "--by", "day", "--tz", "UTC")) == ["2026-08-01"]


def test_a_total_with_unknown_parts_is_a_lower_bound(home):
    write_session(home, reply(), reply("nobody-9"), reply(stop=None, output_tokens=1), reply())
    shown = " ".join(audit().stdout.split())
    assert shown.startswith("At least $0.05 API-equivalent in 4 calls")
    assert "1 unpriced call: nobody-9" in shown
    assert "1 call (25.0%) had no final usage" in shown


def test_an_agent_that_only_failed_has_a_row(home):
    write_session(home, reply())
    write_agent(home, "Explore", reply("<synthetic>", output_tokens=0, line={"isApiErrorMessage": True}))
    assert column("failures") == {"main": 0, "Explore": 1}
    assert column("calls", "--by", "model") == {"claude-opus-4-8": 1}
    assert report("--since", "2026-09-01")["totals"]["failures"] == 0


def test_every_view_divides_the_same_total(history):
    calls = {by: column("calls", "--by", by, "--tz", "UTC") for by in VIEWS}
    assert calls["agent"] == {"main": 2, "Explore": 1, "tally": 1}
    assert calls["effort"] == {"high": 1, "unknown": 3}
    assert calls["class"] == {"main": 2, "sweep": 1, "collect": 1}
    assert calls["workflow"] == {"none": 3, "wf_7": 1}
    assert calls["phase"] == {"none": 3, "unknown": 1}
    assert calls["day"] == {"2026-08-01": 3, "2026-08-02": 1}
    assert [*calls["session"], *calls["project"], *calls["host"]] == ["s1", "/work/shop", "claude"]
    for by in VIEWS:
        assert sum(column("usd", "--by", by).values()) == pytest.approx(0.08)
        assert sum(column("share", "--by", by).values()) == pytest.approx(1)


def test_days_and_ranges_follow_the_zone_across_a_change_of_clock(home, effortwise):
    times = ("10-24T21:59", "10-24T22:00", "10-25T22:59", "10-25T23:00")
    write_session(home, *(reply(at=f"2026-{time}:00Z") for time in times))
    days = {"2026-10-24": 1, "2026-10-25": 2, "2026-10-26": 1}
    assert column("calls", "--by", "day", "--tz", "Europe/Berlin") == days
    one_day = ("--by", "day", "--since", "2026-10-25", "--until", "2026-10-25")
    assert column("calls", *one_day, "--tz", "Europe/Berlin") == {"2026-10-25": 2}
    if sys.platform != "win32":
        local = effortwise("audit", "--json", *one_day, env=os.environ | {"TZ": "Europe/Berlin"})
        assert [(row["key"], row["calls"]) for row in json.loads(local.stdout)["rows"]] == [("2026-10-25", 2)]


def test_csv_keeps_text_as_text_and_numbers_as_numbers(home):
    names = ['=HYPERLINK("x")', " +1", "-2", "@a", "\t=1", "a,b;=c\nd"]
    for name in names:
        write_agent(home, name, reply())
    write_session(home, reply(ARN))
    sheet = audit("--csv").stdout
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert len(rows) == len(names) + 1
    assert not any(row["key"].lstrip().startswith(tuple("=+-@")) for row in rows)
    assert [row["usd"] for row in rows] == ["0.025"] * len(names) + [""]
    assert '"a,b;=c d",1,0,1000,' in sheet


def test_hostile_names_stay_text_and_the_summary_fits_one_screen(home, policy, monkeypatch):
    names = ["\x1b]0;owned\x07\x1b[2J", "two\nlines\u202e", "漢字" * 300, "\ud83d", "x" * 5000]
    write_session(home, reply(), reply(stop=None), *(reply(name) for name in names), cwd=names[0])
    for name in [*names, *map(str, range(30)), "Explore"]:
        write_agent(home, name, reply(at=LATER))
    shown = audit().stdout
    assert sum(-(-cells(line) // 80) or 1 for line in shown.splitlines()) < 24
    monkeypatch.setenv("LINES", "50")
    assert shown.count("\n") < audit().stdout.count("\n") < 50
    for by in ("agent", "model", "project"):
        shown += audit("--by", by).output + audit("--by", by, "--csv").output
    assert shown.replace("\n", "").isprintable()
    assert len(report()["rows"]) == 37


def test_a_name_that_the_output_cannot_encode_is_replaced(home, effortwise):
    write_agent(home, "漢字", reply())
    assert "\n??  " in effortwise("audit", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout


def test_a_view_is_printed_whole_within_a_narrow_terminal(home):
    for number in range(30):
        write_session(home, reply(), session=f"s{number}", cwd=f"/a/{'long/' * 20}end{number}")
    arguments = [sys.executable, "-m", "effortwise", "audit", "--by", "project"]
    with Terminal(arguments, env=os.environ, columns=50) as terminal:
        rows = [line for line in terminal.wait_for("total").splitlines() if "/end" in line]
    assert len(rows) == 30
    assert all("$0.03" in row and "3.3%" in row for row in rows)


def test_the_summary_has_the_split_drift_a_fix_and_what_if(history):
    shown = audit()
    for part in (
        "Main thread $0.05 (62.5%), subagents $0.03 (37.5%)",
        "Drift",
        "effortwise init",
        "medium -",
    ):
        assert part in shown.stdout
    assert shown.stderr == ""


def test_lines_to_paste_are_shown_unwrapped(home):
    name = "a-plugin:with-a-long-name:and-an-agent  whose-name-is-long-as-well"
    write_session(home, reply())
    write_agent(home, name, reply(at=LATER), prompt="Frobnicate.")
    assert f'[agents."{name}"]\n           model = "sonnet"\n' in audit().stdout


def test_an_empty_history_says_where_it_looked(home, project):
    assert all(str(home / host) in audit().stdout for host in (".claude", ".codex", ".pi"))
    assert str(project) in audit(project).stdout
    assert (report()["totals"]["calls"], report()["rows"]) == (0, [])


def test_a_broken_policy_does_not_hide_the_spend(home, project, policy):
    write_session(home, reply(), reply(ARN))
    policy.write_text('[prices."arn:*"]\nlike = "claude-opus-4-8"')
    (project / "effortwise.toml").write_text("profile = ")
    assert "effortwise.toml:1" in audit().stderr
    assert report()["totals"]["usd"] == 0.05
    policy.write_text("[oops")
    (home / ".claude" / "settings.json").write_text("{")
    assert "built-in policy" in audit().stderr
    assert report()["totals"]["usd"] == 0.025


def test_the_page_is_written_but_never_over_a_log(history, home, project, effortwise):
    assert list(report("--html", "out/audit.html")["views"]) == list(VIEWS)
    assert "Explore" in (project / "out" / "audit.html").read_text(encoding="utf-8")
    log = home / ".claude/projects/p/s1.jsonl"
    before = log.read_bytes()
    assert effortwise("audit", "--html", log).returncode == 2
    assert log.read_bytes() == before


def test_a_plain_audit_does_not_import_rich(history, effortwise):
    imports = effortwise("audit", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "audit_summary" in imports
    assert " rich" not in imports


def test_the_public_usage_cases(shared_data):
    cases = shared_data / "usage-cases"
    for name, expected in json.loads((cases / "expected.json").read_text()).items():
        totals = report(cases / name)["totals"]
        assert (name, totals["output_tokens"]) == (name, expected["output_tokens"])
        assert (name, totals["usd"]) == (name, pytest.approx(expected["usd"]))


def test_the_public_corpus_by_host_and_model(shared_data, tmp_path):
    with tarfile.open(shared_data / "transcripts.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((shared_data / "transcripts-expected.json").read_text())
    for host in ("claude", "codex", "pi"):
        found = report(tmp_path / host, "--by", "model")
        rows = {row["key"]: row for row in found["rows"]} | {"total": found["totals"]}
        wanted = expected[host]["models"] | {"total": expected[host]["total"]}
        assert rows.keys() == wanted.keys()
        for key, sums in wanted.items():
            assert {field: rows[key][field] for field in sums} == pytest.approx(sums, abs=1e-5, rel=0), key
