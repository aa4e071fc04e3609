"""What a loop adds to a phase, beyond a bare claude-agent-sdk call with Claude Code's system prompt.

Bare calls and whole runs take turns, so that a busy machine slows each alike. A run is a pipeline of stages
with one act and one check each, so its time includes the engine, the check and the saved progress.

    python benchmarks/loop_overhead.py [--rounds 10] [--stages 3] [--json]
"""

import asyncio
import json
import os
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import click
from claude_agent_sdk import ClaudeAgentOptions, query

from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
from effortwise.hosts.claude_code.runner.runner import ClaudeRunner
from effortwise.loop.engine.run import Run
from effortwise.loop.engine.types import Options
from effortwise.loop.syntax.load import load_program
from effortwise.policy.vocabulary import Pair
from effortwise.pricing.prices import Prices

STAGE = """\
  stage s{}:
    goal: Do nothing.
    done when "exit 0" passes
    allow edits automatically
    each cycle: act, then observe
"""


class Nobody:
    async def confirm(self, question: str) -> None: ...

    async def ask(self, question: str) -> None: ...


async def bare(file: Path, stages: int) -> None:
    options = ClaudeAgentOptions(
        cwd=file.parent,
        model="opus",
        permission_mode="acceptEdits",
        system_prompt={"type": "preset", "preset": "claude_code"},
    )
    for _ in range(stages):
        async for _message in query(prompt="Do nothing.", options=options):
            pass


async def looped(file: Path, stages: int) -> None:
    options = Options(model=Pair("opus"))
    result = await Run(
        load_program(file), options, ClaudeRunner(), Prices(), Nobody(), lambda _: None
    ).execute()
    if (result.outcome, result.tiers["strong"].requests) != ("done", stages):
        raise click.ClickException(f"the run went wrong: {result}")


@click.command()
@click.option("--rounds", default=10, show_default=True)
@click.option("--stages", default=3, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def main(rounds: int, stages: int, as_json: bool) -> None:
    times: dict[str, list[float]] = {"bare": [], "looped": []}
    with (
        ScriptedApi() as api,
        Sandbox(api) as sandbox,
        patch.dict(os.environ, sandbox.environment, clear=True),
    ):
        file = sandbox.project / "stages.loop"
        file.write_text('pipeline "all":\n' + "".join(map(STAGE.format, range(stages))), encoding="utf-8")
        for number in range(rounds + 1):
            for way in (bare, looped) if number % 2 else (looped, bare):
                started = time.perf_counter()
                asyncio.run(way(file, stages))
                if number:  # the first round pays for imports
                    times[way.__name__].append((time.perf_counter() - started) * 1000 / stages)
    figures = {f"{name}_ms": median(values) for name, values in times.items()}
    figures["overhead_ms"] = median(b - a for a, b in zip(*times.values(), strict=True))
    if as_json:
        click.echo(json.dumps(figures))
        return
    for name, value in figures.items():
        click.echo(f"{name.removesuffix('_ms'):10}{value:8.1f} ms a phase")


if __name__ == "__main__":
    main()
