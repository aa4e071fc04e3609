"""Quota in a person's words, for a session's notices and for `effortwise quota`."""

import time

from effortwise.app.overview import class_rows, spelled_pair
from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.types import Policy
from effortwise.quota.account import WindowState
from effortwise.quota.readings import DAY, HOUR, Reading

UNTOUCHED = "Deciders, pins and the number of agents are never touched."


def clock(moment: float, now: float) -> str:
    """A time in the person's zone, with its day unless that is plain."""
    distance = abs(moment - now)
    layout = "%H:%M" if distance < 12 * HOUR else "%a %H:%M" if distance < 6 * DAY else "%a %d %b %H:%M"
    return time.strftime(layout, time.localtime(moment))


def percent(share: float) -> str:
    """Rounded down, so that 79.6% does not look like the 80% that it has not reached."""
    return f"{int(share * 100 + 1e-6)}%"


def usage(reading: Reading, now: float) -> str:
    resets = f", resets {clock(reading.resets_at, now)}" if reading.resets_at else ""
    return f"{reading.window} {percent(reading.used)}{resets}"


def cause(state: WindowState, now: float) -> str:
    """Why a window presses."""
    text, ahead = f"the {state.reading.window} window is {percent(state.reading.used)} used", state.forecast
    if ahead and state.reason != "used":
        text += (
            f" and on course for {percent(ahead.projected)}"
            if ahead.runs_out_in is None
            else f" and on course to run out at {clock(now + ahead.runs_out_in, now)}"
        )
    return f"{text} (resets {clock(state.reading.resets_at or now, now)})"


def class_changes(policy: Policy, host: HostContext) -> list[tuple[str, str, str]]:
    """Each work class whose pair critical pressure changes: its name, its usual pair and its short one."""
    if policy.mode == "observe":
        return []
    rows = [
        (name, spelled_pair(usual), spelled_pair(short)) for name, usual, short in class_rows(policy, host)
    ]
    return [(name, usual, short) for name, usual, short in rows if usual != short]


def effect(policy: Policy, host: HostContext, pressure: str) -> str:
    """What a pressure does to new jobs, in a sentence."""
    if policy.mode == "observe":
        return "No job changes in observe mode."
    if not policy.auto:
        return "No job changes, as automatic choices are off (auto = false)."
    if not (changes := class_changes(policy, host)):
        return "No work class has a cheaper pair under your policy."
    moves = ", ".join(f"{name} work on {now} (usually {usual})" for name, usual, now in changes)
    return f"New jobs run {moves}." if pressure == "critical" else f"At critical, new jobs will run {moves}."
