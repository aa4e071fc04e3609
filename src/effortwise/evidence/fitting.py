"""Choosing ladders on some repositories, and scoring them on the others."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from effortwise.evidence.bootstrap import Bootstrap, ratio
from effortwise.evidence.replay import NO_RUNG, Floats, Indexes, Replay

RUNGS = 3
FOLDS = 10
REPEATS = 3
# What a dollar is worth in solve probability, from the thriftiest buyer to one who ignores cost.
PRICES = np.append(np.geomspace(5, 0.0005, 70), 0)
CHUNK = 100_000  # ladders times tasks, at a time


class Curve(NamedTuple):
    """A held-out point for each price. `solved` and `usd` are by price, then as `Bootstrap.means`."""

    solved: Floats
    usd: Floats
    picks: Indexes  # the ladder that all tasks choose, by price


def candidates(configs: int) -> Indexes:
    """Every ladder that never steps back to a cheaper config, shortest first."""
    return np.array(
        [
            ladder + (NO_RUNG,) * (RUNGS - length)
            for length in range(1, RUNGS + 1)
            for ladder in combinations_with_replacement(range(configs), length)
        ]
    )


def retries(ladders: Indexes) -> Indexes:
    """The ladders that keep to one config."""
    kept: Indexes = ladders[((ladders == ladders[:, :1]) | (ladders == NO_RUNG)).all(axis=1)]
    return kept


def cross_validate(replay: Replay, ladders: Indexes, miss_rate: float, bootstrap: Bootstrap) -> Curve:
    tasks = len(bootstrap.repo_of)
    held_out = []
    for repeat in range(REPEATS):
        position = np.argsort(np.random.default_rng(repeat).permutation(bootstrap.repos))
        fold_of = position[bootstrap.repo_of] % FOLDS
        held_out += [fold_of == fold for fold in np.unique(fold_of)]
    training = np.array([*(~fold for fold in held_out), np.ones(tasks)], dtype=float).T
    training /= training.sum(axis=0)

    trained = np.empty((2, len(ladders), training.shape[1]))
    step = max(CHUNK // tasks, 1)
    for start in range(0, len(ladders), step):
        outcome = replay.run(ladders[start : start + step], miss_rate)
        trained[:, start : start + step] = outcome.solved @ training, outcome.usd @ training
    *picks, overall = (ladders[_best(*trained[:, :, fold])] for fold in range(training.shape[1]))

    solved, usd = np.zeros((2, len(PRICES), tasks))
    for fold, picked in zip(held_out, picks, strict=True):
        outcome = replay.run(picked, miss_rate)
        solved += outcome.solved * fold / REPEATS
        usd += outcome.usd * fold / REPEATS
    return Curve(bootstrap.means(solved), bootstrap.means(usd), overall)


def _best(solved: Floats, usd: Floats) -> Indexes:
    """The best ladder at each price. Ties go to the cheaper, then the shorter."""
    solved, usd = solved.round(12), usd.round(12)
    order = np.argsort(usd, kind="stable")
    order = order[solved[order] >= np.maximum.accumulate(solved[order])]
    best: Indexes = order[(solved[order] - PRICES[:, None] * usd[order]).argmax(axis=1)]
    return best


def cost_to_reach(curve: Curve, target: Floats) -> Floats:
    """The cost where the curve first reaches `target`, mixing two neighbouring points; else infinity."""
    reached = curve.solved >= target - 1e-9
    first, sample = reached.argmax(axis=0), np.arange(len(target))
    at, before = (first, sample), (np.maximum(first - 1, 0), sample)
    share = ratio(target - curve.solved[before], curve.solved[at] - curve.solved[before])
    usd = curve.usd[before] + np.where(first > 0, share, 0) * (curve.usd[at] - curve.usd[before])
    return np.where(reached.any(axis=0), usd, np.inf)
