"""`effortwise decide`"""

import io
import sys
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Any

import click
import msgspec

from effortwise.app.asked_job import as_job, parse
from effortwise.cli.output import warn
from effortwise.cli.policy_context import classify_option, policy_here, profile_option
from effortwise.policy.decision import decide
from effortwise.policy.types import Job
from effortwise.support.errors import InputError

MAX_LINE_BYTES = 16 << 20


class _FlushBeforeReading(io.RawIOBase):
    """Sends the answers before any read that could wait: at once for a conversation, in bulk for a file."""

    def __init__(self, source: io.BufferedReader, flush: Callable[[], None]) -> None:
        self._source, self._flush = source, flush

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._flush()
        chunk = self._source.read1(len(buffer))  # readinto1 can wait although it has bytes to give
        buffer[: len(chunk)] = chunk
        return len(chunk)


@click.command("decide")
@click.argument("source", metavar="[FILE]", type=click.File("rb"), default="-")
@classify_option
@profile_option
@click.option("--json", is_flag=True, expose_value=False, help="The output is JSON with or without this.")
def command(source: io.BufferedReader, classify: bool, profile: str | None) -> None:
    """Decide for programs: a job in, a decision out.

    Both are JSON, one to a line.

    Reads FILE or standard input, answers each line at once, and changes nothing. In an answer, null
    means inherit.

    \b
    A job's keys, all optional:
      kind (agent or workflow), agent, label, phase, phases, has_schema,
      prompt, model, effort, purpose, fork, session_model, session_effort,
      budget_left (0 to 1), pressure (none, caution or critical),
      backend (claude or glm)

    \b
    Example:
      echo '{"agent": "Explore", "label": "Find callers"}' | effortwise decide
    """
    config, host = policy_here(profile)
    answers, encode = sys.stdout.buffer, msgspec.json.Encoder().encode
    waiting, classifier = list[Job](), None
    if classify:
        from effortwise.app.classifying import Classifier

        classifier = Classifier(config, warn)

    def flush() -> None:
        for job in classifier.all_judged(waiting) if classifier else waiting:
            answers.write(encode(decide(job, config.policy).as_dict()) + b"\n")
        waiting.clear()
        answers.flush()

    jobs = io.BufferedReader(_FlushBeforeReading(source, flush), 1 << 16)
    for number, line in enumerate(iter(lambda: jobs.readline(MAX_LINE_BYTES + 1), b""), 1):
        try:
            if len(line) > MAX_LINE_BYTES:
                raise InputError(f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB. Shorten the prompt.")
            if not (text := line.removeprefix(BOM_UTF8).strip()):
                continue
            waiting.append(as_job(parse(text), host))
        except InputError as error:
            flush()
            raise InputError(f"line {number}: {error.cause}", source.name) from None
    flush()
