"""`effortwise use`"""

import os

import click

from effortwise.cli.completion import complete_profile
from effortwise.cli.output import tell
from effortwise.cli.policy_context import NOT_APPLIED, is_applied
from effortwise.config.layers import profile_named
from effortwise.config.saving import profile_file, save_profile
from effortwise.hosts.claude_code.context import HostContext


@click.command("use")
@click.argument("profile", metavar="high|medium|low", shell_complete=complete_profile)
def command(profile: str) -> None:
    """Switch the profile, from the next spawn on.

    It is saved in the file that sets the profile now. If none does, it goes in the project's policy file,
    or else in yours.

    \b
    Example:
      effortwise use low
    """
    profile, path = profile_named(profile), profile_file(os.getcwd())
    save_profile(path, profile)
    tell(f"The profile is now {profile}, saved in {path}")
    if is_applied(HostContext(os.getcwd())):
        tell("Open sessions follow it from their next spawn. See the table with: effortwise profile")
    else:
        tell(NOT_APPLIED)
