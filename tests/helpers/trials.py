"""Small tables of trials, and a ladder's outcome by trying every draw."""

import random
from itertools import permutations, product
from pathlib import Path
from statistics import fmean

from effortwise.evidence.report import build_report
from effortwise.evidence.trials import read_trials

HEADER = "task,repo,model,effort,trial,solved,cost_usd"
EFFORTS = {"low": (0.5, 1), "medium": (0.6, 2), "high": (0.7, 4)}


def random_table(seed, tasks=8):
    """{(task, effort): [(solved, usd), ...]}, with one to four trials in a cell."""
    dice = random.Random(seed)
    return {
        (task, effort): [
            (int(dice.random() < rate), round(usd * dice.uniform(0.7, 1.3), 2))
            for _ in range(dice.randint(1, 4))
        ]
        for task in range(tasks)
        for effort, (rate, usd) in EFFORTS.items()
    }


def save(table, model="claude-opus-5"):
    rows = [
        f"t{task},r{task:02},{model},{effort},{number},{solved},{usd}"
        for (task, effort), trials in table.items()
        for number, (solved, usd) in enumerate(trials)
    ]
    return write("\n".join([HEADER, *rows]))


def write(text):
    Path("trials.csv").write_bytes(text.encode())
    return "trials.csv"


def report(path, **options):
    defaults = {"ladder": [], "fit": False, "baseline": None, "pool": "all", "miss_rate": 0}
    return build_report(read_trials(str(path)), **defaults | options)


def brute_force(table, task, ladder, miss_rate):
    efforts = sorted(set(ladder))
    cells = [table[task, effort] for effort in efforts]
    outcomes = []
    for draws in product(*(permutations(cell, min(len(cell), 3)) for cell in cells)):
        reach, solved, usd = 1, 0, 0
        for step, effort in enumerate(ladder):
            draw = draws[efforts.index(effort)]
            passed, cost = draw[ladder[:step].count(effort) % len(draw)]
            solved, usd = solved + reach * passed, usd + reach * cost
            reach *= 0 if passed else 1 - miss_rate
        outcomes.append((solved, usd))
    return tuple(map(fmean, zip(*outcomes, strict=True)))
