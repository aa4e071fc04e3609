"""What a job was, from the call that started it and from the files beside its transcript."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from effortwise.hosts.claude_code.logs.rows import WHOLE, text
from effortwise.ledger.lines import decode
from effortwise.ledger.logs import Facts, Stamp
from effortwise.policy.types import Job, Reading
from effortwise.policy.vocabulary import INHERIT
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, stamp

if TYPE_CHECKING:
    from effortwise.workflows.types import Script

MAX_SIDE_FILE = 64 << 20
FRAME = "[Workflow harness"  # opens a paragraph that the client puts before a workflow agent's prompt


class Place(NamedTuple):
    """What a transcript's path says."""

    session_folder: str
    session: str | None  # for a file in a session's folder
    agent_id: str | None
    run: str | None


class Run(NamedTuple):
    name: str
    phases: tuple[str, ...]
    agents: Mapping[Any, Mapping[str, Any]]
    script: "Script | None"


def place_of(path: str) -> Place:
    *folders, name = path.removesuffix(".jsonl").split(os.sep)
    agent_id = _storable(name[6:]) if name.startswith("agent-") else None
    in_run = folders[-3:-1] == ["subagents", "workflows"]
    depth = 3 if in_run else 1 if folders[-1:] == ["subagents"] else 0
    if not depth:
        return Place(path.removesuffix(".jsonl"), None, agent_id, None)
    return Place(
        os.sep.join(folders[:-depth]),
        _storable(folders[-depth - 1]),
        agent_id or _storable(name),
        _storable(folders[-1]) if in_run else None,
    )


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()


def spawned(block: Mapping[str, Any], model: str | None, effort: str | None) -> Facts | None:
    """The job that an Agent call starts. Its input is as the model wrote it, before any hook's rewrite."""
    asked = block.get("input")
    if not isinstance(asked, dict) or asked.get("resume"):
        return None
    agent = text(asked.get("subagent_type"))
    job = Job(agent=agent, label=text(asked.get("description")), prompt=text(asked.get("prompt")))
    return Facts(
        tool_use_id=text(block.get("id")),
        agent=agent,
        work_class=_read_class(job).work_class,
        asked_model=text(asked.get("model")),
        asked_effort=text(asked.get("effort")),
        parent_model=model,
        parent_effort=effort,
    )


def agents_by_tool_use(session_folder: str) -> Mapping[str | None, str]:
    folder = os.path.join(session_folder, "subagents")
    version = stamp(folder)
    return _agents_in(folder, version) if version else {}


@lru_cache(maxsize=256)
def _agents_in(folder: str, _version: object) -> dict[str | None, str]:
    return {
        text(_side_file(os.path.join(folder, name)).get("toolUseId")): _storable(name[6:-10])
        for name in _names_in(folder)
        if name.startswith("agent-") and name.endswith(".meta.json")
    }


def describe(facts: Facts, path: str, place: Place, prompt: str | None) -> tuple[str, Stamp | None] | None:
    """Fill in what an agent's own files say of it. Returns the one that is not there yet, with its stamp."""
    meta_path, awaited = path.removesuffix(".jsonl") + ".meta.json", None
    if not (meta := _side_file(meta_path)):
        awaited = meta_path, stamp(meta_path)
        meta = _side_file(meta_path) if awaited[1] else {}  # it may have been finished before the stamp
    facts.agent, facts.tool_use_id = text(meta.get("agentType")), text(meta.get("toolUseId"))
    job = Job(agent=facts.agent, label=text(meta.get("description")), prompt=prompt)
    if place.run:
        _describe_stage(facts, job, meta, place, _run(place.session_folder, place.run))
    elif meta.get("isFork") or facts.agent == "fork":
        facts.kind = "fork"
    else:
        facts.likely_class = _read_class(job).work_class
    return awaited


def _describe_stage(facts: Facts, job: Job, meta: Mapping[str, Any], place: Place, run: Run) -> None:
    listed = run.agents.get(place.agent_id, {})
    facts.kind, facts.workflow = "workflow", run.name
    facts.phase = text(meta.get("workflowPhase")) or text(listed.get("phaseTitle"))
    if not meta.get("modelNotNamed") and meta.get("model") != INHERIT:
        facts.asked_model = text(meta.get("model"))
    job = job._replace(
        kind="workflow",
        agent=None if job.agent == "workflow-subagent" else job.agent,
        label=job.label or text(listed.get("label")),
        prompt=_unframed(job.prompt),
        phase=facts.phase,
        phases=run.phases,
    )
    if run.script:
        from effortwise.workflows.matching import facts_for

        call = facts_for(
            run.script, label=job.label, prompt=job.prompt, agent_type=job.agent, phase=job.phase
        )
        facts.asked_effort = call.effort
        facts.has_schema |= call.has_schema
    facts.likely_class, _, facts.decider_after = _read_class(job)


def _unframed(prompt: str | None) -> str | None:
    if not prompt or not prompt.startswith(FRAME):
        return prompt
    return "\n".join(line.removeprefix("  ") for line in prompt.split("\n")[1:]).strip()


def _run(session_folder: str, run_id: str) -> Run:
    folder = os.path.join(session_folder, "workflows")
    return _read_run(folder, run_id, (stamp(folder), stamp(os.path.join(folder, "scripts"))))


@lru_cache(maxsize=32)
def _read_run(folder: str, run_id: str, _version: object) -> Run:
    """The script is saved as a run starts, and the record only as it ends."""
    record = _side_file(os.path.join(folder, f"{run_id}.json"))
    script = _script(os.path.join(folder, "scripts"), run_id, text(record.get("script")))
    phases = tuple(filter(None, (text(phase.get("title")) for phase in _objects(record.get("phases")))))
    return Run(
        text(record.get("workflowName")) or _storable((script and script.name) or run_id),
        script.titles if script else phases,
        {text(row.get("agentId")): row for row in _objects(record.get("workflowProgress"))},
        script,
    )


def _script(folder: str, run_id: str, source: str | None) -> "Script | None":
    saved = next((name for name in _names_in(folder) if name.endswith(f"-{run_id}.js")), None)
    if not (source or saved):
        return None
    from effortwise.workflows.script import read_script

    try:
        return read_script(source or read_text(os.path.join(folder, saved or "")) or "")
    except InputError:
        return None


def _read_class(job: Job) -> Reading:
    from effortwise.policy.reader.classify import read_class  # slow to import, and most repeats need none

    return read_class(job)


def _side_file(path: str) -> Mapping[str, Any]:
    try:
        return decode((read_text(path, MAX_SIDE_FILE) or "{}").encode(), WHOLE) or {}
    except InputError:
        return {}


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
