"""Warnings for the lines of a loop that can never take effect."""

from effortwise.loop.program import MAX_TRIES, Loop
from effortwise.loop.syntax.outline import Statement


def warn_of_dead_lines(loop: Loop, head: Statement, taken: dict[str, Statement]) -> None:
    stops = [n for n, actions in loop.after_tries.items() if actions[-1].kind in ("stop", "warn")]
    last = min([MAX_TRIES, *stops])
    for tries in loop.after_tries:
        if tries > last:
            taken[f"after {tries}"].warn(
                f"never fires, as the loop stops after {last} tries. Lower the number."
            )
    if "on_pass" in taken and not loop.checks:
        taken["on_pass"].warn("never fires, as the loop has no check. Add a `done when` line.")
    if "plan_file" in taken and "plan" not in loop.cycle:
        taken["plan_file"].warn("never read, as the cycle has no plan. Add plan to `each cycle:`.")
    if "escalate" in taken and "act" not in loop.cycle:
        taken["escalate"].warn("never used, as the cycle has no act. Add act to `each cycle:`.")
    lines = {line.number: line for child in head.children for line in (child, *child.children)}
    for step in ("plan", "act", "observe"):
        if step not in loop.cycle:
            for check in (*loop.hooks.get(f"after {step}", ()), *(loop.checks if step == "observe" else ())):
                lines[check.line].warn(f"never runs, as the cycle has no {step}. Add it to `each cycle:`.")
