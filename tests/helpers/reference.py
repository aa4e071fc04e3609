"""The generated files in docs/. To write them again: python tests/helpers/reference.py"""

import json
import sys
from pathlib import Path

import click

from effortwise.cli.main import SECTIONS, effortwise
from effortwise.config.json_schema import json_schema

DOCS = Path(__file__).parents[2] / "docs"
OPENING = """\
# Commands

<!-- Generated from the commands' help: python tests/helpers/reference.py -->

Most people need three: `audit`, `init` and `run`. Each section below is what `--help` prints.

| exit code | meaning |
|---|---|
| 0 | fine |
| 1 | a finding of `lint` or `doctor`, an unmet goal, or a question answered with no |
| 2 | bad usage or input |
| 3 | an unexpected error; its traceback is in `~/.local/state/effortwise/last-error.log` |
| 130 | stopped with Ctrl-C |
| 141 | the reader of the output, such as `head`, closed the pipe |

Output has no colour in a pipe, or when `NO_COLOR` is set.
"""


def help_of(name):
    root = click.Context(effortwise, info_name="effortwise", terminal_width=80, **effortwise.context_settings)
    command = effortwise.get_command(root, name)
    return command.get_help(click.Context(command, root, name))


def commands_page():
    parts = [OPENING]
    for title, commands in SECTIONS.items():
        parts += [f"## {title}\n", *(f"### {name}\n\n```text\n{help_of(name)}\n```\n" for name in commands)]
    return "\n".join(parts)


GENERATED = {
    "commands.md": commands_page,
    "effortwise.schema.json": lambda: json.dumps(json_schema(), indent=2) + "\n",
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else DOCS
    for name, text_of in GENERATED.items():
        (folder / name).write_text(text_of(), encoding="utf-8")
