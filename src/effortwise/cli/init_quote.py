"""What each profile would have done to a person's own history, for `init` to quote."""

import os
import time

from effortwise.app.audit.history import READERS, read_history
from effortwise.app.audit.report import Report, build_report, usable_config
from effortwise.app.audit.time_range import TimeRange
from effortwise.cli.audit_table import change, dollars
from effortwise.cli.output import tell
from effortwise.cli.scan_progress import scan_progress

SCAN_SECONDS = 3


def print_quote(cwd: str) -> None:
    """Silent if there is no priced history."""
    if not any(os.path.isdir(folder) for reader in READERS for folder in reader.folders()):
        return  # and starts no ledger
    with scan_progress() as progress:
        deadline = time.monotonic() + SCAN_SECONDS
        history = read_history((), progress=progress, deadline=deadline)
    if history.spends:
        report = build_report(history, usable_config(cwd), TimeRange())
        if report["what_if"]["profiles"]:
            tell(*_quote(report, complete=history.complete), "")


def _quote(report: Report, *, complete: bool) -> list[str]:
    read = "Your history" if complete else "The history read so far"
    return [
        f"{read} comes to {dollars(report['totals']['usd'])} API-equivalent. With each profile:",
        *(f"  {profile['profile']:<8}{change(profile)}" for profile in report["what_if"]["profiles"]),
        report["what_if"]["note"],
        "See where it went with: effortwise audit",
    ]
