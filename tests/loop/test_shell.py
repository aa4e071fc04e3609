import asyncio
import os
import socket
import sys
from pathlib import Path

import pytest

from effortwise.loop.program import Sandbox
from effortwise.loop.shell import MAX_OUTPUT, Finished, refusals, run_command
from effortwise.support.errors import InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="written for sh")
CHILDREN = "sleep 60 & echo $! > pids; "
if sys.platform == "linux":
    CHILDREN += "setsid sleep 60 & echo $! >> pids; sleep 0.05; "


def run(command, timeout=20, **options):
    return asyncio.run(run_command(command, Path.cwd(), timeout=timeout, **options))


def assert_children_ended():
    children = Path("pids").read_text().split()
    assert children
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(int(child), 0)


def test_the_exit_code_and_both_streams_come_back():
    finished = run("echo one&& echo two>&2&& exit 3")
    assert (finished.exit_code, finished.output.split()) == (3, ["one", "two"])


@posix
def test_a_command_behaves_as_in_a_script():
    assert run("cat; yes | head -1; echo $WORD", variables={"WORD": "é"}) == Finished(0, "y\né")
    assert run("kill -9 $$").exit_code == 137
    assert run("-x").exit_code == 127
    assert run(r"printf '\377'").output == "\ufffd"


@posix
def test_long_output_keeps_its_start_and_its_end():
    output = run("echo first; yes | head -c 20000000; echo last").output
    assert output.startswith("first") and output.endswith("last") and "cut" in output
    assert len(output) <= MAX_OUTPUT


@posix
def test_background_children_end_with_a_command():
    assert run(CHILDREN + "echo done") == Finished(0, "done")
    assert_children_ended()


@posix
def test_a_time_limit_ends_every_process_and_keeps_the_output():
    assert run(CHILDREN + "echo so far; trap '' TERM; sleep 60", timeout=1.5) == Finished(None, "so far")
    assert_children_ended()


@posix
def test_cancelling_ends_every_process(project):
    async def cancel():
        task = asyncio.create_task(run_command(CHILDREN + "touch ready; sleep 60", project, timeout=20))
        while not (project / "ready").exists() and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert_children_ended()


def test_each_line_that_cannot_be_enforced_is_refused():
    sandbox = Sandbox(
        egress=("a.invalid",), caps=((3, "cap cpu at 2"),), unreachable=((4, "cannot reach x"),)
    )
    egress, cap, reach = refusals(sandbox)
    assert "a.invalid" in egress and "line 3: `cap cpu at 2`" in cap and "container" in reach
    with pytest.raises(InputError):
        run("echo > ran", sandbox=sandbox)
    assert not Path("ran").exists()


def test_no_network_is_refused_without_a_working_bubblewrap(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))
    assert "`no network`" in refusals(Sandbox(no_network=True))[0]
    (project / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (project / "bwrap").chmod(0o755)
    assert "`no network`" in refusals(Sandbox(no_network=True))[0]


def test_no_network_keeps_a_check_from_a_server():
    sandbox = Sandbox(no_network=True)
    if refused := refusals(sandbox):
        pytest.skip(refused[0])
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f'{sys.executable} -c "import socket; socket.create_connection({server.getsockname()})"'
        assert run(connect).exit_code == 0
        assert "ConnectionRefusedError" in run(connect, sandbox=sandbox).output
    assert run("echo yes > made; exit 4", sandbox=sandbox).exit_code == 4
    assert Path("made").exists()
    assert run("sleep 60", timeout=0.3, sandbox=sandbox).exit_code is None
