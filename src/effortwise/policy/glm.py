"""The GLM overlay: the slot and the reasoning level that a Claude pair becomes on GLM."""

from collections.abc import Mapping

from effortwise.policy.types import Job, Overlay, Policy
from effortwise.policy.vocabulary import Pair, family

BACKENDS = ("claude", "glm")
BASE_URL = "https://api.z.ai/api/anthropic"
KEY_VARIABLE = "GLM_API_KEY"
FLASH = "glm-5.3-flash"
# Where slots share a model, the first of them stands for it.
SLOTS = {"opus": "high", "fable": "fable", "sonnet": "medium", "haiku": "low"}


def is_glm(model: str | None) -> bool:
    return model is not None and "glm" in model.lower()


def on_glm(job: Job) -> bool:
    if job.backend:
        return job.backend == "glm"
    return is_glm(job.aliases.get(job.session_model or "opus", job.session_model))


def slot_models(policy: Policy, default: str = FLASH) -> dict[str, str]:
    """Each family's GLM model."""
    return {name: policy.glm_models.get(slot, default) for name, slot in SLOTS.items()}


def job_models(job: Job, policy: Policy) -> dict[str, str]:
    """The same for one job. What its session was started with beats what the files say now."""
    sole_model = job.session_model if is_glm(job.session_model) and not policy.glm_models else None
    remapped = {name: model for name, model in job.aliases.items() if is_glm(model)}
    return slot_models(policy, sole_model or FLASH) | remapped


def slot_family(model: str | None, models: Mapping[str, str]) -> str | None:
    """The family that a Claude or GLM model stands for."""
    written = _bare(model or "")
    return family(model) or next((name for name in SLOTS if _bare(models[name]) == written), None)


def reasoning(agent: str | None, effort: str | None, high_model: str) -> tuple[str, str]:
    """The level, and why."""
    if FLASH in high_model.lower():
        return "max", f"the high slot is {FLASH}"
    if agent == "manager-develop":
        return "max", "manager-develop writes code"
    if effort == "low":
        return "low", "low stays low"
    return "max", "only low stays low" if effort else "the effort is unknown"


def overlay(agent: str | None, running: Pair, models: Mapping[str, str]) -> Overlay:
    name = slot_family(running.model or "opus", models)
    model = models[name] if name and not is_glm(running.model) else running.model
    return Overlay(SLOTS.get(name or ""), model or "", *reasoning(agent, running.effort, models["opus"]))


def _bare(model: str) -> str:
    return model.lower().removesuffix("[1m]")
