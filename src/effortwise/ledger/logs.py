"""What the ledger needs of a host: a module with the names in `LogReader`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Protocol

import msgspec

from effortwise.ledger.lines import Skipped

Stamp = tuple[int, int, int]  # as from support.files.stamp
Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)] | None  # of tokens, in a host's log


class Call(msgspec.Struct, array_like=True, gc=False):
    """One model call. Stored by position, so a new field goes last and has a default."""

    # Names the call across all of the host's files, so that a copy counts once, at its largest output.
    # One line of text. Reading a file again must give the same keys.
    key: str
    time: float  # in epoch seconds
    model: str
    effort: str | None = None
    input: int = 0  # without the cached tokens
    output: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0
    complete: bool = True  # False where the final usage never arrived
    fast: bool = False
    after_compaction: bool = False  # the first call since the thread's history was summarised
    copied: bool = False  # known to repeat another thread's call; it counts here only if that is never seen
    provider: str | None = None
    advisor: bool = False
    failed: bool = False  # no call, but an error that the host wrote in place of a reply


class Facts(msgspec.Struct, omit_defaults=True, gc=False):
    """What is known of a thread, as in `types.Thread`. A field left at its default keeps what was known."""

    project: str | None = None
    kind: str | None = None  # if nothing ever says: main for a thread with no name, else agent
    agent_id: str | None = None
    tool_use_id: str | None = None
    agent: str | None = None
    workflow: str | None = None
    phase: str | None = None
    work_class: str | None = None
    decider_after: bool = False
    has_schema: bool = False
    asked_model: str | None = None
    asked_effort: str | None = None
    parent_model: str | None = None
    parent_effort: str | None = None
    likely_class: str | None = None  # stands in for `work_class` while no better source has given one


class Part(msgspec.Struct):
    """What one reading of one file adds to one thread. It may be facts alone, such as a parent's of its child."""

    session: str
    name: str  # tells the session's threads apart; empty for the main one
    facts: Facts
    calls: list[Call]  # a key may repeat
    # When the thread began. Of two threads that hold a call, and equally as a copy, the older made it.
    born: float | None = None


class Found(msgspec.Struct):
    parts: list[Part]
    state: Any = None  # handed back with the lines that are appended later: small, JSON-like, no prompt text
    skipped: Skipped = msgspec.field(default_factory=Skipped)
    # A file beside the log that was missing or half-written, with its stamp. A change has the log reread.
    awaits: tuple[str, Stamp | None] | None = None


class LogReader(Protocol):
    HOST: str

    def folders(self) -> Sequence[str]:
        """Where the host keeps its logs, with its variables obeyed. They need not exist."""

    def recognises(self, path: str, first_lines: Sequence[bytes]) -> bool:
        """Whether this `.jsonl` file, which a person gave, is one of the host's logs."""

    def read(self, path: str, lines: Iterable[bytes], state: Any) -> Found:
        """Read on from where `state` was returned, or from the start if it is None.

        The ledger keeps the byte offset. `lines` has no BOM and no half-written tail, but keeps line ends
        and blank lines. This may run in another process, and must not raise on a bad line.
        """
