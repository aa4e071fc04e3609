"""Printing for people and for programs."""

import json
import re
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

import click

from effortwise.support.text import printable

if TYPE_CHECKING:
    from rich.console import Console

_COMMAND = re.compile(r"`[^`]+`|(?<=: )effortwise .*")
_GLUE = "\0"  # never in printable text

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def console(*, stderr: bool = False) -> "Console":
    """A console that never reads markup or emoji codes out of a string. Style with `rich.text.Text`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def terminal_width(*, err: bool = False) -> int | None:
    """None for a pipe, whose lines stay whole."""
    return shutil.get_terminal_size().columns if (sys.stderr if err else sys.stdout).isatty() else None


def fitted(line: str, *, err: bool = False) -> str:
    """A printable line, broken between words on a terminal. A command or a path stays whole, to be copied."""
    line, width = printable(line), terminal_width(err=err)
    if not width or len(line) <= width:
        return line
    glued = _COMMAND.sub(lambda command: command[0].replace(" ", _GLUE), line)
    return textwrap.fill(glued, width, break_long_words=False, break_on_hyphens=False).replace(_GLUE, " ")


def tell(*lines: str, err: bool = False) -> None:
    click.echo("\n".join(fitted(line, err=err) for line in lines), err=err)


def warn(message: str) -> None:
    label, _, rest = fitted(f"warning: {message}", err=True).partition(":")
    click.echo(click.style(f"{label}:", fg="yellow") + rest, err=True)
