"""Runs every benchmark, one after another. Those that lack an input say which.

python benchmarks/run_all.py [--data FOLDER] [--corpus FOLDER] [--ccusage BINARY] [--quick]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def benchmarks(options: argparse.Namespace) -> list[tuple[str, list[object], str | None]]:
    """Each script with its arguments, and the option that it lacks, if any."""
    data, ccusage, quick = options.data, options.ccusage, options.quick
    no_data, no_peer = (None if data else "--data"), (None if ccusage else "--ccusage")
    jobs = data and data / "jobs.jsonl"
    return [
        ("spawn_overhead", [], None),
        ("hook_start", [], None),
        ("decide_throughput", [jobs], no_data),
        ("work_classes", [jobs], no_data),
        ("audit_scan", [ccusage, options.corpus], no_peer or (None if options.corpus else "--corpus")),
        ("audit_scan", [ccusage, "--small-files", 20000, "--runs", 3], no_peer),
        ("team_exports", [], None),
        ("library", [], None),
        ("loop_overhead", [], None),
        ("quota_simulation", [], None),
        ("ladders", [data and data / "deepswe-trials.csv"], no_data),
        ("fuzz_loop_parser", [data and data / "loops", "--seconds", 5 if quick else 600], no_data),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    absolute = lambda text: Path(text).absolute()  # noqa: E731
    parser.add_argument("--data", type=absolute, help="holds jobs.jsonl, deepswe-trials.csv and loops/")
    parser.add_argument("--corpus", type=absolute, help="holds projects/, with Claude Code transcripts")
    parser.add_argument("--ccusage", type=absolute, help="its native binary")
    parser.add_argument("--quick", action="store_true", help="fuzz for five seconds, not ten minutes")
    failures = 0
    for name, arguments, lacks in benchmarks(parser.parse_args()):
        print(f"\n== {name}" + (f": skipped, needs {lacks}" if lacks else ""), flush=True)
        if not lacks:
            with tempfile.TemporaryDirectory() as home:
                environment = {"PATH": os.defpath, "HOME": home, "LANG": "C.UTF-8"}
                command = [sys.executable, HERE.absolute() / f"{name}.py", *map(str, arguments)]
                failures += subprocess.run(command, env=environment, cwd=home).returncode != 0
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
