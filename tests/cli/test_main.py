import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from helpers import reference
from helpers.reference import DOCS, GENERATED, help_of
from helpers.terminal import Terminal

from effortwise.cli import use
from effortwise.cli.main import COMMANDS, exit_code_of

PROGRAM = [sys.executable, "-m", "effortwise"]
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal or a POSIX pipe")


def test_the_generated_files_are_current(project):
    # In a new process, as click keeps the help option of a command that another test has called directly.
    subprocess.run([sys.executable, reference.__file__, project], check=True, timeout=60)
    for name in GENERATED:
        written, committed = ((folder / name).read_text(encoding="utf-8") for folder in (project, DOCS))
        assert written == committed, "run: python tests/helpers/reference.py"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_its_summary_and_an_example(name):
    text = help_of(name)
    assert f"\n\n  {COMMANDS[name]}\n" in text
    assert re.search(rf"Examples?:\n(.+\n)*.*effortwise {name}\b", text)


def test_help_starts_with_the_three_main_commands_and_imports_none(effortwise):
    done = effortwise("--help", env={**os.environ, "PYTHONVERBOSE": "1"})
    assert re.findall(r"^  ([a-z]+)  ", done.stdout, re.MULTILINE)[:3] == ["audit", "init", "run"]
    assert re.findall(r"import 'effortwise\.cli\.(\w+)", done.stderr) == ["main"]


@pytest.mark.parametrize(("typed", "meant"), [("audti", "audit"), ("INIT", "init"), ("install", "init")])
def test_a_mistyped_command_gets_a_suggestion(capsys, typed, meant):
    assert exit_code_of([typed]) == 2
    assert f'Did you mean "{meant}"?' in capsys.readouterr().err


def fail_with(monkeypatch, error):
    def callback(profile):
        raise error

    monkeypatch.setattr(use.command, "callback", callback)
    return exit_code_of(["use", "low"])


def test_an_unexpected_error_is_short_and_its_traceback_is_in_a_file(monkeypatch, capsys, home):
    assert fail_with(monkeypatch, ValueError("odd\x1b[2J")) == 3
    log, message = home / ".local/state/effortwise/last-error.log", capsys.readouterr().err
    assert str(log) in message and "Traceback" not in message and "\x1b" not in message
    assert "in callback" in log.read_text()


def test_a_traceback_that_cannot_be_saved_is_printed(monkeypatch, capsys, home):
    (home / ".local").write_text("")
    assert fail_with(monkeypatch, ValueError("odd")) == 3
    assert "in callback" in capsys.readouterr().err


def test_ctrl_c_exits_with_130(monkeypatch):
    assert fail_with(monkeypatch, KeyboardInterrupt()) == 130


@posix_only
def test_ctrl_c_at_a_question_exits_with_130_and_writes_nothing(home):
    with Terminal([*PROGRAM, "init"], env=os.environ) as terminal:
        terminal.wait_for("Profile (")
        terminal.process.send_signal(2)
        assert terminal.process.wait(10) == 130
    assert not (home / ".claude").exists()


@posix_only
@pytest.mark.parametrize("name", ["schema", "profile"])
def test_a_closed_pipe_ends_quietly(name):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, name], stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def on_a_terminal(arguments, **variables):
    reader, device = os.openpty()
    environment = {**os.environ, "TERM": "xterm-256color", **variables}
    with subprocess.Popen([*PROGRAM, *arguments], stdout=device, stderr=device, env=environment):
        os.close(device)
        output = b""
        with suppress(OSError):  # Linux reports a closed terminal as an error
            while piece := os.read(reader, 1 << 16):
                output += piece
    os.close(reader)
    return output


@posix_only
@pytest.mark.parametrize(
    "arguments", [["profile"], ["explain", "Explore"], ["lint"], ["quota"]], ids=" ".join
)
def test_only_a_terminal_without_no_color_gets_escapes(effortwise, project, arguments):
    (project / "effortwise.toml").write_text("proflie = 1" if arguments == ["lint"] else "")
    piped = effortwise(*arguments)
    assert b"\x1b" in on_a_terminal(arguments)
    assert b"\x1b" not in on_a_terminal(arguments, NO_COLOR="1")
    assert "\x1b" not in piped.stdout + piped.stderr


@posix_only
def test_a_deleted_folder_is_named_as_the_cause(capsys, project):
    project.rmdir()
    assert exit_code_of(["profile"]) == 2
    assert "Change to another" in capsys.readouterr().err


@posix_only
@pytest.mark.parametrize("name", ["profile", "lint"])
def test_a_table_fits_a_narrow_terminal(project, name):
    (project / ".claude" / "workflows").mkdir(parents=True)
    (project / ".claude" / "workflows" / "w.js").write_text(
        "export const meta = {name: 'w', description: 'd'}\n"
        "await agent('Find the callers', {label: 'Find every caller of the parser', model: 'sonnet'})"
    )
    lines = on_a_terminal([name], COLUMNS="44", NO_COLOR="1").decode().splitlines()
    assert any("sweep" in line and "sonnet" in line for line in lines)
    assert [line for line in lines if len(line) > 44] == []
