"""The figures for a given ladder and for a fitted one, as `--json` prints them."""

from typing import Any

import numpy as np

from effortwise.evidence import fitting
from effortwise.evidence.bootstrap import Bootstrap, finite, ratio
from effortwise.evidence.names import in_pool
from effortwise.evidence.replay import NO_RUNG, Floats, Indexes, Replay
from effortwise.evidence.trials import Config, Score, Trials
from effortwise.support.errors import InputError, suggestion

MAX_RUNGS = 10
MAX_POOL = 100  # the ladders to try grow as its cube
MAX_REPLAYS = 500_000_000  # ladders times tasks
MISS_RATES = (0, 0.1, 0.25, 0.5, 0.85)


def ladder_figures(
    trials: Trials, rungs: list[Config], baseline: Config | None, miss_rate: float
) -> dict[str, Any]:
    """Over the tasks that the first rung ran on.

    Leaving out the tasks that lack a later rung would leave out failures, so a gap gives only bounds.
    """
    if len(rungs) > MAX_RUNGS:
        raise InputError(f"a ladder has at most {MAX_RUNGS} rungs. Shorten it.")
    tasks = sorted(trials.fresh[rungs[0]])
    if baseline and not trials.fresh[baseline].keys() >= set(tasks):
        raise InputError(f"{baseline} did not run on every task of {rungs[0]}. Choose another --baseline.")
    configs = [*rungs, baseline or rungs[0]]
    # A retry that a run never made is unknown, not another failure.
    replay = Replay(trials, configs, tasks, len(rungs), reuse=not trials.is_log)
    bootstrap = Bootstrap(tasks)
    ladder = np.array([[configs.index(rung) for rung in rungs]])
    base_solved, base_usd, _ = bootstrap.means(np.concatenate(replay.run(np.array([[len(rungs)]]), 0)))

    def at(rate: float) -> dict[str, Any]:
        outcome = replay.run(ladder, rate)
        solved, usd, unknown = bootstrap.means(np.concatenate(outcome))
        if gaps := int(np.count_nonzero(outcome.unknown)):
            bounds = {"solved": [solved[0], solved[0] + unknown[0]], "usd": [usd[0], None]}
            return {"miss_rate": rate, "solved": None, "usd": None, "bounds": bounds, "tasks_with_gaps": gaps}
        figures = {"miss_rate": rate} | bootstrap.estimate("solved", solved) | bootstrap.estimate("usd", usd)
        if baseline:
            figures |= bootstrap.estimate("gain", solved - base_solved)
            figures |= bootstrap.estimate("saving", 1 - ratio(usd, base_usd))
        return figures

    return at(miss_rate) | {
        "ladder": [str(rung) for rung in rungs],
        "ladder_tasks": len(tasks),
        "baseline": baseline and {"config": str(baseline), "solved": base_solved[0], "usd": base_usd[0]},
        "by_miss_rate": [at(rate) for rate in sorted({*MISS_RATES, miss_rate})],
    }


def fit_figures(trials: Trials, baseline: Config | None, pool: str, miss_rate: float) -> dict[str, Any]:
    """What reaching the baseline's solve rate costs on repositories that the choice never saw."""
    complete = trials.complete()
    configs = _pool(trials, complete, pool)
    base = next((score for score in complete if score.config == baseline), None)
    if base is None:
        raise InputError(f"{baseline} did not run on every task. Choose another --baseline.")
    bootstrap = Bootstrap(trials.tasks)
    if bootstrap.repos < 2:
        raise InputError(
            "--fit needs two repositories or more, to test on one that it has not seen.", trials.path
        )
    ladders = fitting.candidates(min(len(configs), MAX_POOL))
    if len(configs) > MAX_POOL or len(ladders) * len(trials.tasks) > MAX_REPLAYS:
        raise InputError(f"{len(configs)} configs are too many to fit on this file. Narrow them with --pool.")
    replay = Replay(trials, [*configs, base.config], trials.tasks, fitting.RUNGS)
    target, base_usd, _ = bootstrap.means(np.concatenate(replay.run(np.array([[len(configs)]]), 0)))

    def fitted(choices: Indexes) -> tuple[Floats, dict[str, Any]]:
        curve = fitting.cross_validate(replay, choices, miss_rate, bootstrap)
        usd = fitting.cost_to_reach(curve, target)
        seen = replay.run(curve.picks, miss_rate)
        enough = np.flatnonzero(seen.solved.mean(axis=1) >= base.solved - 1e-9)
        points = dict.fromkeys(zip(curve.solved[:, 0].tolist(), curve.usd[:, 0].tolist(), strict=True))
        return usd, {
            **bootstrap.estimate("usd", usd),
            **bootstrap.estimate("saving", 1 - ratio(usd, base_usd)),
            "times_cheaper": finite(ratio(base_usd, usd)[0]) or None,
            "pick": next(
                (
                    {
                        "ladder": [str(configs[rung]) for rung in curve.picks[price] if rung != NO_RUNG],
                        "solved": seen.solved[price].mean(),
                        "usd": seen.usd[price].mean(),
                    }
                    for price in enough
                ),
                None,
            ),
            "curve": [{"solved": solved, "usd": cost} for solved, cost in points],
        }

    ladder_usd, best = fitted(ladders)
    retry_usd, retry = fitted(fitting.retries(ladders))
    against_retry = ratio(ladder_usd, retry_usd)
    has_control = trials.has_repeats(configs)
    if retry["usd"] is None or not has_control:
        against_retry[0] = np.nan
    return {
        "miss_rate": miss_rate,
        "pool": [str(config) for config in configs],
        "repos": bootstrap.repos,
        "baseline": {"config": str(base.config), "solved": base.solved, "usd": base.usd},
        "solved": None if best["usd"] is None else base.solved,
        **best,
        "retry_only": retry if has_control else None,
        **bootstrap.estimate("cost_vs_retry", against_retry),
    }


def _pool(trials: Trials, complete: list[Score], pool: str) -> list[Config]:
    """In order of mean cost over all trials."""
    if not complete:
        raise InputError(
            "--fit needs configs that ran fresh on every task, and none did. Try --ladder.", trials.path
        )
    configs = [score.config for score in complete if in_pool(score.config, pool)]
    if not configs:
        advice = suggestion(pool, ["claude", *(score.config.model for score in complete)])
        raise InputError(f'no model that ran on every task matches --pool "{pool}". {advice}')

    def mean_cost(config: Config) -> float:
        cells = trials.fresh[config].values()
        return sum(cell.passes_usd + cell.failures_usd for cell in cells) / sum(cell.count for cell in cells)

    return sorted(configs, key=mean_cost)
