"""`effortwise run`"""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from effortwise.app import running
from effortwise.cli.main import INTERRUPTED
from effortwise.cli.output import json_option, print_json, tell, warn
from effortwise.loop.engine.types import Options
from effortwise.loop.program import MAX_TRIES, Loop, Program, all_loops, programs_in
from effortwise.policy.vocabulary import MODELS, Pair, family
from effortwise.support.errors import InputError, suggestion

if TYPE_CHECKING:
    from effortwise.loop.engine.run import Run
    from effortwise.loop.runner import Runner


@click.command("run")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--goal", help="What to achieve, with no file.")
@click.option("--until", metavar="COMMAND", multiple=True, help="With --goal: the check that must pass.")
@click.option("--tries", type=click.IntRange(1, MAX_TRIES), help="With --goal: the most tries. [default: 6]")
@click.option(
    "--host",
    type=click.Choice(running.HOSTS, case_sensitive=False),
    default="claude",
    help="The agent to run.",
)
@click.option("--model", metavar="MODEL[/EFFORT]", help="One pair for every phase.")
@click.option("--max-cost", metavar="USD", help=f"The cap, or none. [default: {running.DEFAULT_CAP:.0f}]")
@click.option("--ladder", metavar="A,B,C", help="Pairs for act; each failed check moves up one.")
@click.option("--fresh", is_flag=True, help="Start each rung from a copy of the original tree.")
@click.option(
    "--autonomy",
    type=click.Choice(running.AUTONOMY_TIERS, case_sensitive=False),
    help="What act may do unasked.",
)
@click.option("--wait", is_flag=True, help="Wait for a rate limit to reset.")
@click.option(
    "--check-timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 86400, min_open=True),
    default=600.0,
    show_default=True,
    help="The longest that one check may take.",
)
@click.option("--restart", is_flag=True, help="Start over, where the run would resume.")
@click.option("--dry-run", is_flag=True, help="Show each phase's pair and every command, and run nothing.")
@json_option
def command(
    file: Path | None,
    goal: str | None,
    until: tuple[str, ...],
    tries: int | None,
    host: str,
    model: str | None,
    max_cost: str | None,
    ladder: str | None,
    fresh: bool,
    autonomy: str | None,
    wait: bool,
    check_timeout: float,
    restart: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Run a plan, act and check loop under a cost cap.

    Exits with 0 only when the goal is met.

    \b
    Examples:
      effortwise run --goal "Fix the date parser" --until "pytest -q"
      effortwise run fix.loop --ladder opus/low,opus/high --max-cost 5
    """
    program = _program(file, goal, until, tries)
    tier, lowered = running.autonomy_of(autonomy)
    options = Options(
        model=_pair("--model", model) if model is not None else Pair(),
        max_cost=_cap(max_cost, program),
        ladder=tuple(_pair("--ladder", rung) for rung in ladder.split(",")) if ladder is not None else (),
        fresh=fresh,
        autonomy=tier,
        wait=wait,
        check_timeout=check_timeout,
        resume=not restart,
    )
    if lowered:
        warn(lowered)
    if model and ladder:
        warn("--model is above --ladder, so what it names holds on every rung.")
    _run(program, options, host, dry_run, as_json)


def _program(file: Path | None, goal: str | None, until: tuple[str, ...], tries: int | None) -> Program:
    from effortwise.loop.syntax.load import load_program

    if file and tries:
        raise InputError("--tries goes with --goal. In a file, write: after N tries: stop")
    if file and not goal and not until:
        return load_program(file)
    if not file and goal and goal.strip() and until and all(map(str.strip, until)):
        return running.goal_program(goal, until, tries or running.DEFAULT_TRIES)
    raise InputError(
        'give a .loop file, or both --goal and --until, as in: --goal "Fix it" --until "pytest -q"'
    )


def _pair(flag: str, text: str) -> Pair:
    from effortwise.loop.syntax.load import parse_pair

    try:
        return parse_pair(text.strip())
    except InputError as error:
        raise InputError(f"{flag}: {error.cause}") from None


def _cap(text: str | None, program: Program) -> float | None:
    if text is None:
        return running.DEFAULT_CAP if program.max_cost is None else program.max_cost
    word = text.strip().lower().removeprefix("$")
    if word in ("none", "off", "unlimited", "inf"):
        return None
    try:
        if 0 < (cap := float(word)) < math.inf:
            return cap
    except ValueError:
        pass
    raise InputError(f'--max-cost takes dollars above 0, such as 5 or 2.50, or "none"; not "{text}".')


def _run(program: Program, options: Options, host: str, dry_run: bool, as_json: bool) -> None:
    from effortwise.cli import run_view
    from effortwise.config.layers import load
    from effortwise.loop.engine.run import Run
    from effortwise.pricing.prices import Prices

    view = run_view.LiveView(options.max_cost)
    config = load(str(program.folder))
    runner = running.runner_for(host, config)
    run = Run(
        program,
        options,
        runner,
        Prices(config.prices),
        run_view.TerminalPerson(view),
        view,
    )
    refusals = run.refusals()
    if refusals:
        _suggest_models((options.model, *options.ladder))
    if dry_run:
        return _show_plan(program, options, None if host == "claude" else runner, refusals, as_json)
    for line in dict.fromkeys(line for one in programs_in(program) for line in one.lines):
        if line.fate == "warned":
            warn(f"{line.path}:{line.number}: {line.note}")
    if refusals:
        raise InputError("nothing was run.\n" + "\n".join(refusals))
    run_view.show_opening(all_loops(program), options, program.folder)
    try:
        _execute(run)
    finally:  # what was spent is shown whatever happens
        view.wipe()
        result = run.result()
        if as_json:
            print_json(run_view.summary_json(result))
        else:
            tell("", *run_view.summary_lines(result))
    sys.exit({"done": 0, "interrupted": INTERRUPTED}.get(result.outcome, 1))


def _suggest_models(pairs: tuple[Pair, ...]) -> None:
    for name in dict.fromkeys(pair.model for pair in pairs if pair.model and not family(pair.model)):
        if (advice := suggestion(name, MODELS)).endswith("?"):
            warn(f'"{name}" is no alias. {advice}')


def _execute(run: "Run") -> None:
    import asyncio
    import signal
    from contextlib import suppress

    async def until_stopped() -> None:
        task = asyncio.ensure_future(run.execute())
        if sys.platform != "win32":  # a closed terminal must not leave an agent working
            for ending in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
        await task

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(until_stopped())


def _show_plan(
    program: Program, options: Options, runner: "Runner | None", refusals: list[str], as_json: bool
) -> None:
    """`runner` is that of a host on which an alias stands for another model."""
    from effortwise.cli import run_plan
    from effortwise.loop.engine.pairs import ladder_of, pair_of, rungs_of

    def on_host(pair: Pair) -> Pair:
        model = runner.model_id(pair.model, program.folder) if runner and pair.model else None
        return pair._replace(model=model or pair.model)

    def pair(loop: Loop, phase: str) -> Pair:
        return on_host(pair_of(loop, phase, options))

    def rungs(loop: Loop) -> list[Pair]:
        pairs = rungs_of(loop, options) if ladder_of(loop, options) else []
        return [] if options.model != Pair() and len(set(pairs)) == 1 else list(map(on_host, pairs))

    if as_json:
        plan = run_plan.plan_json(program, pair, rungs)
        return print_json(
            {**plan, "max_cost": options.max_cost, "autonomy": options.autonomy, "refusals": refusals}
        )
    cap = "none" if options.max_cost is None else f"${options.max_cost:.2f}"
    click.echo(
        "\n".join(
            [
                f"Cost cap {cap}, autonomy {options.autonomy}",
                *run_plan.plan_lines(program, pair, rungs),
            ]
        )
    )
    for refusal in refusals:
        warn(f"a real run would be refused: {refusal}")
    return None
