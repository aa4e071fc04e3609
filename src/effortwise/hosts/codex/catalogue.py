"""The models that a Codex client accepts for a spawn. Naming any other, or another effort, fails the spawn."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from effortwise.hosts.codex.models import DEFAULTS, efforts_of
from effortwise.support.errors import InputError
from effortwise.support.files import read_text
from effortwise.support.folders import data_folder

MAX_BYTES = 16 << 20


class Model(NamedTuple):
    efforts: tuple[str, ...]
    default_effort: str


Catalogue = Mapping[str, Model]

_BY_DEFAULT_EFFORT = {
    "low": "6.3-astra 6.2-astra 6-astra 6.2-sol 6.1-sol 5.6-sol 6.1-terra",
    "medium": "6-sol 5.6-terra 6-luna 5.6-luna 5.5",
}
_WITH_ULTRA = ("terra", "sol", "astra")
# Those of Codex 0.177.4, for when no client could be asked.
KNOWN: Catalogue = {
    f"gpt-{name}": Model(efforts_of(f"gpt-{name}") + ("ultra",) * name.endswith(_WITH_ULTRA), effort)
    for effort, names in _BY_DEFAULT_EFFORT.items()
    for name in names.split()
}


def saved_path() -> str:
    """Where `init` keeps the list that the client ships with."""
    return os.path.join(data_folder(), "codex", "models.json")


def load(codex_home: str, own_file: str | None = None) -> Catalogue:
    """The person's own list, else the one that Codex fetched for their account, else the client's."""
    for path in filter(None, (own_file, os.path.join(codex_home, "models_cache.json"), saved_path())):
        with suppress(InputError, ValueError, LookupError, TypeError):
            if models := parse(read_text(os.path.join(codex_home, path), MAX_BYTES) or ""):
                return models
    return KNOWN


def parse(text: str | bytes) -> Catalogue:
    return {
        model["slug"]: Model(
            tuple(level["effort"] for level in model["supported_reasoning_levels"]),
            model.get("default_reasoning_level") or "medium",
        )
        for model in json.loads(text)["models"]
    }


def dump(models: Catalogue) -> str:
    rows = [
        {
            "slug": slug,
            "supported_reasoning_levels": [{"effort": effort} for effort in model.efforts],
            "default_reasoning_level": model.default_effort,
        }
        for slug, model in models.items()
    ]
    return json.dumps({"version": 1, "models": rows}) + "\n"


def tiers(configured: Mapping[str, Any], models: Catalogue) -> dict[str, str]:
    """Each tier's model: the user's choice, else the newest of its family that the client lists."""
    return {tier: configured.get(tier) or _newest(default, models) for tier, default in DEFAULTS.items()}


def _newest(default: str, models: Catalogue) -> str:
    pattern = re.compile(rf"gpt-(\d+)(?:\.(\d+))?-{default.rpartition('-')[2]}")
    found = filter(None, map(pattern.fullmatch, models))
    return max(((int(one[1]), int(one[2] or 0), one[0]) for one in found), default=(0, 0, default))[2]
