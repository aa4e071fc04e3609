"""`effortwise schema`"""

import click

from effortwise.cli.output import print_json
from effortwise.config.json_schema import json_schema


@click.command("schema")
def command() -> None:
    """Print the policy file's JSON Schema, for editors.

    Save it beside effortwise.toml, and start that file with the line `#:schema ./effortwise.schema.json`.
    An editor that uses Taplo then completes and checks the keys.

    \b
    Example:
      effortwise schema > effortwise.schema.json
    """
    print_json(json_schema())
