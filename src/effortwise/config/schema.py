"""Every key of a policy file, described once, for validation, suggestions and a project's limits."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from effortwise.policy.matrix import PURPOSES
from effortwise.policy.vocabulary import EFFORTS, INHERIT, MODELS, MODES, PROFILES, WORK_CLASSES

_NONE: Mapping[str, str] = MappingProxyType({})


class Key(NamedTuple):
    # choice, model (a choice, or a full id), flag, text, limit (above 0), rate (0 or more), list (of `each`),
    # chain (a list with no repeats), milliseconds, url, variable, id (of any model),
    # table (with fixed `fields`) or map (from `names` to `each`)
    type: str
    help: str
    choices: tuple[str, ...] = ()
    aliases: Mapping[str, str] = _NONE  # other spellings of a choice, which are read and never written
    refused: Mapping[str, str] = _NONE  # words that look like choices, with the reason that they are not
    fields: "Mapping[str, Key]" = MappingProxyType({})
    needs: tuple[tuple[str, ...], ...] = ()  # a table must give one field of each group
    alone: str = ""  # a field that stands in for all the others of its table
    names: "Key | None" = None
    each: "Key | None" = None
    project: str = "yes"  # whether a project's file may set it: yes, tighten or no


PROFILE = Key("choice", "Which column of the tables applies.", PROFILES, aliases={"max": "high"})
MODEL = Key("model", "An alias, a full model id, or inherit.", (*MODELS, INHERIT))
EFFORT = Key("choice", "A reasoning effort, or inherit.", (*EFFORTS, INHERIT))
PURPOSE = Key("choice", "A harness purpose: opus, at an effort that suits it.", tuple(PURPOSES))
PAIR = Key("table", "A model, an effort or both.", fields={"model": MODEL, "effort": EFFORT})
AGENT_NAME = Key("text", "An agent's name.")

ROUTED_CLASS = Key(
    "choice",
    "A work class.",
    ("collect", "sweep", "review", "build"),
    refused={
        "decide": "a job that decides is never weakened, so it always inherits. "
        "Name the agent in [agents] to give it a pair.",
        "unclear": "a job of unclear class may be a decider, so it always inherits. "
        "Give it a class with [[stages]].",
    },
)
STAGE = Key(
    "table",
    "Gives a class to the jobs that match all of its globs.",
    fields={
        "agent": Key("text", "A glob for the agent's name."),
        "phase": Key("text", "A glob for the workflow phase."),
        "label": Key("text", "A glob for the job's label or description."),
        "class": Key("choice", "The class of the jobs that match.", WORK_CLASSES),
    },
    needs=(("class",), ("agent", "phase", "label")),
)
BUDGET = Key(
    "table",
    "Dollar limits, at API prices.",
    fields={
        "workflow_usd": Key("limit", "Dollars for each workflow run."),
        "session_usd": Key("limit", "Dollars for all of a session's subagents and workflow agents."),
        "hard": Key("flag", "A spent budget refuses deciders too."),
    },
    project="tighten",
)
RATE = Key("rate", "Dollars per million tokens.")
PRICE = Key(
    "table",
    "Another model's price, or rates of its own.",
    fields={
        "like": Key("text", "The id of a model with the same price."),
        **dict.fromkeys(("input", "output", "cache_read", "cache_write_5m", "cache_write_1h"), RATE),
    },
    needs=(("input", "like"), ("output", "like")),
    alone="like",
)
PLAN_MODEL = Key("model", "An alias, or a full model id.", MODELS)
BACKEND = Key(
    "choice",
    "A classifier.",
    ("session", "systemone", "openai-decisions"),
    aliases={"jev": "systemone", "typesafe": "systemone"},
)
BACKEND_MODEL = Key("text", "The model that classifies.")
SERVICE = Key(
    "table",
    "Where a classifier is reached.",
    fields={
        "url": Key("url", "The whole address that requests go to."),
        "key_variable": Key("variable", "The environment variable that holds the key."),
        "model": BACKEND_MODEL,
    },
)
CLASSIFIER = Key(
    "table",
    "Models that judge a job's tier and effort from its task.",
    fields={
        "chain": Key("chain", "The classifiers to try, in order. Empty is off.", each=BACKEND),
        "timeout_ms": Key("milliseconds", "The deadline for the whole chain."),
        "session": Key("table", "The session's own small model.", fields={"model": BACKEND_MODEL}),
        "systemone": SERVICE,
        "openai-decisions": SERVICE,
    },
    aliases=BACKEND.aliases,
    project="no",
)
HOST_MODELS = Key(
    "table",
    "That host's models for our four tiers.",
    fields={
        tier: Key("text", f"The model that stands for {model}.")
        for tier, model in zip(("fast", "balanced", "strong", "premium"), MODELS, strict=True)
    },
    project="no",
)
GLM_MODELS = Key(
    "table",
    "GLM's models, by slot.",
    fields={slot: Key("id", "A GLM model's id.") for slot in ("high", "medium", "low", "fable")},
    aliases={"opus": "high", "sonnet": "medium", "haiku": "low"},
)
GLM = Key(
    "table",
    "Where GLM is reached, and its models.",
    fields={
        "base_url": Key("url", "The address of the Anthropic-compatible API."),
        "key_variable": Key("variable", "The environment variable that holds the key."),
        "models": GLM_MODELS,
    },
    project="tighten",
)

KEYS = {
    "profile": PROFILE,
    "mode": Key("choice", "Only log, also fill open fields, or also deny a mismatch.", MODES),
    "auto": Key("flag", "Route the jobs that no row names by their work class."),
    "never": Key(
        "list",
        "Models that automatic choices skip for the next one up.",
        each=Key("model", "A model family.", MODELS),
        project="tighten",
    ),
    "ceiling": PAIR._replace(help="The most that any subagent gets.", project="tighten"),
    "agents": Key(
        "map",
        "Pairs for agents, by name or glob, under every profile.",
        names=Key("text", "An agent's name, or a glob."),
        each=Key("table", "A model, an effort or a purpose.", fields={**PAIR.fields, "purpose": PURPOSE}),
    ),
    "profiles": Key(
        "map",
        "Pairs for agents under one profile.",
        names=PROFILE,
        each=Key("map", "Pairs by agent name.", names=AGENT_NAME, each=PAIR),
    ),
    "classes": Key("map", "Pairs that replace a work class's built-in cell.", names=ROUTED_CLASS, each=PAIR),
    "stages": Key("list", "Rules that set a job's work class. The first match wins.", each=STAGE),
    "budget": BUDGET,
    "plan": Key(
        "table",
        "The main thread's model in plan mode, and after a plan is approved.",
        fields={"planner": PLAN_MODEL, "worker": PLAN_MODEL},
    ),
    "classifier": CLASSIFIER,
    "codex": HOST_MODELS,
    "pi": HOST_MODELS,
    "glm": GLM,
    "person": Key("text", "Your name on exports.", project="no"),
    "prices": Key(
        "map",
        'Prices by model id or glob, as in [prices."my-model"].',
        names=Key("text", "A model's id, or a glob."),
        each=PRICE,
        project="no",
    ),
}
FILE = Key("table", "A policy file.", fields=KEYS)
