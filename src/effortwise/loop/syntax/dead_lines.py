"""Warnings for the lines of a loop that can never take effect."""

from effortwise.loop.program import MAX_TRIES, Git, Loop
from effortwise.loop.syntax.outline import Statement


def warn_of_dead_lines(
    loop: Loop, head: Statement, taken: dict[str, Statement], git: Git, caller_commits: bool
) -> None:
    stops = [n for n, actions in loop.after_tries.items() if actions[-1].kind in ("stop", "warn")]
    last = min([MAX_TRIES, *stops])
    for tries in loop.after_tries:
        if tries > last:
            taken[f"after {tries}"].warn(
                f"never fires, as the loop stops after {last} tries. Lower the number."
            )
    if "on_pass" in taken and not loop.checks:
        taken["on_pass"].warn("never fires, as the loop has no check. Add a `done when` line.")
    if "escalate" in taken and "act" not in loop.cycle:
        taken["escalate"].warn("never used, as the cycle has no act. Add act to `each cycle:`.")
    lines = {line.number: line for child in head.children for line in (child, *child.children)}
    happens = {
        "after plan": ("plan" in loop.cycle or loop.plan_file, "plan to `each cycle:`"),
        "after act": ("act" in loop.cycle, "act to `each cycle:`"),
        "on commit": (git.commit != "never" or caller_commits, "`commit when done` to a `git:` block"),
        "on push": (git.push or git.pull_request, "`push when done` to a `git:` block"),
    }
    for point, (does, missing) in happens.items():
        for check in () if does else loop.hooks.get(point, ()):
            lines[check.line].warn(f"never runs, as the loop does not {point.split()[1]}. Add {missing}.")
