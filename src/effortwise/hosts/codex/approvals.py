"""What a phase may do on Codex: everything runs read-only, and we approve what its classes allow."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from effortwise.hosts.codex.client import codex_home
from effortwise.hosts.driving import grants
from effortwise.hosts.driving.child import Json
from effortwise.loop.runner import Task
from effortwise.support.folders import state_folder

PROFILE = "effortwise"
_NEED_NETWORK = grants.WHOLE_SHELL | {"push"}
_SHELLS = ("sh", "bash", "zsh", "dash", "pwsh", "powershell")


def refusals(task: Task) -> list[str]:
    found = grants.autonomy_refusals(task, "Codex") + _open_rules(task)
    if not (box := task.sandbox):
        return found
    lines = [*((box.line, f'allow egress to "{host}"') for host in box.egress), *box.caps, *box.unreachable]
    found += [
        f"line {number}: Codex cannot enforce `{text}`. Run the loop in a container that does, and remove the line."
        for number, text in sorted(lines)
    ]
    if box.no_network and sys.platform not in ("linux", "darwin"):
        found.append(f"line {box.line}: Codex cannot enforce `no network` here. Use WSL 2 or a container.")
    if box.no_network and (classes := sorted(grants.classes_of(task) & _NEED_NETWORK)):
        found.append(
            f"line {box.line}: Codex would {' and '.join(classes)} outside its sandbox, with the network. "
            "Remove that permission, or run the loop in a container and remove `no network`."
        )
    return found


def thread_options(task: Task, config: Json) -> Json:
    """`config` is Codex's own for the folder."""
    # A command that the person's rules allow leaves the sandbox unasked, unless some path is denied.
    # That also keeps approved commands off the network, so `_open_rules` covers the classes that need it.
    denied = {} if _needs_network(task) else {str(Path(state_folder(), "unreadable")): "deny"}
    changes: Json = {
        f"permissions.{PROFILE}": {"extends": ":read-only", "filesystem": denied},
        "mcp_servers": {name: {"enabled": False} for name in config.get("mcp_servers") or ()},
    }
    if task.variables:  # a login shell would set PATH anew
        changes |= {"allow_login_shell": False, "shell_environment_policy.set": dict(task.variables)}
    if task.sandbox and task.sandbox.no_network:
        changes["web_search"] = "disabled"
    options = {"permissions": PROFILE, "approvalsReviewer": "user", "config": changes}
    if not grants.classes_of(task):
        return options | {"approvalPolicy": "never"}
    told = "\n\n".join(filter(None, (config.get("developer_instructions"), _instructions(task))))
    return options | {"approvalPolicy": "on-request", "developerInstructions": told}


def approves_command(task: Task, asked: Json) -> bool:
    if asked.get("kind", "command") != "command" or not asked.get("command"):
        return False
    return grants.command_denial(task, script_of(asked["command"]), asked.get("cwd")) is None


def approves_changes(task: Task, changes: list[Json]) -> bool:
    return bool(changes) and not any(grants.change_denial(task, *need) for need in _needs(changes))


def _needs_network(task: Task) -> bool:
    return bool(grants.classes_of(task) & _NEED_NETWORK)


def _open_rules(task: Task) -> list[str]:
    """Rules with which Codex would leave its sandbox for something that the loop does not allow."""
    if not _needs_network(task):
        return []
    folder = task.folder.resolve()
    places = [
        Path(codex_home()),
        Path("/etc/codex"),
        *(above / ".codex" for above in (folder, *folder.parents)),
    ]
    return [
        f"{path} lets Codex {needed} unasked with `{command}`, and this loop does not allow that. "
        "Remove that rule, or allow it in the loop."
        for place in dict.fromkeys(places)
        for path in sorted(place.glob("rules/*.rules"))
        for command in _allowed_by(path.read_text("utf-8", "replace"))
        if (needed := _beyond(task, command))
    ]


def _beyond(task: Task, command: str) -> str | None:
    if withheld := grants.withheld_in(task, "git push; git rm" if command == "git" else command):
        return withheld[0]
    return "run a command" if grants.command_denial(task, command) else None


def _allowed_by(rules: str) -> Iterator[str]:
    for rule in re.split(r"(?m)^\s*prefix_rule\s*\(", re.sub(r"(?m)^\s*#.*", "", rules))[1:]:
        pattern = re.search(r"\[(?:[^][]|\[[^][]*\])*\]", rule)
        if pattern and not re.search(r"decision\s*=\s*.(prompt|forbidden)", rule):
            words = re.findall(r"[^][\s,'\"]+", pattern[0])
            yield " ".join(words)
            if pattern[0].count("[") > 1:  # an inner list has alternatives
                yield from (f"{words[0]} {word}" for word in words[1:])


def _needs(changes: list[Json]) -> Iterator[tuple[str, str]]:
    for change in changes:
        yield change["path"], "delete" if change["kind"]["type"] == "delete" else "edit"
        if moved := change["kind"].get("move_path"):
            yield moved, "edit"


def script_of(command: str) -> str:
    """What the model wrote, which Codex wraps as `/bin/bash -lc SCRIPT`."""
    with suppress(ValueError):
        shell, *flags, script = shlex.split(command)
        is_shell = Path(shell).is_absolute() and Path(shell).stem in _SHELLS
        if is_shell and flags and {*flags} <= {"-c", "-lc", "-NoProfile", "-Command"}:
            return script
    return command


def _instructions(task: Task) -> str:
    edits = "apply_patch in this folder is approved. " * ("edit" in grants.classes_of(task))
    return (
        f"Nobody is there to ask; approvals are answered by rule. {edits}"
        f"With escalated permissions you may run {grants.commands_allowed(task)}."
    )
