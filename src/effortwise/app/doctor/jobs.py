"""Typical jobs, for finding out what a policy asks of the host."""

from effortwise.policy.decision import decide
from effortwise.policy.matrix import MATRIX
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair

# Above every built-in cell, so that each shows as a change.
SESSION = Pair("opus", "xhigh")
SEARCH = Job(agent="general-purpose", label="Find files", prompt="Find the files that load the settings.")
BUILD = Job(agent="general-purpose", label="Implement the parser", prompt="Implement the parser.")
COLLECT = Job(kind="workflow", label="Extract the names", has_schema=True, checked=True)


def agent_job(name: str) -> Job:
    return SEARCH._replace(agent=name)


def wanted(job: Job, policy: Policy, session: Pair = SESSION) -> Pair:
    return decide(job._replace(session_model=session.model, session_effort=session.effort), policy).wanted


def wanted_pairs(policy: Policy) -> dict[str, Pair]:
    """What the policy asks for, by the name of each agent or kind of job."""
    names = [*(rule.pattern for rule in policy.agents), *policy.profiles.get(policy.profile, {}), *MATRIX]
    jobs = {name: agent_job(name) for name in names}
    jobs |= {"searches": SEARCH, "builds": BUILD, "collecting stages": COLLECT}
    classes = {f"the {name} class": pair for name, pair in policy.classes.items() if policy.auto}
    return {name: wanted(job, policy) for name, job in jobs.items()} | classes
