"""What Claude Code's files and variables say about a job: its pins, and the models that it cannot have."""

import os
import re
from collections.abc import Mapping
from typing import Any

from effortwise.hosts.claude_code.agent_files import (
    BUILT_IN_AGENTS,
    DEFAULT_AGENT,
    AgentFile,
    AgentFiles,
    honoured_effort,
    honoured_model,
    loose_name,
)
from effortwise.hosts.claude_code.settings import (
    drop_in_dir,
    read_settings,
    settings_files,
    settled_stamp,
    strings,
    table,
)
from effortwise.hosts.glm.addresses import is_glm_address
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import MODELS, Pair, family
from effortwise.support.files import stamp

SPAWN_TOOLS = ("Agent", "Task")
UNSEEN_DEFINITION = "its definition is in no file, so a pin could not be seen"
_BUILT_IN_NAMES = {loose_name(name): name for name in BUILT_IN_AGENTS}
_ADDED = slice(Job._fields.index("pinned_model"), Job._fields.index("backend") + 1)


class HostContext:
    """`settings`, when given, is the client's own merged view, and replaces reading the settings files."""

    def __init__(self, cwd: str, settings: Mapping[str, Any] | None = None) -> None:
        self._cwd = os.path.abspath(cwd)
        self._stamps: dict[str, object] = {}
        self._adopt(self._read_settings() if settings is None else settings)

    def enrich(self, job: Job) -> Job:
        """The job with what the host knows about it. Whatever it already says is kept."""
        model, effort = self._pins.get(job.agent) or self._pins_of(job.agent)
        forced = (self._subagent_model or job.session_model) if self._forcing and not job.fork else None
        added = (
            job.pinned_model or model,
            job.pinned_effort or effort,
            job.forced_model or forced,
            job.unavailable | self._unavailable if job.unavailable else self._unavailable,
            {**self._aliases, **job.aliases} if job.aliases else self._aliases,
            job.backend or self.backend,
        )
        return Job._make(job[: _ADDED.start] + added + job[_ADDED.stop :])  # a third of the time of _replace

    def refresh(self, settings: Mapping[str, Any] | None = None) -> None:
        """Take in what changed on disk. With no `settings`, a view that was given earlier stays in force."""
        if settings is not None:
            self._stamps = {}
        elif any(stamp(path) != seen for path, seen in self._stamps.items()):
            settings = self._read_settings()
        if settings is not None and settings != self.settings:
            self._adopt(settings)
        elif self._files.refresh():
            self._pins.clear()
            self._found.clear()
        while self._strangers:  # a file that is not in use may have taken such a name
            agent = self._strangers.pop()
            self._pins.pop(agent, None)
            self._found.pop(agent, None)

    def agent_file(self, agent: str) -> AgentFile | None:
        if agent not in self._found:
            self._found[agent] = self._files.find(agent)
            if not self.knows(agent):
                self._strangers.add(agent)
        return self._found[agent]

    def agent_name(self, agent: str) -> str:
        """The name of the agent that the client starts for a call that spells it `agent`."""
        file = self.agent_file(agent)
        return file.name if file else _BUILT_IN_NAMES.get(loose_name(agent), agent)

    def agent_names(self) -> set[str]:
        return {*BUILT_IN_AGENTS, *(file.name for file in self._files.every())}

    def knows(self, agent: str | None) -> bool:
        return not agent or self.agent_file(agent) is not None or loose_name(agent) in _BUILT_IN_NAMES

    def variable(self, name: str) -> str:
        """A variable as the client sees it: the settings' `env` is laid over the environment."""
        if name.startswith("ANTHROPIC_") and _is_on(
            os.environ.get("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "")
        ):
            return os.environ.get(name, "").strip()  # as under `effortwise glm`, where settings cannot set it
        return str(table(self.settings, "env").get(name, os.environ.get(name)) or "").strip()

    def restricts(self, parameter: str, value: str) -> bool:
        """Whether a deny or ask rule, such as `Agent(model:haiku)`, catches a call with this argument."""
        return any(name == parameter and _matches(pattern, value) for name, pattern in self._rules)

    def _read_settings(self) -> Mapping[str, Any]:
        self._stamps = {path: settled_stamp(path) for path in (drop_in_dir(), *settings_files(self._cwd))}
        return read_settings(self._cwd)

    def _adopt(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self._files = AgentFiles(self._cwd, settings)
        self._found: dict[str, AgentFile | None] = {}
        self._strangers: set[str] = set()
        self._pins: dict[str | None, Pair] = {}
        self._rules = _parameter_rules(settings)
        self._subagent_model = honoured_model(self.variable("CLAUDE_CODE_SUBAGENT_MODEL"))
        self._forcing = _is_on(self.variable("CLAUDE_CODE_SUBAGENT_MODEL_FORCE"))
        self.backend = "glm" if is_glm_address(self.variable("ANTHROPIC_BASE_URL")) else None
        remapped = {model: self.variable(f"ANTHROPIC_DEFAULT_{model.upper()}_MODEL") for model in MODELS}
        self._aliases = {model: target for model, target in remapped.items() if target}
        self._unavailable = frozenset(m for m in MODELS if self.restricts("model", m) or self._excluded(m))

    def _excluded(self, model: str) -> bool:
        # Where only some versions of a family are ruled out, the client gives the alias another one.
        names = {model, self._aliases.get(model, model).lower()}
        if names.intersection(map(str.lower, strings(self.settings.get("deniedModels")))):
            return True
        allowed = self.settings.get("availableModels")
        return isinstance(allowed, list) and not any(
            family(entry) == model or entry.lower() in names for entry in strings(allowed)
        )

    def _pins_of(self, agent: str | None) -> Pair:
        name = self.agent_name(agent or DEFAULT_AGENT)
        file = self.agent_file(agent or DEFAULT_AGENT)
        model, effort = (file.model, file.effort) if file else (BUILT_IN_AGENTS.get(name), None)
        # A definition's model beats the variable, even `inherit`. For effort, the variable wins.
        pins = self._pins[agent] = Pair(
            honoured_model(model) if model else self._subagent_model,
            honoured_effort(self.variable("CLAUDE_CODE_EFFORT_LEVEL")) or honoured_effort(effort),
        )
        return pins


def _is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on")


def _parameter_rules(settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    permissions = table(settings, "permissions")
    rules = []
    for rule in strings(permissions.get("deny")) + strings(permissions.get("ask")):
        tool, _, inside = rule.strip().removesuffix(")").partition("(")
        parameter, colon, pattern = inside.partition(":")
        if colon and tool in SPAWN_TOOLS:
            rules.append((parameter.strip(), pattern.strip()))
    return rules


def _matches(pattern: str, value: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(value, re.sub(r"[?[]", r"[\g<0>]", pattern))  # only `*` is special in a rule
