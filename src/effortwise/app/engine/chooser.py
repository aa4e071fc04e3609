"""What an automatic choice takes in beside the job: quota pressure, and a classifier's answer."""

from typing import Any

from effortwise.app.engine.judging import Judging, judgement_from
from effortwise.app.engine.quota_watch import QuotaWatch
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.classes import read_job
from effortwise.policy.decision import open_questions
from effortwise.policy.types import Job


class NeedsJudgement(Exception):
    """The mod is to have the job classified, and then send its message again with the `judgement`."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request


class Chooser:
    def __init__(self, session: Session, quota: QuotaWatch, judging: Judging) -> None:
        self._session, self._quota, self._judging = session, quota, judging

    def informed(self, job: Job, message: Message) -> Job:
        """A job with nothing left to choose reads no quota and is shown to no classifier."""
        policy = self._session.config.policy
        if not policy.stages:  # it is decided twice, and need be read only once
            job = job._replace(reading=read_job(job, policy))
        questions = open_questions(job, policy)
        if not questions:
            return job
        if "judgement" in message:
            job = job._replace(judgement=judgement_from(message["judgement"]))
        elif request := self._judging.request(questions, {"task": job.prompt or job.label or ""}):
            raise NeedsJudgement(request)
        # A family's own window counts only once the model is fixed.
        fixed = None if "tier" in questions else self._session.decide(job).model or job.session_model
        return job._replace(pressure=self._quota.pressure(fixed))
