"""Agent definitions on disk: what each one pins, and which one a name leads to."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from effortwise.hosts.claude_code.frontmatter import Field, read_fields
from effortwise.hosts.claude_code.plugin_agents import plugin_agent_paths
from effortwise.hosts.claude_code.settings import (
    config_dir,
    managed_dir,
    project_folders,
    read_object,
    settled_stamp,
)
from effortwise.policy.vocabulary import EFFORTS, INHERIT, Pair
from effortwise.support.files import MAX_TEXT_BYTES, stamp

DEFAULT_AGENT = "general-purpose"
# With the model that each one's definition names.
BUILT_IN_AGENTS: Mapping[str, str | None] = {
    DEFAULT_AGENT: None,
    "claude": None,
    "workflow-subagent": None,
    "fork": INHERIT,
    "Explore": INHERIT,
    "Plan": INHERIT,
    "statusline-setup": "sonnet",
    "claude-code-guide": "haiku",
}
_SEPARATORS = str.maketrans("", "", " -_")


class AgentFile(NamedTuple):
    name: str  # as a call names it, so `plugin:name` for a plugin's
    path: str
    fields: Mapping[str, Field]  # the frontmatter as written, with line numbers

    @property
    def model(self) -> str | None:
        return _value(self.fields, "model")

    @property
    def effort(self) -> str | None:
        return _value(self.fields, "effort")

    @property
    def pins(self) -> Pair:
        return Pair(honoured_model(self.model), honoured_effort(self.effort))


def honoured_model(written: str | None) -> str | None:
    """The client sends any name that it is given, so all but `inherit` and a list are a choice."""
    model = (written or "").strip()
    return None if model.lower() in ("", INHERIT) or model.startswith(("[", "- ")) else model


def honoured_effort(written: str | None) -> str | None:
    """A level or a whole number. The client ignores anything else."""
    effort = (written or "").strip().lower()
    effort = "medium" if effort == "med" else effort
    return effort if effort in EFFORTS or effort.isdecimal() else None


def loose_name(name: str) -> str:
    """The client takes `Code Reviewer` for `code-reviewer`."""
    return name.lower().translate(_SEPARATORS)


def read_agent_file(path: str, plugin: str | None = None) -> AgentFile | None:
    """The agent that a file defines, or None where the client would skip the file."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            fields = read_fields(file.read(MAX_TEXT_BYTES).decode(errors="replace"))
    except OSError:
        return None
    name = _value(fields, "name")
    if plugin:
        return AgentFile(f"{plugin}:{name or os.path.basename(path).removesuffix('.md')}", path, fields)
    return AgentFile(name, path, fields) if name and _value(fields, "description") else None


def agent_folders(project: str) -> list[str]:
    """Managed, project and user folders, highest precedence first. They need not exist."""
    owners = [os.path.join(folder, ".claude") for folder in (managed_dir(), *project_folders(project))]
    return [os.path.join(owner, "agents") for owner in (*owners, config_dir())]


class AgentFiles:
    """The definitions that a session in `project` sees. Nothing is read until it is asked for."""

    def __init__(self, project: str, settings: Mapping[str, Any]) -> None:
        self._project, self._settings = project, settings
        self._listings: dict[bool, list[tuple[str, str | None]]] = {}
        self._read: dict[tuple[str, str | None], tuple[object, AgentFile | None]] = {}
        self._objects: dict[str, Mapping[str, Any]] = {}
        self._watched: dict[str, object] = {}

    def every(self) -> list[AgentFile]:
        """Every definition, highest precedence first, with those that another one hides."""
        return [agent for of_plugins in (False, True) for agent, _ in self._agents(of_plugins)]

    def find(self, name: str) -> AgentFile | None:
        """The definition in force for `name`; None for a built-in agent that no file overrides."""
        wanted = loose_name(name)
        similar = None
        for agent, seen in self._agents(of_plugins=":" in name):
            if agent.name == name:
                return self._in_use(agent, seen)
            if similar is None and loose_name(agent.name) == wanted:
                similar = agent, seen
        return self._in_use(*similar) if similar and name not in BUILT_IN_AGENTS else None

    def refresh(self) -> bool:
        """Whether a folder, or a file that `find` has answered with, changed, and so will be read again."""
        if all(stamp(path) == seen for path, seen in self._watched.items()):
            return False
        self._listings, self._objects, self._watched = {}, {}, {}
        return True

    def _in_use(self, agent: AgentFile, seen: object) -> AgentFile:
        self._watched.setdefault(agent.path, seen)
        return agent

    def _agents(self, of_plugins: bool) -> Iterator[tuple[AgentFile, object]]:
        """Each definition, with its file's stamp."""
        if of_plugins not in self._listings:
            self._listings[of_plugins] = list(self._list(of_plugins))
        for listed in self._listings[of_plugins]:
            seen = settled_stamp(listed[0])
            if listed not in self._read or self._read[listed][0] != seen:
                self._read[listed] = seen, read_agent_file(*listed)
            if agent := self._read[listed][1]:
                yield agent, seen
            else:  # somebody may be halfway through writing it
                self._watched.setdefault(listed[0], seen)

    def _list(self, of_plugins: bool) -> Iterator[tuple[str, str | None]]:
        if of_plugins:
            for plugin, path in plugin_agent_paths(self._project, self._settings, self._read_object):
                yield from [(path, plugin)] if path.endswith(".md") else self._walk(path, plugin, set())
        else:
            for folder in agent_folders(self._project):
                yield from self._walk(folder, None, set())

    def _walk(self, folder: str, plugin: str | None, visited: set[str]) -> Iterator[tuple[str, str | None]]:
        """Markdown files at any depth, through links. A plugin's subfolders become part of the name."""
        self._watched.setdefault(folder, settled_stamp(folder))
        if self._watched[folder] is None or (real := os.path.realpath(folder)) in visited:
            return
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.name, entry.path) for entry in listing)
        except OSError:
            return
        for name, path in reversed(entries):  # of two with one name, the client keeps the later
            if name.endswith(".md"):
                yield path, plugin
            elif os.path.isdir(path):
                yield from self._walk(path, plugin and f"{plugin}:{name}", visited)

    def _read_object(self, path: str) -> Mapping[str, Any]:
        if path not in self._objects:
            self._watched[path] = settled_stamp(path)
            self._objects[path] = read_object(path)
        return self._objects[path]


def _value(fields: Mapping[str, Field], key: str) -> str | None:
    return fields[key].value if key in fields else None
