"""The model that answered last, from the end of a transcript."""

import json
import os

from effortwise.hosts.claude_code.settings import table

TAIL_BYTES = 512 << 10


def last_model(transcript: str) -> str | None:
    if not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - TAIL_BYTES))
        lines = file.read(TAIL_BYTES).splitlines()
    for line in reversed(lines):
        try:
            row = table(json.loads(line))
        except ValueError:  # the first line is cut, and the last may be half written
            continue
        model = table(row, "message").get("model")
        if row.get("type") == "assistant" and isinstance(model, str) and model not in ("", "<synthetic>"):
            return model
    return None
