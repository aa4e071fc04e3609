"""The agents of `--agents`. A mod is not shown their definitions, but the engine's parent is the client."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

from effortwise.hosts.claude_code.agent_files import honoured_model
from effortwise.hosts.claude_code.settings import table

FLAG = "--agents"


def pins_no_model(agent: str) -> bool:
    """False also where the definition cannot be seen, as for an SDK's."""
    definition = table(_definitions(), agent)
    return bool(definition) and not honoured_model(str(definition.get("model") or ""))


@cache
def _definitions() -> Mapping[str, Any]:
    import psutil

    given = "{}"
    with suppress(psutil.Error, ValueError, RecursionError):
        for before, word in pairwise(psutil.Process(os.getppid()).cmdline()):
            if before == FLAG or word.startswith(f"{FLAG}="):
                given = word.removeprefix(f"{FLAG}=")
        return table(json.loads(given))
    return {}
