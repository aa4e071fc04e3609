import os
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from helpers.audit_logs import reply, write_agent, write_session
from helpers.terminal import Terminal

from effortwise.cli import init, init_quote, scan_progress
from effortwise.cli.audit_table import change


@pytest.fixture
def history(home):
    write_session(home, reply(output_tokens=100_000))
    write_agent(home, "Explore", reply(at="2026-08-01T10:05:00Z", output_tokens=100_000))


def test_the_quote_comes_before_the_choice(history):
    with Terminal([sys.executable, "-m", "effortwise", "init"], env=os.environ) as terminal:
        screen = terminal.wait_for("Profile (")
    assert "Your history comes to $5.00 API-equivalent" in screen
    assert all(f"{profile:<8}-$1." in screen for profile in init.PROFILES)


def test_no_history_no_quote(capsys, project):
    init_quote.print_quote(str(project))
    assert capsys.readouterr() == ("", "")


def test_a_scan_that_ran_out_of_time_says_so(history, monkeypatch):
    read = init_quote.read_history
    monkeypatch.setattr(init_quote, "read_history", lambda *a, **k: read(*a, **k)._replace(complete=False))
    assert "The history read so far" in CliRunner().invoke(init.command, ["--yes"]).stdout


def test_a_failing_scan_does_not_fail_init(history, monkeypatch):
    monkeypatch.setattr(init_quote, "read_history", lambda *_, **__: 1 / 0)
    done = CliRunner().invoke(init.command, ["--yes"])
    assert (done.exit_code, "Installed" in done.stdout) == (0, True)


def test_an_increase_is_shown_as_one():
    assert change({"change_usd": 12.0, "change_share": 0.034}) == "+$12.00 (+3.4%)"


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_is_wiped(terminal, monkeypatch, capsys):
    monkeypatch.setattr(scan_progress, "PATIENCE", 0)
    monkeypatch.setattr(
        scan_progress, "sys", SimpleNamespace(stderr=SimpleNamespace(isatty=lambda: terminal))
    )
    with scan_progress.scan_progress() as progress:
        if progress:
            progress(1, 4)
    assert capsys.readouterr().err == (f"\rReading logs  25%\r{' ' * 17}\r" if terminal else "")


def test_the_quote_breaks_between_words(history):
    with Terminal([sys.executable, "-m", "effortwise", "init"], env=os.environ, columns=50) as terminal:
        screen = terminal.wait_for("Profile (")
    assert "With\neach profile:" in screen
