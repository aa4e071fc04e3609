"""Replays Opus low, medium, high on a table of trials, then fits a ladder, and times both commands.

python benchmarks/ladders.py TRIALS.csv
"""

import json
import subprocess
import sys
import time


def frontier(*arguments: str) -> tuple[str, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "effortwise", "frontier", sys.argv[1], *arguments]
    printed = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    return printed, time.perf_counter() - started


if __name__ == "__main__":
    for miss_rate in ("0%", "10%", "25%", "50%", "85%"):
        printed, seconds = frontier(
            "--ladder", "opus/low,opus/medium,opus/high", "--miss-rate", miss_rate, "--json"
        )
        ladder = json.loads(printed)
        print(
            f"check misses {miss_rate:>3}: {ladder['solved']:.1%} solved for ${ladder['usd']:.2f} ({seconds:.1f} s)"
        )
    printed, seconds = frontier("--fit", "--miss-rate", "25%")
    print(f"\n{printed}\nThe fit took {seconds:.1f} s.")
