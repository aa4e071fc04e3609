"""Lines of policy to paste, tried on the jobs that they are for.

They are whole tables, since TOML refuses a key such as `agents.x` in a file that also has `[agents]`.
"""

import re

from effortwise.app.audit.past_jobs import PastJob
from effortwise.config.layers import user_file
from effortwise.hosts.claude_code.agent_files import BUILT_IN_AGENTS
from effortwise.hosts.codex.settings import BUILT_IN_ROLES
from effortwise.policy.decision import decide
from effortwise.policy.types import AgentRule, StageRule
from effortwise.policy.vocabulary import Pair, model_above


def to_paste(lines: str) -> str:
    """The user's file, as a history spans projects."""
    return f"add this to the end of {user_file()}\n{lines}"


def for_unclear(past: PastJob) -> tuple[str, str] | None:
    """The lines that would make the job cheaper, and the model that it would then get."""
    policy, agent, phase = past.policy, past.thread.agent, past.thread.phase
    if agent and agent not in (BUILT_IN_ROLES if past.codex else BUILT_IN_AGENTS):
        if any(rule.pattern == agent for rule in policy.agents):
            return None
        lines = f'[agents.{_quoted(agent)}]\nmodel = "sonnet"'
        policy = policy._replace(agents=(*policy.agents, AgentRule(agent, model="sonnet")))
    elif phase and not phase.startswith("▸"):
        glob = re.sub(r"[*?[]", r"[\g<0>]", phase)
        lines = f'[[stages]]\nphase = {_quoted(glob)}\nclass = "sweep"'
        policy = policy._replace(stages=(*policy.stages, StageRule("sweep", phase=glob)))
    else:
        return None
    model = decide(past.job, policy).model
    return (lines, model) if model and model_above(past.in_policy(past.first.model), model) else None


def for_builders(builders: list[PastJob], pair: Pair) -> str:
    """A class gives way to an agent's own entry or cell, and never goes above the session's pair."""
    alike = {id(past.job): past for past in builders}.values()
    if not all(_class_would_give(past, pair) for past in alike):
        return f"Give them {pair}: in the call that starts them, or under [agents] in your policy."
    lines = f'[classes.build]\nmodel = "{pair.model}"\neffort = "{pair.effort}"'
    return f"Drop any pins and arguments, and {to_paste(lines)}"


def _class_would_give(past: PastJob, pair: Pair) -> bool:
    job = past.job._replace(model=None, effort=None, pinned_model=None, pinned_effort=None)
    policy = past.policy._replace(classes={"build": pair})
    return "build" not in past.policy.classes and decide(job, policy).wanted == pair


def _quoted(text: str) -> str:
    """A TOML string that a terminal shows as it is."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in escaped) + '"'
