"""The built-in cells for named agents and harness purposes. The values are MoAI-ADK's."""

from typing import NamedTuple

from effortwise.policy.vocabulary import PROFILES, Pair


class Row(NamedTuple):
    group: str
    cells: dict[str, Pair]


def _row(group: str, *cells: str) -> Row:
    return Row(
        group, {profile: Pair(*cell.split("/")) for profile, cell in zip(PROFILES, cells, strict=True)}
    )


MATRIX = {
    "manager-spec": _row("spec_auditors", "opus/medium", "opus/medium", "opus/medium"),
    "plan-auditor": _row("spec_auditors", "opus/high", "opus/high", "opus/medium"),
    "sync-auditor": _row("spec_auditors", "opus/high", "opus/high", "opus/medium"),
    "manager-develop": _row("develop", "opus/medium", "opus/medium", "opus/medium"),
    "super-advisor": _row("advisor", "opus/high", "opus/high", "opus/high"),
    "manager-design": _row("design_harness_e2e", "opus/high", "opus/high", "opus/medium"),
    "manager-lead": _row("lead", "opus/high", "opus/high", "opus/medium"),
    "builder-harness": _row("design_harness_e2e", "opus/high", "opus/medium", "opus/low"),
    "e2e-tester": _row("design_harness_e2e", "opus/medium", "opus/low", "sonnet/low"),
    "manager-docs": _row("docs", "sonnet/low", "sonnet/low", "sonnet/low"),
    "manager-git": _row("git", "sonnet/low", "sonnet/low", "sonnet/low"),
    "Explore": _row("explore", "sonnet/low", "sonnet/low", "sonnet/low"),
}

# A harness purpose always runs on opus, at the effort of this agent's built-in cell.
PURPOSES = {
    "read-only-extract": "Explore",
    "mechanical-transform": "manager-git",
    "synthesize": "manager-docs",
    "research": "plan-auditor",
    "verify-judge": "sync-auditor",
    "implement": "manager-develop",
    "design-architecture": "manager-design",
}
FALLBACK_PURPOSE = "implement"
