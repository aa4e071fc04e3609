"""Trials, gathered by config and task."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from effortwise.evidence.sheet import REQUIRED, Sheet
from effortwise.support.errors import InputError

MAX_TASKS = 20_000
MAX_CONFIGS = 2_000


class Config(NamedTuple):
    model: str
    effort: str

    def __str__(self) -> str:
        return f"{self.model}/{self.effort}" if self.effort else self.model


class Task(NamedTuple):
    repo: str
    name: str


@dataclass(slots=True)
class Cell:
    """One config's trials on one task."""

    passes: int = 0
    failures: int = 0
    passes_usd: float = 0
    failures_usd: float = 0

    @property
    def count(self) -> int:
        return self.passes + self.failures


Cells = dict[Config, dict[Task, Cell]]


class Score(NamedTuple):
    """A config's means over the tasks that it ran on, each task counting once."""

    config: Config
    solved: float
    usd: float
    tasks: int
    trials: int


@dataclass
class Trials:
    path: str
    is_log: bool  # written by `run`, which tries a later rung only after a failure
    fresh: Cells = field(default_factory=dict)
    continued: Cells = field(default_factory=dict)  # began from an earlier attempt's work
    tasks: list[Task] = field(default_factory=list)
    incomplete_lines: list[int] = field(default_factory=list)

    def has_repeats(self, configs: list[Config]) -> bool:
        """Whether most tasks that these configs failed have a second trial, to show what a retry does."""
        failed = [cell for config in configs for cell in self.fresh[config].values() if cell.failures]
        return 2 * sum(cell.count > 1 for cell in failed) >= len(failed)

    def complete(self) -> list[Score]:
        """The configs that ran on every task, which alone can be compared. Cheapest first."""
        return [score for score in scores(self.fresh) if score.tasks == len(self.tasks)]


def scores(cells: Cells) -> list[Score]:
    """Cheapest first."""
    found = (score(config, list(by_task.values())) for config, by_task in cells.items())
    return sorted(found, key=lambda one: (one.usd, -one.solved, one.config))


def score(config: Config, cells: list[Cell]) -> Score:
    solved = fmean(cell.passes / cell.count for cell in cells)
    usd = fmean((cell.passes_usd + cell.failures_usd) / cell.count for cell in cells)
    return Score(config, solved, usd, len(cells), sum(cell.count for cell in cells))


def dominator(one: Score, others: list[Score]) -> Score | None:
    """The first of `others` that is no worse on either count, and better on one."""
    for other in others:
        gain, saving = round(other.solved - one.solved, 9), round(one.usd - other.usd, 9)
        if min(gain, saving) >= 0 and max(gain, saving) > 0:
            return other
    return None


def read_trials(path: str) -> Trials:
    sheet = Sheet(path)
    trials = Trials(path, is_log="fresh" in sheet.columns)
    spellings: dict[str, str] = {}
    outcomes, costs = [], []
    for line, row in sheet.rows():
        if empty := [name for name in REQUIRED if not row[name] and name != "effort"]:
            if not trials.is_log:
                raise InputError(f"{empty[0]} is empty. Fill it in, or remove the row.", path, line)
            trials.incomplete_lines.append(line)  # an unpriced model, or a write cut short
            continue
        model, effort = row["model"].rstrip("."), row["effort"].rstrip(".")
        config = Config(spellings.setdefault(model.lower(), model), effort.lower())
        task = Task(row.get("repo", ""), row["task"])
        fresh = not trials.is_log or (bool(row["fresh"]) and sheet.flag(row, "fresh", line))
        by_task = (trials.fresh if fresh else trials.continued).setdefault(config, {})
        cell = by_task.setdefault(task, Cell())
        if len(by_task) > MAX_TASKS or len(trials.fresh) + len(trials.continued) > MAX_CONFIGS:
            raise _too_many(path, line)
        outcomes.append((cell, sheet.flag(row, "solved", line)))
        costs.append((line, row["cost_usd"]))
    for (cell, solved), usd in zip(outcomes, sheet.amounts(costs), strict=True):
        if solved:
            cell.passes += 1
            cell.passes_usd += usd
        else:
            cell.failures += 1
            cell.failures_usd += usd
    if not outcomes and not trials.is_log:
        raise InputError("no trials under the header. Add a row for each attempt.", path)
    trials.tasks = sorted({task for by_task in trials.fresh.values() for task in by_task})
    if len(trials.tasks) > MAX_TASKS:
        raise _too_many(path, None)
    return trials


def _too_many(path: str, line: int | None) -> InputError:
    return InputError(
        f"over the limit of {MAX_TASKS:,} tasks or {MAX_CONFIGS:,} configs. Split the file.", path, line
    )
