"""Scores the work-class reader on labelled jobs: python benchmarks/work_classes.py JOBS.jsonl...

Each line is a job as `effortwise decide` takes it, with a `source` and the expected `work_class`.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from effortwise.policy.decision import decide
from effortwise.policy.reader import titles
from effortwise.policy.reader.classify import read_class
from effortwise.policy.reader.phases import phase_decides, phase_verifies
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import WORK_CLASSES, family

SESSION = {"session_model": "fable", "session_effort": "high"}
# One half of the sources. The rules were tuned on both halves, so only jobs from elsewhere are unseen.
STUDIED = {
    "anthropics/claude-plugins-official",
    "bsamiee/Rasm",
    "Canhada-Labs/ceo-orchestration",
    "DJTouchette/workspacer",
    "entireio/cli",
    "entireio/git-sync",
    "entireio/skills",
    "lxcong/awesome-claude-workflows",
    "mcorbett51090/RavenClaude",
    "modu-ai/moai-adk",
    "moredip/session-share",
    "PackmindHub/context-evaluator",
    "scasella/claude-dynamic-workflows-codex",
    "sticklane/claude",
}


def as_job(row):
    fields = {name: row[name] for name in Job._fields if row.get(name) is not None}
    return Job(**fields | SESSION | {"phases": tuple(row.get("phases") or ())})


def rate(hits):
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.1%})" if hits else "no such jobs"


def report(title, rows):
    decided = [(row["work_class"], decide(as_job(row), Policy())) for row in rows]
    matrix = Counter((label, decision.work_class) for label, decision in decided)
    print(f"\n{title}: {len(rows)} jobs from {len({row['source'] for row in rows})} repositories")
    print(f"{'label / read as':<16}" + "".join(f"{name:>9}" for name in WORK_CLASSES))
    for label in WORK_CLASSES:
        if any(counts := [matrix[label, name] for name in WORK_CLASSES]):
            print(f"{label:<16}" + "".join(f"{count:>9}" for count in counts))
    weakened = [
        d.model not in (None, SESSION["session_model"]) or d.effort not in (None, SESSION["session_effort"])
        for label, d in decided
        if label == "decide"
    ]
    cheap = [family(d.model) in ("haiku", "sonnet") for label, d in decided if label in ("collect", "sweep")]
    print(f"Deciders weakened (target: at most 1%): {rate(weakened)}")
    print(f"Collect and sweep jobs on Sonnet or below (target: at least 75%): {rate(cheap)}")


def microseconds_per_job(jobs):
    """The best of 20 passes, each with no title remembered from the one before."""
    passes = []
    for _ in range(20):
        titles.read_name.cache_clear()
        titles.read_agent.cache_clear()
        titles.read_label.cache_clear()
        phase_decides.cache_clear()
        phase_verifies.cache_clear()
        start = time.process_time()
        for job in jobs:
            read_class(job)
        passes.append(time.process_time() - start)
    return min(passes) / len(jobs) * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=Path, nargs="+", metavar="JOBS.jsonl")
    paths = parser.parse_args().jobs
    lines = [line for path in paths for line in path.read_text(encoding="utf-8-sig").split("\n")]
    rows = [json.loads(line) for line in lines if line.strip()]
    print(
        "The expected classes are model-labelled, with no human check. Their `sweep` includes our `review`."
    )
    print("Default policy, on a fable/high session.")
    report("First half", [row for row in rows if row["source"] in STUDIED])
    report("Other sources", [row for row in rows if row["source"] not in STUDIED])
    print(f"\nReading a job takes {microseconds_per_job([as_job(row) for row in rows]):.0f} microseconds.")


if __name__ == "__main__":
    main()
