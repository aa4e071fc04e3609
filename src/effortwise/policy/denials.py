"""The two reasons to refuse a job: a mismatch in block mode, and a budget that is spent."""

from effortwise.policy.declared import purpose_of
from effortwise.policy.types import Job, Policy

DECIDING_PURPOSES = ("verify-judge", "design-architecture", "synthesize")


def denial(job: Job, policy: Policy, work_class: str, mismatched: str | None) -> str | None:
    """A reason that the orchestrator can act on. `mismatched` is the policy's model, if the call names another."""
    if policy.mode == "observe":
        return None
    if job.budget_left is not None and job.budget_left <= 0:
        if policy.budget.hard:
            return (
                "BUDGET_SPENT: the user's dollar budget for subagents is used up. Do not retry or start other "
                "agents. Report the results so far and what is left; only the user can raise the budget."
            )
        if work_class != "decide" and purpose_of(job, policy) not in DECIDING_PURPOSES:
            return (
                "BUDGET_SPENT: the user's dollar budget for subagents is used up. Do not retry. Go on with the "
                "results so far: agents that verify or report may still start. Tell the user what was left out."
            )
    if mismatched and policy.mode == "block":
        return (
            f"AGENT_MODEL_VIOLATION: the policy runs {job.agent} on {mismatched}, not {job.model}. "
            "Call it again without a model."
        )
    return None
