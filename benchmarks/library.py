"""Times the library's imports and its transport. Exits with 1 at four bare starts, or at 1 ms a request.

python benchmarks/library.py
"""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from effortwise.transport import EffortTransport

RUNS = 40
IMPORTS = ("import effortwise", "from effortwise import decide, load_policy")


def start_ms(code: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-I", "-c", code], check=True)
    return (time.perf_counter() - began) * 1000


def import_ratio(code: str) -> float:
    bare, ours = map(median, zip(*((start_ms("pass"), start_ms(code)) for _ in range(RUNS)), strict=True))
    print(f"{code:52} {ours:6.1f} / {bare:.1f} ms = {ours / bare:.1f}x")
    return ours / bare


def history(size: int, objects: bool) -> list[Any]:
    from openai.types.responses import ResponseOutputMessage

    def reply(n: int) -> Any:
        text = {"type": "output_text", "text": "An answer. " * 100, "annotations": []}
        item = {
            "id": f"m{n}",
            "type": "message",
            "role": "assistant",
            "status": "completed",
            "content": [text],
        }
        return ResponseOutputMessage.model_validate(item) if objects else item

    return [reply(n) if n % 2 else {"role": "user", "content": "A question. " * 20} for n in range(size)]


def request_ms(size: int, changes: int, objects: bool = False) -> float:
    items, transport = history(size, objects), EffortTransport("openai", models=["*"])
    for n in range(changes + 1):
        effort = ("low", "high")[n % 2]
        request = {"model": "any", "input": items[: n * size // changes + 1], "reasoning": {"effort": effort}}
        transport.prepare(request)
    times = []
    for _ in range(RUNS * 5):
        began = time.perf_counter()
        sent = transport.prepare(request)
        times.append((time.perf_counter() - began) * 1000)
    assert len(sent["input"]) == size + changes
    name = f"transport: {size:,} items, {changes} changes, {'SDK objects' if objects else 'dicts'}"
    print(f"{name:52} {median(times):6.2f} ms")
    return median(times)


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ.update(HOME=home, USERPROFILE=home, XDG_CONFIG_HOME=home, PI_CODING_AGENT_DIR=home)
        ratios = [import_ratio(code) for code in IMPORTS]
        times = [request_ms(1000, 10), request_ms(1000, 10, objects=True)]
        request_ms(1000, 100)
        request_ms(10_000, 100)
    sys.exit(max(ratios) >= 4 or max(times) >= 1)


if __name__ == "__main__":
    main()
