"""What every check is given, and what it gives back."""

import os
from functools import cached_property
from typing import Literal, NamedTuple

from effortwise.config import layers
from effortwise.hosts.claude_code import client_records, plugin_files, routes
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.settings import config_dir, table
from effortwise.policy.types import Policy
from effortwise.support.errors import InputError


class Result(NamedTuple):
    status: Literal["ok", "finding", "unknown"]
    message: str
    fix: str | None = None


def ok(message: str) -> Result:
    return Result("ok", message)


def finding(message: str, fix: str) -> Result:
    return Result("finding", message, fix)


def unknown(message: str, fix: str) -> Result:
    return Result("unknown", message, fix)


class Facts:
    """This machine as seen from `cwd`. Each fact is found once, when a check first asks for it."""

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.host = HostContext(cwd)

    @cached_property
    def config(self) -> layers.Config | InputError:
        try:
            return layers.load(self.cwd)
        except InputError as error:
            return error

    @property
    def policy(self) -> Policy | None:
        return None if isinstance(self.config, InputError) else self.config.policy

    @cached_property
    def best_route(self) -> routes.Route:
        return routes.choose(self.cwd)

    @property
    def enabled(self) -> bool:
        return bool(table(self.host.settings, "enabledPlugins").get(plugin_files.PLUGIN_ID))

    @cached_property
    def plugin_dir(self) -> str | None:
        """The folder from which the client would load our plugin."""
        source = table(self.host.settings, "extraKnownMarketplaces", plugin_files.NAME, "source")
        folder = source.get("path") or client_records.registered_folder(config_dir())
        return os.path.expanduser(folder) if isinstance(folder, str) else None

    @cached_property
    def installed(self) -> "Installed | None":
        """The plugin's folder and what it holds, unless it is missing or damaged."""
        if self.plugin_dir is None:
            return None
        try:
            return Installed(self.plugin_dir, *plugin_files.installed_command(self.plugin_dir))
        except InputError:
            return None


class Installed(NamedTuple):
    folder: str
    route: str
    command: list[str]
