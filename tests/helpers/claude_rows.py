"""Made-up rows of Claude Code's transcripts."""

import json
from datetime import UTC, datetime

START = datetime(2026, 8, 1, 10, tzinfo=UTC).timestamp()
OPUS, SONNET = "claude-opus-4-8", "claude-sonnet-4-6"


def row(kind, at=0, **fields):
    timestamp = datetime.fromtimestamp(START + at, UTC).isoformat()
    return {"type": kind, "timestamp": timestamp, "cwd": "/shop", **fields}


def prompt(text="Hello", at=0, **fields):
    return row("user", at, message={"role": "user", "content": text}, **fields)


def reply(key, output=10, at=1, model=OPUS, usage=(), content=(), stop="end_turn", **fields):
    usage = {"output_tokens": output, **dict(usage)}
    message = {"id": key, "model": model, "content": content, "stop_reason": stop, "usage": usage}
    return row("assistant", at, message=message, **fields)


def lines(*rows):
    return "".join(json.dumps(one, separators=(",", ":")) + "\n" for one in rows).encode()


def write(path, *rows, mode="wb"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.write(lines(*rows))
    return path


def output_by_thread(history):
    outputs = {}
    for spend in history.spends:
        thread = history.threads[spend.thread]
        name = thread.agent_id or thread.session
        outputs[name] = outputs.get(name, 0) + spend.tokens.output
    return outputs
