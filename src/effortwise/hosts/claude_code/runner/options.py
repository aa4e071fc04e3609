"""A task as the SDK's options."""

import json
from typing import Any, cast

from claude_agent_sdk import ClaudeAgentOptions
from claude_agent_sdk.types import EffortLevel, SystemPromptPreset

from effortwise.hosts.claude_code.runner import network
from effortwise.hosts.claude_code.runner.permissions import CHANGING_PHASES, permissions_for
from effortwise.hosts.claude_code.runner.trust import is_trusted, settings_in_force, variable
from effortwise.hosts.claude_code.settings import read_settings, strings, table
from effortwise.loop.runner import Task

MAX_MESSAGE_BYTES = 256 << 20  # the SDK's own 1 MB is less than one screenshot
EFFORT_VARIABLE = "CLAUDE_CODE_EFFORT_LEVEL"
GUIDANCE = ("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules", ".claude/skills")


def options_for(task: Task) -> ClaudeAgentOptions:
    trusted, reads_only = is_trusted(task.folder), task.phase not in CHANGING_PHASES
    permissions = permissions_for(task)
    deny = permissions.deny
    settings: dict[str, Any] = {}
    if reads_only:
        settings["disableSkillShellExecution"] = True
    if task.sandbox and network.is_limited(task.sandbox):
        settings["sandbox"] = network.sandbox_settings(task.sandbox)
        deny = [*deny, *network.WEB_TOOLS]
    if not trusted:  # a stranger's settings may still forbid things
        theirs = table(read_settings(str(task.folder)), "permissions")
        settings["permissions"] = {kind: strings(theirs.get(kind)) for kind in ("deny", "ask")}
    if task.pair.effort and variable(settings_in_force(task.folder), EFFORT_VARIABLE):  # it beats --effort
        settings["env"] = {EFFORT_VARIABLE: task.pair.effort}
    return ClaudeAgentOptions(
        cwd=task.folder,
        env=dict(task.variables),
        model=task.pair.model,
        effort=cast(EffortLevel | None, task.pair.effort),
        system_prompt=_system_prompt(task, trusted),
        setting_sources=["user", "project", "local"] if trusted else ["user"],
        settings=json.dumps(settings),
        permission_mode=permissions.mode,
        tools=permissions.tools,
        allowed_tools=permissions.allow,
        disallowed_tools=deny,
        strict_mcp_config=reads_only or not trusted or network.is_limited(task.sandbox),
        # Only where there are no subagents. At its own budget the client cancels our checkpoints,
        # and each running subagent then sends one more request, which nothing counts.
        max_budget_usd=task.usd_left if reads_only and (task.usd_left or 0) > 0 else None,
        verbatim_prompts=True,  # a check's output may hold an @path, and a goal may start with a slash
        include_partial_messages=True,
        forward_subagent_text=True,
        wait_for_background_agents=True,
        max_buffer_size=MAX_MESSAGE_BYTES,
    )


def _system_prompt(task: Task, trusted: bool) -> SystemPromptPreset:
    prompt: SystemPromptPreset = {"type": "preset", "preset": "claude_code"}
    # The client loads these only together with the project's hooks. As plain text they can run nothing.
    if not trusted and (present := [name for name in GUIDANCE if (task.folder / name).exists()]):
        prompt["append"] = (
            f"This project has {', '.join(present)}, not loaded for you. Read what applies to the task. "
            "To use one of the project's skills, read its SKILL.md."
        )
    return prompt
