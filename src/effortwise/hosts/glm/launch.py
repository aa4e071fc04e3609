"""Starting the client on GLM."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

from effortwise.hosts.claude_code.client import version
from effortwise.hosts.claude_code.settings import read_object, settings_files, table
from effortwise.hosts.glm.environment import PROVIDER_VARIABLES, Service, glm_variables, without_provider
from effortwise.policy.glm import reasoning
from effortwise.policy.vocabulary import family
from effortwise.support.errors import InputError

TESTED_CLIENT = (2, 1, 358)


def find_client() -> str:
    if client := shutil.which("claude"):
        return os.path.abspath(client)
    raise InputError("there is no `claude` on your PATH. Install Claude Code, and run this again.")


def require_separation(client: str) -> None:
    """An older client is not known to ignore the providers and credentials that settings name."""
    for path in settings_files(os.getcwd()):
        settings = read_object(path)
        names = [name for name in table(settings, "env") if name.startswith(PROVIDER_VARIABLES)]
        if names := names or (["apiKeyHelper"] if settings.get("apiKeyHelper") else []):
            if version(client) >= TESTED_CLIENT:
                return
            cause = f"sets {names[0]}, which this version of Claude Code may use on GLM."
            raise InputError(f"{cause} Run `claude update`, or remove it.", path)


def start_session(client: str, glm: Service, arguments: Sequence[str]) -> NoReturn:
    level, arguments = for_glm(arguments, glm.models["opus"])
    variables = glm_variables(glm) | {"Z_AI_API_KEY": glm.key, "ANTHROPIC_REASONING_EFFORT": level}
    # A teammate in a pane would be given GLM's address, and find a Claude login there in place of the key.
    _, arguments = take("--teammate-mode", arguments)
    become([client, "--teammate-mode", "in-process", *arguments], variables)


def for_glm(arguments: Sequence[str], high_model: str) -> tuple[str, list[str]]:
    """The main thread's level, and the arguments with that level and with a Claude model as its slot."""
    effort, rest = take("--effort", arguments)
    model, rest = take("--model", rest)
    agent = take("--agent-type", rest)[0] or take("--agent", rest)[0]
    level, _ = reasoning(agent, effort and effort.lower(), high_model)
    if model and "claude" in model.lower():
        model = family(model) or model
    return level, ["--effort", level, *(["--model", model] if model else []), *rest]


def become(command: Sequence[str], variables: Mapping[str, str]) -> NoReturn:
    """Hands this process over to a client whose only provider is the one in `variables`."""
    environment = without_provider(os.environ) | dict(variables)
    try:
        if os.name == "nt":  # its exec would give the console back to the shell
            sys.exit(wait_for(command, environment))
        os.execve(command[0], list(command), environment)
    except OSError as error:
        raise InputError(f"cannot be run: {error.strerror}. Reinstall Claude Code.", command[0]) from error


def wait_for(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Runs the client in the foreground, and outlives it so that the caller can clean up."""
    with subprocess.Popen(command, env=environment) as client:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends the client its own
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            signal.signal(number, lambda received, _: client.send_signal(received))
        code = client.wait()
    return code if code >= 0 else 128 - code


def take(option: str, arguments: Sequence[str]) -> tuple[str | None, list[str]]:
    """An option's last value, and the other arguments."""
    value, rest, words = None, list[str](), iter(arguments)
    for word in words:
        name, equals, attached = word.partition("=")
        if word == "--":
            rest += [word, *words]
        elif name == option:
            value = attached if equals else next(words, None)
        else:
            rest.append(word)
    return value, rest
