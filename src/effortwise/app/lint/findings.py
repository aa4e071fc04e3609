"""What a linter is given, and what it reports."""

from typing import NamedTuple

from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.types import Policy

ERROR, WARNING = "error", "warning"


class Setting(NamedTuple):
    policy: Policy
    host: HostContext
    policy_warnings: tuple[str, ...] = ()
    fix: bool = False

    @property
    def gateway(self) -> bool:
        """Whether requests go to a provider that may have models of its own."""
        return bool(self.host.variable("ANTHROPIC_BASE_URL"))


class Finding(NamedTuple):
    path: str
    line: int
    rule: str
    severity: str
    message: str
    fixable: bool = False


class Stage(NamedTuple):
    """One `agent()` call and its route. A model or effort of None inherits, is computed or varies."""

    path: str
    line: int
    phase: str | None
    label: str | None
    work_class: str
    model: str | None
    effort: str | None
    source: dict[str, str]  # by field: a Choice's source, "computed" or "varies"
    why: dict[str, str]


class Result(NamedTuple):
    """What a linter made of one file."""

    findings: list[Finding]
    stages: tuple[Stage, ...] = ()
    fixed: int = 0  # how many calls and phase labels were written
