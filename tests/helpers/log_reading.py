"""Feeding entries to a host's log reader, as the ledger does."""

import json

import msgspec


def lines(entries, separators=(",", ":"), end="\n"):
    return [(json.dumps(entry, separators=separators) + end).encode() for entry in entries]


def read(reader, entries):
    return reader.read("log.jsonl", lines(entries), None)


def calls(*readings):
    """Each key once, in order."""
    once = {}
    for call in (call for found in readings for part in found.parts for call in part.calls):
        once.setdefault(call.key, call)
    return list(once.values())


def read_line_by_line(reader, entries):
    readings, state = [], None
    for line in lines(entries):
        readings.append(reader.read("log.jsonl", [line], state))
        state = msgspec.json.decode(msgspec.json.encode(readings[-1].state))
    return readings
