"""What the commands that show the policy share."""

import os

import click

from effortwise.app.overview import stray_overrides
from effortwise.cli.output import warn
from effortwise.config.layers import Config, load
from effortwise.hosts.claude_code.context import HostContext

profile_option = click.option(
    "--profile", metavar="high|medium|low", help="Try this profile instead of the one in force."
)
classify_option = click.option(
    "--classify", is_flag=True, help="Ask the HTTP classifiers that you turned on. That can be billed."
)


def policy_here(profile: str | None = None) -> tuple[Config, HostContext]:
    """The current folder's policy and host. Warnings go to standard error."""
    config, host = load(os.getcwd(), profile=profile), HostContext(os.getcwd())
    for warning in (*config.warnings, *stray_overrides(config.policy, host)):
        warn(warning)
    return config, host
