"""The command group, and the one place where errors become messages and exit codes."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from effortwise import __version__
from effortwise.support.errors import InputError, suggestion
from effortwise.support.folders import state_folder
from effortwise.support.text import printable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

BAD_INPUT, CRASHED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141

# Each is the `command` of the module with its name. The summaries are here so that `--help` imports none.
SECTIONS = {
    "Start here": {
        "audit": "Show what ran, what it cost and what to change.",
        "init": "Apply the policy to Claude Code, or to Codex.",
        "run": "Run a plan, act and check loop under a cost cap.",
        "demo": "See it work, with no account.",
    },
    "See and adjust": {
        "profile": "Show the model and effort that each job gets.",
        "use": "Switch the profile, from the next spawn on.",
        "explain": "Show one job's model and effort, and why.",
        "lint": "Check workflow, agent, .loop and policy files.",
        "quota": "Show quota windows, forecast and pressure.",
        "frontier": "Show which pairs and ladders are worth their cost.",
        "doctor": "Check that the policy really reaches the API.",
        "uninstall": "Take effortwise out of Claude Code and Codex.",
    },
    "Optional": {
        "completion": "Set up Tab completion in your shell.",
        "schema": "Print the policy file's JSON Schema, for editors.",
        "decide": "Decide for programs: a job in, a decision out.",
        "rollout": "Prepare the plugin for everyone on a machine.",
        "classifier": "Let a model judge each job's tier and effort.",
        "glm": "Start Claude Code on GLM.",
        "cg": "Start a Claude leader with GLM teammates, in tmux.",
    },
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}
# What other tools call the same thing.
GUESSES = {"install": "init", "setup": "init", "status": "doctor", "help": "--help", "version": "--version"}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"effortwise.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not ctx.resilient_parsing:
            advice = suggestion(GUESSES.get(name, name), [GUESSES[name]] if name in GUESSES else COMMANDS)
            ctx.fail(f'No such command "{printable(name, 60)}". {advice}')
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        names = [
            CompletionItem(name, help=COMMANDS[name]) for name in COMMANDS if name.startswith(incomplete)
        ]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR"):
            ctx.color = False  # every `click.echo` below then drops its styles
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means a finding
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(PIPE_CLOSED)


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="For a command's options: effortwise COMMAND --help",
)
@click.version_option(__version__, prog_name="effortwise")
def effortwise() -> None:
    """Give each job of a coding agent the right model and reasoning effort.

    \b
    Example:
      effortwise audit --since 7d
      effortwise init
    """


def main() -> None:
    # Most commands are over in a moment, and would spend a tenth of it looking for garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot hold every name
    sys.exit(exit_code_of(sys.argv[1:]))


def exit_code_of(arguments: list[str]) -> int:
    try:
        return effortwise(arguments, prog_name="effortwise", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        _complain(str(error))
        return BAD_INPUT
    except click.Abort as stop:
        _complain("stopped.")
        return INTERRUPTED if isinstance(stop.__context__, KeyboardInterrupt) else 1
    except Exception as error:
        if isinstance(error, FileNotFoundError) and _folder_is_gone():
            _complain("the current folder no longer exists. Change to another one.")
            return BAD_INPUT
        _complain(f"unexpected {type(error).__name__}: {printable(str(error), 200)}\n{_save_traceback()}")
        return CRASHED


def _folder_is_gone() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False


def _save_traceback() -> str:
    """Returns where to find it, or the traceback itself if it cannot be saved."""
    import traceback

    from effortwise.support.files import write_atomically

    path = os.path.join(state_folder(), "last-error.log")
    report = f"effortwise {__version__}, Python {sys.version}, {sys.platform}\n{traceback.format_exc()}"
    try:
        write_atomically(path, report)
    except (InputError, OSError, UnicodeError):
        return report
    return f"Try again. If it stays, report it with the details in {path}"


def _complain(message: str) -> None:
    from effortwise.cli.output import tell

    tell(*f"effortwise: {message}".split("\n"), err=True)
