"""Adding our hook to Codex, and taking it out again without a trace. Only the person can trust it.

Role files are no way in: Codex applies a role's pair over a call's own arguments, and to forks and deciders.
One hook in the user's folder serves every project, so no project's file names a folder of this machine.
"""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from typing import Any

import msgspec

from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.codex import catalogue, hooks_file
from effortwise.hosts.codex.hook_protocol import SPAWN_TOOLS
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically

_LAUNCHER = '''"""Starts effortwise for Codex. `effortwise init --host codex` writes this file."""

import sys

sys.path += {folders!a}

from effortwise.app import codex_hook

codex_hook.main(projects={projects!a})
'''


class Receipt(msgspec.Struct):
    """What is installed, and what it takes to undo it. It holds none of the person's settings."""

    version: int = 1
    everywhere: bool = False
    projects: list[str] = []
    files: dict[str, hooks_file.Blanks] = {}
    made_folders: list[str] = []

    @property
    def scope(self) -> list[str] | None:
        return None if self.everywhere else self.projects


def hooks_path(codex_home: str) -> str:
    return os.path.join(codex_home, "hooks.json")


def _own(name: str) -> str:
    return os.path.join(os.path.dirname(catalogue.saved_path()), name)


def entry() -> dict[str, Any]:
    """It names no policy and no version, so the person's trust in it lasts."""
    words = [plugin_files.interpreter(), "-I", "-c", plugin_files.RUN_FILE, _own("launch.py")]
    hook = {
        "type": "command",
        "command": subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words),
        "timeout": plugin_files.HOOK_TIMEOUT_SECONDS,
        "statusMessage": hooks_file.MARK,
    }
    return {"matcher": f"^({'|'.join(SPAWN_TOOLS)})$", "hooks": [hook]}


def install(codex_home: str, *, project: str | None = None, models: catalogue.Catalogue | None = None) -> str:
    """Returns the file that holds the hook. `models` are the client's, if it could be asked."""
    path, receipt = hooks_path(codex_home), read_receipt()
    before = hooks_file.read(path)
    if not hooks_file.ours(before):
        receipt.files[path] = hooks_file.blanks(before)
    receipt.files.setdefault(path, {})
    if not os.path.isdir(codex_home):
        receipt.made_folders.append(codex_home)
    receipt.everywhere |= project is None
    receipt.projects = sorted({*receipt.projects, *filter(None, [project])})
    _save(receipt)
    if models:
        write_atomically(catalogue.saved_path(), catalogue.dump(models))
    if (after := hooks_file.with_entry(before, entry())) != before:
        write_atomically(path, after)
    return path


def uninstall(codex_home: str, *, project: str | None = None) -> list[str]:
    """Undo one project's installation, or else all of them. Returns where it was taken from."""
    receipt = read_receipt()
    if project is not None:
        if project not in receipt.projects:
            return []
        receipt.projects.remove(project)
        if receipt.everywhere or receipt.projects:
            _save(receipt)
            return [project]
    with suppress(InputError):  # a broken file on no receipt is not ours to complain of
        if hooks_file.ours(hooks_file.read(hooks_path(codex_home))):
            receipt.files.setdefault(hooks_path(codex_home), {})
    texts = {path: hooks_file.read(path) for path in receipt.files}  # a broken one stops us before any write
    changed = [path for path, text in texts.items() if hooks_file.ours(text)]
    for path in changed:
        if (after := hooks_file.without_entry(texts[path] or "", receipt.files[path])) is None:
            os.unlink(os.path.realpath(path))
        else:
            write_atomically(path, after)
    for folder in receipt.made_folders:
        with suppress(OSError):  # it holds other files by now
            os.rmdir(folder)
    shutil.rmtree(_own(""), ignore_errors=True)
    return changed


def is_installed() -> bool:
    return os.path.isdir(_own(""))


def is_current(installed_entry: object) -> bool:
    return installed_entry == entry() and read_text(_own("launch.py")) == _launcher(read_receipt())


def read_receipt() -> Receipt:
    try:
        return msgspec.json.decode(read_text(_own("install.json")) or "{}", type=Receipt)
    except msgspec.DecodeError as error:
        raise InputError(f"damaged ({error}). Delete it and try again.", _own("install.json")) from error


def _launcher(receipt: Receipt) -> str:
    return _LAUNCHER.format(folders=plugin_files.hidden_folders(), projects=receipt.scope)


def _save(receipt: Receipt) -> None:
    write_atomically(_own("install.json"), json.dumps(msgspec.to_builtins(receipt), indent=2) + "\n")
    write_atomically(_own("launch.py"), _launcher(receipt))
