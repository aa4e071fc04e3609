"""`effortwise completion`"""

import os
import sys
from collections.abc import Callable, Iterable

import click

from effortwise.cli.output import tell
from effortwise.policy.vocabulary import PROFILES
from effortwise.support.errors import InputError

# The start-up file of each shell, and the line that loads click's completion there.
SHELLS = {
    "bash": ("~/.bashrc", 'eval "$(_EFFORTWISE_COMPLETE=bash_source effortwise)"'),
    "zsh": (  # a new zsh, as on macOS, has not started its completion system
        "~/.zshrc",
        "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }; "
        'eval "$(_EFFORTWISE_COMPLETE=zsh_source effortwise)"',
    ),
    "fish": ("~/.config/fish/config.fish", "_EFFORTWISE_COMPLETE=fish_source effortwise | source"),
}


def offering(words: Iterable[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completion for a value that is checked later, with a better message than click.Choice gives."""
    return lambda ctx, param, incomplete: [word for word in words if word.startswith(incomplete)]


complete_profile = offering(PROFILES)


@click.command("completion")
@click.argument("shell", required=False, type=click.Choice(SHELLS, case_sensitive=False))
def command(shell: str | None) -> None:
    """Set up Tab completion in your shell.

    Prints the line to add to the shell's start-up file. With no name, it goes by $SHELL. Bash must be 4.4
    or later.

    \b
    Example:
      effortwise completion bash >> ~/.bashrc
    """
    shell = shell or os.path.basename(os.environ.get("SHELL", ""))
    if shell not in SHELLS:
        raise InputError(f"name your shell ({', '.join(SHELLS)}), as in: effortwise completion bash")
    file, line = SHELLS[shell]
    click.echo(line)
    if sys.stdout.isatty():  # else it is on its way to that file, or to eval
        tell(f"Add this line to {file}. Then open a new shell.", err=True)
