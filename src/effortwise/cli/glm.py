"""`effortwise glm`"""

import os
import sys
from typing import TYPE_CHECKING

import click

from effortwise.cli.output import warn
from effortwise.config.layers import load, user_file
from effortwise.config.schema import GLM, GLM_MODELS, Key
from effortwise.policy.glm import BASE_URL, FLASH, KEY_VARIABLE
from effortwise.support.text import printable

if TYPE_CHECKING:
    from effortwise.hosts.glm.environment import Service

PASS_THROUGH = {"ignore_unknown_options": True, "allow_interspersed_args": False}
claude_arguments = click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CLAUDE ARGS]...")


@click.command("glm", context_settings=PASS_THROUGH)
@claude_arguments
def command(arguments: tuple[str, ...]) -> None:
    """Start Claude Code on GLM.

    The key is read from GLM_API_KEY, or from the variable that you name the first time. It is never saved.

    \b
    Example:
      effortwise glm
      effortwise glm -p "Explain this repository"
    """
    from effortwise.hosts.glm.launch import start_session

    start_session(*client_and_service(), arguments)


def client_and_service() -> "tuple[str, Service]":
    from effortwise.config.saving import glm_is_set_up, save_glm
    from effortwise.hosts.glm.environment import service
    from effortwise.hosts.glm.launch import find_client, require_separation

    client = find_client()
    if sys.stdin.isatty() and sys.stdout.isatty() and not glm_is_set_up():
        save_glm(_ask_for_settings())
        click.echo(f"Saved in {printable(user_file())}")
    config = load(os.getcwd())
    for warning in config.warnings:
        warn(warning)
    glm = service(config, os.environ)
    require_separation(client)
    return client, glm


def _ask_for_settings() -> dict[str, object]:
    click.echo("Setting up GLM. Enter takes the default. The key itself is never asked for or saved.")
    base_url = _ask("API address", GLM.fields["base_url"], BASE_URL)
    variable = _ask("Name of the variable that holds the key", GLM.fields["key_variable"], KEY_VARIABLE)
    model = GLM_MODELS.fields["high"]
    high = _ask("Model in place of opus and fable", model, FLASH)
    medium = _ask("Model in place of sonnet", model, high)
    low = _ask("Model in place of haiku", model, medium)
    models = {"high": high, "medium": medium, "low": low, "fable": high}
    return {"base_url": base_url, "key_variable": variable, "models": models}


def _ask(question: str, key: Key, default: str) -> str:
    from effortwise.config.checking import Mistake, check

    while True:
        try:
            return str(check(click.prompt(question, default), key))
        except Mistake as mistake:
            warn(str(mistake))
