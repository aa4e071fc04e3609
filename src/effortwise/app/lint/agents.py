"""Rules for agent definitions."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from effortwise.app.lint.findings import ERROR, WARNING, Finding, Result, Setting
from effortwise.app.lint.values import Complaint, invalid_effort, model_complaints, quoted
from effortwise.hosts.claude_code.agent_files import AgentFile
from effortwise.hosts.claude_code.frontmatter import read_fields
from effortwise.hosts.claude_code.settings import read_object
from effortwise.policy.decision import decide
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import INHERIT, same_model
from effortwise.support.files import read_text


def is_agent_file(path: Path) -> bool:
    return "agents" in path.parent.parts


def lint_agent_file(path: str, setting: Setting) -> Result:
    fields = read_fields(read_text(path) or "")
    given = {key: field.value for key, field in fields.items() if field.value}
    agent = AgentFile(
        _plugin_prefix(os.path.dirname(os.path.abspath(path))) + (given.get("name") or Path(path).stem),
        path,
        fields,
    )
    findings = [Finding(path, fields[key].line, *complaint) for key, complaint in _complaints(agent, setting)]
    missing = [key for key in ("name", "description") if key not in given]
    if missing and any(agent.pins) and "/.claude/agents/" in Path(path).absolute().as_posix():
        message = f"Claude Code skips an agent file that has no {missing[0]}. Add one."
        findings.append(Finding(path, 1, "skipped-agent", ERROR, message))
    return Result(findings)


@lru_cache(maxsize=1)  # a folder's files come one after another
def _plugin_prefix(home: str) -> str:
    """Such as `docs:` for an agent in the source folder of a plugin."""
    for folder in (Path(home), *Path(home).parents):
        if folder.name == "agents":
            name = read_object(str(folder.parent / ".claude-plugin" / "plugin.json")).get("name")
            return ":".join((name, *Path(home).relative_to(folder).parts, "")) if name else ""
    return ""


def _complaints(agent: AgentFile, setting: Setting) -> Iterator[tuple[str, Complaint]]:
    pins = agent.pins
    if agent.model:
        yield from (("model", found) for found in model_complaints(agent.model, setting.gateway))
    if agent.effort and not pins.effort and agent.effort.lower() != INHERIT:
        yield "effort", invalid_effort(agent.effort)
    decision = decide(
        Job(agent=agent.name, pinned_model=pins.model, pinned_effort=pins.effort), setting.policy
    )
    choices = (decision.model_choice, decision.effort_choice)
    for key, pin, choice in zip(pins._fields, pins, choices, strict=True):
        if pin and choice.ours and not same_model(pin, choice.value):
            message = (
                f"{key} {quoted(pin)} has no effect: the agent gets {choice.value} ({choice.why}). "
                "Remove the pin, or change the policy."
            )
            yield key, ("pin-overridden", WARNING, message)
