"""A client that speaks JSON lines, as a child process that leaves nothing running."""

import asyncio
import json
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any, Generic, TypeVar

from effortwise.loop.shell import KEEPER
from effortwise.support.text import printable

Json = dict[str, Any]
Answer = TypeVar("Answer")

MAX_LINE_BYTES = 256 << 20
ANSWER_SECONDS = 60
PARTING_SECONDS = 2


class ClientError(Exception):
    """Its text says what went wrong with a client, and what to do."""


class Child:
    def __init__(self, name: str, process: asyncio.subprocess.Process, lines: asyncio.WriteTransport) -> None:
        self._name, self._process, self._input = name, process, lines
        self._complaints = asyncio.create_task(self._read_complaints())

    def send(self, **message: object) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json:
        assert self._process.stdout
        while line := await self._process.stdout.readline():
            with suppress(ValueError):  # a version manager's shim may greet first
                if isinstance(message := json.loads(line), dict):
                    return message
        said = printable(" ".join((await self._complaints).split()), 600).rstrip(".") or "it gave no reason"
        raise ClientError(
            f"{self._name} ended early: {said}. Check that `{self._name}` works in this folder."
        )

    async def part(self) -> None:
        """Lets a client whose work is over finish its log."""
        self._input.close()
        await asyncio.wait([self._complaints], timeout=PARTING_SECONDS)

    async def end(self) -> None:
        if sys.platform == "win32":
            _kill_tree(self._process.pid)
        assert self._process.stdin
        self._process.stdin.close()  # the keeper's sign to end everything
        with suppress(TimeoutError):
            async with asyncio.timeout(10):
                assert self._process.stdout
                await self._process.stdout.read()
                await self._process.wait()
        self._input.close()
        self._complaints.cancel()

    async def _read_complaints(self) -> str:
        assert self._process.stderr
        last = b""
        while more := await self._process.stderr.read(1 << 16):
            last = (last + more)[-2000:]
        return last.decode(errors="replace")


@asynccontextmanager
async def started(
    command: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None
) -> AsyncIterator[Child]:
    name, *arguments = command
    program = os.path.abspath(shutil.which(name) or name)  # by our PATH, not by a copy's
    options: Json = {"cwd": folder, "env": {**os.environ, **(variables or {})}, "limit": MAX_LINE_BYTES}
    try:
        child = Child(
            name, *await _spawn([program, *arguments], stdin=PIPE, stdout=PIPE, stderr=PIPE, **options)
        )
    except OSError as error:
        raise ClientError(f"{name} does not start: {error}. Check that `{name}` works here.") from error
    try:
        yield child
    finally:
        await child.end()


def asked(name: str, question: Callable[[], Coroutine[Any, Any, Answer]]) -> Answer:
    """For the checks before a run, which are not async but may be inside an event loop."""
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(lambda: asyncio.run(asyncio.wait_for(question(), ANSWER_SECONDS))).result()
        except TimeoutError:
            raise ClientError(f"{name} does not answer. Check that `{name}` works in this folder.") from None


class Answers(Generic[Answer]):
    """What a client said in each folder, or how it failed. It is asked once, as it is slow to start."""

    def __init__(self, ask: Callable[[Path], Answer]) -> None:
        self._ask = ask
        self._known: dict[Path, Answer | ClientError] = {}

    def of(self, folder: Path) -> Answer:
        if folder not in self._known:
            try:
                self._known[folder] = self._ask(folder)
            except ClientError as error:
                self._known[folder] = error
        if isinstance(answer := self._known[folder], ClientError):
            raise answer
        return answer

    def adopt(self, folder: Path) -> None:
        """A folder that is new in mid-run is a copy or a worktree, and keeps the models that were checked."""
        if self._known:
            self._known.setdefault(folder, next(iter(self._known.values())))


async def _spawn(command: list[str], **options: Any) -> tuple[asyncio.subprocess.Process, Any]:
    if sys.platform == "win32":
        process = await asyncio.create_subprocess_exec(*command, **options)
        return process, process.stdin
    # The keeper's own input is its leash, so the client's lines come by a second pipe.
    theirs, ours = os.pipe()
    lines, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, os.fdopen(ours, "wb"))
    try:
        kept = [*KEEPER, "/bin/sh", "-c", f'exec "$@" </dev/fd/{theirs}', "sh", *command]
        process = await asyncio.create_subprocess_exec(
            *kept, pass_fds=[theirs], start_new_session=True, **options
        )
    except BaseException:
        lines.close()
        raise
    finally:
        os.close(theirs)
    return process, lines


def _kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
