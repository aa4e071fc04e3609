"""A history held against the policy: drift, findings, and what each profile would have cost."""

from typing import Any, NamedTuple

from effortwise.app.audit import drift, findings
from effortwise.app.audit.past_jobs import PastJob, past_jobs
from effortwise.app.audit.priced import Priced
from effortwise.config.layers import Config
from effortwise.hosts.claude_code.changes import untouched
from effortwise.policy.vocabulary import PROFILES
from effortwise.pricing.prices import Prices

WHAT_IF_NOTE = "Subagents, repriced. Another model or effort would use other token counts."


class Review(NamedTuple):
    drift: dict[str, Any]
    findings: list[dict[str, Any]]
    what_if: dict[str, Any]


def review(rows: list[Priced], config: Config, prices: Prices) -> Review:
    jobs = past_jobs(rows, config, PROFILES)
    drifted = drift.drifted_jobs(jobs, prices)
    known = [row.usd for row in rows if row.usd is not None]
    total = sum(known) if known else None
    found = [
        *findings.inherited_premium(jobs, prices),
        *findings.rebuilt_caches(rows, prices),
        *findings.weak_deciders(jobs),
        *findings.dominated_pairs(rows, jobs),
        *findings.lost_pairs(drifted),
    ]
    ranked = [
        {"kind": kind, "title": title, "usd": usd, "share": usd / total, "count": threads, "fix": fix}
        for kind, title, usd, threads, fix in sorted(found, key=lambda finding: -finding.usd)
        if usd > 0 and total
    ]
    can_route = any(row.thread.host in ("claude", "codex") for row in rows)
    profiles = [_what_if(profile, jobs, total, prices) for profile in PROFILES] if total and can_route else []
    return Review(drift.summary(jobs, drifted), ranked, {"profiles": profiles, "note": WHAT_IF_NOTE})


def _what_if(profile: str, jobs: list[PastJob], total: float, prices: Prices) -> dict[str, Any]:
    change = sum(past.change_on(_model_under(profile, past), prices) for past in jobs)
    return {"profile": profile, "usd": total + change, "change_usd": change, "change_share": change / total}


def _model_under(profile: str, past: PastJob) -> str | None:
    """None keeps the job as it ran. One that we routed, and that this profile would not, goes back."""
    choice = past.decisions[profile].model_choice
    if choice.ours:
        return choice.value
    unrouted = past.codex.untouched if past.codex else untouched
    return unrouted(past.job).model if past.logged and past.logged["applied"]["model"] else None
