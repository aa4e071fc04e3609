"""Claude Code as a `ledger.logs.LogReader`."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from effortwise.hosts.claude_code.logs.rows import ROW
from effortwise.hosts.claude_code.logs.transcript import State, Transcript
from effortwise.hosts.claude_code.settings import config_dir
from effortwise.ledger.lines import decode
from effortwise.ledger.logs import Found

HOST = "claude"
_OWN_TYPES = ("user", "assistant", "summary", "file-history-snapshot", "fork-context-ref")


def folders() -> Sequence[str]:
    return [os.path.join(config_dir(), "projects")]


def recognises(path: str, first_lines: Sequence[bytes]) -> bool:
    rows = (decode(line, ROW) for line in first_lines)
    return not _is_journal(path) and any(
        row and (row.type in _OWN_TYPES or (row.type and row.session_id)) for row in rows
    )


def read(path: str, lines: Iterable[bytes], state: Any) -> Found:
    if _is_journal(path):
        return Found([])
    return Transcript(path, msgspec.convert(state, State) if state else State()).read(lines)


def _is_journal(path: str) -> bool:
    """A workflow's journal repeats its agents' results, and holds no calls."""
    return path.endswith(f"{os.sep}journal.jsonl")
