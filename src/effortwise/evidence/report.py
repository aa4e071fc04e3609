"""All that `frontier` says about a file of trials, as `--json` prints it."""

from typing import Any

from effortwise.evidence.bootstrap import MIN_REPOS
from effortwise.evidence.ladders import fit_figures, ladder_figures
from effortwise.evidence.names import resolve
from effortwise.evidence.trials import Config, Score, Trials, dominator, scores
from effortwise.support.errors import InputError

USUAL_BASELINE = "opus/high"
FEW_TASKS = 30


def build_report(
    trials: Trials, *, ladder: list[str], fit: bool, baseline: str | None, pool: str, miss_rate: float
) -> dict[str, Any]:
    complete = trials.complete()
    repos = len({task.repo or task.name for task in trials.tasks})
    read_as: dict[str, str] = {}

    def named(typed: str) -> Config:
        if not trials.fresh:
            raise InputError(
                "no fresh attempts to replay. Record some with `effortwise run --fresh`.", trials.path
            )
        config = resolve(typed, trials.fresh)
        if typed.lower() != str(config).lower():
            read_as[typed] = str(config)
        return config

    rungs = [named(rung) for rung in ladder]
    base = named(baseline) if baseline else _default_baseline(complete, rungs)
    figures = {}
    if fit:
        figures = fit_figures(trials, base, pool, miss_rate)
    elif rungs:
        figures = ladder_figures(trials, rungs, base, miss_rate)

    notes = _notes(trials, len(complete), repos if figures else None)
    retried = [rung for rung in rungs if rungs.count(rung) > 1]
    if (fit and not figures["retry_only"]) or not trials.has_repeats(retried):
        notes.append("Most failures have no second trial, so this file cannot show what retrying gains.")

    configs = []
    for score in scores(trials.fresh):
        compared = len(complete) > 1 and score.tasks == len(trials.tasks)
        better = dominator(score, complete) if compared else None
        verdict = {
            "frontier": not better if compared else None,
            "dominated_by": better and str(better.config),
        }
        configs.append(_row(score) | verdict)
    return figures | {
        "read_as": read_as,
        "tasks": len(trials.tasks),
        "repos": repos,
        "configs": configs,
        "continued": [_row(score) for score in scores(trials.continued)],
        "notes": notes,
    }


def _row(score: Score) -> dict[str, Any]:
    return score._asdict() | score.config._asdict() | {"config": str(score.config)}


def _default_baseline(complete: list[Score], rungs: list[Config]) -> Config | None:
    """What a person would use instead: a ladder's top rung, else the newest Opus at high, else the best."""
    configs = [score.config for score in complete]
    if rungs:
        return rungs[-1] if rungs[-1] in configs else None
    try:
        return resolve(USUAL_BASELINE, configs)
    except InputError:
        return max(complete, key=lambda score: score.solved).config if complete else None


def _notes(trials: Trials, complete: int, repos: int | None) -> list[str]:
    """What this file cannot show."""
    notes = []
    if lines := trials.incomplete_lines:
        notes.append(
            f"Rows with no task, model, verdict or cost are left out: {len(lines):,}, from line {lines[0]}."
        )
    if not trials.fresh:
        return [
            *notes,
            "There are no fresh attempts to compare. `effortwise run --ladder ... --fresh` records some.",
        ]
    if complete < 2:
        notes.append("There is no frontier: that needs two configs or more that ran on every task.")
    if trials.is_log:
        notes.append(
            "In a log of runs, a later rung or a retry runs only after a failure. A config's figures describe the "
            "tasks that it got, not how it would do on the others. A ladder that was run can be replayed with "
            "--ladder. Solved means that the run's own check passed."
        )
    if len(trials.tasks) < FEW_TASKS:
        notes.append(f"With under {FEW_TASKS} tasks, a difference can easily be chance.")
    if repos is not None and repos < MIN_REPOS:
        notes.append(f"There are no intervals: they need {MIN_REPOS} repositories or more.")
    if repos is not None and not all(task.repo for task in trials.tasks):
        notes.append("A task with no repo counts as a repository of its own.")
    return notes
