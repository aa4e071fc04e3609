"""From what a person asked `run` for to a program, its options and its runner."""

import os
from collections.abc import Sequence
from pathlib import Path

from effortwise.config.layers import Config
from effortwise.loop.program import Action, Check, Loop, Program
from effortwise.loop.runner import Runner
from effortwise.loop.syntax.load import configured
from effortwise.support.errors import InputError
from effortwise.support.text import well_formed

HOSTS = ("claude", "codex", "pi")
DEFAULT_CAP = 20.0
DEFAULT_TRIES = 6
AUTONOMY_TIERS = ("semi-auto", "automatic", "fully-autonomous")
SANDBOX_PROOFS = (
    "docker",
    "podman",
    "gvisor",
    "firecracker",
    "e2b",
    "devcontainer",
    "kata",
    "sandbox-runtime",
)
_YES = ("1", "true", "yes", "on")


def goal_program(goal: str, until: Sequence[str], tries: int) -> Program:
    """The loop that `--goal` and `--until` stand for. It may edit files here, and commits nothing."""
    loop = Loop(
        name="goal",
        goal=well_formed(goal),
        checks=tuple(Check("passes", command, 0) for command in until),
        sees_last_failure=True,
        allowed=frozenset({"edit"}),
        on_fail=(Action("reflect"), Action("plan")),
        after_tries={tries: (Action("warn", f"the check still fails after {tries} tries"),)},
    )
    return configured(loop, Path.cwd())


def autonomy_of(flag: str | None) -> tuple[str, str | None]:
    """The tier in force, and a warning if it is not the one that was asked for."""
    if flag is None:
        asked = os.environ.get("MOAI_AUTONOMY_TIER", "").strip().lower()
        if asked == AUTONOMY_TIERS[-1]:
            return (
                "automatic",
                f"MOAI_AUTONOMY_TIER cannot choose {asked}, so this runs as automatic. Use --autonomy.",
            )
        if asked and asked not in AUTONOMY_TIERS:
            return (
                "semi-auto",
                f"MOAI_AUTONOMY_TIER is none of {', '.join(AUTONOMY_TIERS)}, so this runs as semi-auto.",
            )
        return asked or "semi-auto", None
    if flag != AUTONOMY_TIERS[-1]:
        return flag, None
    if os.environ.get("MOAI_DISABLE_BYPASS_PERMISSIONS_MODE", "").strip().lower() in _YES:
        return "automatic", "MOAI_DISABLE_BYPASS_PERMISSIONS_MODE is set, so this runs as automatic."
    if os.environ.get("MOAI_SANDBOX_PROOF", "").strip().lower() not in SANDBOX_PROOFS:
        raise InputError(
            f"{flag} turns permission checks off, so it runs only inside a sandbox. There, set MOAI_SANDBOX_PROOF "
            f"to one of: {', '.join(SANDBOX_PROOFS)}."
        )
    return flag, None


def runner_for(host: str, config: Config) -> Runner:
    if host == "codex":
        from effortwise.hosts.codex.runner import CodexRunner

        return CodexRunner(config.values.get("codex", {}))
    if host == "pi":
        from effortwise.hosts.pi.runner import PiRunner

        return PiRunner(config.values.get("pi", {}))
    from effortwise.hosts.claude_code.runner.runner import ClaudeRunner

    return ClaudeRunner()
