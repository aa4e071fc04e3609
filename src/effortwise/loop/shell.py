"""Running a check's or a hook's command, within its time limit and its sandbox."""

import asyncio
import codecs
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from effortwise.loop.program import Sandbox
from effortwise.support.errors import InputError

MAX_OUTPUT = 4000
GAP = "\n[... output cut ...]\n"
KEPT_START = 1500
KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
LAST_WORDS_SECONDS = 1
NO_NETWORK = (
    *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"),
    *("--bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    # The sockets in /run (Docker, D-Bus, the resolver) lead to the network. NixOS keeps its programs there.
    *("--tmpfs", "/run", "--ro-bind-try", "/run/current-system", "/run/current-system"),
)


@dataclass(frozen=True)
class Finished:
    exit_code: int | None  # None: it ran out of time
    output: str


class _Output(asyncio.SubprocessProtocol):
    """Keeps the start and the end of what a process prints."""

    def __init__(self) -> None:
        self.exited, self.closed = asyncio.Event(), asyncio.Event()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._text = ""

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        text = (self._text + self._decoder.decode(data)).lstrip()
        if len(text) > MAX_OUTPUT:
            text = text[:KEPT_START] + GAP + text[KEPT_START + len(GAP) - MAX_OUTPUT :]
        self._text = text

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.closed.set()

    def process_exited(self) -> None:
        self.exited.set()

    def text(self) -> str:
        return self._text.rstrip()


async def run_command(
    command: str,
    folder: Path,
    *,
    timeout: float | None,
    sandbox: Sandbox | None = None,
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """Run `command` through the shell. However it ends, its processes end with it."""
    if refused := refusals(sandbox):
        raise InputError(refused[0])
    arguments = [command] if sys.platform == "win32" else ["/bin/sh", "-c", "--", command]
    if sandbox and sandbox.no_network:
        here = str(Path(folder).resolve())
        arguments = [str(shutil.which("bwrap")), *NO_NETWORK, "--bind", here, here, "--", *arguments]
    try:
        process, output = await asyncio.get_running_loop().subprocess_exec(
            _Output,
            *KEEPER,
            *arguments,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot run a command here: {error}.", folder) from error
    try:
        in_time = await _happens(output.exited, timeout)
    finally:
        await _end(process, output)
    return Finished(process.get_returncode() if in_time else None, output.text())


async def _end(process: asyncio.SubprocessTransport, output: _Output) -> None:
    if leash := process.get_pipe_transport(0):
        leash.close()  # the keeper's sign to end everything
    try:
        await _happens(output.exited, 10)
        await _happens(output.closed, LAST_WORDS_SECONDS)
    finally:
        if output.exited.is_set():  # closing any sooner would kill the keeper at its work
            process.close()


async def _happens(event: asyncio.Event, seconds: float | None) -> bool:
    try:
        async with asyncio.timeout(seconds):
            return await event.wait()
    except TimeoutError:
        return False


def refusals(sandbox: Sandbox | None) -> list[str]:
    """Why a run under this `sandbox:` block cannot start: one sentence for each line that we cannot enforce."""
    if sandbox is None:
        return []
    advice = "Run effortwise inside a container that enforces it, and drop the line."
    lines = [(sandbox.line, f'allow egress to "{host}"') for host in sandbox.egress]
    lines += [*sandbox.caps, *sandbox.unreachable]
    refused = [f"line {number}: `{text}` cannot be enforced. {advice}" for number, text in sorted(lines)]
    if sandbox.no_network and (obstacle := _obstacle(shutil.which("bwrap"))):
        refused.append(f"line {sandbox.line}: `no network` cannot be enforced on checks: {obstacle} {advice}")
    return refused


@cache
def _obstacle(bubblewrap: str | None) -> str | None:
    if sys.platform != "linux":
        return "that needs Linux."
    if bubblewrap is None:
        return "bubblewrap is missing. Install it (apt install bubblewrap). Or:"
    try:
        probe = [bubblewrap, *NO_NETWORK, "--", "/bin/sh", "-c", ":"]
        tried = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not start ({error})."
    said = tried.stderr.decode(errors="replace").strip()
    return f"bubblewrap does not work here ({said})." if tried.returncode else None
