"""Quota as the mod reports it."""

import time
from datetime import UTC, datetime

from effortwise.hosts.claude_code.quota import account_store, from_mod
from effortwise.quota.account import observed


def mod_reading(at, resets_at, **percents):
    resets = datetime.fromtimestamp(resets_at, UTC).isoformat()
    limits = [{"kind": kind, "percentUsed": used, "resetsAt": resets} for kind, used in percents.items()]
    return {"rateLimits": limits, "at": at * 1000}


def store_reading(*, age=0, resets_in=3600, **percents):
    """What an earlier session left behind."""
    now, store = time.time(), account_store()
    report = from_mod(mod_reading(now - age, now + resets_in, **percents)["rateLimits"], now - age)
    store.change(lambda account: (observed(account, report, now), None))
    store.close()
