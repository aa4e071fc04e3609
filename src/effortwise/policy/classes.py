"""What each work class runs on: the automatic choice, for fields that nobody declared."""

from fnmatch import fnmatchcase

from effortwise.policy.efforts import supported_efforts
from effortwise.policy.judged import LEVELS, TIERS, pick
from effortwise.policy.reader.classify import read_class
from effortwise.policy.reader.phases import phase_decides
from effortwise.policy.types import Choice, Job, Policy, Reading, StageRule
from effortwise.policy.vocabulary import INHERIT, MODELS, Pair, effort_above, family, model_above

SHORT_BUDGET = 0.15
COLUMNS = ("high", "medium", "low", "short")

_HAIKU, _SONNET, _REVIEW = Pair("haiku", "low"), Pair("sonnet", "low"), Pair("sonnet", "medium")
_OPEN = Pair()
CELLS = {
    "collect": (_SONNET, _HAIKU, _HAIKU, _HAIKU),
    "sweep": (_SONNET, _SONNET, _SONNET, _HAIKU),
    "review": (Pair(), _REVIEW, _REVIEW, _REVIEW),
    "build": (Pair(), Pair("opus", "medium"), Pair("opus", "low"), Pair("opus", "low")),
}


def read_job(job: Job, policy: Policy) -> Reading:
    """The job's class: by the user's `[[stages]]` first, else by what the job's author wrote."""
    if not policy.stages:
        return job.reading or read_class(job)
    if (known := job.checked) is None:
        job = job._replace(checked=_checked_by_rule(job, policy))
    # A review needs a verifier after it, and a later phase that a rule makes a decider may be only a report.
    reading = job.reading or read_class(job if job.checked is False else job._replace(checked=known))
    decider_after = reading.decider_after if job.checked is None else job.checked
    if rule := _stage_rule(job, policy):
        return Reading(rule.work_class, "a [[stages]] rule of your policy", decider_after)
    return reading._replace(decider_after=decider_after)


def _stage_rule(job: Job, policy: Policy) -> StageRule | None:
    for rule in policy.stages:
        tests = ((job.agent, rule.agent), (job.phase, rule.phase), (job.label, rule.label))
        if all(glob is None or (text and fnmatchcase(text.lower(), glob.lower())) for text, glob in tests):
            return rule
    return None


def _checked_by_rule(job: Job, policy: Policy) -> bool | None:
    """The user's rules also say which later phases decide. None leaves that to the reader."""
    if job.phase is None or job.phase not in job.phases:
        return None
    rules = {
        phase: _stage_rule(Job(phase=phase), policy)
        for phase in job.phases[job.phases.index(job.phase) + 1 :]
    }
    if any(rule and rule.work_class == "decide" for rule in rules.values()):
        return True
    return None if any(not rule and phase_decides(phase) for phase, rule in rules.items()) else False


def is_short(job: Job) -> bool:
    return job.pressure == "critical" or (job.budget_left is not None and job.budget_left < SHORT_BUDGET)


def class_cell(
    work_class: str, policy: Policy, *, short: bool = False, checked: bool = True, schema: bool = True
) -> Pair:
    """A class's pair. Haiku needs a decider to check its result and, unless quota is short, a schema."""
    if work_class not in CELLS:
        return Pair()
    column = policy.profile if not short else "medium" if policy.profile == "high" else "short"
    cell = CELLS[work_class][COLUMNS.index(column)]
    if cell == _HAIKU and not (checked and (schema or column == "short")):
        cell = _SONNET
    own = policy.classes.get(work_class)
    if own is None:
        return cell
    return Pair(
        _own_field(own.model, cell.model, short and model_above(own.model, cell.model)),
        _own_field(own.effort, cell.effort, short and effort_above(own.effort, cell.effort)),
    )


def _own_field(own: str | None, built_in: str | None, gives_way: bool) -> str | None:
    if own is None or gives_way:
        return built_in
    return None if own == INHERIT else own


def automatic(job: Job, policy: Policy, reading: Reading, model: Choice | None) -> tuple[Choice, Choice]:
    """The model, unless one is chosen already, and the effort that the job's class gives it."""
    short = is_short(job)
    checked = job.checked if job.checked is not None else job.kind == "agent" or reading.decider_after
    schema = job.kind == "workflow" and job.has_schema
    cell = class_cell(reading.work_class, policy, short=short, checked=checked, schema=schema)
    reason = f"{reading.work_class} work ({reading.evidence})"
    if short and any(cell):
        reason += ", with quota short" if job.pressure == "critical" else ", with the budget short"
    tier, level = _judged(job, reading, checked)
    if model is None and tier:
        model = _model(tier, job, policy, "a classifier's tier", "classifier")
    model = model or _model(cell.model, job, policy, reason, "class")
    if level:
        return model, Choice(level, "classifier", "a classifier's level")
    return model, _effort(cell, model.value or job.session_model, job, reason)


def _judged(job: Job, reading: Reading, checked: bool) -> Pair:
    if job.judgement is None or reading.work_class == "decide":
        return _OPEN
    pressure = "critical" if is_short(job) else job.pressure
    tier = pick(job.judgement.tier, TIERS, pressure) if job.judgement.tier else None
    model = MODELS[TIERS.index(tier)] if tier else None
    level = pick(job.judgement.effort, LEVELS, pressure) if job.judgement.effort else None
    return Pair("sonnet" if model == "haiku" and not checked else model, level)


def _model(wanted: str | None, job: Job, policy: Policy, reason: str, source: str) -> Choice:
    if wanted is None:
        return Choice(None, "inherit", f"{reason} inherits")
    if job.session_model and not family(job.session_model):
        return Choice(
            None, "inherit", "the session's model is of no known family, so nothing is known to be below it"
        )
    has_own_effort = job.effort or job.pinned_effort
    if (
        has_own_effort
        and family(wanted) == "haiku"
        and not supported_efforts(job.aliases.get(wanted, wanted))
    ):
        wanted = "sonnet"  # that Haiku would drop the job's own effort
    model: str | None = wanted
    if (banned := family(wanted)) and (banned in policy.never or banned in job.unavailable):
        stronger = MODELS[MODELS.index(banned) :]
        model = next(
            (name for name in stronger if name not in policy.never and name not in job.unavailable), None
        )
        reason += f"; {banned} is {'in `never`' if banned in policy.never else 'not available'}"
    if model is None or (source == "class" and model_above(model, job.session_model)):
        return Choice(None, "inherit", f"{reason}; nothing automatic goes above the session's model")
    return Choice(model, source, reason)


def _effort(cell: Pair, model: str | None, job: Job, reason: str) -> Choice:
    if cell.effort is None:
        return Choice(None, "inherit", f"{reason} inherits")
    if model_above(cell.model, model) or (model and not family(model)):
        return Choice(
            None, "inherit", f"{reason}; {cell.effort} was chosen for {cell.model}, not for {model}"
        )
    if effort_above(cell.effort, job.session_effort):
        return Choice(None, "inherit", f"{reason}; nothing automatic goes above the session's effort")
    return Choice(cell.effort, "class", reason)
