"""Small Claude Code histories for the audit command's tests."""

import json
from itertools import count

_numbers = count()


def reply(model="claude-opus-4-8", at="2026-08-01T10:00:00Z", *, stop="end_turn", line=None, **usage):
    number = next(_numbers)
    usage = {"input_tokens": 0, "output_tokens": 1000} | usage
    message = {
        "id": f"msg_{number}",
        "role": "assistant",
        "model": model,
        "stop_reason": stop,
        "usage": usage,
    }
    return {"type": "assistant", "uuid": f"u{number}", "timestamp": at, "message": message} | (line or {})


def write_session(home, *replies, session="s1", cwd="/work/shop"):
    _write(home / ".claude/projects/p" / f"{session}.jsonl", replies, {"sessionId": session, "cwd": cwd})


def write_agent(home, agent, *replies, session="s1", folder="", prompt="Find where prices are read.", **meta):
    agent_id = f"a{next(_numbers)}"
    path = home / ".claude/projects/p" / session / "subagents" / folder / f"agent-{agent_id}.jsonl"
    ask = {
        "type": "user",
        "timestamp": replies[0]["timestamp"],
        "message": {"role": "user", "content": prompt},
    }
    shared = {"sessionId": session, "cwd": "/work/shop", "agentId": agent_id, "isSidechain": True}
    _write(path, [ask, *replies], shared)
    path.with_suffix(".meta.json").write_text(json.dumps({"agentType": agent, **meta}))


def _write(path, lines, shared):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(shared | line) + "\n" for line in lines))
