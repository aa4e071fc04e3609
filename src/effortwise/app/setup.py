"""Installing and removing effortwise for a person or for one project."""

import os
from typing import NamedTuple

from effortwise.config import layers, locations, saving
from effortwise.hosts.claude_code import install, obstacles, plugin_files, routes
from effortwise.hosts.claude_code.settings import config_dir, settings_files
from effortwise.hosts.codex import catalogue, hooks_file, listing
from effortwise.hosts.codex import client as codex_client
from effortwise.hosts.codex import install as codex_install
from effortwise.support.errors import InputError
from effortwise.support.folders import data_folder, state_folder

HOOK_LIMITS = "It routes Agent calls only, and in auto and plan modes it only advises."


class Installation(NamedTuple):
    settings_file: str
    route: routes.Route
    config: layers.Config
    warnings: list[str]


class CodexInstallation(NamedTuple):
    hooks_file: str
    tiers: dict[str, str]
    config: layers.Config
    warnings: list[str]


class Removal(NamedTuple):
    changed: list[str]  # settings files
    policies: list[str]
    history: list[str]  # folders
    still_enabled: str | None  # by this settings file
    unhooked: list[str]  # Codex's hook files, or the project that its hook no longer serves


def policy_file(cwd: str, *, project: bool) -> str:
    """Where this scope's profile goes. A MoAI project keeps it in its llm.yaml."""
    if not project:
        return layers.user_file()
    own = os.path.join(layers.project_root(cwd), locations.PROJECT_FILE)
    in_force = saving.profile_file(cwd) if not os.path.exists(own) else own
    return own if in_force == layers.user_file() else in_force


def check_settings(cwd: str, *, project: bool, host: str = "claude") -> None:
    """Raises InputError if the settings cannot be edited, so that nothing is written before that shows."""
    if host == "codex":
        hooks_file.read(codex_install.hooks_path(codex_client.codex_home()))
    else:
        install.read_settings_text(install.settings_file(config_dir(), _project(cwd, project)))


def apply(cwd: str, *, project: bool, profile: str | None) -> Installation:
    """Install the plugin, and save `profile` if there is one."""
    check_settings(cwd, project=project)
    route = routes.choose(cwd)
    config, warnings = _save_profile(cwd, project, profile)
    settings = install.install(
        config_dir(), plugin_files.default_folder(), project=_project(cwd, project), route=route.name
    )
    return Installation(settings, route, config, warnings + _obstacles(cwd))


def apply_to_codex(cwd: str, *, project: bool, profile: str | None) -> CodexInstallation:
    """Install Codex's hook, and save `profile` if there is one."""
    check_settings(cwd, project=project, host="codex")
    config, warnings = _save_profile(cwd, project, profile)
    home, client, models = codex_client.codex_home(), codex_client.find(), None
    try:
        if client is None:
            raise InputError("there is no `codex` on PATH. Install it.")
        models = listing.models(client)
    except InputError as error:
        warnings.append(f"{error} Then run this again, so that its own list of models is used.")
    path = codex_install.install(home, project=_project(cwd, project), models=models)
    tiers = catalogue.tiers(config.values.get("codex", {}), catalogue.load(home))
    return CodexInstallation(path, tiers, config, warnings)


def _save_profile(cwd: str, project: bool, profile: str | None) -> tuple[layers.Config, list[str]]:
    config, path = layers.load(cwd), policy_file(cwd, project=project)
    if project and "profile" not in config.origins and not os.path.exists(path):
        profile = profile or config.policy.profile  # a file to share, which hides nobody's choice
    if profile:
        saving.save_profile(path, profile)
        config = layers.load(cwd)
    warnings = list(config.warnings)
    if profile and (origin := config.origins.get("profile")) != path:
        warnings.append(f"{profile} is saved in {path}, but in this folder {origin} sets the profile.")
    return config, warnings


def remove(cwd: str, *, project: bool, host: str | None = None) -> Removal:
    """From one host, or else from all."""
    changed = _remove_plugin(cwd, project) if host != "codex" else []
    home = codex_client.codex_home()
    unhooked = codex_install.uninstall(home, project=_project(cwd, project)) if host != "claude" else []
    return Removal(
        changed,
        [path for path in (layers.user_file(), *locations.project_files(cwd)) if os.path.isfile(path)],
        [path for path in (data_folder(), state_folder()) if _holds_history(path)],
        _enabled_by(cwd) if host != "codex" else None,
        unhooked,
    )


def _remove_plugin(cwd: str, project: bool) -> list[str]:
    plugin_dir = plugin_files.default_folder()
    changed = install.uninstall(config_dir(), plugin_dir, project=_project(cwd, project))
    if not project and _enabled_by(cwd):  # a project that was moved after `init` is on no receipt
        changed += install.uninstall(config_dir(), plugin_dir, project=layers.project_root(cwd))
    return changed


def _holds_history(folder: str) -> bool:
    """The data folder may hold only the plugin, which another scope still uses."""
    return os.path.isdir(folder) and any(
        os.path.join(folder, name) != plugin_files.default_folder() for name in os.listdir(folder)
    )


def _project(cwd: str, project: bool) -> str | None:
    return layers.project_root(cwd) if project else None


def _enabled_by(cwd: str) -> str | None:
    return obstacles.set_in(settings_files(cwd), "enabledPlugins", plugin_files.PLUGIN_ID)


def _obstacles(cwd: str) -> list[str]:
    found = [
        f"{name} in {path} turns off mods and hooks, so nothing is routed until it is removed."
        for name, path in obstacles.hooks_blocked_by(cwd).items()
    ]
    if not _enabled_by(cwd):
        found.append("the plugin is not enabled for this folder. `effortwise doctor` says why.")
    return found
