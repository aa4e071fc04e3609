"""A line that shows how far a scan of the logs is."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

PATIENCE = 0.4  # seconds before a scan counts as long
REDRAW = 0.1


@contextmanager
def scan_progress() -> Iterator[Callable[[int, int], None] | None]:
    """Yields what a scan tells its progress to, or None off a terminal. The line is wiped afterwards."""
    due, line = time.monotonic() + PATIENCE, ""

    def show(done: int, total: int) -> None:
        nonlocal due, line
        if total and time.monotonic() >= due:
            due, line = time.monotonic() + REDRAW, f"Reading logs {done / total:4.0%}"
            click.echo(f"\r{line}", nl=False, err=True)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if line:
            click.echo(f"\r{' ' * len(line)}\r", nl=False, err=True)
