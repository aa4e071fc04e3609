"""Starting pi in its RPC mode, and what it knows before a run."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from effortwise.hosts.driving.child import Child, ClientError, Json, asked, started
from effortwise.hosts.pi.models import Catalogue, Model

# Another extension could change files, or make requests that no meter sees.
COMMAND = ("pi", "--mode", "rpc", "--no-extensions", "--no-prompt-templates")
OLDEST_NODE = (22, 19)
INSTALL = "npm install -g @earendil-works/pi-coding-agent"


async def call(child: Child, command: str) -> Json:
    child.send(type=command)
    while (answer := await child.receive()).get("command") != command:
        pass
    if not answer.get("success"):
        raise ClientError(f"pi refused {command}: {answer.get('error')}. Update it: {INSTALL}")
    return dict(answer["data"])


def catalogue(folder: Path) -> Catalogue:
    if not shutil.which("pi"):
        raise ClientError(f"`pi` is not on PATH. Install it with Node 22.19 or later: {INSTALL}")
    _check_node()
    return asked("pi", lambda: _catalogue(folder))


def _check_node() -> None:
    if node := shutil.which("node"):  # pi's standalone build needs none
        said = subprocess.run([node, "--version"], capture_output=True, text=True, timeout=30).stdout.strip()
        version = tuple(map(int, re.findall(r"\d+", said)))
        if version and version < OLDEST_NODE and not _is_standalone():
            raise ClientError(
                f"pi needs Node 22.19 or later, and `node` is {said}. Put a newer one first on PATH "
                f"(nodejs.org and conda-forge have it), then run: {INSTALL}"
            )


def _is_standalone() -> bool:
    with open(str(shutil.which("pi")), "rb") as program:
        return b"\0" in program.read(64)


async def _catalogue(folder: Path) -> Catalogue:
    async with started([*COMMAND, "--no-session"], folder) as child:
        chosen = (await call(child, "get_state")).get("model") or {}
        listed = (await call(child, "get_available_models"))["models"]
        await child.part()
    available = [Model(model["provider"], model["id"]) for model in listed]
    if not available:
        raise ClientError("pi has no model that it can use. Run `pi` and log in with /login.")
    named = Model(chosen.get("provider", ""), chosen.get("id", ""))
    default = named if named in available else None
    # Where the person's provider has no credentials, pi itself moves on to another.
    agent = Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()
    own, used = _declared_provider(agent), (default or available[0]).provider
    return Catalogue(own if own and used != _declared_provider(folder / ".pi") else used, default, available)


def _declared_provider(folder: Path) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((folder / "settings.json").read_bytes())["defaultProvider"] or "")
    return None
