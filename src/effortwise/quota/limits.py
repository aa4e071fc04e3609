"""The tracker's thresholds: the `limits` object of quota-pressure.json."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from effortwise.support.errors import suggestion
from effortwise.support.scoped_json import read_sections, scoped_files
from effortwise.support.text import printable

FILE = "quota-pressure.json"
MAX_WARNINGS = 20


class Limits(NamedTuple):
    """Usage is a fraction of the allowance."""

    enabled: bool = True
    caution_used: float = 0.6
    caution_projected: float = 0.9
    critical_used: float = 0.8
    critical_projected: float = 1.2
    exhaust_minutes: float = 60
    exit_projected: float = 0.95
    hysteresis: float = 0.05
    confirm_minutes: float = 5
    stale_minutes: float = 15
    warmup_readings: float = 3
    warmup_span_minutes: float = 60
    warmup_min_elapsed: float = 0.1
    warmup_min_used: float = 0.2
    recent_lookback_minutes: float = 60
    recent_half_life_minutes: float = 15
    sustained_lookback_hours: float = 24
    sustained_half_life_hours: float = 6


_FIELDS: dict[str, Any] = {
    "enabled": "enabled",
    "caution": {"used": "caution_used", "projected": "caution_projected"},
    "critical": {
        "used": "critical_used",
        "projected": "critical_projected",
        "exhaustMinutes": "exhaust_minutes",
    },
    "exitProjected": "exit_projected",
    "hysteresis": "hysteresis",
    "confirmMinutes": "confirm_minutes",
    "staleMinutes": "stale_minutes",
    "warmup": {
        "readings": "warmup_readings",
        "spanMinutes": "warmup_span_minutes",
        "minElapsed": "warmup_min_elapsed",
        "minUsed": "warmup_min_used",
    },
    "recent": {"lookbackMinutes": "recent_lookback_minutes", "halfLifeMinutes": "recent_half_life_minutes"},
    "sustained": {"lookbackHours": "sustained_lookback_hours", "halfLifeHours": "sustained_half_life_hours"},
}


def limit_files(project: str) -> list[str]:
    return scoped_files(FILE, project)


def load_limits(paths: Iterable[str]) -> tuple[Limits, list[str]]:
    """The files merged leaf by leaf, and a warning for whatever was passed over."""
    sections, warnings = read_sections(paths, "limits")
    taken: dict[str, Any] = {}
    for path, values in sections:
        faults = _merge(values, _FIELDS, "limits", taken)
        warnings += [f"{path}: {fault}" for fault in faults]
    return Limits(**taken), warnings[:MAX_WARNINGS]


def _merge(values: dict[str, Any], fields: dict[str, Any], place: str, into: dict[str, Any]) -> Iterator[str]:
    if unknown := [key for key in values if key not in fields]:
        for key in unknown[:MAX_WARNINGS]:
            yield f"{place}.{printable(key, 40)} is not a setting. {suggestion(key, fields)}"
    for key, field in fields.items():
        if key not in values:
            continue
        value, name = values[key], f"{place}.{key}"
        if expected := _expected(field, value):
            yield f"{name} must be {expected}. The lower scope's value or the default stands."
        elif isinstance(field, dict):
            yield from _merge(value, field, name, into)
        else:
            into[field] = value
            if field.endswith("_used") and value > 1:
                yield f"{name} is a fraction, so {value:g} is never reached. Write 0.8 for 80%."


def _expected(field: object, value: object) -> str | None:
    """What the value should have been, if it is not."""
    if isinstance(field, dict):
        return None if isinstance(value, dict) else "an object"
    if field == "enabled":
        return None if isinstance(value, bool) else "true or false"
    return None if isinstance(value, float) and 0 <= value < math.inf else "a number of at least 0"
