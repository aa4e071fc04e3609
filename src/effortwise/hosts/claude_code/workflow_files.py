"""The files that the client keeps about workflows: saved scripts, and what each run has started."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from effortwise.hosts.claude_code.plugin_agents import installed_folder, plugin_listing
from effortwise.hosts.claude_code.settings import config_dir, project_folders, read_object, strings, table
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, stamp
from effortwise.workflows.types import Child

RETRY_PAUSES = (0.002, 0.005, 0.02)  # seconds; the client writes the row as the agent starts


class Started(NamedTuple):
    label: str | None
    phase: str | None
    key: str | None  # the same for a retry of the call; only the journal has it


class _Journal:
    """A run's journal, of which each byte is read once."""

    def __init__(self, path: str) -> None:
        self._path, self._offset = path, 0
        self._rows: dict[str, Started] = {}

    def started(self, agent_id: str) -> Started | None:
        if agent_id not in self._rows:
            for row in self._new_rows():
                if row.get("type") == "started":
                    self._rows[str(row.get("agentId"))] = _started(row, "label", "phase")
        return self._rows.get(agent_id)

    def _new_rows(self) -> Iterator[Mapping[str, Any]]:
        try:
            with open(self._path, "rb") as file:
                if file.seek(0, os.SEEK_END) < self._offset:
                    self._offset = 0
                file.seek(self._offset)
                for line in file:
                    if not line.endswith(b"\n"):  # still being written
                        return
                    self._offset += len(line)
                    if b'"started"' in line:
                        yield _row(line)
        except OSError:
            return


_journal = lru_cache(maxsize=64)(_Journal)


def run_script(transcript_path: str, run_id: str) -> str | None:
    """The path of the source that the client saved for a run."""
    folder = os.path.join(transcript_path.removesuffix(".jsonl"), "workflows", "scripts")
    return next((path for path in _listing(folder) if path.endswith(f"-{run_id}.js")), None)


def started_row(transcript_path: str, run_id: str, agent_id: str) -> Started | None:
    """What the client recorded of an agent, waiting a moment for it. It is not there before the spawn."""
    run = os.path.join(_runs_folder(transcript_path), run_id)
    journal = _journal(os.path.join(run, "journal.jsonl"))
    for pause in (0, *RETRY_PAUSES):
        time.sleep(pause)
        if row := journal.started(agent_id):
            return row
        if meta := read_object(_meta_path(run, agent_id)):
            return journal.started(agent_id) or _started(meta, "description", "workflowPhase")
    return None


def runs_of(transcript_path: str, agent_id: str) -> str | None:
    """The id of the run that an agent belongs to, if any."""
    for run in _listing(_runs_folder(transcript_path)):
        journal = _journal(os.path.join(run, "journal.jsonl"))
        if os.path.exists(_meta_path(run, agent_id)) or journal.started(agent_id):
            return os.path.basename(run)
    return None


def workflow_folders(project: str) -> list[str]:
    """Project and user folders, highest precedence first. They need not exist."""
    owners = [os.path.join(folder, ".claude") for folder in project_folders(project)]
    return [os.path.join(owner, "workflows") for owner in (*owners, config_dir())]


def child_script(reference: Child | str, project: str, settings: Mapping[str, Any]) -> str | None:
    """The path of the file that a workflow() call runs; None for a built-in or an unknown one."""
    reference = Child(name=reference) if isinstance(reference, str) else reference
    if reference.script_path:
        path = os.path.normpath(os.path.join(project, os.path.expanduser(reference.script_path)))
        return path if os.path.isfile(path) else None
    for prefix, place in _places(project, settings):
        if reference.name and reference.name.startswith(prefix):
            for path in [place] if os.path.isfile(place) else _listing(place):
                if path.endswith(".js") and _meta_name(path, stamp(path)) == reference.name[len(prefix) :]:
                    return path
    return None


def _places(project: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each folder or file of workflows, with the prefix of their names."""
    yield from (("", folder) for folder in workflow_folders(project))
    for plugin_id, enabled in table(settings, "enabledPlugins").items():
        name, _, market = plugin_id.rpartition("@")
        folder, _ = plugin_listing(name, market, project, settings, read_object)
        if enabled and (root := folder or installed_folder(plugin_id, project, read_object)):
            manifest = read_object(os.path.join(root, ".claude-plugin", "plugin.json"))
            listed = manifest.get("workflows")
            for path in strings([listed] if isinstance(listed, str) else listed) or ["workflows"]:
                yield f"{manifest.get('name') or name}:", os.path.normpath(os.path.join(root, path))


@lru_cache(maxsize=1024)
def _meta_name(path: str, _version: object) -> str | None:
    from effortwise.workflows.script import read_script

    try:
        return read_script(read_text(path) or "", path).name
    except InputError:
        return None


def _runs_folder(transcript_path: str) -> str:
    return os.path.join(transcript_path.removesuffix(".jsonl"), "subagents", "workflows")


def _meta_path(run: str, agent_id: str) -> str:
    return os.path.join(run, f"agent-{agent_id}.meta.json")


def _listing(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _row(line: bytes) -> Mapping[str, Any]:
    try:
        return table(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _started(row: Mapping[str, Any], label: str, phase: str) -> Started:
    return Started(
        *(value if isinstance(value := row.get(key), str) else None for key in (label, phase, "key"))
    )
