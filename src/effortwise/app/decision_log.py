"""The decision log: a JSON line per job, in the user's state folder. It never holds a prompt."""

import json
import os
import time

from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair
from effortwise.support.files import append_line
from effortwise.support.folders import state_folder

FORMAT_VERSION = 1


def log_path() -> str:
    return os.path.join(state_folder(), "decisions.jsonl")


def record(
    job: Job,
    decision: Decision,
    applied: Pair,
    *,
    session_id: str,
    project: str,
    agent_id: str | None = None,
    tool_use_id: str | None = None,
) -> None:
    """Append one line. Labels stay out too, since the host makes a missing one from the prompt."""
    entry = {
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "session_id": session_id,
        "agent": job.agent or "",
        "declared_model": job.model or "",
        "resolved_model": decision.resolved_model or "",
        "verdict": decision.verdict,
        "format": FORMAT_VERSION,
        "agent_id": agent_id,
        "tool_use_id": tool_use_id,
        "project": project,
        "kind": job.kind,
        "phase": job.phase,
        "work_class": decision.work_class,
        "session": {"model": job.session_model, "effort": job.session_effort},
        "wanted": decision.wanted._asdict(),
        "applied": applied._asdict(),
        "source": {"model": decision.model_choice.source, "effort": decision.effort_choice.source},
        "why": {"model": decision.model_choice.why, "effort": decision.effort_choice.why},
        "denied": decision.denial,
    }
    append_line(log_path(), json.dumps(entry, separators=(",", ":")))
