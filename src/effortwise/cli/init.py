"""`effortwise init`"""

import click

from effortwise.hosts.claude_code import install, plugin_files
from effortwise.hosts.claude_code.settings import config_dir


@click.command("init")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
def command(yes: bool) -> None:
    """Apply the policy to Claude Code."""
    click.echo(f"Enabled in {install.install(config_dir(), plugin_files.default_folder())}")
