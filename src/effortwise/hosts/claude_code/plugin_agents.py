"""Where the enabled plugins keep their agent files."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from effortwise.hosts.claude_code.settings import config_dir, project_folders, strings, table

ReadObject = Callable[[str], Mapping[str, Any]]


def plugin_agent_paths(
    project: str, settings: Mapping[str, Any], read: ReadObject
) -> Iterator[tuple[str, str]]:
    """A plugin's name with each of its agent folders and files. `read` reads a JSON file."""
    for plugin_id, enabled in table(settings, "enabledPlugins").items():
        if not enabled:
            continue
        name, _, market = plugin_id.rpartition("@")
        folder, entry = plugin_listing(name, market, project, settings, read)
        root = folder or installed_folder(plugin_id, project, read)
        if root is None:
            continue
        manifest = read(os.path.join(root, ".claude-plugin", "plugin.json"))
        for path in _listed_agents(manifest) + _listed_agents(entry) or ["agents"]:
            yield str(manifest.get("name") or name), os.path.normpath(os.path.join(root, path))


def _listed_agents(manifest: Mapping[str, Any]) -> list[str]:
    agents = manifest.get("agents")
    return [agents] if isinstance(agents, str) else strings(agents)


def plugin_listing(
    name: str, market: str, project: str, settings: Mapping[str, Any], read: ReadObject
) -> tuple[str | None, Mapping[str, Any]]:
    """The plugin's folder, if a directory marketplace serves it in place, and its entry there."""
    known = table(read(os.path.join(config_dir(), "plugins", "known_marketplaces.json")), market)
    source = table(settings, "extraKnownMarketplaces", market, "source") or table(known, "source")
    in_place = source.get("source") == "directory"
    location = source.get("path") if in_place else known.get("installLocation")
    if not isinstance(location, str) or "\0" in location:
        return None, {}
    location = os.path.join(project, os.path.expanduser(location))
    entries = read(os.path.join(location, ".claude-plugin", "marketplace.json")).get("plugins")
    for entry in map(table, entries if isinstance(entries, list) else ()):
        if entry.get("name") == name:
            served = in_place and isinstance(entry.get("source"), str)
            return (os.path.join(location, entry["source"]) if served else None), entry
    return None, {}


def installed_folder(plugin_id: str, project: str, read: ReadObject) -> str | None:
    """The copy installed for this project, else the one for every project, else any."""
    installed = read(os.path.join(config_dir(), "plugins", "installed_plugins.json"))
    listed = table(installed, "plugins").get(plugin_id)
    copies = [table(copy) for copy in (listed if isinstance(listed, list) else [listed])]
    if len(copies) > 1:
        here = project_folders(project)
        copies.sort(key=lambda copy: (copy.get("projectPath") not in here, "projectPath" in copy))
    return next(iter(strings([copy.get("installPath") for copy in copies])), None)
