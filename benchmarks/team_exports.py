"""Times `effortwise audit`, whole process, over a year of exports from 300 people.

python benchmarks/team_exports.py [FOLDER to keep the exports in]
"""

import json
import os
import random
import resource
import subprocess
import sys
import time
from datetime import date, timedelta
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from effortwise.app.audit.export_format import HEADER

PEOPLE, DAYS, RUNS, LIMIT = 300, 365, 3, 2.0
JOBS = ("main,main", "Explore,sweep", "general-purpose,build", "custom,decide", "workflow,review")
MODELS = ("claude-opus-4-8", "claude-sonnet-4-6", "claude-haiku-4-5-20251001")
KINDS = [",".join(kind) for kind in product(["claude"], JOBS, MODELS, ("low", "medium", "high"))]


def write_exports(folder: Path) -> tuple[int, int]:
    """Everyone works every day, with 5 to 10 rows. Returns the rows and the calls."""
    chance, rows, calls = random.Random(1), 0, 0
    days = [str(date(2026, 1, 1) + timedelta(day)) for day in range(DAYS)]
    sums = [
        (n, f"{n},{n * 37},{n * 911},{n * 4133},{n * 977},{n * 88211},{n * 0.071313:.6f},0,0,4,3,0.7500")
        for n in range(1, 500)
    ]
    for person in range(PEOPLE):
        origin = f"1,Person {person},s{person:012x},2027-01-01T09:00:00.000Z,p{person % 3:012x}"
        lines = [HEADER]
        for day in days:
            for kind in chance.sample(KINDS, chance.randint(5, 10)):
                count, numbers = chance.choice(sums)
                lines.append(f"{origin},{day},{kind},{numbers}")
                rows, calls = rows + 1, calls + count
        (folder / f"{person}.csv").write_text("\n".join(lines) + "\n")
    return rows, calls


def main() -> int:
    with TemporaryDirectory() as home:
        folder = Path(sys.argv[1] if sys.argv[1:] else home).absolute()
        rows, calls = write_exports(folder)
        command = [sys.executable, "-m", "effortwise", "audit", str(folder), "--by", "person", "--json"]
        environment, times = {"HOME": home, "PATH": os.defpath}, []
        for _ in range(RUNS):
            start = time.perf_counter()
            done = subprocess.run(command, env=environment, cwd=home, capture_output=True, check=True)
            times.append(time.perf_counter() - start)
            assert json.loads(done.stdout)["totals"]["calls"] == calls
    median, used = sorted(times)[RUNS // 2], resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = (used.ru_utime + used.ru_stime) / RUNS
    print(f"{rows:,} rows: median {median:.2f} s, best {min(times):.2f} s, {processor:.2f} s of processor")
    return median > LIMIT


if __name__ == "__main__":
    sys.exit(main())
