"""Printing for people and for programs."""

import json
from typing import TYPE_CHECKING

import click

from effortwise.support.text import printable

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def console(*, stderr: bool = False) -> "Console":
    """A console that never reads markup or emoji codes out of a string. Style with `rich.text.Text`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def warn(message: str) -> None:
    click.echo(f"{click.style('warning:', fg='yellow')} {printable(message)}", err=True)
