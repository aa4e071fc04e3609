"""Turning the plugin on in Claude Code's settings, and taking it out again without a trace.

The user's and every project's settings name the same plugin in the same folder, so the client loads it
once, and one route is in force.
"""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from effortwise.hosts.claude_code import client_records, json_edit, plugin_files
from effortwise.hosts.claude_code.plugin_files import NAME, PLUGIN_ID
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically

OUR_KEYS = {"extraKnownMarketplaces": NAME, "enabledPlugins": PLUGIN_ID}
RECEIPTS = "installs.json"


class Receipt(msgspec.Struct):
    """What it takes to undo one installation. It holds none of the person's settings."""

    config_dir: str
    # How the whole file ("") and each table were written, if they were empty. None: there was none.
    blanks: dict[str, str | None] = {}
    made_folder: bool = False


class Receipts(msgspec.Struct):
    version: int = 1
    installs: dict[str, Receipt] = {}  # by settings file


def settings_file(config_dir: str, project: str | None = None) -> str:
    """A project gets its local file, as the people who share the project may not have the plugin."""
    path = Path(project, ".claude", "settings.local.json") if project else Path(config_dir, "settings.json")
    return os.path.abspath(path)


def install(config_dir: str, plugin_dir: str, *, project: str | None = None, route: str = "mod") -> str:
    """Write the plugin into `plugin_dir` and enable it. Returns the settings file that does so."""
    path = settings_file(config_dir, project)
    before = read_settings_text(path)
    receipts = _read_receipts(plugin_dir)
    if path not in receipts.installs or not _mentions_us(before):
        made_folder = not os.path.isdir(os.path.dirname(path))
        receipts.installs[path] = Receipt(os.path.abspath(config_dir), _blanks(before), made_folder)
    wanted = entries(plugin_dir)
    if project:  # so that no file of the project names a folder of this machine
        client_records.register(config_dir, wanted.pop("extraKnownMarketplaces")[NAME])
    plugin_files.write(plugin_dir, route)
    _write_receipts(plugin_dir, receipts)
    if (after := _enabled(before, wanted)) != before:
        write_atomically(path, after)
    return path


def entries(plugin_dir: str) -> dict[str, Any]:
    """The settings that turn the plugin on."""
    source = {"source": "directory", "path": os.path.abspath(plugin_dir)}
    return {"extraKnownMarketplaces": {NAME: {"source": source}}, "enabledPlugins": {PLUGIN_ID: True}}


def uninstall(config_dir: str, plugin_dir: str, *, project: str | None = None) -> list[str]:
    """Undo one project's installation, or else all of them. Returns the settings files that changed."""
    receipts = _read_receipts(plugin_dir)
    asked = settings_file(config_dir, project)
    chosen = {asked: Receipt(config_dir)} | {
        path: receipt for path, receipt in receipts.installs.items() if project is None or path == asked
    }
    texts = {path: read_settings_text(path) for path in chosen}  # a broken one stops us before any write
    changed = []
    for path, text in texts.items():
        if text is not None and _mentions_us(text):
            _restore(path, _disabled(text, chosen[path].blanks), chosen[path].made_folder)
            changed.append(path)
        receipts.installs.pop(path, None)
    if receipts.installs:
        _write_receipts(plugin_dir, receipts)
    else:
        for folder in {receipt.config_dir for receipt in chosen.values()}:
            client_records.clear(folder)
        _remove_plugin(plugin_dir)
    return changed


def read_settings_text(path: str) -> str | None:
    """A settings file's exact text, once it is known to be safe to edit."""
    return json_edit.read(path, tables=OUR_KEYS)


def _is_empty(text: str | None) -> bool:
    return not (text or "").strip("\ufeff \t\r\n{}")


def _mentions_us(text: str | None) -> bool:
    return any(json_edit.source(text or "", *path) for path in OUR_KEYS.items())


def _blanks(text: str | None) -> dict[str, str | None]:
    if text is None or _is_empty(text):
        return {"": text, **dict.fromkeys(OUR_KEYS)}
    tables = {table: json_edit.source(text, table) for table in OUR_KEYS}
    return {table: written for table, written in tables.items() if _is_empty(written)}


def _enabled(text: str | None, wanted: dict[str, Any]) -> str:
    if text is None or _is_empty(text):
        text = "{}\n"
    for table, entry in wanted.items():
        [(key, value)] = entry.items()
        if json_edit.source(text, table) is None:
            text = json_edit.put(text, (table,), "{}")
        if json.loads(json_edit.source(text, table, key) or "null") != value:
            text = json_edit.put(text, (table, key), json.dumps(value))
    return text


def _disabled(text: str, blanks: dict[str, str | None]) -> str | None:
    for table, key in OUR_KEYS.items():
        text = json_edit.remove(text, table, key)
        if table in blanks and json_edit.source(text, table) == "{}":
            written = blanks[table]
            text = json_edit.put(text, (table,), written) if written else json_edit.remove(text, table)
    return blanks[""] if "" in blanks and _is_empty(text) else text


def _restore(path: str, text: str | None, made_folder: bool) -> None:
    if text is not None:
        write_atomically(path, text)
        return
    os.unlink(os.path.realpath(path))
    if made_folder:
        with suppress(OSError):  # it holds other files by now
            os.rmdir(os.path.dirname(path))


def _remove_plugin(plugin_dir: str) -> None:
    for name in (NAME, ".claude-plugin"):
        shutil.rmtree(Path(plugin_dir, name), ignore_errors=True)
    Path(plugin_dir, RECEIPTS).unlink(missing_ok=True)
    with suppress(OSError):
        os.rmdir(plugin_dir)


def _read_receipts(plugin_dir: str) -> Receipts:
    path = Path(plugin_dir, RECEIPTS)
    try:
        return msgspec.json.decode(read_text(path) or "{}", type=Receipts)
    except msgspec.DecodeError as error:
        raise InputError(f"damaged ({error}). Delete it and try again.", path) from error


def _write_receipts(plugin_dir: str, receipts: Receipts) -> None:
    write_atomically(Path(plugin_dir, RECEIPTS), json.dumps(msgspec.to_builtins(receipts), indent=2) + "\n")
