"""What is remembered about a session from one process to the next: each hook call, or a resume.

There is a small file per fact, so hooks that run at the same time need no lock.
"""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from effortwise.hosts.claude_code.settings import read_object
from effortwise.support.folders import state_folder

KEPT_SECONDS = 30 * 24 * 3600  # as long as the client keeps a session that can be resumed


class Unrouted(NamedTuple):
    """What a job would have run on, had we left it alone."""

    model: str | None
    effort: str | None
    effort_named: bool  # by a call or a file. Only then do subagents on other models inherit it


def first_time(session_id: str, topic: str) -> bool:
    """True once per session and topic; always, where nothing can be remembered."""
    try:
        _create(session_id, f"said-{crc32(topic.encode(errors='replace')):08x}", "", "x")
    except FileExistsError:
        return not os.path.isdir(_folder(session_id))
    except OSError:
        pass
    return True


def remember_unrouted(session_id: str, tool_use_id: str, job: Unrouted) -> None:
    _create(session_id, _file_name(tool_use_id), json.dumps({"format": 1, **job._asdict()}), "w")


def unrouted(session_id: str, tool_use_id: str | None) -> Unrouted | None:
    kept = read_object(os.path.join(_folder(session_id), _file_name(tool_use_id))) if tool_use_id else {}
    return Unrouted(kept["model"], kept["effort"], kept["effort_named"]) if kept else None


def _file_name(identifier: str) -> str:
    return "".join(c if c.isalnum() or c in "-_" else "_" for c in identifier[:128]) or "_"


def _folder(session_id: str) -> str:
    return os.path.join(state_folder(), "sessions", _file_name(session_id))


def path_of(session_id: str, name: str, *, create: bool = True) -> str:
    """A file of the session's. `create` makes its folder."""
    folder = _folder(session_id)
    if create and not os.path.isdir(folder):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        _forget_old_sessions(os.path.dirname(folder))
    return os.path.join(folder, name)


def _create(session_id: str, name: str, text: str, mode: str) -> None:
    with open(path_of(session_id, name), mode, encoding="utf-8") as file:
        file.write(text)


def _forget_old_sessions(sessions: str) -> None:
    oldest_kept = time.time() - KEPT_SECONDS
    with suppress(OSError), os.scandir(sessions) as entries:  # another session may be tidying too
        for entry in entries:
            if entry.stat().st_mtime < oldest_kept:
                from shutil import rmtree

                rmtree(entry.path, ignore_errors=True)
