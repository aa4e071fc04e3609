"""The demo's project, its jobs, and all that the scripted model says."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Step, Usage, marked, spawn
from effortwise.policy.vocabulary import Pair

SESSION = Pair("opus", "xhigh")
TASK = "Customers with a coupon are charged too much tax. Fix it."
BUG, FIX = "price * (1 + TAX) - coupon", "(price - coupon) * (1 + TAX)"
FILES = {
    "cart.py": f"TAX = 0.2\n\n\ndef total(price, coupon):\n    return {BUG}\n",
    "test_cart.py": "from cart import total\n\n\ndef test_coupon():\n    assert total(100, 50) == 60\n",
    "CHANGELOG.md": "# Changelog\n\n## 1.4\n\n- Coupons.\n",
}
FIRST_REPLY, LATER_REPLY = Usage(4, 300, cache_write_5m=14_000), Usage(4, 700, 14_000, 6_000)


class DemoJob(NamedTuple):
    agent: str
    label: str
    prompt: str
    reads: str
    report: str
    edit: tuple[str, str] | None = None  # old and new text of the file that it reads
    pin: Pair = Pair()
    phase: str | None = None  # in the workflow
    copies: int = 1

    @property
    def marker(self) -> str:
        return f"job{JOBS.index(self)}"


# The jobs of one stage run in parallel.
STAGES = (
    (
        DemoJob(
            "Explore",
            "Find the tax code",
            "Find where an order's tax is worked out. Report the files and lines.",
            "cart.py",
            "total() in cart.py, line 5.",
        ),
        DemoJob(
            "Explore",
            "Find the coupon tests",
            "Search for the tests that use a coupon, and list them.",
            "test_cart.py",
            "Only test_coupon() in test_cart.py.",
        ),
        DemoJob(
            "general-purpose",
            "Summarise the changes",
            "Read CHANGELOG.md and summarise what it says about coupons.",
            "CHANGELOG.md",
            "Coupons came in 1.4.",
        ),
    ),
    (
        DemoJob(
            "general-purpose",
            "Fix the tax on coupons",
            "Fix total() in cart.py so that the coupon comes off before tax.",
            "cart.py",
            "The coupon now comes off first.",
            edit=(BUG, FIX),
        ),
    ),
    (
        DemoJob(
            "Explore",
            "Review the fix",
            "Review the change to cart.py for bugs, and say whether it is safe to merge.",
            "cart.py",
            "Safe to merge.",
        ),
        DemoJob(
            "release-notes",
            "Write the release note",
            "Add a line about the tax fix to CHANGELOG.md.",
            "CHANGELOG.md",
            "Added.",
            edit=("- Coupons.", "- Coupons.\n- Tax is charged after the coupon."),
            pin=Pair("sonnet", "medium"),
        ),
    ),
)
WORKFLOW = (
    DemoJob(
        "workflow-subagent",
        "Find other tax sums",
        "Search one part of the project for other sums that include tax, and list them.",
        "cart.py",
        "One candidate.",
        phase="Find",
        copies=6,
    ),
    DemoJob(
        "workflow-subagent",
        "Verify the findings",
        "Try to refute these findings.",
        "cart.py",
        "Refuted.",
        phase="Verify",
        copies=2,
    ),
    DemoJob(
        "workflow-subagent",
        "Write the report",
        "Synthesise the verdicts into a final report.",
        "CHANGELOG.md",
        "No other sum is wrong.",
        phase="Report",
    ),
)
PHASES = tuple(job.phase for job in WORKFLOW if job.phase)
JOBS = [job for stage in (*STAGES, WORKFLOW) for job in stage]


def prepare(sandbox: Sandbox) -> dict[str, Sequence[Step]]:
    """Writes the project, and returns the script."""
    for name, text in FILES.items():
        (sandbox.project / name).write_text(text, encoding="utf-8")
    for job in JOBS:
        if job.pin.model and job.pin.effort:
            sandbox.agent(job.agent, model=job.pin.model, effort=job.pin.effort)
    stages = [[spawn(j.marker, j.agent, j.prompt, description=j.label) for j in stage] for stage in STAGES]
    stages.append([Call("Workflow", {"script": _workflow_source()})])
    return {
        "main": _conversation(stages, "Fixed and reviewed."),
        **{job.marker: _conversation(_work(job, sandbox.project), job.report) for job in JOBS},
    }


def _workflow_source() -> str:
    """Like most scripts, it names no model and no effort."""
    meta = {
        "name": "similar-bugs",
        "description": "Hunt similar bugs",
        "phases": [{"title": p} for p in PHASES],
    }
    lines = [f"export const meta = {json.dumps(meta)}"]
    for job in WORKFLOW:
        call = f"agent({json.dumps(marked(job.prompt, job.marker))}, {json.dumps({'label': job.label})})"
        lines.append(f"phase({json.dumps(job.phase)})")
        lines.append(f"await parallel(Array.from({{length: {job.copies}}}, () => () => {call}))")
    return "\n".join(lines)


def _work(job: DemoJob, project: Path) -> list[list[Call]]:
    file = {"file_path": str(project / job.reads)}
    turns = [[Call("Read", file)]]
    if job.edit:
        turns.append([Call("Edit", file | {"old_string": job.edit[0], "new_string": job.edit[1]})])
    return turns


def _conversation(turns: list[list[Call]], report: str) -> list[Step]:
    first, *later = turns
    return [
        Reply(calls=first, usage=FIRST_REPLY),
        *(Reply(calls=calls, usage=LATER_REPLY) for calls in later),
        Reply(report, usage=LATER_REPLY),
    ]
