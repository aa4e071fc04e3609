"""The ledger's threads and calls. Each call is kept once, under the thread that made it."""

import sqlite3
from collections import defaultdict
from functools import cached_property
from math import inf

import msgspec

from effortwise.ledger.days import Days
from effortwise.ledger.entries import Entry, Packed, combined, pack, unpack
from effortwise.ledger.logs import Call, Facts
from effortwise.ledger.rollup import Rollup


class Head(msgspec.Struct, array_like=True, gc=False):
    """All that a report needs of a thread, short of its single calls."""

    id: int
    host: str
    session: str
    name: str
    facts: Facts
    rollup: Rollup
    born: float = inf
    file_time: float = inf  # when its log had last been written, as it was first seen


class Book:
    def __init__(self, database: sqlite3.Connection, days: Days) -> None:
        self._database, self.days = database, days
        decode = msgspec.msgpack.Decoder(Head).decode
        self.heads = {
            number: decode(head) for number, head in database.execute("SELECT id, head FROM threads")
        }
        self._changed: set[int] = set()

    def calls(self, head: Head) -> list[Call]:
        row = self._database.execute("SELECT calls FROM calls WHERE thread = ?", (head.id,)).fetchone()
        return unpack(row[0]) if row else []

    def add(self, host: str, entry: Entry, file_time: float) -> None:
        head = self._head(host, entry)
        self._changed.add(head.id)
        for field, value in zip(Facts.__struct_fields__, msgspec.structs.astuple(entry.facts), strict=True):
            if value:
                setattr(head.facts, field, value)
        if entry.born is not None:
            head.born = min(head.born, entry.born)
        if entry.packed is None:
            return
        head.file_time = min(head.file_time, file_time)
        keys, owners = entry.packed.keys.split("\n"), self._owners[host]
        if head.rollup.sums or head.rollup.failures or not owners.keys().isdisjoint(keys):
            self._settle(head, unpack(entry.packed.calls))
        else:
            owners.update(dict.fromkeys(keys, head.id))
            self._store(head, entry.packed)

    def save(self) -> None:
        encode = msgspec.msgpack.Encoder().encode
        rows = ((number, encode(self.heads[number])) for number in sorted(self._changed))
        self._database.executemany("REPLACE INTO threads VALUES (?, ?)", rows)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str, str], Head]:
        return {(head.host, head.session, head.name): head for head in self.heads.values()}

    @cached_property
    def _owners(self) -> dict[str, dict[str, int]]:
        """Host -> key -> thread. Building this for a scan is quicker than keeping an index on disk."""
        owners: dict[str, dict[str, int]] = defaultdict(dict)
        for thread, keys in self._database.execute("SELECT thread, keys FROM calls"):
            owners[self.heads[thread].host].update(dict.fromkeys(keys.split("\n"), thread))
        return owners

    def _head(self, host: str, entry: Entry) -> Head:
        name = (host, entry.session, entry.name)
        if name not in self._by_name:
            number = len(self.heads) + 1  # none is ever removed
            self.heads[number] = self._by_name[name] = Head(number, *name, Facts(), Rollup())
        return self._by_name[name]

    def _settle(self, head: Head, calls: list[Call]) -> None:
        """Add calls of which some may be held already, by this thread or by others."""
        owners = self._owners[head.host]
        held: dict[int, dict[str, Call]] = {}
        changed = set()
        for thread in {head.id, *(owners.get(call.key, head.id) for call in calls)}:
            held[thread] = {call.key: call for call in self.calls(self.heads[thread])}
        for call in calls:
            owner = owners.setdefault(call.key, head.id)
            known = held[owner].get(call.key)
            if known and owner != head.id and _claim(head, call) < _claim(self.heads[owner], known):
                held[head.id][call.key] = combined(call, held[owner].pop(call.key))
                owners[call.key] = head.id
                changed |= {owner, head.id}
            elif (fuller := combined(known, call) if known else call) != known:
                held[owner][call.key] = fuller
                changed.add(owner)
        for thread in changed:
            self._store(self.heads[thread], pack(held[thread].values(), self.days))

    def _store(self, head: Head, packed: Packed) -> None:
        head.rollup = packed.rollup
        self._changed.add(head.id)
        self._database.execute("REPLACE INTO calls VALUES (?, ?, ?)", (head.id, packed.keys, packed.calls))


def _claim(head: Head, call: Call) -> tuple[bool, bool, float, float, str, str]:
    """Of the threads that hold a call, the one with the least of these made it."""
    return call.copied, bool(head.name), head.born, head.file_time, head.session, head.name
