"""The quota that Claude Code hands over, to the mod and in the SDK's stream, as readings."""

import os
from collections.abc import Mapping
from typing import Any

from effortwise.hosts.claude_code.settings import config_dir
from effortwise.hosts.timestamps import epoch
from effortwise.policy.vocabulary import family
from effortwise.quota.readings import HOUR, WEEK, Reading, number
from effortwise.quota.store import Store
from effortwise.support.text import printable

HOST = "claude-code"
SHARED_WINDOWS = {"five_hour": ("5h", 5 * HOUR), "seven_day": ("week", WEEK)}
_OTHER_ROUTES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
)


def account_store() -> Store:
    """An account is the host's config folder."""
    return Store(HOST, config_dir())


def may_bypass_subscription(settings: Mapping[str, Any]) -> bool:
    """Before its first response, a session shows only by its set-up that the account's quota may not apply."""
    return "apiKeyHelper" in settings or any(map(os.environ.get, _OTHER_ROUTES))


def from_mod(rate_limits: list[dict[str, Any]], at: float) -> list[Reading]:
    """`$.session.usage().rateLimits`, dated by the response that brought it."""
    return [
        _reading(str(limit.get("kind")), percent / 100, at, _iso_time(limit.get("resetsAt")))
        for limit in rate_limits
        if (percent := number(limit.get("percentUsed"))) is not None
    ]


def from_event(info: Mapping[str, Any], at: float) -> list[Reading]:
    """The `rate_limit_info` of a `rate_limit_event`: in the Python SDK, `event.rate_limit_info.raw`."""
    unified = info.get("unifiedWindows")
    windows = dict(unified) if isinstance(unified, dict) else {}
    if isinstance(kind := info.get("rateLimitType"), str):
        windows.setdefault(kind, info)  # the window that binds, which is how a family's own one shows
    return [
        _reading(kind, used, at, number(window.get("resetsAt")))
        for kind, window in windows.items()
        if isinstance(window, Mapping) and (used := number(window.get("utilization"))) is not None
    ]


def _iso_time(value: object) -> float | None:
    return number(epoch(value)) if isinstance(value, str) else None


def _reading(kind: str, used: float, at: float, resets_at: float | None) -> Reading:
    if kind in SHARED_WINDOWS:
        name, length = SHARED_WINDOWS[kind]
        return Reading(name, used, at, resets_at, length)
    return Reading(family(kind) or printable(kind.replace("_", " "), 20), used, at, resets_at, shared=False)
