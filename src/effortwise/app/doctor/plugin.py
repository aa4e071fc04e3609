"""Checks of the installed plugin."""

import subprocess
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from effortwise.app.doctor.facts import Facts, Result, finding, ok, unknown
from effortwise.app.setup import HOOK_LIMITS
from effortwise.hosts.claude_code import obstacles, plugin_files
from effortwise.hosts.claude_code.client import scratch_environment
from effortwise.hosts.claude_code.plugin_files import PLUGIN_ID
from effortwise.hosts.claude_code.settings import read_object, settings_files, table

START_SECONDS = 10


def enabled(facts: Facts) -> Iterator[Result]:
    files = settings_files(facts.cwd)
    naming = [path for path in files if PLUGIN_ID in table(read_object(path), "enabledPlugins")]
    if not naming:
        yield finding("The plugin is not installed for this folder.", "Run `effortwise init`.")
    elif not facts.enabled:
        yield finding(f"The plugin is disabled in {naming[-1]}.", f'Set "{PLUGIN_ID}" to true there.')
    elif facts.installed is None:
        where = f" in {facts.plugin_dir}" if facts.plugin_dir else ""
        yield finding(f"The plugin's files{where} are missing or damaged.", _reinstall(facts))
    else:
        yield ok(f"Enabled in {naming[-1]}.")


def starts(facts: Facts) -> Iterator[Result]:
    if facts.installed is None:
        return
    command = facts.installed.command
    if failure := _failure_of(command):
        message = f"The plugin cannot start effortwise with the interpreter {command[0]}: {failure}."
        yield finding(message, f"Python or effortwise may have moved. {_reinstall(facts)}")
    else:
        yield ok(f"{command[0]} starts effortwise.")


def current(facts: Facts) -> Iterator[Result]:
    if facts.installed is None:
        return
    if plugin_files.outdated(facts.installed.folder, facts.installed.route):
        message = "The plugin is stale: it was edited, or written by another version or copy of effortwise."
        yield finding(message, _reinstall(facts))
    else:
        yield ok("The plugin is up to date.")


def suits_client(facts: Facts) -> Iterator[Result]:
    if facts.installed is None:
        return
    route, best = facts.installed.route, facts.best_route
    if best.client is None and not obstacles.installed_mod_blocked_by(facts.cwd):
        yield unknown(f"Your client is unchecked: {best.why}.", "Put `claude` on PATH and run doctor again.")
    elif route != best.name:
        needs_mod = best.name == "hook" and obstacles.rolled_out_by(facts.cwd)  # a rollout has no hook
        fix = "Update Claude Code." if needs_mod else _reinstall(facts)
        yield finding(f"The {route} is installed, but {best.why}.", fix)
    elif route == "mod":
        yield ok(f"{best.why}.")
    else:
        yield _hook_in_default_mode(facts)


def _hook_in_default_mode(facts: Facts) -> Result:
    message = f"The command hook is installed, as {facts.best_route.why}. {HOOK_LIMITS}"
    fix = 'Update Claude Code and run `effortwise init`, or set permissions.defaultMode to "default".'
    mode = table(facts.host.settings, "permissions").get("defaultMode")
    if mode is None:
        return unknown(f"{message} Your sessions may start in auto mode.", fix)
    if mode in ("auto", "plan"):
        return finding(f"{message} Your sessions start in {mode} mode.", fix)
    return ok(message)


def _reinstall(facts: Facts) -> str:
    if path := obstacles.rolled_out_by(facts.cwd):
        return f"Ask whoever manages {path} to run `effortwise rollout {facts.plugin_dir or 'FOLDER'}`."
    for_user = PLUGIN_ID in table(read_object(settings_files(facts.cwd)[0]), "enabledPlugins")
    return f"Run `effortwise init --yes{'' if for_user else ' --project'}`."


def _failure_of(command: list[str]) -> str | None:
    with TemporaryDirectory(prefix="effortwise-") as scratch:
        try:
            process = subprocess.run(
                command,
                env=scratch_environment(command[0], scratch, scratch),
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=START_SECONDS,
            )
        except OSError as error:
            return error.strerror
        except subprocess.TimeoutExpired:
            return f"it hung for {START_SECONDS} s"
    if process.returncode == 0:
        return None
    return process.stderr.strip().rpartition("\n")[2][:200] or f"it exited with {process.returncode}"
