"""Codex's PreToolUse hook. It starts anew for every spawn."""

import json
import os
import sys
import time
from typing import Any

from effortwise.app import decision_log, hook_messages, session_memory
from effortwise.app.session_memory import Unrouted
from effortwise.config.layers import load
from effortwise.hosts.claude_code.hook_protocol import deny, output
from effortwise.hosts.codex import quota
from effortwise.hosts.codex.context import CodexContext
from effortwise.hosts.codex.hook_protocol import Spawn, read_spawn, rewrite
from effortwise.hosts.codex.models import model_for
from effortwise.policy.decision import decide
from effortwise.policy.types import Decision
from effortwise.policy.vocabulary import Pair
from effortwise.quota.account import Account, look, observed
from effortwise.quota.limits import limit_files, load_limits


def main(projects: list[str] | None) -> None:
    sys.stdout.write(respond(sys.stdin.buffer.read(), projects))


def covers(projects: list[str] | None, cwd: str) -> bool:
    """None stands for every folder."""
    here = os.path.join(os.path.realpath(cwd), "")
    return projects is None or any(here.startswith(os.path.join(root, "")) for root in projects)


def respond(payload: bytes, projects: list[str] | None = None) -> str:
    """The hook's output for one call. Whatever goes wrong, the call goes on unchanged."""
    session_id = ""
    try:
        spawn = read_spawn(json.loads(payload))
        if spawn is None or not covers(projects, spawn.cwd):
            return ""
        session_id = spawn.session_id
        return output(*_route(spawn))
    except Exception as error:
        return output({}, hook_messages.of_failure(session_id, error))


def _route(spawn: Spawn) -> tuple[dict[str, Any], list[str]]:
    config = load(spawn.cwd)
    host = CodexContext(spawn.cwd, config.values.get("codex", {}))
    asked = spawn.job._replace(pressure=_pressure(config.project))
    if parent := session_memory.unrouted(spawn.session_id, _key(spawn.caller_path)):
        asked = asked._replace(session_model=parent.model, session_effort=parent.effort)
    job = host.enrich(asked)
    decision = decide(job, config.policy)
    leaves_alone = config.policy.mode == "observe" or decision.deny
    applied = Pair() if leaves_alone else host.changes(decision, asked, spawn.caller)
    due = host.untouched(asked)
    if asked.label:
        session_memory.remember_unrouted(spawn.session_id, _key(spawn.path), Unrouted(*due, False))
    entry = decision_log.new_entry(
        asked,
        decision,
        applied,
        session_id=spawn.session_id,
        project=config.project,
        tool_use_id=spawn.call_id,
    )
    problems = decision_log.append(entry | {"host": quota.HOST, "untouched": due._asdict()})
    messages = hook_messages.once(spawn.session_id, *config.warnings, *problems, *_missing(host, decision))
    if decision.denial:
        return deny(decision.denial), messages
    if any(applied) or decision.model_choice.source != "host":  # no advice can change a role's own model
        messages += hook_messages.of_job(spawn.session_id, job, decision, applied)
    return (rewrite(spawn, applied) if any(applied) else {}), messages


def _key(agent_path: str) -> str:
    return agent_path.replace("/", "-")  # which no task name holds


def _pressure(project: str) -> str:
    limits, now, account = load_limits(limit_files(project))[0], time.time(), Account()
    for report in (limits.enabled and quota.newest_reports()) or ():
        account = observed(account, report, now)
    return look(account, None, now, limits).tier or "none"


def _missing(host: CodexContext, decision: Decision) -> list[str]:
    chosen = [model_for(decision.model, host.tiers)] if decision.model and decision.model_choice.ours else []
    return [
        f"Codex lists no model {model}, so no job is given it. Run `effortwise doctor`."
        for model in (*host.tiers.values(), *chosen)
        if model not in host.models
    ]
