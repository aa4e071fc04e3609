"""decide(): one job and one policy in, one decision out. Every caller shares it."""

from effortwise.policy.classes import automatic, read_job
from effortwise.policy.declared import Offer, built_in_offer, first_choice, users_offers
from effortwise.policy.denials import denial
from effortwise.policy.efforts import clamp, default_effort, supported_efforts
from effortwise.policy.glm import job_models, on_glm, overlay, slot_family
from effortwise.policy.types import Answer, Choice, Decision, Job, Judgement, Policy, Reading
from effortwise.policy.vocabulary import INHERIT, MODELS, Pair, effort_above, family, model_above, same_model

MODEL, EFFORT = 0, 1
_PINNED = "pinned by the agent's file or the host's variables"
_FORK = Choice(None, "inherit", "a fork always inherits")
_NOBODY = Choice(None, "inherit", "no rule names this agent, and auto is off")
_UNSEEN = Choice(None, "argument", "the call may set this itself")
_ANY_ANSWER = Judgement(Answer(choice="fast"), Answer(choice="low"))
_OBSERVING = Choice(None, "inherit", "observe mode changes nothing")


def decide(job: Job, policy: Policy) -> Decision:
    """Resolve the job's model and effort, separately: for each, the first source that names it wins."""
    return _decide_on_glm(job, policy) if on_glm(job) else _decide_pair(job, policy)


def _decide_on_glm(job: Job, policy: Policy) -> Decision:
    """The pair is decided in Claude's terms, with the session's model standing for its slot's family."""
    models = job_models(job, policy)
    session_model = slot_family(job.session_model, models) or job.session_model
    decision = _decide_pair(job._replace(session_model=session_model, backend="glm"), policy)
    model, effort = decision.model_choice, decision.effort_choice
    own_model = model.value if model.value != INHERIT else None
    own_effort = effort.value if effort.value != INHERIT else None
    glm = overlay(job.agent, Pair(own_model or job.session_model, own_effort or job.session_effort), models)
    place = f"the {glm.slot} slot, {glm.model}" if glm.slot else glm.model
    return decision._replace(
        model_choice=model._replace(why=f"{model.why}; on GLM that is {place}"),
        effort_choice=effort._replace(
            why=f"{effort.why}; on GLM it reasons at {glm.reasoning}, as {glm.why}"
        ),
        glm=glm._replace(applies=policy.mode != "observe"),
    )


def _decide_pair(job: Job, policy: Policy) -> Decision:
    reading = read_job(job, policy)
    if job.fork or job.agent == "fork":
        refusal = denial(job, policy, reading.work_class, None)
        return Decision(_FORK, _FORK, Pair(), reading.work_class, reading.evidence, "unmapped", None, refusal)

    arguments = _offered(job.model, job.effort, "argument", "the call's own argument")
    pins = _offered(_pin(job.pinned_model), _pin(job.pinned_effort), "pin", _PINNED)
    users, built_in = users_offers(job, policy), built_in_offer(job, policy)
    # People give Explore reviews to do, so its cell is automatic, and its class has the last word.
    by_class = policy.auto and job.agent == "Explore" and built_in is not None and built_in[1] == "matrix"
    cells = [built_in] if built_in and not by_class else []

    untouched = arguments + pins
    offers = arguments + users + pins + (_below_unseen_pins(cells, job) if job.may_pin else cells)
    model, effort = _resolve(job, policy, reading, offers, untouched)
    if any(policy.ceiling):
        model, effort = _under_model_ceiling(model, job, policy), _under_effort_ceiling(effort, job, policy)
    effort = _clamped(effort, model, job)
    wanted = Pair(model.value, effort.value)
    if policy.mode == "observe":
        model = _forced(job) or first_choice(untouched, MODEL) or _OBSERVING
        effort = first_choice(untouched, EFFORT) or _OBSERVING

    if built_in and by_class and reading.work_class in ("collect", "sweep"):
        cells = [built_in]
    resolved = (first_choice(users + cells, MODEL) or _NOBODY).value
    verdict = _verdict(job.model, resolved)
    refusal = denial(job, policy, reading.work_class, resolved if verdict == "mismatch" else None)
    return Decision(model, effort, wanted, reading.work_class, reading.evidence, verdict, resolved, refusal)


def open_questions(job: Job, policy: Policy) -> tuple[str, ...]:
    """What a classifier may be asked about the job: the fields that its answer would set."""
    if policy.mode == "observe":
        return ()
    trial = decide(job._replace(judgement=_ANY_ANSWER), policy._replace(ceiling=Pair()))
    fields = {"tier": trial.model_choice, "effort": trial.effort_choice}
    return tuple(name for name, choice in fields.items() if choice.source == "classifier" and choice.value)


def _offered(model: str | None, effort: str | None, source: str, why: str) -> list[Offer]:
    return [(Pair(model, effort), source, why)] if model or effort else []


def _below_unseen_pins(cells: list[Offer], job: Job) -> list[Offer]:
    """A pin beats a built-in cell, so a field that may hold one is not filled from it."""
    return [(pair._replace(**dict.fromkeys(job.may_pin)), source, why) for pair, source, why in cells]


def _pin(value: str | None) -> str | None:
    return None if value and value.lower() == INHERIT else value


def _forced(job: Job) -> Choice | None:
    return Choice(job.forced_model, "host", "the host forces this model") if job.forced_model else None


def _resolve(
    job: Job, policy: Policy, reading: Reading, offers: list[Offer], untouched: list[Offer]
) -> tuple[Choice, Choice]:
    model, effort = _forced(job) or first_choice(offers, MODEL), first_choice(offers, EFFORT)
    if model and model.ours and family(model.value) in job.unavailable:
        model = Choice(None, "inherit", f"{model.why} wants {model.value}, which the host's settings exclude")
    # To inherit is to get what the job would get without us, and that may be a pin.
    if model and model.value is None:
        model = first_choice(untouched, MODEL) or model
    if effort and effort.value is None:
        effort = first_choice(untouched, EFFORT) or effort
    if job.may_set_effort and not job.effort:
        effort = _UNSEEN
    if model and effort:
        return model, effort
    if job.doubt or not policy.auto:
        inherits = Choice(None, "inherit", job.doubt) if job.doubt else _NOBODY
        return model or inherits, effort or inherits
    model, by_class = automatic(job, policy, reading, model)
    return model, effort or by_class


def _under_model_ceiling(model: Choice, job: Job, policy: Policy) -> Choice:
    ceiling, running = policy.ceiling.model, model.value or job.session_model
    if model.source == "host" or not model_above(running, ceiling):
        return model
    allowed = [name for name in MODELS if not model_above(name, ceiling) and name not in job.unavailable]
    if not allowed:
        return model
    lowered = ceiling if same_model(allowed[-1], ceiling) else allowed[-1]
    return Choice(lowered, "ceiling", f"your ceiling lowers {running}")


def _under_effort_ceiling(effort: Choice, job: Job, policy: Policy) -> Choice:
    own_model = job.forced_model or job.model or _pin(job.pinned_model)
    is_apart = own_model and job.session_model and not same_model(own_model, job.session_model)
    running = effort.value or (default_effort(own_model) if own_model and is_apart else job.session_effort)
    if effort_above(running, policy.ceiling.effort):
        return Choice(policy.ceiling.effort, "ceiling", f"your ceiling lowers {running}")
    return effort


def _clamped(effort: Choice, model: Choice, job: Job) -> Choice:
    if effort.value is None or job.backend == "glm":  # there, the overlay does this
        return effort
    running = _model_id(model.value, job)
    level = clamp(effort.value, supported_efforts(running))
    if level == effort.value:
        return effort
    lacks = "takes no effort" if level is None else f"has no {effort.value}"
    return Choice(level, effort.source, f"{effort.why}; {running} {lacks}")


def _model_id(model: str | None, job: Job) -> str | None:
    """An alias of the session's own family keeps the session's version."""
    if model is None or (model in MODELS and same_model(model, job.session_model)):
        return job.session_model
    return job.aliases.get(model, model)


def _verdict(declared: str | None, resolved: str | None) -> str:
    if resolved is None:
        return "unmapped"
    if not declared:
        return "missing"
    return "ok" if same_model(declared, resolved) else "mismatch"
