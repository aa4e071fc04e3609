"""Between Codex's models and the policy's names for them: jobs on the way in, pairs on the way out."""

from collections.abc import Mapping
from typing import Any

from effortwise.hosts.codex import catalogue
from effortwise.hosts.codex.client import codex_home
from effortwise.hosts.codex.models import DEFAULTS, alias_for, model_for
from effortwise.hosts.codex.settings import Settings, text
from effortwise.policy.efforts import clamp
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import EFFORTS, MODELS, Pair

_NEAREST_LEVEL = {"none": "low", "minimal": "low", "ultra": "max", "persistent": "max"}


class CodexContext:
    """Codex as seen from one folder. `configured` is the user's `[codex]` table."""

    def __init__(self, cwd: str, configured: Mapping[str, Any], home: str | None = None) -> None:
        home = home or codex_home()
        self.settings, self._configured = Settings(home, cwd), configured
        self.models = catalogue.load(home, text(self.settings.user, "model_catalog_json"))
        self.tiers = catalogue.tiers(configured, self.models)

    def alias(self, model: str | None) -> str | None:
        return alias_for(model, self.tiers)

    def with_effort(self, pair: Pair) -> Pair:
        """Codex records no effort where a model runs at its default."""
        model = self.models.get(pair.model or "")
        return Pair(pair.model, pair.effort or (model.default_effort if model else None))

    def role_pair(self, agent: str | None) -> Pair:
        role = self.settings.roles.get(agent or "")
        return role.pair if role else Pair()

    def untouched(self, job: Job) -> Pair:
        """What Codex runs the job on, given its session's pair. A model that is named resets the effort."""
        role, default = self.role_pair(job.agent), Pair() if job.fork else self.settings.default
        named = job.model or default.model
        effort = role.effort or job.effort or default.effort or (None if named else job.session_effort)
        return self.with_effort(Pair(role.model or named or job.session_model, effort))

    def enrich(self, job: Job) -> Job:
        """A job that names Codex's models, in the policy's terms and with its pins."""
        role, default = self.role_pair(job.agent), self.settings.default
        session = self.with_effort(Pair(job.session_model, job.session_effort))
        ids = {alias: model_for(alias, self.tiers) for alias in MODELS}
        unavailable = {alias for alias, model in ids.items() if model not in self.models}
        if not (session.model or "").startswith("gpt-"):  # another provider, which has only what is mapped
            unavailable |= {
                a for a, tier in zip(MODELS, DEFAULTS, strict=True) if tier not in self._configured
            }
        if session.model and (own := self.alias(session.model)) in MODELS:
            ids[own] = session.model  # the session's own tier keeps the session's version
            unavailable.discard(own)
        return job._replace(
            model=self.alias(job.model),
            effort=role.effort or job.effort,
            forced_model=self.alias(role.model),
            pinned_model=self.alias(default.model or job.pinned_model),
            pinned_effort=default.effort,
            session_model=self.alias(session.model),
            session_effort=_NEAREST_LEVEL.get(session.effort or "", session.effort),
            unavailable=frozenset(unavailable),
            aliases=ids,
        )

    def changes(self, decision: Decision, job: Job, caller: Pair) -> Pair:
        """The arguments to send for `job`, as it was before `enrich`; None leaves one alone.

        Under a parent that we routed, the `caller`'s pair is not the session's, which a job gets back.
        """
        if job.fork:
            return Pair()
        due, role = self.untouched(job), self.role_pair(job.agent)
        running = self.untouched(job._replace(session_model=caller.model, session_effort=caller.effort))
        model = due.model
        if decision.model_choice.ours and decision.model and decision.model != self.alias(due.model):
            model = self.enrich(job).aliases.get(decision.model) or model_for(decision.model, self.tiers)
        listed = self.models.get(model or "")
        if listed is None or (role.effort and role.effort not in listed.efforts):
            return Pair()  # an effort was chosen for its model, so neither goes alone
        effort = decision.effort if decision.effort_choice.ours else due.effort
        effort = effort and self.clamped(effort, model)
        moved = model != running.model
        return Pair(
            model if moved else None,
            effort if not role.effort and (moved or effort != running.effort) else None,
        )

    def clamped(self, effort: str, model: str | None) -> str | None:
        levels = self.models[model].efforts if model and model in self.models else EFFORTS
        if effort in levels:
            return effort
        return clamp(_NEAREST_LEVEL.get(effort, effort), tuple(one for one in EFFORTS if one in levels))
