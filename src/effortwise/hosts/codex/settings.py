"""What a person has told Codex about its subagents. These files are only ever read."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from effortwise.config.locations import search_folders
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

BUILT_IN_ROLES = ("default", "explorer", "worker")
Table = dict[str, Any]


class Role(NamedTuple):
    path: str
    pair: Pair  # Codex applies it over the call's own arguments, and to forks


def read(path: str) -> Table:
    try:
        return tomllib.loads(read_text(path) or "")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML ({error}). Correct it.", path) from error


def table(values: Table, *keys: str) -> Table:
    for key in keys:
        values = values[key] if isinstance(values.get(key), dict) else {}
    return values


def text(values: Table, key: str) -> str | None:
    value = values.get(key)
    return value if value and isinstance(value, str) else None


class Settings:
    """The user's folder, then each `.codex` folder of the project, the nearest last."""

    def __init__(self, codex_home: str, cwd: str) -> None:
        in_project = (os.path.join(folder, ".codex") for folder in reversed(search_folders(cwd)))
        folders = dict.fromkeys((codex_home, *filter(os.path.isdir, in_project)))
        self.user: Table = {}
        self.roles: dict[str, Role] = {}
        self.default = Pair()  # of every subagent that names none
        for folder in folders:
            with suppress(InputError):  # Codex does not start on a broken file that it uses
                self._add(folder, is_users=folder == codex_home)

    def _add(self, folder: str, *, is_users: bool) -> None:
        config = read(os.path.join(folder, "config.toml"))
        agents = table(config, "agents")
        self.user = config if is_users else self.user
        self.default = Pair(
            text(agents, "default_subagent_model") or self.default.model,
            text(agents, "default_subagent_reasoning_effort") or self.default.effort,
        )
        for declared, path in _role_files(folder, agents):
            with suppress(InputError):  # Codex passes over it too
                role = read(path)
                if name := text(role, "name") or declared:
                    pair = Pair(text(role, "model"), text(role, "model_reasoning_effort"))
                    self.roles[name] = Role(path, pair)


def _role_files(folder: str, agents: Table) -> Iterator[tuple[str | None, str]]:
    for parent, _, names in os.walk(os.path.join(folder, "agents")):
        yield from ((None, os.path.join(parent, name)) for name in sorted(names) if name.endswith(".toml"))
    for name in agents:
        if path := text(table(agents, name), "config_file"):
            yield name, os.path.join(folder, os.path.expanduser(path))
