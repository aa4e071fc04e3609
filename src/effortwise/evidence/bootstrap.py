"""95% intervals, by resampling repositories: tasks of one repository are alike."""

from collections.abc import Sequence

import numpy as np

from effortwise.evidence.replay import Floats
from effortwise.evidence.trials import Task

RESAMPLES = 1000
MIN_REPOS = 5  # fewer give an interval that looks surer than it is

Interval = list[float | None] | None


class Bootstrap:
    def __init__(self, tasks: Sequence[Task]) -> None:
        # A task with no repository is one of its own.
        names, self.repo_of = np.unique([task.repo or task.name for task in tasks], return_inverse=True)
        self.repos = len(names)
        shares = np.full(self.repos, 1 / self.repos)
        draws = np.random.default_rng(0).multinomial(self.repos, shares, RESAMPLES)
        self._weights = np.vstack([np.ones(self.repos), draws]).T
        self._tasks = np.bincount(self.repo_of) @ self._weights

    def means(self, by_task: Floats) -> Floats:
        """Turns the last axis from tasks into means: the plain one first, then one for each resample."""
        by_repo = np.apply_along_axis(lambda values: np.bincount(self.repo_of, values), -1, by_task)
        means: Floats = by_repo @ self._weights / self._tasks
        return means

    def estimate(self, name: str, means: Floats) -> dict[str, float | Interval]:
        """A figure and its interval. None stands for what is unknown or has no bound."""
        interval: Interval = None
        value = finite(means[0])
        if value is not None and self.repos >= MIN_REPOS:
            # An undefined resample counts against both ends.
            unsure = np.isnan(means[1:])
            low = np.percentile(np.where(unsure, -np.inf, means[1:]), 2.5, method="nearest")
            high = np.percentile(np.where(unsure, np.inf, means[1:]), 97.5, method="nearest")
            interval = [finite(low), finite(high)]
        return {name: value, f"{name}_interval": interval}


def ratio(one: Floats, other: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return one / other


def finite(value: float | np.floating) -> float | None:
    return float(value) if np.isfinite(value) else None
