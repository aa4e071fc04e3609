"""`effortwise uninstall`"""

import os

import click

from effortwise.cli.output import tell


@click.command("uninstall")
@click.option("--project", is_flag=True, help="Undo only this project's `init --project`.")
@click.option(
    "--host", type=click.Choice(["claude", "codex"], case_sensitive=False), help="Only from this host."
)
def command(project: bool, host: str | None) -> None:
    """Take effortwise out of Claude Code and Codex.

    Undoes every `init`, yours and your projects'. Your settings go back to what they were, apart from your
    own later edits. Your policy and history are kept.

    \b
    Example:
      effortwise uninstall
    """
    from effortwise.app import setup

    removal = setup.remove(os.getcwd(), project=project, host=host)
    lines = [f"Removed the plugin from {path}" for path in removal.changed]
    lines += [f"Removed Codex's hook from {path}" for path in removal.unhooked]
    lines = lines or [
        f"The {'hook' if host == 'codex' else 'plugin'} was not installed{' for this project' if project else ''}."
    ]
    lines += [f"Kept your policy: {path}" for path in removal.policies]
    lines += [f"Kept your history: {path}" for path in removal.history]
    if removal.still_enabled:
        lines.append(f"It is still enabled here by {removal.still_enabled}")
    elif removal.changed:
        lines.append("Restart any open Claude Code session. `effortwise init` brings the plugin back.")
    if removal.unhooked:
        lines.append("Restart any open Codex session. `effortwise init --host codex` brings the hook back.")
    tell(*lines)
