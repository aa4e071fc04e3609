"""The loop engine's Runner for Claude Code."""

import time
from pathlib import Path

from effortwise.hosts.claude_code import quota
from effortwise.hosts.claude_code.runner import network, permissions
from effortwise.hosts.claude_code.runner.trust import settings_in_force, variable
from effortwise.loop.runner import Activity, Meter, Outcome, Task
from effortwise.policy.vocabulary import MODELS
from effortwise.pricing.model_ids import newest, without_options


class ClaudeRunner:
    HOST = quota.HOST

    def model_id(self, model: str | None, folder: Path) -> str | None:
        settings = settings_in_force(folder)
        named = model or variable(settings, "ANTHROPIC_MODEL") or str(settings.get("model") or "default")
        alias = without_options(named)
        if alias in ("default", "best"):  # these depend on the account
            return None
        if alias == "opusplan":  # no phase runs in plan mode
            alias = "sonnet"
        if alias not in MODELS:
            return named
        remapped = variable(settings, f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")
        return remapped or newest(alias, time.strftime("%Y-%m-%d"))

    def refusals(self, task: Task) -> list[str]:
        settings = settings_in_force(task.folder)
        return permissions.refusals(task, settings) + network.refusals(task.sandbox, settings)

    async def run(self, task: Task, meter: Meter, activity: Activity) -> Outcome:
        from effortwise.hosts.claude_code.runner.conversation import Conversation  # the SDK is slow to import

        # An earlier phase may have changed the settings that the run was checked against.
        if refusals := self.refusals(task):
            return Outcome("error", "\n".join(refusals))
        return await Conversation(task, meter, activity).run()
