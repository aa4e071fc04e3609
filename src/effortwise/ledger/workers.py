"""Reading many logs at once. Only forking is quick enough to pay, so other systems use one process."""

import os
import select
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from typing import NoReturn

import msgspec

from effortwise.ledger.days import Days
from effortwise.ledger.reading import Result, Task, read_log

MAX_WORKERS = 8
WORK_PER_WORKER = 12 << 20  # in bytes; with less, starting one costs more than it saves
WORK_PER_FILE = 100_000  # opening a file and filing its thread take as long as reading this much
WORK_PER_MESSAGE = 8 << 20
_LENGTH = 8  # bytes before each message


def results(tasks: Sequence[Task], days: Days) -> Generator[tuple[Task, Result], None, None]:
    """Each task with its result, in any order."""
    left = dict(enumerate(tasks))
    if (count := _worker_count(tasks)) > 1:
        for index, result in _from_workers(tasks, days, count):
            yield left.pop(index), result
    for task in left.values():  # all of them, or those of a worker that died
        yield task, read_log(task, days)


def _work(task: Task) -> int:
    return task.unread + WORK_PER_FILE


def _worker_count(tasks: Sequence[Task]) -> int:
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(
        len(os.sched_getaffinity(0)), MAX_WORKERS, len(tasks), sum(map(_work, tasks)) // WORK_PER_WORKER
    )


def _shares(tasks: Sequence[Task], count: int) -> list[list[int]]:
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for index, task in enumerate(tasks):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += _work(task)
    return shares


def _from_workers(tasks: Sequence[Task], days: Days, count: int) -> Generator[tuple[int, Result], None, None]:
    decode = msgspec.msgpack.Decoder(list[tuple[int, Result]]).decode
    workers: dict[int, int] = {}  # pipe -> process
    try:
        for share in _shares(tasks, count):
            source, sink = os.pipe()
            try:
                if (process := os.fork()) == 0:
                    _serve(tasks, share, days, sink, [source, *workers])
                workers[source] = process
            except OSError:  # no more processes are allowed
                os.close(source)
            os.close(sink)
        poll = select.poll()
        for source in workers:
            poll.register(source, select.POLLIN)
        while workers:
            for source, _ in poll.poll():
                if message := _exactly(source, int.from_bytes(_exactly(source, _LENGTH))):
                    yield from decode(message)
                else:
                    poll.unregister(source)
                    _end(source, workers.pop(source))
    finally:
        for source, process in workers.items():
            _end(source, process)


def _serve(tasks: Sequence[Task], share: list[int], days: Days, sink: int, sources: list[int]) -> NoReturn:
    try:
        for source in sources:  # so that a write fails, and this process ends, once the parent is gone
            os.close(source)
        with open(sink, "wb") as pipe:
            batch, work = [], 0
            for index in share:
                batch.append((index, read_log(tasks[index], days)))
                work += _work(tasks[index])
                if work > WORK_PER_MESSAGE or index == share[-1]:
                    message = msgspec.msgpack.encode(batch)
                    pipe.write(len(message).to_bytes(_LENGTH) + message)
                    pipe.flush()
                    batch, work = [], 0
    finally:
        os._exit(0)  # the parent's open ledger must not be touched from here


def _exactly(source: int, size: int) -> bytes:
    """That many bytes, or none if the pipe ends first."""
    pieces = []
    while size:
        if not (piece := os.read(source, size)):
            return b""
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def _end(source: int, process: int) -> None:
    os.close(source)
    os.kill(process, signal.SIGKILL)
    os.waitpid(process, 0)
