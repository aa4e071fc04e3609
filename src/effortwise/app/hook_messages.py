"""What the command hooks of Claude Code and Codex tell a person, and how often."""

from effortwise.app import notices, session_memory
from effortwise.policy.types import Decision, Job
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError
from effortwise.support.text import printable


def once(session_id: str, *messages: str) -> list[str]:
    """Those of the messages that the session has not had yet."""
    return [printable(message) for message in messages if session_memory.first_time(session_id, message)]


def of_failure(session_id: str, error: Exception) -> list[str]:
    if isinstance(error, InputError):
        return once(session_id, f"jobs run unchanged until this is fixed. {error}")
    kind = type(error).__name__  # its text may quote a prompt
    return once(session_id, f"jobs run unchanged after an error ({kind}). Run `effortwise doctor`.")


def of_job(session_id: str, job: Job, decision: Decision, applied: Pair) -> list[str]:
    """Each change gets a line. Advice gets one per session for each kind of job."""
    if change := notices.choice_line(job, decision, applied):
        return [change]
    advice = notices.advice_line(job, decision)
    topic = f"{job.agent} {job.model} {decision.wanted}"
    return [advice] if advice and session_memory.first_time(session_id, topic) else []
