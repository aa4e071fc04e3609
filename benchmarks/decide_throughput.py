"""Jobs a second through `effortwise decide`, with the start of the process included.

Usage: python benchmarks/decide_throughput.py JOBS.jsonl [COUNT...]

The file's jobs are repeated up to each count. Each copy gets its own label and prompt, so no cache can help.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

RUNS = 3


def distinct_lines(jobs: list[dict[str, object]], count: int) -> bytes:
    copies = (
        job | {key: f"{job[key]} {number}" for key in ("label", "prompt") if job.get(key)}
        for number, job in enumerate(islice(cycle(jobs), count))
    )
    return "".join(json.dumps(job) + "\n" for job in copies).encode()


def run(lines: bytes, home: str) -> tuple[float, float]:
    """Seconds by the clock, and seconds of processor time."""
    environment = {"HOME": home, "USERPROFILE": home, "EFFORTWISE_SYSTEM_CONFIG": f"{home}/none.toml"}
    command = [sys.executable, "-m", "effortwise", "decide"]
    start, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(command, input=lines, capture_output=True, check=True, cwd=home, env=environment)
    seconds = time.perf_counter() - start
    assert done.stdout.count(b"\n") == lines.count(b"\n")
    return seconds, sum(os.times()[2:4]) - used


def main(path: str, *counts: str) -> None:
    jobs = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as home:
        for count in map(int, counts or (1, 10_000, 100_000)):
            lines = distinct_lines(jobs, count)
            clock, processor = map(
                statistics.median, zip(*(run(lines, home) for _ in range(RUNS)), strict=True)
            )
            print(
                f"{count:>9,} jobs  {clock:6.2f} s ({processor:.2f} s CPU)  {count / clock:>8,.0f} a second"
            )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
