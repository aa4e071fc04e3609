"""What in a person's Claude Code set-up keeps our plugin from running, or fights it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from effortwise.hosts.claude_code.context import SPAWN_TOOLS
from effortwise.hosts.claude_code.plugin_agents import installed_folder, plugin_listing
from effortwise.hosts.claude_code.plugin_files import PLUGIN_ID
from effortwise.hosts.claude_code.settings import managed_dir, read_object, settings_files, strings, table
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

GUARD_OPTIONS = ("pluginConfigs", "cc-plugin-sec-default@builtin", "options")
MAX_MODULE_BYTES = 16 << 20
_HOOKS_SPAWNS = re.compile(r"""\bon\(\s*["'`]agent\.spawn["'`]""")


class Rival(NamedTuple):
    """Something else that sees a spawn before it starts, and so may change it."""

    what: str
    path: str
    aimed: bool  # at spawns, and not at every tool


def managed_files(cwd: str) -> list[str]:
    return [path for path in settings_files(cwd) if path.startswith(managed_dir())]


def set_in(files: list[str], *keys: str) -> str | None:
    """The file whose value for a setting is in force, if that value turns something on."""
    for path in reversed(files):
        holder = table(read_object(path), *keys[:-1])
        if keys[-1] in holder:
            return path if holder[keys[-1]] else None
    return None


def mods_blocked_by(cwd: str) -> str | None:
    """The administrator's file that lets only the organisation's mods load. Command hooks still run."""
    return set_in(managed_files(cwd), *GUARD_OPTIONS, "allowManagedModsOnly")


def rolled_out_by(cwd: str) -> str | None:
    """The administrator's file that enables our plugin for everyone."""
    return set_in(managed_files(cwd), "enabledPlugins", PLUGIN_ID)


def installed_mod_blocked_by(cwd: str) -> str | None:
    """A plugin that managed settings enable is one of the organisation's, so its mod loads."""
    return None if rolled_out_by(cwd) else mods_blocked_by(cwd)


def hooks_blocked_by(cwd: str) -> dict[str, str]:
    """The settings that stop both mods and command hooks, each with its file."""
    found = {
        "disableAllHooks": set_in(settings_files(cwd), "disableAllHooks"),
        "allowManagedHooksOnly": set_in(managed_files(cwd), "allowManagedHooksOnly"),
    }
    return {name: path for name, path in found.items() if path}


def leaks_into_rehearsal(cwd: str) -> str | None:
    """An administrator's file that would bring a real endpoint, key or hook even into a scratch home."""
    for path in managed_files(cwd):
        settings = read_object(path)
        commands = any(settings.get(key) for key in ("hooks", "apiKeyHelper", "otelHeadersHelper"))
        plugins = any(on and name != PLUGIN_ID for name, on in table(settings, "enabledPlugins").items())
        variables = " ".join(table(settings, "env")).upper()
        if commands or plugins or re.search(r"BASE_URL|KEY|TOKEN|HEADERS|PROXY|OTEL|CODE_USE_", variables):
            return path
    return None


def rivals(cwd: str, settings: Mapping[str, Any]) -> Iterator[Rival]:
    for path in settings_files(cwd):
        yield from _hooks_on_spawns(read_object(path), "a PreToolUse hook", path)
    for plugin_id, enabled in table(settings, "enabledPlugins").items():
        if not enabled or plugin_id == PLUGIN_ID:
            continue
        name, _, market = plugin_id.rpartition("@")
        served, _ = plugin_listing(name, market, cwd, settings, read_object)
        if root := served or installed_folder(plugin_id, cwd, read_object):
            yield from _plugin_rivals(plugin_id, os.path.normpath(root))


def _plugin_rivals(plugin_id: str, root: str) -> Iterator[Rival]:
    what = f"a PreToolUse hook of the plugin {plugin_id}"
    manifest = os.path.join(root, ".claude-plugin", "plugin.json")
    declared = read_object(manifest).get("hooks")
    yield from _hooks_on_spawns({"hooks": table(declared, "hooks") or declared}, what, manifest)
    names = ["hooks/hooks.json", *strings(declared if isinstance(declared, list) else [declared])]
    for path in dict.fromkeys(os.path.normpath(os.path.join(root, name)) for name in names):
        hooks = read_object(path)
        yield from _hooks_on_spawns(hooks, what, path)
        modules = (Path(path).parent / module for module in strings(hooks.get("modules")))
        if any(map(_mod_hooks_spawns, modules)):
            yield Rival(f"the agent.spawn mod of the plugin {plugin_id}", path, aimed=True)


def _mod_hooks_spawns(module: Path) -> bool:
    """A module may leave the work to its neighbours, so they are read too."""
    for path in module.parent.glob("*.[jt]s*"):
        with suppress(InputError):
            if _HOOKS_SPAWNS.search(read_text(path, MAX_MODULE_BYTES) or ""):
                return True
    return False


def _hooks_on_spawns(holder: Mapping[str, Any], what: str, path: str) -> Iterator[Rival]:
    groups = table(holder, "hooks").get("PreToolUse")
    for group in map(table, groups if isinstance(groups, list) else ()):
        matcher = str(group.get("matcher") or "*")
        if group.get("hooks") and any(_matches(matcher, tool) for tool in SPAWN_TOOLS):
            yield Rival(f'{what} on "{matcher}"', path, aimed=not _matches(matcher, "AnyTool"))


def _matches(matcher: str, tool: str) -> bool:
    """A matcher is `*`, a list of names, or else a regular expression."""
    if re.fullmatch(r"[\w|, -]+", matcher):
        return tool in re.split(r"[|, ]+", matcher)
    try:
        return matcher == "*" or re.search(matcher, tool) is not None
    except re.error:
        return False
