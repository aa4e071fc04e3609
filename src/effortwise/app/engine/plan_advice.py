"""The one recommendation that each plan boundary gets."""

from effortwise.app.engine.chooser import NeedsJudgement
from effortwise.app.engine.judging import Judging, judgement_from
from effortwise.app.engine.plan_phase import PLANNER, WORKER, is_running
from effortwise.app.engine.quota_watch import QuotaWatch
from effortwise.app.engine.session import Session
from effortwise.config.layers import system_file, user_file
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.decision import decide, open_questions
from effortwise.policy.glm import is_glm
from effortwise.policy.types import Job, Reading
from effortwise.policy.vocabulary import INHERIT, Pair, effort_above, family, model_above

BUILDING = Reading("build", "an approved plan")
# A decider is never classified, and a planner may be raised. So it has no class, and only a raise counts.
PLANNING = Reading("unclear", "plan mode")


class Adviser:
    def __init__(self, session: Session, quota: QuotaWatch, judging: Judging) -> None:
        self._session, self._quota, self._judging = session, quota, judging

    @property
    def is_declared(self) -> bool:
        return any(self._declared(role) for role in (PLANNER, WORKER))

    @property
    def is_level_pinned(self) -> bool:
        return bool(self._session.host.variable("CLAUDE_CODE_EFFORT_LEVEL"))

    def model(self, role: str) -> str | None:
        """The role's model under `[plan]`, if the host lets the main thread have it."""
        model = self._declared(role)
        if model is None or model == INHERIT:
            return None
        config = self._session.config
        is_limited = family(model) in config.policy.never or model_above(model, config.policy.ceiling.model)
        if is_limited and config.origins.get("plan") not in (user_file(), system_file()):
            self._session.say_once(
                f"This project's {role}, {model}, is beyond your ceiling or `never`, so it is ignored."
            )
            return None
        # Permission rules such as Agent(model:fable) are about subagents only.
        host = HostContext(self._session.root, {**self._session.host.settings, "permissions": {}})
        known = host.enrich(Job())
        if family(model) in known.unavailable:
            self._session.say_once(f"Your settings exclude {model}, so the {role} keeps the session's model.")
            return None
        slot_model = known.aliases.get(family(model) or "")
        return slot_model if is_glm(slot_model) else model

    def for_planner(self, host: Pair, message: Message, by_hand: set[str]) -> Pair:
        if not self.is_declared or "model" in by_hand:
            return Pair()
        model = self.model(PLANNER)
        level = None if "effort" in by_hand else self._level(PLANNING, model, host, message)
        return Pair(model, level if effort_above(level, host.effort) else None)

    def for_worker(self, host: Pair, message: Message) -> Pair:
        model = self.model(WORKER)
        return Pair(model, self._level(BUILDING, model, host, message))

    def _declared(self, role: str) -> str | None:
        return (self._session.config.values.get("plan") or {}).get(role) or None

    def _level(self, reading: Reading, model: str | None, host: Pair, message: Message) -> str | None:
        if self.is_level_pinned:
            return None
        # What a policy says of named agents, and its ceiling, are about subagents.
        policy = self._session.config.policy._replace(agents=(), profiles={}, stages=(), ceiling=Pair())
        job = Job(
            reading=reading,
            model=host.model if is_running(model, host.model) else model,
            session_model=host.model,
            session_effort=host.effort,
            aliases=self._session.host.enrich(Job()).aliases,
        )
        if "effort" in open_questions(job, policy):
            evidence = {"task": message.get("task"), "plan": message.get("plan")}
            if "judgement" in message:
                job = job._replace(judgement=judgement_from(message["judgement"]))
            elif request := self._judging.request(("effort",), evidence, plan=True):
                raise NeedsJudgement(request)
            if reading is BUILDING:
                job = job._replace(pressure=self._quota.pressure(job.model))
        decision = decide(job, policy)
        return decision.glm.reasoning if decision.glm and decision.wanted.effort else decision.wanted.effort
