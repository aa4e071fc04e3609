"""What a script's other phases say of a job."""

from functools import lru_cache
from itertools import takewhile

from effortwise.policy.reader import words as w
from effortwise.policy.reader.titles import read_name
from effortwise.policy.reader.verbs import BUILD, CHECK, DECIDING, REVIEW, VERIFY
from effortwise.policy.types import Job


@lru_cache(maxsize=512)
def phase_decides(title: str) -> bool:
    """Whether this phase decides. A review counts: either it decides, or a verifier after it does."""
    return any(sign.kind in DECIDING or sign.kind in (REVIEW, CHECK) for sign in read_name(title))


@lru_cache(maxsize=512)
def phase_verifies(title: str) -> bool:
    """Whether this phase checks what came before it. A report decides, but checks nothing."""
    return any(sign.kind == VERIFY or sign.word in w.JUDGING for sign in read_name(title))


def later_phases(job: Job) -> tuple[str, ...]:
    if job.phase in job.phases:
        return job.phases[job.phases.index(job.phase or "") + 1 :]
    if not job.phases or (job.phase or "").startswith("▸"):
        return ()
    # "Review round 2", or no phase and the label "review:api", belongs to the script's "Review".
    own = read_name(job.phase or job.label or "")[:1]
    places = [at for at, title in enumerate(job.phases) if own and read_name(title)[:1] == own]
    return job.phases[places[-1] + 1 :] if places else ()


def is_verified(job: Job, later: tuple[str, ...]) -> bool:
    if job.kind != "workflow":
        return False
    return any(map(phase_verifies, later)) if job.checked is None else job.checked


def gates_own_work(job: Job, later: tuple[str, ...]) -> bool:
    """In Build, Review, Fix, Verify the verifier checks the fix. Nothing checks the review."""
    earlier = job.phases[: -len(later) - 1]
    unchecked = takewhile(lambda title: not phase_verifies(title), later)
    return any(map(_builds, unchecked)) and any(map(_builds, earlier))


def _builds(title: str) -> bool:
    return any(sign.kind == BUILD for sign in read_name(title))
