"""A section of the settings files that several agent tools share, such as quota-pressure.json."""

import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from effortwise.support.errors import InputError
from effortwise.support.files import read_text
from effortwise.support.folders import xdg

LEGACY_FILE = "auto-effort.json"


class Section(NamedTuple):
    path: str
    values: dict[str, Any]


def scoped_files(name: str, project: str) -> list[str]:
    """Every file that may hold a section, from the lowest precedence to the highest."""
    folders = (
        os.path.join(xdg("XDG_CONFIG_HOME", ".config"), "agents"),
        os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or os.path.join("~", ".pi", "agent")),
        os.path.join(project, ".agents"),
        os.path.join(project, ".pi"),
    )
    return [os.path.join(folder, file) for folder in folders for file in (LEGACY_FILE, name)]


def read_sections(paths: Iterable[str], key: str) -> tuple[list[Section], list[str]]:
    """Each file's section, and a warning for each file that had to be passed over."""
    sections, warnings = [], []
    for path in paths:
        try:
            sections.append(Section(path, _section(path, key)))
        except InputError as error:
            warnings.append(f"{error} The file is ignored until this is fixed.")
    return sections, warnings


def _section(path: str, key: str) -> dict[str, Any]:
    try:
        # As floats, so that an integer of any length is a number or infinite.
        document = json.loads((read_text(path) or "").rstrip() or "{}", parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {error.msg}.", path, error.lineno) from error
    except RecursionError as error:
        raise InputError("nested too deeply.", path) from error
    if not isinstance(document, dict) or not isinstance(section := document.get(key, {}), dict):
        raise InputError(f'expected an object such as {{"{key}": {{...}}}}.', path)
    if key not in document and (near := [name for name in document if name.strip().lower() == key.lower()]):
        raise InputError(f'"{near[0]}" must be spelled "{key}".', path)
    return section
