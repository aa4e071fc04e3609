"""Weighs the signs of a job's agent type, phase, label and prompt, and names its work class."""

from itertools import takewhile

from effortwise.policy.reader import words as w
from effortwise.policy.reader.commands import LOOKUP, READING
from effortwise.policy.reader.errands import COPY, RUN, may_be_errand
from effortwise.policy.reader.opening import Opening, read_opening
from effortwise.policy.reader.phases import gates_own_work, is_verified, later_phases, phase_decides
from effortwise.policy.reader.text import OPENING, opening_words, title_words, without_quoted_fields
from effortwise.policy.reader.titles import read_agent, read_label, read_name, read_phase
from effortwise.policy.reader.verbs import (
    BUILD,
    CHECK,
    COLLECT,
    DECIDE,
    DOUBT,
    LOOKING,
    REVIEW,
    STEP,
    STUDY,
    SWEEP,
    VERBS,
    VERIFY,
    WRITE,
    Sign,
)
from effortwise.policy.types import Job, Reading

# For each kind of sign, the first place that gave it, and the word.
Found = dict[str, tuple[str, str]]
_ERRAND = ("collect", "the prompt only runs, stores or lists what it is given")


def read_class(job: Job) -> Reading:
    later = later_phases(job)
    decider_after = bool(later) and any(map(phase_decides, later))
    return Reading(*_weigh(job, later, decider_after), decider_after)


def _weigh(job: Job, later: tuple[str, ...], decider_after: bool) -> tuple[str, str]:
    explore = (job.agent or "").lower() == "explore"
    named: Found = {}
    if job.agent and not explore:
        _note(named, "agent type", read_agent(job.agent))
        if evidence := _why_it_decides(job, named, later):
            return "decide", evidence
    if job.phase:
        _note(named, "phase", read_phase(job.phase))
        if VERIFY in named and named[VERIFY][1] not in w.CHECKPOINTS:
            return "decide", _says(named[VERIFY], "decides")
    if job.label:
        _note(named, "label", read_label(job.label))
    if evidence := _why_it_decides(job, named, later):
        return _despite_its_name(job, named) or ("decide", evidence)

    prompt = job.prompt or ""
    if (SWEEP in named or COLLECT in named) and is_verified(job, later):
        prompt = without_quoted_fields(prompt)
    opening = read_opening(prompt, REVIEW in named) if prompt else Opening()
    if opening.plain and opening.signs[0] in (RUN, COPY) and named.keys().isdisjoint((DOUBT, BUILD, REVIEW)):
        return _ERRAND
    if BUILD in named and _only_names_its_subject(named, opening):
        del named[BUILD]
    found = dict(named)
    _note(found, "prompt", _telling(opening, named, job, later))
    if evidence := _why_it_decides(job, found, later):
        return "decide", evidence
    if REVIEW in found and (opening.security or _names_security(job)):
        return "decide", "a security review decides"
    if CHECK in found and not _is_mechanical(named, opening):
        return "decide", _says(found[CHECK], "decides")
    if DOUBT in found:
        return "unclear", "the {} {}".format(*found[DOUBT])
    if BUILD in found and not explore:
        if found[BUILD][1] in w.JOB_TITLES and job.prompt and not _builds(job, opening):
            return "unclear", "a developer may be asked for anything"
        if found[BUILD][1] in w.REVISING and _is_about_a_plan(job):
            return "unclear", "it revises what may be a plan"
        if opening.read_only:
            return "unclear", "it names a change, but is read-only"
        return "build", _says(found[BUILD], "changes code, tests or docs")
    if REVIEW in found:
        return "review", _says(found[REVIEW], "is a review with a verifier after it")
    if opening.trouble and not decider_after and STUDY in found and found[STUDY][1] in w.ANALYSING:
        return "decide", "it looks into a failure, which is a diagnosis"
    if not explore and not named and job.prompt and _mentions_a_review(job.prompt):
        return "unclear", "no name says what it is, and its prompt speaks of a review"
    if not explore and (doubt := _more_than_a_search(job, named, opening, later)):
        return "unclear", doubt
    if not explore and _scans_logs(job, found, opening):
        return "collect", "the prompt scans logs into a schema"
    return _search(job, named, found, explore, decider_after)


def _scans_logs(job: Job, found: Found, opening: Opening) -> bool:
    """Picking lines out of logs is one pass, where a scan of code has to find its way."""
    if not job.has_schema or SWEEP not in found or not found.keys() <= {SWEEP, COLLECT, STEP}:
        return False
    if found[SWEEP][1] != "scan" or opening.security or job.phase in job.phases[-1:]:
        return False
    words = [word for word in opening_words(job.prompt or "") if word != "."]
    searches = [word for word in words if word in VERBS and VERBS[word].kind == SWEEP]
    subject = list(takewhile(lambda word: word != "for", words[:6]))
    return searches == subject[:1] == ["scan"] and subject[-1] in ("log", "logs")


def _only_names_its_subject(named: Found, opening: Opening) -> bool:
    """As in the label "dynamic-wiring", where the phase and the prompt both say that the job searches."""
    searches = named.get(SWEEP) or named.get(COLLECT)
    looks = bool(opening.signs) and all(sign.kind in LOOKING or sign.kind == STEP for sign in opening.signs)
    return looks and searches is not None and searches[0] == "phase" and named[BUILD][0] == "label"


def _mentions_a_review(prompt: str) -> bool:
    """An agent that is cast in a role from "deep-review/SKILL.md" opens by finding and reading things."""
    opening = prompt[:OPENING].lstrip().lower()
    has_role = opening.startswith(("you", "as ", "act ", "#", "<", "role"))
    return has_role and ("review" in opening or "audit" in opening or "verifying" in opening)


def _more_than_a_search(job: Job, named: Found, opening: Opening, later: tuple[str, ...]) -> str | None:
    """Why a name that looks or studies is not enough, where the prompt does not back it up."""
    kinds = {sign.kind for sign in opening.signs}
    if not named or SWEEP in kinds or COLLECT in kinds or is_verified(job, later):
        return None
    if WRITE in kinds:
        return "it writes something that may be a conclusion"
    if SWEEP not in named and COLLECT not in named:
        return "an analysis that nothing checks may be a judgement" if STUDY in named else None
    if job.prompt and COLLECT not in named and len(job.phases) > 1 and job.phase == job.phases[-1]:
        return "the last phase may be the script's conclusion"
    return None


def _why_it_decides(job: Job, found: Found, later: tuple[str, ...]) -> str | None:
    if decider := found.get(VERIFY) or found.get(DECIDE):
        return _says(decider, "decides")
    if REVIEW in found and (not is_verified(job, later) or gates_own_work(job, later)):
        return _says(found[REVIEW], "is a review with no verifier after it")
    return None


def _despite_its_name(job: Job, named: Found) -> tuple[str, str] | None:
    """A name such as "Plan" may say only which stage a chore belongs to. One such as "Verify" always holds."""
    if not job.prompt or DOUBT in named:
        return None
    checks = _checks_on_something(job, named)
    reads = DECIDE not in named and job.prompt.startswith(("Review ", "Check "))
    intake = REVIEW not in named and DECIDE in named and named[DECIDE][1] in w.INTAKE
    if not (checks or reads or intake or may_be_errand(job.prompt)) or _names_security(job):
        return None
    signs = (*read_name(job.phase or ""), *read_label(job.label or ""))
    if any(sign.kind == VERIFY and sign.word not in w.CHECKPOINTS for sign in signs):
        return None
    opening = read_opening(job.prompt)
    first = opening.signs[0] if opening.signs else None
    # A triage that only looks, with phases after it, gathers what they will decide on.
    if intake and named[DECIDE][1] == "triage" and _only_searches(job, opening):
        return "sweep", "the prompt only searches, for the phases after it"
    if opening.plain and (intake or first == COPY or (first == RUN and REVIEW not in named)):
        return _ERRAND
    looks = all(sign.kind in LOOKING or sign.kind == STEP for sign in opening.signs)
    searches = checks and any(sign.kind in (SWEEP, COLLECT) for sign in opening.signs)
    if (
        looks
        and (searches or (reads and first in (READING, LOOKUP)))
        and not (opening.security or opening.trouble)
    ):
        return "sweep", "the prompt only looks something up"
    return None


def _checks_on_something(job: Job, named: Found) -> bool:
    """A label such as "Check the open ports" is a look-up as often as a verification. The prompt tells which."""
    if job.phase or named.keys() & {DECIDE, REVIEW, DOUBT} or named.get(VERIFY) != ("label", "check"):
        return False
    label = job.label or ""
    all_is_seen = len(job.prompt or "") < OPENING or (job.agent or "").lower() == "explore"
    return label.lower().startswith("check ") and all_is_seen and w.AT_ISSUE.isdisjoint(title_words(label))


def _only_searches(job: Job, opening: Opening) -> bool:
    kinds = {sign.kind for sign in opening.signs}
    whole = len(job.prompt or "") < OPENING  # what to make of the findings may be said past the opening
    return (
        whole
        and bool(later_phases(job))
        and SWEEP in kinds
        and kinds <= {SWEEP, STEP}
        and not opening.security
    )


def _is_mechanical(named: Found, opening: Opening) -> bool:
    """Whether a weak sign of a decider is outweighed: by the prompt if a name gave it, else by a name."""
    if CHECK not in named:
        return SWEEP in named or COLLECT in named or BUILD in named
    kinds = {sign.kind for sign in opening.signs}
    return COLLECT in kinds and kinds <= {COLLECT, STEP}


def _is_about_a_plan(job: Job) -> bool:
    words = {*title_words(job.prompt or ""), *title_words(job.label or "")}
    return not words.isdisjoint(w.DEVISED) and words.isdisjoint(w.ARTEFACTS)


def _builds(job: Job, opening: Opening) -> bool:
    signs = (*opening.signs, *read_label(job.label or ""), *read_name(job.phase or ""))
    return any(sign.kind == BUILD for sign in signs)


def _telling(opening: Opening, named: Found, job: Job, later: tuple[str, ...]) -> tuple[Sign, ...]:
    """The prompt's signs that add something to what the names say."""
    signs = opening.signs
    if REVIEW in named or (SWEEP in named and any(sign.kind == REVIEW for sign in signs)):
        signs = tuple(sign for sign in signs if sign.kind == REVIEW or sign.word not in w.REVIEWING)
        signs = signs[:1] + tuple(sign for sign in signs[1:] if sign.kind != BUILD or sign.word in w.EDITING)
    elif (SWEEP in named or COLLECT in named) and is_verified(job, later):
        signs = signs[:1] + tuple(sign for sign in signs[1:] if sign.word not in w.ANNOTATING)
    if (
        (SWEEP in named or COLLECT in named)
        and signs
        and signs[0].kind in LOOKING
        and is_verified(job, later)
    ):
        # A searcher that is also asked for an opinion is a reviewer, and the verifier has the last word.
        signs = tuple(Sign(REVIEW, "review") if sign.word == "question" else sign for sign in signs)
    if opening.late and not named:  # a step of a task that we cannot name is no reason to go cheap
        signs = tuple(sign for sign in signs if sign.kind not in (SWEEP, COLLECT, STUDY, BUILD))
    return signs


def _search(job: Job, named: Found, found: Found, explore: bool, decider_after: bool) -> tuple[str, str]:
    """The class of a job with no sign of deciding, reviewing or building."""
    preparing = WRITE in named and named[WRITE][1] == "prepare" and COLLECT in found
    if WRITE in found and not (explore or preparing) and SWEEP not in named and COLLECT not in named:
        return "unclear", "it writes something that may be a conclusion"
    last = len(job.phases) > 1 and job.phase == job.phases[-1]
    if last and any(word in w.SUMMING_UP for _, word in found.values()):
        return "decide", "the last phase sums up the others"
    if SWEEP not in named and COLLECT not in named:
        if last:
            return "unclear", "the last phase may be the script's conclusion"
        if not explore and not decider_after and STUDY in found and found[STUDY][1] in w.ANALYSING:
            return "unclear", "an analysis that nothing checks may be a judgement"
    for signs in (named, found):
        if SWEEP in signs:
            return "sweep", _says(signs[SWEEP], "finds or reads")
        if COLLECT in signs and (signs is named or not explore):
            return "collect", _says(signs[COLLECT], "is one mechanical pass")
    if explore:
        return "sweep", "Explore searches, and nothing says that this one decides"
    if STUDY in named and decider_after:
        return "sweep", _says(found[STUDY], "reads for a later phase that decides")
    return "unclear", "nothing says what kind of work it is"


def _note(found: Found, place: str, signs: tuple[Sign, ...]) -> None:
    for kind, word in signs:
        found.setdefault(kind, (place, word))


def _says(sign: tuple[str, str], what: str) -> str:
    place, word = sign
    return f'the phase "{word.title()}" {what}' if place == "phase" else f'the {place} ("{word}") {what}'


def _names_security(job: Job) -> bool:
    return any(
        not w.SECURITY.isdisjoint(title_words(name)) for name in (job.agent, job.phase, job.label) if name
    )
