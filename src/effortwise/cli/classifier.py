"""`effortwise classifier`"""

import os
import shutil
import sys
import textwrap

import click

from effortwise.classifiers.settings import Settings, settings_from
from effortwise.cli.output import json_option, print_json, warn
from effortwise.config.checking import Mistake, check
from effortwise.config.layers import load, user_file
from effortwise.config.saving import save_chain
from effortwise.config.schema import CLASSIFIER
from effortwise.support.errors import InputError
from effortwise.support.text import printable


@click.command("classifier")
@click.argument("names", metavar="[NAME... | off]", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Agree to what is sent, without being asked.")
@json_option
def command(names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Let a model judge each job's tier and effort.

    Off by default. A classifier is sent a job's task, and can be billed. Several are tried in the order
    given. With no name, this shows which are on.

    \b
    Names:
      session           your session's own small model
      systemone         TypeSafe System One; needs TYPESAFE_API_KEY
      openai-decisions  OpenAI Decisions; needs SYSTEM1_OPENAI_API_KEY

    \b
    Example:
      effortwise classifier systemone session
      effortwise classifier off
    """
    config = load(os.getcwd())
    for warning in config.warnings:
        warn(warning)
    settings = settings_from(config.values)
    if names:
        chain = _chain(names)
        settings = settings_from({"classifier": {**config.values.get("classifier", {}), "chain": chain}})
        if chain:
            _get_consent(settings, yes, as_json)
        save_chain(chain)
    if as_json:
        print_json(_as_dict(settings))
    else:
        _show(settings, saved=bool(names))
    for backend in settings.backends:
        if backend.lacks_key():
            warn(f"{backend.name} is passed over until you set {backend.key_variable}.")


def _chain(names: tuple[str, ...]) -> list[str]:
    words = " ".join(names).replace(",", " ").lower().split()
    if words == ["off"]:
        return []
    if "off" in words or not words:
        raise InputError('give either "off" or the names of classifiers.')
    try:
        return list(check(words, CLASSIFIER.fields["chain"]))
    except Mistake as mistake:
        raise InputError(f"the classifier {str(mistake).partition(': ')[2]}") from None


def _get_consent(settings: Settings, yes: bool, to_stderr: bool) -> None:
    _say(settings.disclosure(), to_stderr)
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError("nothing was changed. Add --yes to agree to that.")
    click.confirm("Turn it on?", abort=True, err=to_stderr)


def _as_dict(settings: Settings) -> dict[str, object]:
    return {
        "chain": [backend.name for backend in settings.backends],
        "timeout_ms": settings.deadline_ms(),
        "backends": [
            {**backend._asdict(), "lacks_key": backend.lacks_key()} for backend in settings.backends
        ],
    }


def _show(settings: Settings, saved: bool) -> None:
    if not settings.backends:
        _say("No classifier is on, so nothing is sent anywhere. See: effortwise classifier --help")
    else:
        _say(f"On: {', then '.join(backend.name for backend in settings.backends)}.")
        if not saved:
            _say(settings.disclosure())
        _say("To stop: effortwise classifier off")
    if saved:
        click.echo(f"Saved in {printable(user_file())}")


def _say(text: str, to_stderr: bool = False) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    lines = textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False)
    click.echo(lines, err=to_stderr)
