"""A Claude leader whose tmux teammates run on GLM.

The client starts each teammate with a command of our choice. That command asks this process for GLM's
variables, over a socket in a private folder. So the key is in no file, argument or tmux environment.
"""

import json
import os
import re
import shlex
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from effortwise.hosts.claude_code.settings import read_object, settings_files, table
from effortwise.hosts.glm import teammate
from effortwise.hosts.glm.environment import Service, belongs_to_glm, glm_variables, leader_environment
from effortwise.hosts.glm.launch import wait_for
from effortwise.support.errors import InputError

TEAMMATE_COMMAND = "CLAUDE_CODE_TEAMMATE_COMMAND"


def require_tmux() -> None:
    if not os.environ.get("TMUX"):
        raise InputError("teammates open as tmux panes. Start `tmux`, and run `effortwise cg` inside it.")


def lead(client: str, glm: Service, arguments: Sequence[str]) -> int:
    """Runs the leader to its end, and returns its exit code."""
    _require_claude_settings(glm, arguments)
    with _teammate_command({"client": client, "variables": glm_variables(glm)}) as command:
        team = {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1", TEAMMATE_COMMAND: command}
        environment = leader_environment(os.environ, glm) | team
        return wait_for([client, "--teammate-mode", "tmux", *arguments], environment)


def _require_claude_settings(glm: Service, arguments: Sequence[str]) -> None:
    """The leader obeys its settings, so GLM's address there would get a Claude login, or the reverse."""
    for place, settings in _leaders_settings(arguments):
        names = [
            f"env.{name}"
            for name, value in table(settings, "env").items()
            if name == TEAMMATE_COMMAND
            or (name.startswith("ANTHROPIC_") and belongs_to_glm(name, str(value), glm))
        ]
        if "apiKeyHelper" in settings:  # what it prints cannot be known without reading a credential
            helper = str(settings["apiKeyHelper"])
            names += ["apiKeyHelper"] if glm.key in helper or re.search(r"(?i)glm|z[._]?ai", helper) else []
        if names:
            cause = f"{names[0]} would stop the leader being on Claude and its teammates on GLM."
            raise InputError(f"{cause} Remove it, and run this again.", place)


def _leaders_settings(arguments: Sequence[str]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    account = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")
    yield account, {"env": table(read_object(account), "env")}
    yield from ((path, read_object(path)) for path in settings_files(os.getcwd()))
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--settings=") else [word])
    ]
    for flag, given in pairwise(words):
        if flag == "--settings":
            try:
                yield flag, table(json.loads(given))
            except ValueError:
                yield given, read_object(os.path.expanduser(given))


@contextmanager
def _teammate_command(launch: dict[str, object]) -> Iterator[str]:
    with TemporaryDirectory(prefix="effortwise-cg-") as folder, socket.socket(socket.AF_UNIX) as listener:
        with chdir(folder):  # a socket's whole path may be only about 100 bytes long
            listener.bind(teammate.SOCKET)
        listener.listen()
        Thread(target=_serve, args=(listener, json.dumps(launch).encode()), daemon=True).start()
        script = Path(folder, "teammate")
        start = shlex.join([sys.executable, "-P", "-m", teammate.__name__, folder])  # -P: not the project's
        script.write_text(f'#!/bin/sh\nexec {start} "$@"\n', encoding="utf-8")
        script.chmod(0o700)
        yield str(script)


def _serve(listener: socket.socket, answer: bytes) -> None:
    while listener.fileno() >= 0:
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(answer)
