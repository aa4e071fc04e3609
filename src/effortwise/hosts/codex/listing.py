"""What a Codex client says of its hooks and its models. Nothing here trusts a hook for a person."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import Any

from effortwise import __version__
from effortwise.hosts.codex import catalogue
from effortwise.hosts.codex.client import scratch_environment
from effortwise.support.errors import InputError

TIMEOUT_SECONDS = 30


def hooks(client: str, cwd: Path, environment: Mapping[str, str]) -> list[dict[str, Any]]:
    """The hooks that the client finds, each with its `key` and `currentHash`."""
    messages = (
        {
            "id": 0,
            "method": "initialize",
            "params": {"clientInfo": {"name": "effortwise", "version": __version__}},
        },
        {"method": "initialized"},
        {"id": 1, "method": "hooks/list", "params": {"cwds": [str(cwd)]}},
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [client, "app-server"], cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as server:
        assert server.stdin and server.stdout
        watchdog = Timer(TIMEOUT_SECONDS, server.terminate)
        watchdog.start()
        try:
            server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages).encode())
            server.stdin.flush()
            answer = next(one for one in map(json.loads, server.stdout) if one.get("id") == 1)
            return list(answer["result"]["data"][0]["hooks"])
        except (StopIteration, ValueError, LookupError) as error:
            raise InputError("did not list its hooks. Update Codex.", client) from error
        finally:
            watchdog.cancel()
            server.terminate()


def models(client: str) -> catalogue.Catalogue:
    """The models that the client ships with."""
    command = [client, "debug", "models", "--bundled"]
    try:
        with TemporaryDirectory(prefix="effortwise-", ignore_cleanup_errors=True) as home:
            Path(home, ".codex").mkdir()
            environment = scratch_environment(client, home, home)
            answer = subprocess.run(
                command, cwd=home, env=environment, input=b"", capture_output=True, timeout=TIMEOUT_SECONDS
            )
        return catalogue.parse(answer.stdout)
    except (OSError, subprocess.TimeoutExpired, ValueError, LookupError, TypeError) as error:
        raise InputError("did not list its models. Update Codex.", client) from error
