"""`effortwise decide`"""

import sys
from codecs import BOM_UTF8
from typing import BinaryIO

import click
import msgspec

from effortwise.app.asked_job import as_job, parse
from effortwise.cli.policy_context import policy_here, profile_option
from effortwise.policy.decision import decide
from effortwise.support.errors import InputError

MAX_LINE_BYTES = 16 << 20


@click.command("decide")
@click.argument("jobs", metavar="[FILE]", type=click.File("rb"), default="-")
@profile_option
@click.option("--json", is_flag=True, expose_value=False, help="The output is JSON with or without this.")
def command(jobs: BinaryIO, profile: str | None) -> None:
    """Decide for programs: a JSON job per line in, a decision out.

    Reads FILE or standard input, answers each line at once, and changes nothing. In an answer, null
    means inherit.

    \b
    A job's keys, all optional:
      kind (agent or workflow), agent, label, phase, phases, has_schema,
      prompt, model, effort, purpose, fork, session_model, session_effort,
      budget_left (0 to 1), pressure (none, caution or critical)

    \b
    Example:
      echo '{"agent": "Explore", "label": "Find callers"}' | effortwise decide
    """
    config, host = policy_here(profile)
    answers, encode = sys.stdout.buffer, msgspec.json.Encoder().encode
    for number, line in enumerate(iter(lambda: jobs.readline(MAX_LINE_BYTES + 1), b""), 1):
        try:
            if len(line) > MAX_LINE_BYTES:
                raise InputError(f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB. Shorten the prompt.")
            if not (text := line.removeprefix(BOM_UTF8).strip()):
                continue
            job = as_job(parse(text), host)
        except InputError as error:
            raise InputError(f"line {number}: {error.cause}", getattr(jobs, "name", None)) from None
        answers.write(encode(decide(job, config.policy).as_dict()) + b"\n")
        answers.flush()
