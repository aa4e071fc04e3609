"""Codex's app-server, which reports each request as it ends, and what it knows before a run."""

import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from effortwise.hosts.driving.child import Child, ClientError, Json, asked, started

INSTALL = "npm install -g @openai/codex"
# These make requests that the meter would not see, go on after the phase, or act outside the sandbox.
_OFF = (
    *("multi_agent", "multi_agent_v2", "memories", "goals", "image_generation"),
    *("apps", "plugins", "browser_use", "computer_use", "unbounded_connection_retries"),
)
_SETTINGS = ("agents.enabled=false", *(f"features.{name}=false" for name in _OFF))


class Offer(NamedTuple):
    """What a running client offers a loop. The models of a spawn are in `catalogue`, which starts none."""

    default: str | None
    levels: Mapping[str, tuple[str, ...]]  # by model


@asynccontextmanager
async def connected(folder: Path, variables: Mapping[str, str] | None = None) -> AsyncIterator[Child]:
    command = ["codex", "app-server", *(word for setting in _SETTINGS for word in ("-c", setting))]
    async with started(command, folder, variables) as child:
        client = {"name": "effortwise", "version": "1"}
        await call(child, "initialize", clientInfo=client, capabilities={"experimentalApi": True})
        child.send(method="initialized")
        yield child


async def call(child: Child, method: str, **params: object) -> Json:
    child.send(id=method, method=method, params=params)
    while (answer := await child.receive()).get("id") != method:
        pass
    if "error" in answer:
        raise ClientError(
            f"codex refused {method}: {answer['error'].get('message')}. "
            f"Check its config.toml, or update it: {INSTALL}"
        )
    return dict(answer["result"])


async def config_in(child: Child, folder: Path) -> Json:
    return dict((await call(child, "config/read", cwd=str(folder.resolve())))["config"])


def offer(folder: Path) -> Offer:
    if not shutil.which("codex"):
        raise ClientError(f"`codex` is not on PATH. Install it: {INSTALL}")
    return asked("codex", lambda: _offer(folder))


async def _offer(folder: Path) -> Offer:
    async with connected(folder) as child:
        configured = (await config_in(child, folder)).get("model")
        models = (await call(child, "model/list", includeHidden=True))["data"]
        await child.part()
    return Offer(
        configured or next((model["model"] for model in models if model["isDefault"]), None),
        {
            model["model"]: tuple(level["reasoningEffort"] for level in model["supportedReasoningEfforts"])
            for model in models
        },
    )
