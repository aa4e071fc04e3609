"""Calls in the form in which they are stored. Making it is costly, so the worker processes do."""

from collections.abc import Iterable
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from effortwise.ledger.days import Days
from effortwise.ledger.logs import Call, Facts
from effortwise.ledger.rollup import Rollup, roll_up

_encode = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(list[Call]).decode


class Packed(msgspec.Struct, array_like=True, gc=False):
    keys: str  # a line each
    calls: bytes
    rollup: Rollup


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A `logs.Part`, ready for the ledger."""

    session: str
    name: str
    facts: Facts
    born: float | None
    packed: Packed | None


def pack(calls: Iterable[Call], days: Days) -> Packed:
    ordered = sorted(calls, key=attrgetter("time"))
    keys = [call.key for call in ordered]
    if len(set(keys)) < len(keys):
        once: dict[str, Call] = {}
        for call in ordered:
            once[call.key] = combined(once[call.key], call) if call.key in once else call
        return pack(once.values(), days)
    return Packed("\n".join(keys), _encode(ordered), roll_up(ordered, days))


def combined(kept: Call, other: Call) -> Call:
    """Two records of one call: the time of the one that is kept, and the fuller usage."""
    fuller = other if (other.output, other.complete) > (kept.output, kept.complete) else kept
    return replace(
        fuller,
        time=kept.time,
        effort=kept.effort or other.effort,
        complete=kept.complete or other.complete,
        after_compaction=kept.after_compaction or other.after_compaction,
        copied=kept.copied and other.copied,
    )
