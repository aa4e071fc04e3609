"""A short name for what a policy means, the same on every machine and however its files are laid out."""

import hashlib
import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from effortwise.policy.types import AgentRule, Policy
from effortwise.policy.vocabulary import is_glob


def policy_hash(policy: Policy) -> str:
    meaning = _meaning(policy._replace(agents=_in_order(policy.agents)))
    # The letter keeps a spreadsheet from taking it for a number.
    return "p" + hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()[:12]


def _in_order(rules: tuple[AgentRule, ...]) -> tuple[AgentRule, ...]:
    """The order of globs matters, but not that of different exact names."""
    ordered: list[AgentRule] = []
    for are_globs, run in groupby(rules, lambda rule: is_glob(rule.pattern)):
        ordered += sorted(run, key=lambda rule: "" if are_globs else rule.pattern.lower())
    return tuple(dict.fromkeys(rule._replace(origin="") for rule in ordered))


def _meaning(value: Any) -> object:
    """Defaults are left out, so that a new setting changes only the hashes of those who use it."""
    if hasattr(value, "_field_defaults"):
        fields = value._asdict().items()
        value = {name: item for name, item in fields if item != value._field_defaults.get(name)}
    if isinstance(value, Mapping):
        return {name: _meaning(item) for name, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, tuple | list):
        return [_meaning(item) for item in value]
    return float(value) if type(value) is int else value
