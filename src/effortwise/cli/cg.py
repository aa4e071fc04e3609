"""`effortwise cg`"""

import sys

import click

from effortwise.cli.glm import PASS_THROUGH, claude_arguments, client_and_service


@click.command("cg", context_settings=PASS_THROUGH)
@claude_arguments
def command(arguments: tuple[str, ...]) -> None:
    """Start a Claude leader with GLM teammates, in tmux.

    It takes the key and settings of `effortwise glm`. Ask the leader for teammates, and each opens in a
    pane of its own. Ordinary subagents stay on Claude.

    \b
    Example:
      tmux
      effortwise cg --model opus
    """
    from effortwise.hosts.glm.team import lead, require_tmux

    require_tmux()
    sys.exit(lead(*client_and_service(), arguments))
