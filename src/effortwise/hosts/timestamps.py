"""The times in hosts' logs."""

from datetime import UTC, datetime


def epoch(timestamp: str | None) -> float | None:
    """Epoch seconds for an ISO 8601 time, which is in UTC unless it says otherwise."""
    try:
        moment = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
