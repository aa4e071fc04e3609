"""The decision log: a JSON line per job, in the user's state folder. It never holds a prompt."""

import json
import os
import time
from contextlib import suppress
from typing import Any

from effortwise.hosts.claude_code.changes import untouched
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair
from effortwise.support.files import append_line
from effortwise.support.folders import state_folder

FORMAT_VERSION = 1
Entry = dict[str, Any]


def log_path() -> str:
    return os.path.join(state_folder(), "decisions.jsonl")


def new_entry(
    job: Job,
    decision: Decision,
    applied: Pair,
    *,
    session_id: str,
    project: str,
    agent_id: str | None = None,
    tool_use_id: str | None = None,
    run_id: str | None = None,
) -> Entry:
    """Labels stay out too, since the host makes a missing one from the prompt."""
    return {
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "session_id": session_id,
        "agent": job.agent or "",
        "declared_model": job.model or "",
        "resolved_model": decision.resolved_model or "",
        "verdict": decision.verdict,
        "format": FORMAT_VERSION,
        "agent_id": agent_id,
        "tool_use_id": tool_use_id,
        "run_id": run_id,
        "project": project,
        "kind": job.kind,
        "phase": job.phase,
        "work_class": decision.work_class,
        "session": {"model": job.session_model, "effort": job.session_effort},
        "untouched": untouched(job)._asdict(),
        "wanted": decision.wanted._asdict(),
        "applied": applied._asdict(),
        "source": {"model": decision.model_choice.source, "effort": decision.effort_choice.source},
        "why": {"model": decision.model_choice.why, "effort": decision.effort_choice.why},
        "denied": decision.denial,
    }


def append(entry: Entry) -> list[str]:
    """Returns the warning to show, if there is one: a log that fails is no reason to stop routing."""
    try:
        append_line(log_path(), json.dumps(entry, separators=(",", ":")))
    except OSError as error:
        return [f"{log_path()}: cannot be written: {error.strerror}. Decisions are not being logged."]
    return []


def find(agent_id: str) -> Entry | None:
    """The latest entry for an agent, which may come from an earlier process."""
    import mmap

    key = b'"agent_id":' + json.dumps(agent_id).encode()
    try:
        with open(log_path(), "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as log:
            if (at := log.rfind(key)) < 0:
                return None
            log.seek(log.rfind(b"\n", 0, at) + 1)
            entry: Entry = json.loads(log.readline())
            return entry
    except (OSError, ValueError):  # no log, an empty one, or a line cut short
        return None


def by_id() -> dict[str, Entry]:
    """Every job that started, by its agent id or, from the command hook, by its tool call's id."""
    entries: dict[str, Entry] = {}
    with suppress(OSError), open(log_path(), "rb") as lines:
        for line in lines:
            with suppress(ValueError, LookupError, TypeError):  # a line cut short
                entry = json.loads(line)
                if not entry["denied"] and (key := entry["agent_id"] or entry["tool_use_id"]):
                    entries[key] = entry
    return entries
