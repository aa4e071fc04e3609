"""`effortwise frontier`: which pairs and ladders are worth their cost."""

import os
import re
from typing import Any

import click
from click.core import ParameterSource

from effortwise.cli import frontier_text
from effortwise.cli.output import json_option, print_json
from effortwise.evidence import published
from effortwise.support.errors import InputError
from effortwise.support.files import write_atomically
from effortwise.support.folders import data_folder


def _share(context: click.Context, parameter: click.Parameter, text: str) -> float:
    if found := re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+) *(%?)", text.strip()):
        share = float(found[1].replace(",", ".")) / (100 if found[2] else 1)
        if share <= 1:
            return share
    raise click.BadParameter(f"{text!r} is not a share from 0 to 1. Write it like 0.25 or 25%.")


@click.command()
@click.argument("path", metavar="[TRIALS.csv]", required=False, type=click.Path(readable=False))
@click.option("--ladder", metavar="A,B,C", help="Replay these rungs, each tried when the one before fails.")
@click.option(
    "--miss-rate",
    metavar="R",
    default="0",
    callback=_share,
    help="The share of failures that the check lets through: 0.25 or 25%. Default: 0, a perfect check.",
)
@click.option("--fit", is_flag=True, help="Find the cheapest ladder, cross-validated by repository.")
@click.option(
    "--baseline",
    metavar="PAIR",
    help="Compare with this. Default: the top rung; for --fit, opus/high or else the best.",
)
@click.option(
    "--pool",
    metavar="NAMES",
    default="all",
    help="The models that --fit may use, such as claude or opus,gpt-5-6.",
)
@click.option(
    "--plot",
    metavar="FILE.svg",
    type=click.Path(readable=False),
    help="Also draw solve rate against cost in an SVG file.",
)
@json_option
def command(
    path: str | None,
    ladder: str | None,
    miss_rate: float,
    fit: bool,
    baseline: str | None,
    pool: str,
    plot: str | None,
    as_json: bool,
) -> None:
    """Show which pairs and ladders are worth their cost.

    With no file, shows published results. TRIALS.csv has a row for each attempt, with the columns task,
    repo, model, effort, solved and cost_usd. This only advises: it never changes your policy.

    \b
    Example:
      effortwise frontier
      effortwise frontier trials.csv --ladder opus/low,opus/medium,opus/high
      effortwise frontier trials.csv --fit --miss-rate 25% --pool claude
    """
    _check_options(path)
    if path is None:
        report = _published()
    else:
        from effortwise.evidence.report import build_report
        from effortwise.evidence.trials import read_trials

        rungs = [rung.strip() for rung in (ladder or "").split(",") if rung.strip()]
        if ladder is not None and not rungs:
            raise InputError("--ladder is empty. Write it like opus/low,opus/medium,opus/high.")
        if plot is not None and not plot.lower().endswith(".svg"):
            raise InputError("a plot is an SVG file. End its name with .svg.", plot)
        trials = read_trials(path)
        report = build_report(
            trials, ladder=rungs, fit=fit, baseline=baseline, pool=pool, miss_rate=miss_rate
        )
    if plot:
        from effortwise.cli.frontier_plot import svg

        write_atomically(plot, svg(report))
    if as_json:
        print_json(report)
    else:
        click.echo(frontier_text.render(report, plot))


def _check_options(path: str | None) -> None:
    """An option that would have no effect is refused."""
    context = click.get_current_context()
    names = ("ladder", "fit", "miss_rate", "baseline", "pool", "plot")
    given = [
        f"--{n.replace('_', '-')}"
        for n in names
        if context.get_parameter_source(n) != ParameterSource.DEFAULT
    ]
    if given and path is None:
        raise InputError(
            f"{given[0]} needs results for each task: effortwise frontier TRIALS.csv {given[0]} ..."
        )
    if "--ladder" in given and "--fit" in given:
        raise InputError("--ladder replays your ladder, and --fit finds one. Give one of them.")
    if "--pool" in given and "--fit" not in given:
        raise InputError("--pool limits what --fit may choose. Add --fit.")
    if "--ladder" not in given and "--fit" not in given and {"--miss-rate", "--baseline"}.intersection(given):
        raise InputError(f"{given[0]} applies to a ladder. Add --ladder A,B,C or --fit.")


def _published() -> dict[str, Any]:
    configs = []
    for result in published.RESULTS:
        better = published.dominator(result)
        configs.append(
            {
                "config": str(result.pair),
                **result.pair._asdict(),
                "solved": result.score / 100,
                "usd": result.usd,
                "output_tokens": result.output_tokens,
                "steps": result.steps,
                "frontier": better is None,
                "dominated_by": better and str(better.pair),
            }
        )
    attempts = os.path.join(data_folder(), "attempts.csv")
    return {
        "source": "DeepSWE leaderboard (Datacurve AI), as MoAI-ADK quotes it",
        "generation": published.GENERATION,
        "configs": configs,
        "attempts": attempts if os.path.isfile(attempts) else None,
    }
