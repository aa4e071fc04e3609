"""What the user's policy and the built-in matrix say about an agent, one field at a time."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from effortwise.policy.matrix import FALLBACK_PURPOSE, MATRIX, PURPOSES
from effortwise.policy.types import AgentRule, Choice, Job, Policy
from effortwise.policy.vocabulary import INHERIT, Pair, is_glob

Offer = tuple[Pair, str, str]  # a pair, its source, and why


def matching_rules(agent: str | None, policy: Policy) -> Iterator[AgentRule]:
    return (
        rule
        for rule in policy.agents
        if agent and (agent == rule.pattern or (is_glob(rule.pattern) and fnmatchcase(agent, rule.pattern)))
    )


def users_offers(job: Job, policy: Policy) -> list[Offer]:
    if not policy.agents and not policy.profiles:
        return []
    offers = [
        (Pair(rule.model, rule.effort), "policy", f'your policy for "{rule.pattern}"' + _within(rule.origin))
        for rule in matching_rules(job.agent, policy)
    ]
    cell = policy.profiles.get(policy.profile, {}).get(job.agent or "")
    # MoAI copies the whole matrix into each project, and a copy is nobody's choice.
    if cell and cell != _matrix_cell(job.agent, policy):
        offers.append((cell, "policy", f"your cell in the {policy.profile} profile"))
    return offers


def _within(origin: str) -> str:
    return f" in {origin}" if origin else ""


def _matrix_cell(agent: str | None, policy: Policy) -> Pair | None:
    return MATRIX[agent].cells[policy.profile] if agent in MATRIX else None


def purpose_of(job: Job, policy: Policy) -> str | None:
    if job.purpose or not policy.agents:
        return job.purpose
    return next((rule.purpose for rule in matching_rules(job.agent, policy) if rule.purpose), None)


def built_in_offer(job: Job, policy: Policy) -> Offer | None:
    if purpose := purpose_of(job, policy):
        purpose = purpose if purpose in PURPOSES else FALLBACK_PURPOSE
        borrowed = MATRIX[PURPOSES[purpose]].cells[policy.profile].effort
        effort = policy.purposes.get(policy.profile, {}).get(purpose) or borrowed
        return Pair("opus", effort), "purpose", f"the {purpose} purpose in the {policy.profile} profile"
    cell = _matrix_cell(job.agent, policy)
    return (cell, "matrix", f"the built-in cell in the {policy.profile} profile") if cell else None


def first_choice(offers: list[Offer], field: int) -> Choice | None:
    """The first offer that names a field wins it. "inherit" names it too."""
    for pair, source, why in offers:
        if value := pair[field]:
            return (
                Choice(None, "inherit", f"{why} says inherit")
                if value == INHERIT
                else Choice(value, source, why)
            )
    return None
