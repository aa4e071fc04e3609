"""Claude Code's settings files, merged as the client merges them."""

import json
import os
import sys
import time
from collections.abc import Mapping
from typing import Any

from effortwise.support.errors import InputError
from effortwise.support.files import read_text, stamp

MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
MAX_JSON_BYTES = 8 << 20
MAX_MERGED_DEPTH = 32
CLOCK_TICK_NS = 20_000_000


def config_dir() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")


def managed_dir() -> str:
    return MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")


def drop_in_dir() -> str:
    return os.path.join(managed_dir(), "managed-settings.d")


def project_folders(project: str) -> list[str]:
    """`project` and its parents, nearest first, up to the repository's root and short of the home folder."""
    folders: list[str] = []
    folder, home = os.path.abspath(project), os.path.abspath(os.path.expanduser("~"))
    while folder != home and folder not in folders:
        folders.append(folder)
        if _is_repository(folder):
            break
        folder = os.path.dirname(folder)
    return folders


def settings_files(project: str) -> list[str]:
    """User, project, local and managed settings, lowest precedence first. They need not exist."""
    return _personal_files(project) + _managed_files()


def read_settings(project: str) -> dict[str, Any]:
    personal, managed = _merged_files(_personal_files(project)), _merged_files(_managed_files())
    if "availableModels" in managed:  # nobody can add to an administrator's list
        personal.pop("availableModels", None)
    return _merged(personal, managed)


def read_object(path: str) -> dict[str, Any]:
    """One of the client's JSON files. Like the client, this takes a broken one as empty."""
    try:
        value = json.loads(read_text(path, MAX_JSON_BYTES) or "{}")
    except (InputError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def settled_stamp(path: str) -> object:
    """A stamp to compare later ones with. It matches none if a second change could share the first's time."""
    now = stamp(path)
    return object() if now and abs(time.time_ns() - now[0]) < CLOCK_TICK_NS else now


def table(value: object, *keys: str) -> Mapping[str, Any]:
    """The object that `keys` lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, Mapping) else {}


def strings(value: object) -> list[str]:
    """The strings in a JSON list."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list | tuple) else []


def _is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _personal_files(project: str) -> list[str]:
    project = os.path.abspath(project)
    roots = [folder for folder in project_folders(project)[-1:] if _is_repository(folder)]
    files = [
        os.path.join(config_dir(), "settings.json"),
        os.path.join(project, ".claude", "settings.json"),
        *(os.path.join(folder, ".claude", "settings.local.json") for folder in (project, *roots)),
    ]
    return list(dict.fromkeys(files))


def _managed_files() -> list[str]:
    try:
        names = sorted(os.listdir(drop_in_dir()))
    except OSError:
        names = []
    drop_ins = [name for name in names if name.endswith(".json") and not name.startswith(".")]
    main = os.path.join(managed_dir(), "managed-settings.json")
    return [main, *(os.path.join(drop_in_dir(), name) for name in drop_ins)]


def _merged_files(paths: list[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for path in paths:
        settings = _merged(settings, read_object(path))
    return settings


def _merged(lower: dict[str, Any], higher: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Objects merge, lists add up, and anything else is replaced."""
    result = dict(lower)
    for key, value in higher.items():
        below = lower.get(key)
        if isinstance(below, dict) and isinstance(value, dict) and depth < MAX_MERGED_DEPTH:
            value = _merged(below, value, depth + 1)
        elif isinstance(below, list) and isinstance(value, list):
            listed = set(strings(below))
            value = below + [item for item in value if not (isinstance(item, str) and item in listed)]
        result[key] = value
    return result
