"""`effortwise init`"""

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from effortwise.cli.completion import complete_profile
from effortwise.cli.output import tell, terminal_width, warn
from effortwise.support.errors import InputError

if TYPE_CHECKING:
    from effortwise.app.setup import CodexInstallation, Installation
    from effortwise.config.layers import Config

HOSTS = {"claude": "Claude Code", "codex": "Codex"}
PROFILES = {
    "high": "only searching and collecting move to a cheaper model",
    "medium": "builds, and reviews that get verified, also run cheaper",
    "low": "as medium, with less effort for builds",
}


@click.command("init")
@click.option(
    "--profile",
    "--model-policy",
    metavar="high|medium|low",
    shell_complete=complete_profile,
    help="Save this profile.",
)
@click.option("--project", is_flag=True, help="Only for this project, and not for all of yours.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing. Keeps the policy, unless --profile is given.")
@click.option(
    "--host", type=click.Choice(HOSTS, case_sensitive=False), default="claude", help="Default: claude."
)
def command(profile: str | None, project: bool, yes: bool, host: str) -> None:
    """Apply the policy to Claude Code, or to Codex.

    Installs a plugin, so that plain `claude` gives each subagent its model and effort. Run it again to
    change or reset the policy, or after upgrading effortwise. `effortwise uninstall` undoes it.

    \b
    Example:
      effortwise init
      effortwise init --project --profile low --yes
      effortwise init --host codex
    """
    from effortwise.app import setup
    from effortwise.config.layers import profile_named

    cwd = os.getcwd()
    profile = None if profile is None else profile_named(profile)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError("there is no terminal to ask on. Run `effortwise init --yes` to ask nothing.")
        setup.check_settings(cwd, project=project, host=host)
        if host == "claude":
            _quote_history(cwd)
        profile = _wizard(cwd, setup.policy_file(cwd, project=project), profile, host, project=project)
    if host == "codex":
        _report_codex(setup.apply_to_codex(cwd, project=project, profile=profile))
        return
    done = setup.apply(cwd, project=project, profile=profile)
    if yes:
        _quote_history(cwd)
    _report(done)


def _quote_history(cwd: str) -> None:
    with suppress(Exception):  # only a courtesy; `audit` says what is wrong
        from effortwise.cli.init_quote import print_quote

        print_quote(cwd)


def _wizard(cwd: str, path: str, profile: str | None, host: str, *, project: bool) -> str | None:
    """The profile to save, if any. Nothing is written before the last answer."""
    from effortwise.config.layers import load
    from effortwise.config.saving import reset

    action = "change"
    if profile is None and os.path.exists(path):
        action = _ask_action(cwd, path)
    if profile is None and action == "change":
        config = load(cwd)
        profile = _ask_profile(config.policy.profile)
        if config.origins.get("profile") and not os.path.exists(path) and profile == config.policy.profile:
            profile = None  # a copy would hide the file that sets it
    scope = "in this project" if project else "in all your projects"
    click.confirm(f"Apply it to {HOSTS[host]} {scope}?", default=True, abort=True)
    if action == "reset":
        tell(f"The policy is reset. The old one is in {reset(path)}")
    click.echo()
    return profile


def _ask_action(cwd: str, path: str) -> str:
    from effortwise.config.layers import load

    actions = ["keep", "change", "reset"] if path.endswith(".toml") else ["keep", "change"]
    tell(f"You have a policy in {path}")
    try:
        click.echo(f"The profile in force is {load(cwd).policy.profile}.")
    except InputError as error:
        if error.path != path or "reset" not in actions:
            raise
        warn(str(error))
        click.confirm("Reset it, and keep a backup?", abort=True)
        return "reset"
    question = "Keep it, change the profile, or reset it" if "reset" in actions else "Keep or change it"
    return str(click.prompt(question, type=click.Choice(actions, case_sensitive=False), default="keep"))


def _ask_profile(default: str) -> str:
    tell("Choose how much subagents save. Work classed as judging is never moved down.", "")
    for name, meaning in PROFILES.items():
        click.echo(click.wrap_text(meaning, terminal_width() or 80, f"  {name:<8}", " " * 10))
    return str(click.prompt("\nProfile", type=click.Choice(PROFILES, case_sensitive=False), default=default))


def _report(done: "Installation") -> None:
    from effortwise.app.setup import HOOK_LIMITS

    route = done.route
    if route.name == "hook":
        how = f"a command hook, as {route.why}. {HOOK_LIMITS}"
    elif route.client:
        how = f"a mod, for {route.client}"
    else:
        how = f"a mod, unchecked, as {route.why}. Run `effortwise init` again once Claude Code works."
    lines = [
        _profile_line(done.config),
        f"Installed  {how}",
        f"Enabled in {done.settings_file}",
    ]
    tell(*lines)
    for warning in done.warnings:
        warn(warning)
    tell("", "Start a new `claude` session to use it. Check it with: effortwise doctor")


def _report_codex(done: "CodexInstallation") -> None:
    lines = [
        _profile_line(done.config),
        f"Models     {', '.join(f'{tier} {model}' for tier, model in done.tiers.items())}",
        f"Installed  a hook, in {done.hooks_file}",
        "Left alone forks of the whole history (Codex's default spawn), and pairs that a role file fixes",
    ]
    tell(*lines)
    for warning in done.warnings:
        warn(warning)
    tell("", "Codex runs the hook only once you trust it: start `codex` and review it under /hooks.")
    click.echo("Then check it with: effortwise doctor")


def _profile_line(config: "Config") -> str:
    origin = config.origins.get("profile")
    return f"Profile    {config.policy.profile}, {f'set in {origin}' if origin else 'the default'}"
