"""Times the installed command hook against a bare start of the same Python. Exits with 1 at five times.

python benchmarks/hook_start.py [RUNS]
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from effortwise.hosts.claude_code import plugin_files
from effortwise.policy.matrix import MATRIX

LIMIT = 5
CALL = {
    "session_id": "benchmark",
    "tool_name": "Agent",
    "tool_use_id": "toolu_1",
    "tool_input": {
        "subagent_type": "Explore",
        "description": "Find the parser",
        "prompt": "Find the parser.",
    },
    "permission_mode": "default",
    "model": "claude-opus-5-6",
    "effort": {"level": "high"},
}
AGENT = "---\nname: agent-{}\ndescription: {}\ntools: Read, Grep\nmodel: sonnet\n---\n{}"
CELLS = "".join(f"      {name}: {{model: sonnet, effort: low}}\n" for name in MATRIX)
PROFILES = "".join(f"    {profile}:\n{CELLS}" for profile in ("high", "medium", "low"))
OTHER_KEYS = "".join(f"  # About this setting.\n  other_{n}: true\n" for n in range(100))
SETUPS = {
    "no config": {},
    "TOML policy": {"effortwise.toml": 'profile = "low"\n[agents]\nPlan = { model = "opus" }\n'},
    "MoAI project": {
        ".moai/config/sections/llm.yaml": f"llm:\n  profile: low\n  profiles:\n{PROFILES}{OTHER_KEYS}",
        ".moai/config/sections/workflow.yaml": f"workflow:\n  enabled: true\n{OTHER_KEYS}",
    },
    "400 agent files": {
        f".claude/agents/agent-{n}.md": AGENT.format(n, "Does a job. " * 25, "Do the job well.\n" * 400)
        for n in range(400)
    },
}


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], home: Path, expected: bytes) -> tuple[float, float]:
    """Wall and CPU milliseconds."""
    wall, cpu = time.perf_counter(), cpu_of_children()
    environment = {"PATH": os.defpath, "HOME": str(home), "EFFORTWISE_SYSTEM_CONFIG": str(home / "none")}
    done = subprocess.run(
        command, input=json.dumps(CALL).encode(), capture_output=True, cwd=home / "project", env=environment
    )
    if expected not in done.stdout:
        sys.exit(f"The hook did not route the job: {done.stdout!r} {done.stderr!r}")
    return (time.perf_counter() - wall) * 1000, (cpu_of_children() - cpu) * 1000


def compare(name: str, home: Path, runs: int) -> float:
    for relative, text in {".git/HEAD": "", **SETUPS[name]}.items():
        path = home / "project" / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    plugin_files.write(str(home / "plugin"), "hook")
    _, hook = plugin_files.installed_command(str(home / "plugin"))
    bare = [hook[0], "-I", "-c", "pass"]
    rows = [(*timed(bare, home, b""), *timed(hook, home, b"updatedInput")) for _ in range(runs)]
    bare_wall, bare_cpu, wall, cpu = map(median, zip(*rows, strict=True))
    print(
        f"{name:16} wall {wall:5.1f} / {bare_wall:4.1f} ms = {wall / bare_wall:.1f}x"
        f"   CPU {cpu:5.1f} / {bare_cpu:4.1f} ms = {cpu / bare_cpu:.1f}x"
    )
    return wall / bare_wall


def main() -> None:
    runs = int(sys.argv[1]) if sys.argv[1:] else 30
    with TemporaryDirectory() as scratch:
        ratios = [compare(name, Path(scratch, name), runs) for name in SETUPS]
    sys.exit(max(ratios) >= LIMIT)


if __name__ == "__main__":
    main()
