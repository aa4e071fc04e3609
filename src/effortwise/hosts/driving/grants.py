"""Whether a phase's classes allow a command or a change to a file, for hosts that ask us."""

import os
import re
import shlex

from effortwise.loop.engine.agent import CHANGING_PHASES
from effortwise.loop.runner import Task

WHOLE_SHELL = frozenset({"migrate", "deploy"})
_GRANTED = {"push": (["git", "push"],), "delete": (["rm"], ["rmdir"], ["git", "rm"])}
SHELL_CLASSES = WHOLE_SHELL.union(_GRANTED)
_GIT = r"git(?:\.exe)?\s+(?:-[^;&|\n]*?\s)?"
_WITHHELD = {
    name: re.compile(rf"(?<![\w.-])(?:{words})(?![\w./-])", re.IGNORECASE)
    for name, words in {
        "push": f"{_GIT}push",
        "delete": f"rm|rmdir|unlink|shred|-delete|remove-item|{_GIT}clean",
    }.items()
}
# What makes one command into several, or has git run a program.
_COMPOUND = re.compile(r"[;&|<>`$(){}\n\r]|--(?:rece|exec)")
# Files here decide what git, or a later phase's client, runs.
_PROTECTED = frozenset({".git", ".codex", ".pi", ".agents", ".claude"})


def classes_of(task: Task) -> frozenset[str]:
    return task.allowed if task.phase in CHANGING_PHASES else frozenset()


def command_denial(task: Task, command: str, cwd: str | None = None) -> str | None:
    allowed = classes_of(task)
    if allowed & WHOLE_SHELL:
        withheld = withheld_in(task, command)
        return f"This loop does not allow you to {withheld[0]}." if withheld else None
    words = _plain_words(command)
    for name in allowed:
        for start in _GRANTED.get(name, ()):
            if words[: len(start)] == start:
                return _deletion_denial(task, words[len(start) :], cwd) if name == "delete" else None
    return f"This loop allows {commands_allowed(task)}."


def _deletion_denial(task: Task, operands: list[str], cwd: str | None) -> str | None:
    for operand in operands:
        # The shell would expand these after this check.
        if operand.startswith("~") or re.search(r"(^|/)\.[^/]*[*?[]|[*?[].*/", operand):
            return "This loop allows deleting only by plain paths."
        path = os.path.join(cwd or "", operand)
        if (task.folder / path).resolve() == task.folder.resolve():
            return "This loop does not allow deleting its whole folder."
        if denial := change_denial(task, path, "delete"):
            return denial
    return None


def withheld_in(task: Task, command: str) -> list[str]:
    """The classes that this command's text shows a need for, and the phase lacks."""
    text = re.sub("['\"]", "", command)
    return [name for name, words in _WITHHELD.items() if name not in classes_of(task) and words.search(text)]


def commands_allowed(task: Task) -> str:
    allowed = classes_of(task)
    if allowed & WHOLE_SHELL:
        withheld = " or ".join(name for name in _WITHHELD if name not in allowed)
        return f"any command that does not {withheld}" if withheld else "any command"
    starts = [f"`{' '.join(start)}`" for name in sorted(allowed) for start in _GRANTED.get(name, ())]
    return f"only {', '.join(starts)}, each as one plain command" if starts else "no command"


def change_denial(task: Task, path: str, kind: str = "edit") -> str | None:
    if kind not in classes_of(task):
        return f"This loop does not allow you to {kind}."
    folder = task.folder.resolve()
    try:
        parts = (folder / path).resolve().relative_to(folder).parts
    except (ValueError, OSError, RuntimeError):
        return f"This loop allows changes only in {folder}."
    protected = _PROTECTED.intersection(part.lower() for part in parts)
    return f"This loop does not allow changes in {min(protected)}." if protected else None


def autonomy_refusals(task: Task, host: str) -> list[str]:
    if task.autonomy == "semi-auto" or task.phase not in CHANGING_PHASES:
        return []
    return [
        f"The {task.autonomy} tier cannot be held to the loop's permissions and cap on {host}. "
        "Use --autonomy semi-auto, and allow what the agent needs in the loop."
    ]


def _plain_words(command: str) -> list[str]:
    """Empty unless this is one command with no expansion or redirection."""
    try:
        return [] if _COMPOUND.search(command) else shlex.split(command)
    except ValueError:
        return []
