"""Agent definitions on disk: what each one pins, and which one a name leads to."""

import os
from collections.abc import Iterable, Iterator, Mapping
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
WORKFLOW_AGENT = "workflow-subagent"  # that of an agent() call with no agentType
# With the model that each one's definition names.
BUILT_IN_AGENTS: Mapping[str, str | None] = {
    DEFAULT_AGENT: None,
    "claude": None,
    WORKFLOW_AGENT: None,
    "fork": INHERIT,
    "Explore": INHERIT,
    "Plan": INHERIT,
    "statusline-setup": "sonnet",
    "claude-code-guide": "haiku",
}
_USUAL_HEAD_BYTES = 4096
# For one folder of agents, in which a link may lead to the whole disk.
MAX_FOLDERS, MAX_DEPTH = 1000, 32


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
    return name.lower().replace("-", "").replace("_", "").replace(" ", "")


def _head(path: str) -> str:
    """A file's text as far as the end of its frontmatter."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.read(_USUAL_HEAD_BYTES)
            if data.find(b"---", 4) < 0:
                data += file.read(MAX_TEXT_BYTES)
    except OSError:
        return ""
    return data[: data.find(b"---", 4) + 3].decode(errors="replace")


def _definition(head: str, path: str, plugin: str | None) -> AgentFile | None:
    fields = read_fields(head)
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
        self._heads: dict[str, tuple[object, str]] = {}  # by path, with the file's stamp
        self._objects: dict[str, Mapping[str, Any]] = {}
        self._watched: dict[str, object] = {}
        # What `every` read, by loose name. Until a refresh it saves each `find` a pass over all files.
        self._index: dict[tuple[bool, str], list[tuple[AgentFile, object]]] | None = None

    def every(self) -> list[AgentFile]:
        """Every definition, each followed by those that it hides."""
        if self._index is None:
            self._index = {}
            for of_plugins in (False, True):
                for agent, seen in self._agents(of_plugins):
                    self._index.setdefault((of_plugins, loose_name(agent.name)), []).append((agent, seen))
        return [agent for alike in self._index.values() for agent, _ in alike]

    def find(self, name: str) -> AgentFile | None:
        """The definition in force for `name`; None for a built-in agent that no file overrides."""
        wanted = loose_name(name)
        similar = None
        for agent, seen in self._candidates(":" in name, wanted):
            if agent.name == name:
                return self._in_use(agent, seen)
            if similar is None and loose_name(agent.name) == wanted:
                similar = agent, seen
        return self._in_use(*similar) if similar and name not in BUILT_IN_AGENTS else None

    def refresh(self) -> bool:
        """Whether a folder, or a file that `find` has answered with, changed, and so will be read again."""
        self._index = None
        if all(stamp(path) == seen for path, seen in self._watched.items()):
            return False
        self._listings, self._objects, self._watched = {}, {}, {}
        return True

    def _candidates(self, of_plugins: bool, wanted: str) -> Iterable[tuple[AgentFile, object]]:
        if self._index is None:
            return self._agents(of_plugins, wanted.rpartition(":")[2])
        return self._index.get((of_plugins, wanted), ())

    def _in_use(self, agent: AgentFile, seen: object) -> AgentFile:
        self._watched.setdefault(agent.path, seen)
        return agent

    def _agents(self, of_plugins: bool, word: str = "") -> Iterator[tuple[AgentFile, object]]:
        """Definitions, each with its file's stamp. Parsing only those with `word` in them halves the time."""
        if of_plugins not in self._listings:
            self._listings[of_plugins] = list(self._list(of_plugins))
        for path, plugin in self._listings[of_plugins]:
            seen = settled_stamp(path)
            if path not in self._heads or self._heads[path][0] != seen:
                self._heads[path] = seen, _head(path)
            head = self._heads[path][1]
            if "name" in head and word not in loose_name(head + os.path.basename(path)):
                continue
            if agent := _definition(head, path, plugin):
                yield agent, seen
            else:  # somebody may be halfway through writing it
                self._watched.setdefault(path, seen)

    def _list(self, of_plugins: bool) -> Iterator[tuple[str, str | None]]:
        if of_plugins:
            for plugin, path in plugin_agent_paths(self._project, self._settings, self._read_object):
                yield from [(path, plugin)] if os.path.isfile(path) else self._walk(path, plugin, set())
        else:
            for folder in agent_folders(self._project):
                yield from self._walk(folder, None, set())

    def _walk(
        self, folder: str, plugin: str | None, visited: set[str], depth: int = 0
    ) -> Iterator[tuple[str, str | None]]:
        """Markdown files at any depth, through links. A plugin's subfolders become part of the name."""
        if depth > MAX_DEPTH or len(visited) >= MAX_FOLDERS:
            return
        self._watched.setdefault(folder, settled_stamp(folder))
        if self._watched[folder] is None or (real := os.path.realpath(folder)) in visited:
            return
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.name, entry.path, _is_file(entry)) for entry in listing)
        except OSError:
            return
        for name, path, is_file in reversed(entries):  # of two with one name, the client keeps the later
            if not is_file:
                yield from self._walk(path, plugin and f"{plugin}:{name}", visited, depth + 1)
            elif name.endswith(".md"):
                yield path, plugin

    def _read_object(self, path: str) -> Mapping[str, Any]:
        if path not in self._objects:
            self._watched[path] = settled_stamp(path)
            self._objects[path] = read_object(path)
        return self._objects[path]


def _is_file(entry: os.DirEntry[str]) -> bool:
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()


def _value(fields: Mapping[str, Field], key: str) -> str | None:
    return fields[key].value if key in fields else None
