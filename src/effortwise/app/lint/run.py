"""Finds the files, and hands each to the linter for its kind."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from effortwise.app.lint.agents import is_agent_file, lint_agent_file
from effortwise.app.lint.findings import ERROR, Finding, Result, Setting
from effortwise.app.lint.loops import LOOP_ENDINGS, lint_loop_file, loop_files_in
from effortwise.app.lint.policy_files import is_policy_file, lint_policy_file
from effortwise.app.lint.scripts import is_workflow_script, lint_script
from effortwise.config.layers import load
from effortwise.config.locations import project_files
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.settings import project_folders
from effortwise.policy.types import Policy
from effortwise.support.errors import InputError

MAX_DEPTH = 100  # of folders in a search
_NOT_SEARCHED = {"node_modules", "bower_components", "site-packages", "__pycache__", "venv", "vendor", "dist"}
_HIDDEN_BUT_SEARCHED = {".claude", ".moai", ".config"}


class Linter(NamedTuple):
    endings: tuple[str, ...]  # a file that is named on the command line needs only one of these
    claims: Callable[[Path], bool]  # whether a file that a search came across is of this kind
    lint: Callable[[str, Setting], Result]
    error_rule: str = "file-error"  # the rule that an InputError falls under


POLICY = Linter((".toml", "llm.yaml", "workflow.yaml"), is_policy_file, lint_policy_file, "invalid-policy")
LINTERS = (
    Linter((".js", ".mjs"), is_workflow_script, lint_script),
    Linter((".md",), is_agent_file, lint_agent_file),
    Linter(LOOP_ENDINGS, lambda path: True, lint_loop_file, "syntax-error"),
    POLICY,
)


class Report(NamedTuple):
    results: dict[str, Result]  # by path
    notes: list[str]


def lint(paths: Sequence[str], cwd: str, *, fix: bool = False) -> Report:
    """Check `paths`, or else the project around `cwd`, under the policy in force there."""
    for path in paths:
        if not os.path.exists(path):
            raise InputError("no such file or folder. Check the path.", path)
    notes, files = list[str](), dict[str, tuple[str, Linter]]()
    for path, linter in _files(paths or _project_paths(cwd), notes):
        files.setdefault(os.path.realpath(path), (path, linter))
    try:
        config = load(cwd)
        setting = Setting(config.policy._replace(mode="route"), HostContext(cwd), config.warnings, fix)
    except InputError as error:
        setting = Setting(Policy(), HostContext(cwd))
        files.setdefault(os.path.realpath(str(error.path)), (_shown(str(error.path), cwd), POLICY))
        notes.append("The policy has an error, so routes are the built-in ones and --fix writes nothing.")
    return Report({path: _lint_file(path, linter, setting) for path, linter in files.values()}, notes)


def _lint_file(path: str, linter: Linter, setting: Setting) -> Result:
    try:
        result = linter.lint(path, setting)
    except InputError as error:
        return Result([Finding(path, error.line or 1, linter.error_rule, ERROR, error.cause)])
    return result._replace(findings=sorted(result.findings))


def _project_paths(cwd: str) -> list[str]:
    kinds = ("workflows", "agents")
    folders = [os.path.join(folder, ".claude", kind) for folder in project_folders(cwd) for kind in kinds]
    return [
        _shown(path, cwd)
        for path in (*filter(os.path.isdir, folders), *project_files(cwd), *loop_files_in(cwd))
    ]


def _shown(path: str, cwd: str) -> str:
    return str(Path(path).relative_to(cwd)) if Path(path).is_relative_to(cwd) else path


def _files(paths: Sequence[str], notes: list[str]) -> Iterator[tuple[str, Linter]]:
    for path in paths:
        if os.path.isdir(path):
            yield from _search(path)
        elif linter := _linter_for(path):
            yield path, linter
        else:
            notes.append(
                f"Skipped {path}: it is not a workflow script, an agent file, a .loop file or a policy file."
            )


def _search(top: str) -> Iterator[tuple[str, Linter]]:
    for folder, folders, names in os.walk(top):
        is_shallow = folder.count(os.sep, len(top)) < MAX_DEPTH
        folders[:] = sorted(name for name in folders if is_shallow and _is_searched(folder, name))
        for name in sorted(names):
            path = os.path.normpath(os.path.join(folder, name))
            if (linter := _linter_for(name)) and linter.claims(Path(path).absolute()):
                yield path, linter


def _is_searched(parent: str, name: str) -> bool:
    if name.startswith("."):
        return name in _HIDDEN_BUT_SEARCHED
    return name not in _NOT_SEARCHED and (os.path.basename(parent), name) != (".claude", "worktrees")


def _linter_for(path: str) -> Linter | None:
    return next((linter for linter in LINTERS if path.lower().endswith(linter.endings)), None)
