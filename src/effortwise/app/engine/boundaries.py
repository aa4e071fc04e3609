"""The main thread's pair across plan boundaries.

A message's `kind` is what the mod saw, and each message says whether the session is `planning`. Only
two things lead to a choice: the first message in plan mode, and an approval.
"""

from typing import Any, NamedTuple

from effortwise.app.engine import plan_phase
from effortwise.app.engine.judging import Judging
from effortwise.app.engine.plan_advice import Adviser
from effortwise.app.engine.plan_phase import PLANNER, WORKER, Phase, is_running
from effortwise.app.engine.plan_question import Question, named, question, switch_cost
from effortwise.app.engine.quota_watch import QuotaWatch
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.last_reply import last_model
from effortwise.hosts.claude_code.mod_events import Message, named_fields, step_pair
from effortwise.hosts.claude_code.settings import table
from effortwise.policy.efforts import default_effort
from effortwise.policy.vocabulary import MODELS, Pair, same_model

Answer = dict[str, Any]
# The host sends a new level only with new input, and a tool's result is none.
NUDGE = "The reasoning effort has changed for this phase. Carry on."


class Stray(NamedTuple):
    """A resumed host takes the model of the last reply for the session's, also if a phase chose that one."""

    taken: str
    own: str


class Boundaries:
    def __init__(self, session: Session, quota: QuotaWatch, judging: Judging) -> None:
        self._session, self._adviser = session, Adviser(session, quota, judging)
        self._session_id: str | None = None
        self._phase = Phase()
        self._is_restored = False  # and no step has shown the host's pair since
        self._shown = Pair()  # what the host believes that it runs on
        self._stray: Stray | None = None
        self._is_planning = False
        self._by_hand: set[str] = set()  # fields that the person set since plan mode was entered
        self._question: Question | None = None

    def handle(self, message: Message) -> Answer:
        self._follow_session(message)
        if message["planning"] and not self._is_planning:
            self._by_hand = set()
            if self._phase.role == PLANNER and not any(self._phase.pair) and message["kind"] == "mode":
                self._begin(Phase())  # what the person set in an earlier visit is over
        self._is_planning = message["planning"]
        if message.get("step"):
            self._shown = step_pair(message["step"])
        match message["kind"]:
            case "opened" if message.get("resumes"):
                self._stray = None
            case "resumed" if self._is_restored:
                self._shown = Pair(message["model"])
                self._find_stray(message)
            case "step":
                return self._step(message)
            case "entered":
                running = self.in_force(self._shown)
                self._start_planning(message)
                return self._nudge(running)
            case "approved":
                return self._approved(message)
            case "answered":
                return self._answered(message)
            case "by-hand":
                self._set_by_hand(message["field"])
        return {}

    def in_force(self, handed_down: Pair) -> Pair:
        self._follow_session({})  # a restarted engine has heard of no boundary
        own = self._own(handed_down)
        return self._phase.over(own) if self._applies() else own

    @property
    def _host(self) -> Pair:
        return self._own(self._shown)

    def _own(self, shown: Pair) -> Pair:
        """The session's pair, as if no phase had ever answered for it."""
        if self._stray and same_model(shown.model, self._stray.taken) and not self._is_observing():
            return shown._replace(model=self._stray.own)
        return shown

    def _changes(self) -> Pair:
        model, effort = self.in_force(self._shown)
        return Pair(
            None if is_running(model, self._shown.model) else model,
            None if effort == self._shown.effort else effort,
        )

    def status(self) -> str:
        if self._session_id is None or self._is_observing():
            return ""
        parts = []
        if any(self._changes()):
            whose = self._phase.role if self._applies() else "the session's own"
            parts.append(f"in force: {named(self.in_force(self._shown))} ({whose})")
        is_due = self._is_planning and self._phase.role != PLANNER and "model" not in self._by_hand
        if is_due and (planner := self._adviser.model(PLANNER)):
            parts.append(f"your next message plans on {planner}")
        return ", ".join(parts)

    def _step(self, message: Message) -> Answer:
        if self._is_restored:
            self._find_stray(message)
            self._adopt_resumed_host()
        if not self._is_planning and self._phase.role == PLANNER:
            self._begin(Phase())  # left without an approval
        elif self._is_planning and message["step"]["index"] == 0:
            self._start_planning(message)
        if self._phase.role:
            model, effort = self._phase.replaces
            level = None if message.get("ultrathink") else self._host.effort  # which lasts one turn
            self._begin(self._phase._replace(replaces=Pair(model or self._host.model, effort or level)))
        return {"steps": named_fields(self._changes())}

    def _start_planning(self, message: Message) -> None:
        if self._phase.role == PLANNER:
            return
        by_hand = self._by_hand | ({"effort"} if message.get("ultrathink") else set())
        running, planner = self.in_force(self._shown), self._adviser.for_planner(self._host, message, by_hand)
        phase = Phase(PLANNER, planner)
        if self._is_observing():
            self._advise(phase)
            phase = Phase(PLANNER)
        elif any(phase.changes(self._host)):
            self._announce("Planning", running, phase.over(self._host), message)
        self._begin(phase)

    def _approved(self, message: Message) -> Answer:
        if not message["interactive"] and not self._adviser.is_declared:
            self._begin(Phase(WORKER))
            return {}
        running = self._phase.over(self._host)
        phase = Phase(WORKER, self._adviser.for_worker(self._host, message))
        worker = phase.over(self._host)
        self._question = None
        if self._is_observing():
            self._advise(phase)
            phase = Phase(WORKER)
        elif worker.effort == running.effort and is_running(worker.model, running.model):
            pass
        elif message["interactive"]:
            cost = switch_cost(self._session, running.model, worker.model, message.get("cache"))
            self._question = question(running, worker, cost, is_level_pinned=self._adviser.is_level_pinned)
            phase = Phase(WORKER, Pair(phase.pair.model))  # what holds if the question gets no answer
        else:
            self._announce("Working", running, worker, message)
            if worker.effort != running.effort:
                self._session.say("With no terminal, the new level applies from the next message.")
        self._begin(phase)
        if self._question:
            options = list(self._question.options)
            return {"question": self._question.text, "options": options, "running": running}
        return self._nudge(running)

    def _answered(self, message: Message) -> Answer:
        asked, reply, self._question = self._question, message.get("reply"), None
        if asked and reply and (chosen := asked.chosen(reply)):
            is_hosts = chosen.model == self._host.model and not self._phase.pair.model
            self._begin(Phase(WORKER, Pair(None if is_hosts else chosen.model, chosen.effort)))
        elif reply:
            now = named(self.in_force(self._shown))
            self._session.say(f"That is no effort level, so the work runs on {now}. /effort changes it.")
        return self._nudge(Pair(*message["running"]))

    def _set_by_hand(self, field: str) -> None:
        """A level was chosen for its model, so it goes when the model does."""
        self._by_hand.add(field)
        if field == "model":
            self._shown, self._stray = Pair(), None
            self._begin(Phase(self._phase.role))
        else:
            self._shown = Pair(self._shown.model)
            self._begin(self._phase._replace(pair=Pair(self._phase.pair.model)))

    def _nudge(self, before: Pair) -> Answer:
        return {"nudge": NUDGE} if self.in_force(self._shown).effort != before.effort else {}

    def _announce(self, doing: str, before: Pair, after: Pair, message: Message) -> None:
        cost = switch_cost(self._session, before.model, after.model, message.get("cache"))
        self._session.say(f"{doing} on {named(after)}; /model and /effort change that. {cost}".rstrip())

    def _advise(self, phase: Phase) -> None:
        if any(phase.changes(self._host)):
            pair = named(phase.over(self._host))
            self._session.say(f"The {phase.role} would run on {pair}, but observe mode changes nothing.")

    def _begin(self, phase: Phase) -> None:
        if phase == self._phase:
            return
        self._phase = phase
        # The next step fills that in, but the session may end before it.
        replaces = phase.replaces._replace(model=phase.replaces.model or self._host.model)
        try:
            plan_phase.save(self._session.id, phase._replace(replaces=replaces))
        except Exception as error:
            self._session.say_once(f"A resume will not restore this phase's pair: {error}", topic="phase")

    def _follow_session(self, message: Message) -> None:
        """Each session has its own phase, and a branch starts with the one that it came from."""
        if self._session_id == self._session.id:
            return
        before, self._session_id = self._phase, self._session.id
        self._phase = plan_phase.saved(self._session.id)
        self._is_restored = self._phase.role is not None
        if message.get("continues") and not self._is_restored:
            self._begin(before)

    def _find_stray(self, message: Message) -> None:
        """`setting` is the host's model as it was given. A resume gives a full id, so an alias is a flag's."""
        taken, own, setting = self._shown.model, self._phase.replaces.model, message.get("setting") or ""
        is_flag = setting.removesuffix("[1m]") in MODELS and setting != self._session.host.settings.get(
            "model"
        )
        if not taken or not own or is_flag or same_model(taken, own):
            return
        # The session may have ended between a boundary and the first reply after it.
        was_ours = any(same_model(taken, self._adviser.model(role)) for role in (PLANNER, WORKER))
        if same_model(taken, self._phase.pair.model) or (
            was_ours and same_model(taken, last_model(self._session.transcript))
        ):
            self._stray = Stray(taken, own)

    def _adopt_resumed_host(self) -> None:
        """A resumed host takes its level from defaults.

        Any other value came from a flag, and so goes on winning.
        """
        self._is_restored = False
        host, (model, effort), settings = self._host, self._phase.replaces, self._session.host.settings
        by_model = table(settings, "modelSettings")
        saved_levels = [
            holder.get("effortLevel") for holder in (settings, *(table(by_model, name) for name in by_model))
        ]
        if same_model(host.model, self._phase.pair.model):
            model = host.model
        if host.effort in (default_effort(host.model or ""), *saved_levels):
            effort = host.effort
        self._begin(self._phase._replace(replaces=Pair(model, effort)))

    def _is_observing(self) -> bool:
        return self._session.config.policy.mode == "observe"

    def _applies(self) -> bool:
        is_current = self._phase.role == WORKER or self._is_planning
        return self._session_id == self._session.id and is_current and not self._is_observing()
