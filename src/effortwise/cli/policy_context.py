"""What the commands that show the policy share."""

import os

import click

from effortwise.app.overview import stray_overrides
from effortwise.cli.completion import complete_profile
from effortwise.cli.output import warn
from effortwise.config.layers import Config, load
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.settings import table

NOT_APPLIED = "No session follows this policy yet. Apply it with: effortwise init"
profile_option = click.option(
    "--profile",
    metavar="high|medium|low",
    shell_complete=complete_profile,
    help="Try this profile instead of the one in force.",
)
classify_option = click.option(
    "--classify", is_flag=True, help="Ask the HTTP classifiers that you turned on. That can be billed."
)


def is_applied(host: HostContext) -> bool:
    """Whether `init` has put the policy into any host."""
    from effortwise.hosts.claude_code.plugin_files import PLUGIN_ID

    if table(host.settings, "enabledPlugins").get(PLUGIN_ID):
        return True
    from effortwise.hosts.codex.install import is_installed

    return is_installed()


def policy_here(profile: str | None = None) -> tuple[Config, HostContext]:
    """The current folder's policy and host. Warnings go to standard error."""
    config, host = load(os.getcwd(), profile=profile), HostContext(os.getcwd())
    for warning in (*config.warnings, *stray_overrides(config.policy, host)):
        warn(warning)
    return config, host
