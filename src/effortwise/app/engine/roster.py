"""The jobs that a session has started: logged, shown, metered, and found again when they come back."""

from collections import Counter

from effortwise.app import decision_log
from effortwise.app.decision_log import Entry
from effortwise.app.engine.meter import Meter
from effortwise.app.engine.session import Session
from effortwise.app.engine.tally import Tally
from effortwise.hosts.claude_code import workflow_files
from effortwise.hosts.claude_code.changes import untouched
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair, family, same_model

MANY_AGENTS = 20


class Roster:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.tally, self.meter = Tally(session), Meter(session)
        self._entries: dict[str, Entry] = {}
        self._on_session_model: Counter[str | None] = Counter()

    def add(
        self,
        job: Job,
        decision: Decision,
        applied: Pair,
        agent_id: str | None,
        tool_use_id: str | None,
        run: str | None,
    ) -> None:
        """Take in a job that started or, with no `agent_id`, was refused."""
        self.tally.add(job, decision, applied)
        entry = decision_log.new_entry(
            job,
            decision,
            applied,
            session_id=self._session.id,
            project=self._session.config.project,
            agent_id=agent_id,
            tool_use_id=tool_use_id,
            run_id=run,
        )
        if agent_id:
            self._entries[agent_id] = entry
        for warning in decision_log.append(entry):
            self._session.say_once(warning)
        if agent_id and same_model(applied.model or untouched(job).model, job.session_model):
            self._count_on_session_model(job, run)

    def used(self, message: Message) -> None:
        self.meter.add((self.entry(message["agentId"]) or {}).get("run_id"), message["usage"])

    def entry(self, agent_id: str | None) -> Entry | None:
        if agent_id and agent_id not in self._entries and (logged := decision_log.find(agent_id)):
            self._entries[agent_id] = logged
        return self._entries.get(agent_id or "")

    def retried(self, agent_id: str) -> Entry | None:
        """A stalled workflow agent's retry has a new id and no spawn, but the same key in the journal."""
        transcript = self._session.transcript
        run = workflow_files.runs_of(transcript, agent_id)
        row = workflow_files.started_row(transcript, run, agent_id) if run else None
        if not run or not row or not row.key:
            return None
        for earlier_id, entry in reversed(self._entries.items()):
            earlier = (
                workflow_files.started_row(transcript, run, earlier_id)
                if entry.get("run_id") == run
                else None
            )
            if earlier and earlier.key == row.key:
                self._entries[agent_id] = entry
                return entry
        return None

    def _count_on_session_model(self, job: Job, run: str | None) -> None:
        self._on_session_model[run] += 1
        if self._on_session_model[run] == MANY_AGENTS + 1:
            whose, model = "workflow" if run else "session", family(job.session_model) or job.session_model
            spent = self.meter.spent(run)
            cost = f"have cost ${spent:.2f} so far, at API prices" if spent else "have reported no usage yet"
            self._session.say(
                f"This {whose} has passed {MANY_AGENTS} agents on {model}, the session's model. Its agents {cost}. "
                "/effortwise shows why, and [budget] sets a limit."
            )
