"""The many spellings of a model's id, and what an alias meant on a given day."""

import re
from functools import lru_cache

from effortwise.policy.vocabulary import EFFORTS

# The price list has no release days. A test fails when it gains a model that is missing here.
RELEASES = {
    "haiku": {
        "2024-11-04": "claude-3-5-haiku",
        "2025-10-15": "claude-haiku-4-5",
        "2026-10-07": "claude-haiku-5-5",
    },
    "sonnet": {
        "2024-06-20": "claude-3-5-sonnet",
        "2025-02-24": "claude-3-7-sonnet",
        "2025-05-22": "claude-sonnet-4",
        "2025-09-29": "claude-sonnet-4-5",
        "2026-02-17": "claude-sonnet-4-6",
        "2026-06-30": "claude-sonnet-5",
        "2026-09-28": "claude-sonnet-5-5",
        "2026-12-21": "claude-sonnet-5-6",
    },
    "opus": {
        "2024-03-04": "claude-3-opus",
        "2025-05-22": "claude-opus-4",
        "2025-08-05": "claude-opus-4-1",
        "2025-11-24": "claude-opus-4-5",
        "2026-02-05": "claude-opus-4-6",
        "2026-04-16": "claude-opus-4-7",
        "2026-05-28": "claude-opus-4-8",
        "2026-07-24": "claude-opus-5",
        "2026-09-22": "claude-opus-5-5",
        "2026-12-21": "claude-opus-5-6",
    },
    "fable": {
        "2026-06-09": "claude-fable-5",
        "2026-09-01": "claude-fable-5-1",
        "2026-11-09": "claude-fable-5-2",
    },
}

_OPTIONS = re.compile(rf"\[\d+[km]\]|:(?:off|minimal|thinking|{'|'.join(EFFORTS)})$")
_VERSION = r"\d{1,2}(?:[-.]\d{1,2})?"
_CLAUDE = re.compile(
    rf"(?:.*[/.])?claude-(?:([a-z]+)-({_VERSION})|({_VERSION})-([a-z]+))"
    r"(?:-v\d)?(?:[-@](?:\d{8}|\d{4}-\d\d-\d\d|latest|default))?(?:-v\d(?::\d)?)?(?:-thinking)?"
)
_REGIONAL = re.compile(r"(?:.*/)?((?!global\.)[a-z-]+\.anthropic\..*)")


@lru_cache(maxsize=4096)
def newest(family: str, day: str) -> str | None:
    released = [model for since, model in RELEASES.get(family, {}).items() if since <= day]
    return released[-1] if released else None


@lru_cache(maxsize=256)
def without_options(model: str) -> str:
    """An id in lower case, without a context size such as `[1m]` or a level such as `:high`."""
    return _OPTIONS.sub("", model.strip().lower())


def plain_claude(model: str) -> str | None:
    """`claude-opus-4-5` for its dated, dotted, Bedrock, Vertex and gateway ids."""
    if not (found := _CLAUDE.fullmatch(model)):
        return None
    family, version = found[1] or found[4], (found[2] or found[3]).replace(".", "-").removesuffix("-0")
    before_four = int(version.partition("-")[0]) < 4
    return f"claude-{version}-{family}" if before_four else f"claude-{family}-{version}"


def regional_bedrock(model: str) -> str | None:
    """The id, if it names a Bedrock profile that is tied to a region. Those cost more than the global one."""
    return found[1] if (found := _REGIONAL.fullmatch(model)) else None
