"""`effortwise rollout`"""

import os
import sys
from pathlib import Path

import click

from effortwise.cli.output import print_json, warn
from effortwise.support.errors import InputError
from effortwise.support.text import printable


@click.command("rollout")
@click.argument("folder", type=click.Path(file_okay=False))
@click.option(
    "--managed-mods-only", is_flag=True, help="Also keep the mods that people install from loading."
)
def command(*, folder: str, managed_mods_only: bool) -> None:
    """Prepare the plugin for everyone on a machine.

    Writes the plugin into FOLDER, and prints the JSON that turns it on in Claude Code's managed settings.
    The plugin runs this copy of effortwise, so install that where everyone can read it.

    \b
    Example:
      effortwise rollout /opt/effortwise/plugin > effortwise.json
    """
    from effortwise.hosts.claude_code import install, obstacles, plugin_files, settings

    path = Path(folder).absolute()
    if path.is_dir() and os.listdir(path) and not (path / plugin_files.HOOKS).is_file():
        raise InputError("holds other files. Name a new folder for the plugin.", folder)
    mask = os.umask(0o022)  # everyone reads the plugin, and only its owner changes it
    try:
        plugin_files.write(str(path), "mod")
    finally:
        os.umask(mask)
    managed = install.entries(str(path))
    if managed_mods_only:
        table, guard, options = obstacles.GUARD_OPTIONS
        managed[table] = {guard: {options: {"allowManagedModsOnly": True}}}
    print_json(managed)
    for needed in (path, Path(sys.executable), Path(sys.executable).resolve(), plugin_files.SOURCE):
        if closed := _closed_folder(needed):
            warn(f"Other people cannot open {closed}, but need {needed}. Install it in a shared place.")
    target = os.path.join(settings.drop_in_dir(), "effortwise.json")
    click.echo(printable(f"Wrote the plugin to {path}. Save the JSON as {target}"), err=True)


def _closed_folder(path: Path) -> Path | None:
    return next((one for one in path.parents if os.name == "posix" and not one.stat().st_mode & 0o001), None)
