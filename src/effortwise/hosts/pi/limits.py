"""Telling a rate limit from pi's other errors, and when it ends. Each provider has its own way."""

import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

_LIMIT = re.compile(r"\b429\b|rate.?limit|usage.?limit|too many requests", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|billing|balance", re.IGNORECASE)  # waiting does not help


def is_limit(error: str) -> bool:
    return bool(_LIMIT.search(error)) and not _NO_CREDIT.search(error)


def reset_time(error: str, headers: Mapping[str, str], now: float) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["anthropic-ratelimit-unified-reset"])
    with suppress(KeyError, ValueError):
        return now + float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp()
    minutes = re.search(r"in ~(\d+) min", error)  # pi's words for a ChatGPT plan
    return now + 60 * int(minutes[1]) if minutes else None
