"""The exact expectation of a ladder, over every way to draw its attempts from a task's real trials."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from effortwise.evidence.trials import Cell, Config, Task, Trials

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
NO_RUNG = -1  # pads a short ladder


class Outcome(NamedTuple):
    """Each is indexed by ladder, then task."""

    solved: Floats
    usd: Floats
    unknown: Floats  # the chance of reaching a rung that never ran on the task; the others count up to there


class Replay:
    """Trials of one config are drawn without replacement.

    An attempt is reached only when all earlier ones failed, so the config's next draw is from its passes
    and its remaining failures. That gives a closed form, however many trials there are.
    """

    def __init__(
        self,
        trials: Trials,
        configs: Sequence[Config],
        tasks: Sequence[Task],
        depth: int,
        *,
        reuse: bool = True,
    ) -> None:
        cells = [[trials.fresh[config].get(task) or Cell() for task in tasks] for config in configs]
        sums = [[(c.passes, c.failures, c.passes_usd, c.failures_usd) for c in row] for row in cells]
        sums.append([(0, 0, 0, 0)] * len(tasks))  # for NO_RUNG
        passes, failures, passes_usd, failures_usd = np.array(sums, dtype=float).transpose(2, 0, 1)
        failure_usd = failures_usd / np.maximum(failures, 1)
        # Indexed by earlier draws, config and task. Once the trials run out, `reuse` repeats their failures.
        left = np.maximum(failures - np.arange(depth)[:, None, None], 0)
        if reuse:
            left = np.where(passes + left == 0, failures, left)
        count = np.maximum(passes + left, 1)
        self._solved, self._failed = passes / count, left / count
        self._usd = (passes_usd + left * failure_usd) / count
        self._absent = passes + left == 0
        self._absent[:, NO_RUNG] = False

    def run(self, ladders: Indexes, miss_rate: float) -> Outcome:
        """`ladders` has a row of config positions for each ladder."""
        shape = len(ladders), self._absent.shape[-1]
        reach, solved, usd, unknown = np.ones(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape)
        for step, rung in enumerate(ladders.T):
            drawn = (ladders[:, :step] == rung[:, None]).sum(axis=1)
            solved += reach * self._solved[drawn, rung]
            usd += reach * self._usd[drawn, rung]
            unknown += reach * self._absent[drawn, rung]
            reach *= self._failed[drawn, rung] * (1 - miss_rate)
        return Outcome(solved, usd, unknown)
