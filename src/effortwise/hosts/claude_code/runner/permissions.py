"""What a phase may do, as Claude Code's permission mode and rules."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from effortwise.hosts.claude_code.settings import table
from effortwise.loop.runner import Task

Mode = Literal["dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"]

CHANGING_PHASES = ("act", "also")
READING = ("Read", "Grep", "Glob")
EDITING = ("Edit", "Write", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
# These wait for a person, leave the folder that the checks look at, or outlive the phase.
UNATTENDED = (
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "EnterWorktree",
    "ExitWorktree",
    "CronCreate",
    "ScheduleWakeup",
    "RemoteTrigger",
)
GRANTS = {
    "edit": ("Edit(./**)",),  # covers every editing tool, and only in the loop's folder
    "push": ("Bash(git push *)",),
    "delete": ("Bash(rm *)", "Bash(rmdir *)", "Bash(git rm *)"),
    "migrate": ("Bash",),
    "deploy": ("Bash",),
}


def _commands(*patterns: str) -> tuple[str, ...]:
    return tuple(f"{shell}({pattern})" for shell in SHELLS for pattern in patterns)


def _git(*verbs: str) -> list[str]:
    forms = ("git {} *", "git -* {}", "git -* {} *", "*/git {}", "*/git {} *")
    return [form.format(verb) for verb in verbs for form in forms]


# A deny rule beats every allow rule and every mode.
WITHHELD = {
    "edit": EDITING,
    "push": _commands(*_git("push")),
    "delete": (
        *_commands("rm *", "*/rm *", "rmdir *", "unlink *", "shred *", "find * -delete*", "find * rm *"),
        *_commands(*_git("rm", "clean")),
        "PowerShell(Remove-Item *)",
    ),
}


class Permissions(NamedTuple):
    mode: Mode
    tools: list[str] | None  # None is all of the client's
    allow: list[str]
    deny: list[str]


def permissions_for(task: Task) -> Permissions:
    reading = [*READING, "Skill"] if task.skills or task.phase == "judge" else list(READING)
    if task.phase not in CHANGING_PHASES:
        # Not plan mode, which ends in an approval, writes a plan file and yields to allow rules.
        return Permissions("dontAsk", reading, reading, [*EDITING, *SHELLS, *UNATTENDED])
    granted = [rule for name, rules in GRANTS.items() if name in task.allowed for rule in rules]
    withheld = [rule for name, rules in WITHHELD.items() if name not in task.allowed for rule in rules]
    return Permissions(_mode(task), None, [*reading, *granted], [*UNATTENDED, *withheld])


def refusals(task: Task, settings: Mapping[str, Any]) -> list[str]:
    if task.autonomy != "fully-autonomous":
        return []
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        return [
            "Claude Code refuses to bypass permissions as root, so fully-autonomous cannot run. "
            "Run as another user, or use --autonomy automatic."
        ]
    if table(settings, "permissions").get("disableBypassPermissionsMode") == "disable":
        return [
            "Claude Code's settings have disableBypassPermissionsMode, so fully-autonomous cannot run. "
            "Use --autonomy automatic."
        ]
    return []


def _mode(task: Task) -> Mode:
    if task.autonomy == "fully-autonomous":
        return "bypassPermissions"
    if task.autonomy == "automatic":
        return "auto"
    return "acceptEdits" if "edit" in task.allowed else "default"
