"""From what a person types to the configs in a file."""

import re
from collections.abc import Collection

from effortwise.evidence.trials import Config
from effortwise.policy.vocabulary import MODELS, family
from effortwise.support.errors import InputError, suggestion


def resolve(typed: str, configs: Collection[Config]) -> Config:
    """The config meant by `claude-opus-5/low`, `opus-5/low`, or `opus/low` (the newest Opus in the file)."""
    typed = typed.strip()
    for config in configs:
        if str(config).lower() == typed.lower():
            return config
    models = sorted({config.model for config in configs})
    name, effort = typed, ""
    if not _models_named(typed, models) and (parts := re.fullmatch(r"(.+)[/:@ ]([^/:@ ]+)", typed)):
        name, effort = parts[1], parts[2].lower()
    named = _models_named(name, models)
    if not named:
        choices = [*map(str, configs), *(f"{family(c.model)}/{c.effort}" for c in configs if family(c.model))]
        advice = suggestion(typed, choices)
        if len(advice) > 300:
            advice = "Leave out the options to list its configs."
        raise InputError(f'"{typed}" is not in the file. {advice}')
    of_model = [config for config in configs if config.model in named]
    matches = [config for config in of_model if effort in ("", config.effort)]
    if not matches:
        raise InputError(
            f'"{typed}" has no trials in the file. {suggestion(f"{named[0]}/{effort}", map(str, of_model))}'
        )
    if len(matches) > 1:
        raise InputError(f'"{typed}" is ambiguous. Use one of: {", ".join(sorted(map(str, matches)))}.')
    return matches[0]


def in_pool(config: Config, pool: str) -> bool:
    """Whether a model's name holds one of the comma-separated terms."""
    words = ["claude"] * bool(family(config.model)) + _words(config.model)
    terms = [_words(term) for term in pool.split(",")]
    return any(term in (["all"], ["any"]) or _holds(words, term) for term in terms)


def _models_named(name: str, models: list[str]) -> list[str]:
    words = _words(name)
    if exact := [model for model in models if _words(model) == words]:
        return exact
    if words[:1] == ["claude"]:
        words = words[1:]
    if len(words) == 1 and words[0] in MODELS:
        versions = {model: _version(model) for model in models if family(model) == words[0]}
        return [model for model, version in versions.items() if version == max(versions.values())]
    holding = [model for model in models if _holds(_words(model), words)]
    return [model for model in holding if _words(model)[-len(words) :] == words] or holding


def _version(model: str) -> list[int]:
    """(4, 8) for claude-opus-4-8-20260101-v1:0 or claude-opus-4-8[1m]."""
    found = re.search(r"(?<!\d)\d{1,2}(?:[-._]\d{1,2})?(?!\d)", model.partition("[")[0])
    return [int(number) for number in re.findall(r"\d+", found[0])] if found else []


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.lower())


def _holds(words: list[str], part: list[str]) -> bool:
    return bool(part) and any(words[start : start + len(part)] == part for start in range(len(words)))
