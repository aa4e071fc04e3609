"""The command group, and the one place where errors become messages and exit codes."""

import atexit
import gc
import io
import sys
from importlib import import_module

import click

from effortwise import __version__
from effortwise.support.errors import InputError
from effortwise.support.text import printable

# In the order of `--help`. Each is the `command` of the module with its name, imported only when it is used.
COMMANDS = (
    "audit",
    "init",
    "run",
    "demo",
    "lint",
    "quota",
    "profile",
    "use",
    "explain",
    "decide",
    "doctor",
    "frontier",
    "uninstall",
    "rollout",
    "classifier",
    "glm",
    "cg",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"effortwise.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="effortwise")
def effortwise() -> None:
    """Give each job of a coding agent the right model and reasoning effort.

    \b
    Example:
      effortwise audit   see what your agents have cost
      effortwise demo    see it work, with no account
      effortwise init    apply it to Claude Code
    """


def main() -> None:
    # Most commands are over in a moment, and would spend a tenth of it looking for garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot hold every name
    try:
        effortwise(prog_name="effortwise")
    except InputError as error:
        click.echo("\n".join(map(printable, f"effortwise: {error}".split("\n"))), err=True)
        sys.exit(2)
