"""Claude Code's own records of the marketplaces and plugins that it has met."""

import json
import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from effortwise.hosts.claude_code import json_edit
from effortwise.hosts.claude_code.plugin_files import NAME, PLUGIN_ID
from effortwise.hosts.claude_code.settings import read_object, table
from effortwise.support.errors import InputError
from effortwise.support.files import write_atomically

MARKETPLACES = "known_marketplaces.json"


def register(config_dir: str, marketplace: dict[str, Any]) -> None:
    """Record our marketplace as `claude plugin marketplace add` does.

    In a folder that is not yet trusted, the client takes no new marketplace from the project's settings.
    """
    path = Path(config_dir, "plugins", MARKETPLACES)
    text = json_edit.read(path) or ""
    folder = marketplace["source"]["path"]
    if registered_folder(config_dir) != folder:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        entry = json.dumps({**marketplace, "installLocation": folder, "lastUpdated": now})
        write_atomically(path, json_edit.put(text if "{" in text else "{}", (NAME,), entry))


def registered_folder(config_dir: str) -> str | None:
    known = read_object(os.path.join(config_dir, "plugins", MARKETPLACES))
    return table(known, NAME, "source").get("path")


def clear(config_dir: str) -> None:
    """Remove what was recorded about our plugin, and nothing else."""
    plugins = Path(config_dir, "plugins")
    for name, entry in {MARKETPLACES: (NAME,), "installed_plugins.json": ("plugins", PLUGIN_ID)}.items():
        with suppress(InputError):  # a broken file of the client's is the client's to repair
            _remove_entry(plugins / name, entry)
    for folder in (plugins / "cache" / NAME, plugins / "data" / f"{NAME}-{NAME}"):
        shutil.rmtree(folder, ignore_errors=True)
    for store in plugins.glob(f"store/{NAME}_{NAME}-*.json"):
        store.unlink()


def _remove_entry(path: Path, entry: tuple[str, ...]) -> None:
    text = json_edit.read(path) or ""
    rest = json_edit.remove(text, *entry)
    if rest == text:
        return
    if json_edit.source(rest) != "{}":
        write_atomically(path, rest)
        return
    path.unlink()
    with suppress(OSError):  # it holds other files
        path.parent.rmdir()
