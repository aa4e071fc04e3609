"""Drift: jobs that ran on another pair than the policy, a pin or their own call named."""

from collections import defaultdict
from typing import Any, NamedTuple

from effortwise.app.audit.past_jobs import PastJob
from effortwise.app.audit.priced import Priced
from effortwise.policy.efforts import clamp, supported_efforts
from effortwise.policy.vocabulary import EFFORTS, INHERIT, Pair, family, same_model
from effortwise.pricing.prices import Prices

MAX_DETAILS = 200
NOT_APPLIED = "not applied"
LOST_REWRITE = "rewrite lost"
LOST_LATER = "lost at a resume"
NEWER_PIN = "pin saved since"
NOT_HONOURED = "pin or argument not honoured"


class Drifted(NamedTuple):
    past: PastJob
    wanted: Pair
    applied: Pair
    ran: Pair
    cause: str
    usd: float  # of the calls that drifted
    excess_usd: float


def drifted_jobs(jobs: list[PastJob], prices: Prices) -> list[Drifted]:
    return [drifted for past in jobs if (drifted := _drift_of(past, prices))]


def wanted_pair(past: PastJob) -> Pair:
    """What the policy wanted at the time, if the plugin logged that, and else what it wants now."""
    if past.logged is None:
        wanted = past.decision.wanted
    else:  # a job that inherits is changed too, to get the session's pair back
        wanted = Pair(
            *(past.logged["wanted"][field] or past.logged["applied"][field] for field in Pair._fields)
        )
    return Pair(
        None if wanted.model == INHERIT else wanted.model, wanted.effort if wanted.effort in EFFORTS else None
    )


def _differs(past: PastJob, wanted: Pair, had: Pair) -> Pair:
    """The wanted fields that these calls did not have. What was not recorded is unknown, not drift."""
    model, ran = past.in_policy(wanted.model), past.in_policy(had.model)
    comparable = model and (family(ran) or not family(model) or past.codex)
    level = _clamped(past, wanted.effort, had.model or "") if wanted.effort and had.effort else None
    return Pair(
        wanted.model if comparable and not same_model(model, ran) else None,
        level if level != had.effort else None,
    )


def _pair(row: Priced) -> Pair:
    return Pair(row.spend.model, row.spend.effort)


def _clamped(past: PastJob, effort: str, model: str) -> str | None:
    return past.codex.clamped(effort, model) if past.codex else clamp(effort, supported_efforts(model))


def _drift_of(past: PastJob, prices: Prices) -> Drifted | None:
    wanted = wanted_pair(past)
    rows = [row for row in past.rows if any(_differs(past, wanted, _pair(row)))] if any(wanted) else []
    if not rows:
        return None
    applied = Pair(**past.logged["applied"]) if past.logged else Pair()
    missed_at_start = _differs(past, wanted, past.first)
    cause = _cause(past, missed_at_start, applied) if any(missed_at_start) else LOST_LATER
    change = (
        past.change_on(wanted.model, prices)
        if rows == past.rows
        else past.change_of(rows, wanted.model, prices)
    )
    usd, excess = sum(row.usd or 0 for row in rows), -change
    return Drifted(past, wanted, applied, _pair(rows[0]), cause, usd, excess)


def _cause(past: PastJob, missed: Pair, applied: Pair) -> str:
    field = "model" if missed.model else "effort"
    if getattr(applied, field):
        return LOST_REWRITE
    now = getattr(past.decision, f"{field}_choice").source
    source = past.logged["source"][field] if past.logged else now
    if (source == "pin" or past.codex) and past.file_is_newer:
        return NEWER_PIN
    return NOT_HONOURED if source in ("argument", "pin", "host") else NOT_APPLIED


def summary(jobs: list[PastJob], drifted: list[Drifted]) -> dict[str, Any]:
    checked: defaultdict[str, int] = defaultdict(int)
    unknown_effort = 0
    for past in jobs:
        if any(wanted := wanted_pair(past)):
            checked[past.name] += 1
            has_none = past.first.effort is None and supported_efforts(past.first.model)
            unknown_effort += bool(wanted.effort and has_none)
    by_agent: dict[str, list[Drifted]] = {name: [] for name in checked}
    for one in drifted:
        by_agent[one.past.name].append(one)
    agents = [{"agent": name, **_figures(own, checked[name])} for name, own in by_agent.items()]
    return {
        **_figures(drifted, sum(checked.values())),
        "unknown_effort": unknown_effort,
        "agents": sorted(agents, key=lambda row: (-(row["usd"] or 0), -row["checked"])),
        "details": [_detail(one) for one in sorted(drifted, key=lambda one: -one.usd)[:MAX_DETAILS]],
    }


def _figures(drifted: list[Drifted], checked: int) -> dict[str, Any]:
    is_priced = not drifted or any(row.usd is not None for one in drifted for row in one.past.rows)
    return {
        "jobs": len(drifted),
        "checked": checked,
        "rate": len(drifted) / checked if checked else None,
        "usd": sum(one.usd for one in drifted) if is_priced else None,
        "excess_usd": sum(one.excess_usd for one in drifted) if is_priced else None,
    }


def _detail(one: Drifted) -> dict[str, Any]:
    return {
        "session": one.past.thread.session,
        "agent_id": one.past.thread.agent_id,
        "agent": one.past.name,
        "wanted": str(one.wanted),
        "applied": str(one.applied) if any(one.applied) else "nothing",
        "ran": f"{one.ran.model}/{one.ran.effort or 'unknown'}",
        "cause": one.cause,
        "usd": one.usd if any(row.usd is not None for row in one.past.rows) else None,
    }
