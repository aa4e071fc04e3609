"""Heavy five-hour windows, simulated with and without quota pressure, using the real tracker and decide().

python benchmarks/quota_simulation.py [--windows 200] [--seed 1] [--json]
"""

import json
import random
from collections import Counter
from typing import NamedTuple

import click

from effortwise.policy.decision import decide
from effortwise.policy.types import Job, Policy
from effortwise.policy.types import Reading as Classed
from effortwise.policy.vocabulary import family
from effortwise.quota.account import Account, assess, observed
from effortwise.quota.limits import Limits
from effortwise.quota.readings import HOUR, Reading

LENGTH, TASKS, OPENS = 5 * HOUR, 20, 1_800_000_000
DEMANDS = (0.9, 1.1, 1.3, 1.6)
STAGES = ("sweep", "sweep", "sweep", "build", "review", "decide")
MODEL_COST = {"haiku": 1, "sonnet": 3, "opus": 5}
EFFORT_COST = {"low": 0.6, "medium": 0.8, "high": 1.0}
MAIN_SHARE, SPREAD = 0.5, 0.6
ASSUMPTIONS = f"""Assumptions (none is measured):
- A window has {TASKS} tasks at random times. Each is a main-thread turn, then: {", ".join(STAGES)}.
- The session is opus/high and the policy is the default, so both arms are routed; only pressure differs.
- A job's size is log-normal (sigma {SPREAD}), times {MODEL_COST}, times {EFFORT_COST}.
- The main thread is {MAIN_SHARE:.0%} of unpressed use, and pressure never lowers it.
- Demand is the window's unpressed use as a multiple of the allowance. At 100% all later work is cut off.
- Usage is reported in whole percents after each job, and the main thread's turn brings a fresh reading.
- A cheaper pair finishes its job with no retry, which favours pressure. Quality is not modelled."""


class Work(NamedTuple):
    at: float
    work_class: str  # or "main"
    size: float


def weight(work_class: str, pressure: str) -> float:
    job = Job(session_model="opus", session_effort="high", pressure=pressure, reading=Classed(work_class, ""))
    decision = decide(job, Policy())
    return MODEL_COST[family(decision.model) or "opus"] * EFFORT_COST[decision.effort or "high"]


def workload(chance: random.Random, demand: float) -> list[Work]:
    """Sizes are scaled so that, with no pressure, the window would use `demand` allowances."""
    starts = sorted(OPENS + chance.uniform(0, LENGTH - 600) for _ in range(TASKS))
    jobs = [
        Work(start + 60 * (step + 1), name, chance.lognormvariate(0, SPREAD))
        for start in starts
        for step, name in enumerate(STAGES)
    ]
    scale = demand * (1 - MAIN_SHARE) / sum(job.size * weight(job.work_class, "none") for job in jobs)
    turns = [Work(start, "main", demand * MAIN_SHARE / TASKS) for start in starts]
    return sorted([*turns, *(job._replace(size=job.size * scale) for job in jobs)])


def play(works: list[Work], *, pressed: bool) -> Counter[str]:
    account, used, tally = Account(), 0.0, Counter[str]()
    for at, work_class, size in works:
        if work_class == "main":
            used += size
        else:
            account, pressure = assess(account, None, at, Limits(enabled=pressed))
            cost = weight(work_class, pressure.tier)
            used += size * cost
            tally["finished"] += used <= 1
            tally["lowered"] += used <= 1 and cost < weight(work_class, "none")
            tally["deciders_cut_off"] += used > 1 and work_class == "decide"
        account = observed(account, [Reading("5h", round(min(used, 1), 2), at, OPENS + LENGTH, LENGTH)], at)
    tally["hit_the_wall"] += used > 1
    return tally


def simulate(windows: int, seed: int) -> list[dict[str, float | bool]]:
    rows: list[dict[str, float | bool]] = []
    for demand in DEMANDS:
        chance = random.Random(seed)
        loads = [workload(chance, demand) for _ in range(windows)]
        for pressed in (False, True):
            total = sum((play(works, pressed=pressed) for works in loads), Counter[str]())
            means = {
                key: total[key] / windows
                for key in ("finished", "deciders_cut_off", "lowered", "hit_the_wall")
            }
            rows.append({"demand": demand, "pressure": pressed, **means})
    return rows


@click.command(help=__doc__)
@click.option("--windows", type=click.IntRange(1), default=200, help="Windows at each demand.")
@click.option("--seed", type=int, default=1)
@click.option("--json", "as_json", is_flag=True)
def main(windows: int, seed: int, as_json: bool) -> None:
    rows = simulate(windows, seed)
    if as_json:
        print(json.dumps({"assumptions": ASSUMPTIONS, "rows": rows}, indent=2))
        return
    print(
        f"{ASSUMPTIONS}\n\nMeans of {windows} windows, each of {TASKS * len(STAGES)} jobs with {TASKS} deciders"
    )
    print("demand  pressure  jobs finished  deciders cut off  jobs lowered  hit the wall")
    for row in rows:
        print(
            f"{row['demand']:6.0%}  {'on' if row['pressure'] else 'off':8}  {row['finished']:13.1f}"
            f"  {row['deciders_cut_off']:16.2f}  {row['lowered']:12.1f}  {row['hit_the_wall']:12.0%}"
        )


if __name__ == "__main__":
    main()
