"""Times `effortwise audit --json` beside ccusage, as whole processes, on Linux.

    python benchmarks/audit_scan.py CCUSAGE FOLDER [--runs N]
    python benchmarks/audit_scan.py CCUSAGE --small-files 20000

CCUSAGE is its native binary. FOLDER holds `projects`, as Claude Code's own folder does. For the repeat,
the largest transcript gets a new modification time, so that all of it is read again.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory


def measure(command: list[str], environment: dict[str, str]) -> tuple[float, float, float]:
    """Wall seconds, processor seconds, and the peak MiB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, cwd=environment["HOME"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def write_small_files(folder: Path, count: int) -> None:
    for number in range(count):
        path = folder / f"projects/shop/s{number // 100}/subagents/agent-{number}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        shared = {"sessionId": f"s{number // 100}", "timestamp": "2026-08-01T10:00:00.000Z"}
        rows = [{"type": "user", "message": {"content": f"Find the callers of f{number}."}}]
        for turn in range(3):
            usage = {"input_tokens": 100, "output_tokens": 20}
            message = {"id": f"msg_{number}_{turn}", "model": "claude-opus-4-6", "usage": usage}
            rows.append({"type": "assistant", "message": message | {"content": [{"text": "x" * 1000}]}})
        path.write_text("".join(json.dumps(row | shared, separators=(",", ":")) + "\n" for row in rows))


def compare(ccusage: str, folder: Path, home: Path, runs: int) -> None:
    environment = {"PATH": os.defpath, "HOME": str(home), "CLAUDE_CONFIG_DIR": str(folder)}
    audit = [sys.executable, "-m", "effortwise", "audit", "--json"]
    largest = max(folder.glob("projects/**/*.jsonl"), key=os.path.getsize)
    rounds = []
    for _ in range(runs + 1):
        peer = measure([ccusage, "claude", "daily", "--offline", "--json"], environment)
        shutil.rmtree(home / ".local/share", ignore_errors=True)
        first = measure(audit, environment)
        os.utime(largest)
        rounds.append((peer, first, measure(audit, environment)))
    cold, *warm = rounds  # the first round also fills the page cache and the cache of prices
    for column, name in enumerate(("ccusage", "first audit", "repeat")):
        wall, processor, memory = map(median, zip(*(one[column] for one in warm), strict=True))
        ratio = median(one[column][0] / one[0][0] for one in warm)
        print(f"{name:12} {wall:6.2f} s {ratio:5.2f}x {processor:6.2f} s CPU {memory:5.0f} MiB")
    print(f"first audit with no cache of prices: {cold[1][0]:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ccusage", type=os.path.abspath)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", nargs="?", type=Path)
    source.add_argument("--small-files", type=int)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch, "logs")).resolve()
        write_small_files(folder, arguments.small_files or 0)
        compare(arguments.ccusage, folder, Path(scratch), arguments.runs)


if __name__ == "__main__":
    main()
