"""The folder that Claude Code loads: a directory marketplace that holds our one plugin."""

import hashlib
import json
import os
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from effortwise import __version__
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically
from effortwise.support.folders import data_folder

NAME = "effortwise"  # of the marketplace and of the plugin
PLUGIN_ID = f"{NAME}@{NAME}"
SOURCE = Path(__file__).with_name("plugin")
DESCRIPTION = "The right model and reasoning effort for each subagent and workflow agent"
HOOKS = f"{NAME}/hooks/hooks.json"
COMMAND = f"{NAME}/hooks/command.js"
ENGINE_IS = "export const ENGINE = "
# `python missing.py` exits with 2, which would block the spawn. This exits with 1.
RUN_FILE = "import sys; exec(open(sys.argv[1], 'rb').read())"
HOOK_TIMEOUT_SECONDS = 5


def default_folder() -> str:
    return os.path.join(data_folder(), "claude-code")


def contents(plugin_dir: str, route: str) -> dict[str, str]:
    """Every file's text by its path within `plugin_dir`. `route` is "mod" or "hook"."""
    launcher = Path(plugin_dir, NAME, "launch.py").absolute().as_posix()
    files = {
        f"{NAME}/README.md": _source("README.md"),
        f"{NAME}/launch.py": _source("launch.py").replace("= []", f"= {hidden_folders()!a}", 1),
        **(_mod_files(launcher) if route == "mod" else _hook_files(launcher)),
    }
    # The client may keep a copy for each version, so the version changes whenever a file does.
    digest = hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:8]
    about = {"name": NAME, "description": DESCRIPTION}
    files[f"{NAME}/.claude-plugin/plugin.json"] = _json(
        {**about, "version": f"{__version__}+{digest}", "author": {"name": NAME}, "license": "MIT"}
    )
    files[".claude-plugin/marketplace.json"] = _json(
        {**about, "owner": {"name": NAME}, "plugins": [{**about, "source": f"./{NAME}"}]}
    )
    return files


def write(plugin_dir: str, route: str) -> None:
    files = contents(plugin_dir, route)
    for name, text in files.items():
        write_atomically(Path(plugin_dir, name), text)
    for path in Path(plugin_dir, HOOKS).parent.glob("*.js"):
        if path.relative_to(plugin_dir).as_posix() not in files:
            path.unlink()


def outdated(plugin_dir: str, route: str) -> list[str]:
    """The files that `write` would change."""
    files = contents(plugin_dir, route)
    return [name for name, text in files.items() if read_text(Path(plugin_dir, name)) != text]


def installed_command(plugin_dir: str) -> tuple[str, list[str]]:
    """The route that is installed, and the command with which the client starts our Python."""
    try:
        hooks = json.loads(read_text(Path(plugin_dir, HOOKS)) or "")
        if "modules" in hooks:
            script = read_text(Path(plugin_dir, COMMAND)) or ""
            return "mod", list(json.loads(script.removeprefix(ENGINE_IS)))
        hook = hooks["hooks"]["PreToolUse"][0]["hooks"][0]
        return "hook", [hook["command"], *hook["args"]]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError("the plugin's files are missing or damaged.", plugin_dir) from error


def _mod_files(launcher: str) -> dict[str, str]:
    return {
        **{f"{NAME}/hooks/{path.name}": _source(path.name) for path in SOURCE.glob("*.js")},
        COMMAND: f"{ENGINE_IS}{json.dumps([interpreter(), '-I', launcher, 'engine'])}\n",
        HOOKS: _json({"modules": ["./mod.js"]}),
    }


def _hook_files(launcher: str) -> dict[str, str]:
    # With `args` no shell reads the command, so spaces, quotes and Git Bash cannot break it.
    hook = {
        "type": "command",
        "command": interpreter(),
        "args": ["-I", "-c", RUN_FILE, launcher, "hook"],
        "timeout": HOOK_TIMEOUT_SECONDS,
    }
    return {HOOKS: _json({"hooks": {"PreToolUse": [{"matcher": "Agent|Task|Workflow", "hooks": [hook]}]}})}


def interpreter() -> str:
    """This interpreter by one name, whether it was started as `python` or as `python3`."""
    started = Path(sys.executable)  # not resolved: a venv's interpreter is a link out of the venv
    plain = started.with_name("python3")
    return (plain if plain.exists() and plain.samefile(started) else started).as_posix()


def hidden_folders() -> list[str]:
    """Where effortwise and its libraries are, if that is not the interpreter's own site-packages."""
    specs = map(find_spec, ("effortwise", "msgspec", "yaml", "tomlkit"))
    folders = dict.fromkeys(str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin)
    own = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    return [folder for folder in folders if folder not in own]


def _source(name: str) -> str:
    return (SOURCE / name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
