"""What goes into decide() and what comes out.

These are named tuples: the fallback hook starts on every spawn and cannot afford to import dataclasses.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from effortwise.policy.vocabulary import Pair

_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Reading(NamedTuple):
    """A job's work class, with the evidence for it. The evidence never quotes a prompt."""

    work_class: str
    evidence: str
    decider_after: bool = False  # a later phase of the script decides


class Answer(NamedTuple):
    """A classifier's answer to one question."""

    probabilities: Mapping[str, float] | None = None
    choice: str | None = None
    confidence: float | None = None


class Judgement(NamedTuple):
    tier: Answer | None = None
    effort: Answer | None = None


class Job(NamedTuple):
    """A subagent or workflow agent that is about to start."""

    kind: str = "agent"  # or "workflow"
    agent: str | None = None
    label: str | None = None  # an Agent call's description, or a workflow agent's label
    phase: str | None = None
    phases: tuple[str, ...] = ()  # all of the script's phases, in order
    has_schema: bool = False
    prompt: str | None = None
    model: str | None = None  # the call's own arguments
    effort: str | None = None
    purpose: str | None = None  # a harness class
    fork: bool = False
    session_model: str | None = None  # the pair that the job would inherit without any routing
    session_effort: str | None = None
    budget_left: float | None = None  # 0 to 1
    pressure: str = "none"
    pinned_model: str | None = None  # by the agent's file, or by the host's variables
    pinned_effort: str | None = None
    forced_model: str | None = None  # the host runs this whatever is asked for
    unavailable: frozenset[str] = frozenset()  # families that the host's settings deny or exclude
    aliases: Mapping[str, str] = _EMPTY  # family -> the model id that the host gives it, where remapped
    backend: str | None = None  # "claude" or "glm"; None goes by the session's model
    may_set_effort: bool = False  # the call may do so out of sight
    may_pin: frozenset[str] = frozenset()  # "model" or "effort", if its definition may pin it out of sight
    doubt: str | None = None  # a reason for making no automatic choice, such as a pin that cannot be seen
    checked: bool | None = None  # whether the result goes to a decider, if the host knows
    reading: Reading | None = None  # made earlier, for a job whose label and prompt were not kept
    judgement: Judgement | None = None  # from a classifier that the user turned on


class AgentRule(NamedTuple):
    """One entry of `[agents]`. A model or effort of "inherit" names the field and leaves it alone."""

    pattern: str
    model: str | None = None
    effort: str | None = None
    purpose: str | None = None
    origin: str = ""  # the file that holds it


class StageRule(NamedTuple):
    """One `[[stages]]` entry. Every glob that it gives must match."""

    work_class: str
    agent: str | None = None
    phase: str | None = None
    label: str | None = None


class Budget(NamedTuple):
    """Dollar limits, at API prices."""

    workflow_usd: float | None = None  # for each workflow run
    session_usd: float | None = None  # for all of a session's subagents and workflow agents
    hard: bool = False  # a spent budget refuses deciders too


class Policy(NamedTuple):
    """All layers of configuration, merged."""

    profile: str = "medium"
    mode: str = "route"
    auto: bool = True
    never: frozenset[str] = frozenset()
    ceiling: Pair = Pair()
    agents: tuple[AgentRule, ...] = ()  # the first rule that matches and names a field wins it
    profiles: Mapping[str, Mapping[str, Pair]] = _EMPTY  # profile -> agent -> cell
    purposes: Mapping[str, Mapping[str, str]] = _EMPTY  # profile -> harness class -> effort
    classes: Mapping[str, Pair] = _EMPTY
    stages: tuple[StageRule, ...] = ()  # the first that matches wins
    budget: Budget = Budget()
    glm_models: Mapping[str, str] = _EMPTY  # by slot


class Choice(NamedTuple):
    """One field of a decision."""

    value: str | None  # None inherits
    # The host's own: argument, pin, host, inherit. Ours to apply: all others, such as policy, matrix or class.
    source: str
    why: str

    @property
    def ours(self) -> bool:
        """Whether the host needs to be told this value."""
        return self.value is not None and self.source not in ("argument", "pin", "host")


class Overlay(NamedTuple):
    """What a decision becomes on GLM."""

    slot: str | None  # high, medium, low or fable; None for a model that is in none
    model: str
    reasoning: str  # low or max
    why: str
    applies: bool = True  # observe mode only shows it

    def as_dict(self) -> dict[str, str | None]:
        return {"glm_slot": self.slot, "glm_slot_model": self.model, "glm_reasoning": self.reasoning}


class Decision(NamedTuple):
    model_choice: Choice
    effort_choice: Choice
    wanted: Pair  # what the policy resolves to, also in observe mode
    work_class: str
    evidence: str  # for the work class
    verdict: str  # ok, missing, mismatch or unmapped
    resolved_model: str | None  # what the verdict compares the call's model with
    denial: str | None = None  # the reason to refuse the job
    glm: Overlay | None = None  # only on that backend

    @property
    def model(self) -> str | None:
        return self.model_choice.value

    @property
    def effort(self) -> str | None:
        return self.effort_choice.value

    @property
    def deny(self) -> bool:
        return self.denial is not None

    def as_dict(self) -> dict[str, Any]:
        """The shape that `effortwise decide` prints."""
        model, effort = self.model_choice, self.effort_choice
        shown = {
            "model": model.value,
            "effort": effort.value,
            "work_class": self.work_class,
            "verdict": self.verdict,
            "deny": self.deny,
            "why": {
                "model": model.why,
                "effort": effort.why,
                "work_class": self.evidence,
                "deny": self.denial,
            },
            "source": {"model": model.source, "effort": effort.source},
            "wanted": self.wanted._asdict(),
        }
        return {**shown, "backend": "glm", **self.glm.as_dict()} if self.glm else shown
