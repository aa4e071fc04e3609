"""Our four tiers as Codex's models, and the efforts that each model has."""

from collections.abc import Mapping
from typing import Any

from effortwise.policy.judged import TIER_OF, TIERS
from effortwise.policy.vocabulary import EFFORTS, MODELS, family

# Weakest first, at the newest ids that Codex 0.177.4 lists.
DEFAULTS = dict(zip(TIERS, ("gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "gpt-6.3-astra"), strict=True))
_FAMILIES = dict(zip(("luna", "terra", "sol", "astra"), MODELS, strict=True))


def model_for(name: str, configured: Mapping[str, Any]) -> str:
    """The Codex model for a tier or a Claude name, by the user's `[codex]` table. Any other id is kept."""
    word = name.lower()
    tier = word if word in DEFAULTS else TIER_OF.get(family(word) or "")
    return str(configured.get(tier) or DEFAULTS[tier]) if tier else name


def alias_for(model: str | None, configured: Mapping[str, Any]) -> str | None:
    """The policy's name for a Codex model's tier, such as `sonnet` for any Terra. An unknown id is kept."""
    mapped = (alias for alias in MODELS if model_for(alias, configured) == model)
    by_family = (_FAMILIES[word] for word in (model or "").lower().split("-") if word in _FAMILIES)
    return next(mapped, None) or next(by_family, model)


def efforts_of(model: str) -> tuple[str, ...]:
    """Those of our levels that the model has. Before the named families, GPT-5 stopped at xhigh."""
    is_older = model.startswith("gpt-5") and not _FAMILIES.keys() & model.split("-")
    return EFFORTS[:-1] if is_older else EFFORTS
