"""All layers of configuration, merged into one Policy.

The fallback hook calls `load` on every spawn, so a parser is imported only when there is a file for it.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from effortwise.config.locations import (
    MAX_FILE_BYTES,
    candidate_files,
    project_files,
    project_root,
    system_file,
    user_file,
)
from effortwise.policy.types import AgentRule, Budget, Policy, StageRule
from effortwise.policy.vocabulary import INHERIT, Pair, family, is_glob
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

__all__ = ["FLAG", "Config", "candidate_files", "load", "project_root", "system_file", "user_file"]

FLAG = "--profile"  # the origin of a profile that no file set


class Config(NamedTuple):
    policy: Policy
    project: str  # the project's root folder
    files: tuple[str, ...]  # those read, lowest layer first
    warnings: tuple[str, ...]
    origins: Mapping[str, str]  # top-level key -> the highest file that set it
    prices: Mapping[str, Mapping[str, Any]] = MappingProxyType({})  # by id or glob; the first match wins
    values: Mapping[str, Any] = MappingProxyType({})  # every key, checked and merged


def load(cwd: str, *, profile: str | None = None) -> Config:
    """The policy in force in `cwd`. A broken file raises InputError."""
    trusted = (system_file(), user_file())
    layers, merged, warnings = dict[str, dict[str, Any]](), dict[str, Any](), list[str]()
    for path in dict.fromkeys((*trusted, *project_files(cwd))):
        if (text := read_text(path, MAX_FILE_BYTES)) is None:
            continue
        values = _read(text, path, warnings)
        layers[path] = values if path in trusted else _restricted(values, merged, path, warnings)
        merged = _merge(merged, layers[path])
    origins = {name: path for path, values in layers.items() for name in values}
    if profile is not None:
        merged["profile"], origins["profile"] = profile_named(profile), FLAG
    if prices := _prices(layers):
        merged["prices"] = prices
    policy = _policy(merged, layers)
    return Config(policy, project_root(cwd), tuple(layers), tuple(warnings), origins, prices, merged)


def profile_named(word: str) -> str:
    """The profile that a person means by `word`."""
    from effortwise.config.checking import Mistake, check
    from effortwise.config.schema import PROFILE

    try:
        return str(check(word, PROFILE))
    except Mistake as mistake:
        raise InputError(f"the profile {mistake}") from None


def _read(text: str, path: str, warnings: list[str]) -> dict[str, Any]:
    if path.endswith(("llm.yaml", "workflow.yaml")):
        from effortwise.config import moai

        return moai.read(text, path, warnings)
    from effortwise.config import toml_file

    return toml_file.read(text, path)


def _restricted(
    values: dict[str, Any], below: dict[str, Any], path: str, warnings: list[str]
) -> dict[str, Any]:
    from effortwise.config.trust import restrict

    allowed, complaints = restrict(values, below)
    warnings += (f"{path}: {complaint} Change that in {user_file()}." for complaint in complaints)
    return allowed


def _merge(lower: dict[str, Any], higher: dict[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for name, value in higher.items():
        merged[name] = _merge(lower.get(name, {}), value) if isinstance(value, dict) else value
    return merged


def _policy(merged: dict[str, Any], layers: dict[str, dict[str, Any]]) -> Policy:
    highest_first = list(reversed(layers.items()))
    return Policy(
        **{name: merged[name] for name in ("profile", "mode", "auto", "purposes") if name in merged},
        never=frozenset(family(model) or model for model in merged.get("never", ())),
        ceiling=Pair(**{field: top for field, top in merged.get("ceiling", {}).items() if top != INHERIT}),
        agents=tuple(
            AgentRule(pattern, **values["agents"][pattern], origin=path)
            for path, values in highest_first
            for pattern in sorted(values.get("agents", ()), key=_vagueness)
        ),
        profiles={profile: _pairs(cells) for profile, cells in merged.get("profiles", {}).items()},
        classes=_pairs(merged.get("classes", {})),
        stages=tuple(
            StageRule(stage["class"], stage.get("agent"), stage.get("phase"), stage.get("label"))
            for _, values in highest_first
            for stage in values.get("stages", ())
        ),
        budget=Budget(**merged.get("budget", {})),
        glm_models=merged.get("glm", {}).get("models", {}),
    )


def _prices(layers: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Entries are taken whole, as one file's `like` cannot be merged with another's rates."""
    prices: dict[str, dict[str, Any]] = {}
    for values in reversed(layers.values()):
        for pattern in sorted(values.get("prices", ()), key=_vagueness):
            prices.setdefault(pattern, values["prices"][pattern])
    return prices


def _pairs(cells: dict[str, dict[str, str]]) -> dict[str, Pair]:
    return {name: Pair(**cell) for name, cell in cells.items() if cell}


def _vagueness(pattern: str) -> tuple[bool, int, int]:
    """Sorts exact names first, then the globs that fix the most characters."""
    outside, *rest = pattern.split("[")
    fixed = outside + "".join(part.partition("]")[2] for part in rest)
    return is_glob(pattern), fixed.count("*") + fixed.count("?") - len(fixed), pattern.count("*")
