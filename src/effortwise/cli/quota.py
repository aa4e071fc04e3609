"""`effortwise quota`"""

import os
import shutil
import sys
import textwrap
import time

import click

from effortwise.app.quota_view import HostQuota, host_json, host_quotas
from effortwise.app.quota_words import UNTOUCHED, cause, class_changes, clock, effect, percent
from effortwise.cli.output import json_option, print_json, warn
from effortwise.cli.policy_context import policy_here
from effortwise.hosts.claude_code.quota import HOST as CLAUDE_CODE
from effortwise.policy.vocabulary import PRESSURES
from effortwise.quota.account import WindowState
from effortwise.quota.limits import limit_files, load_limits
from effortwise.quota.readings import Reading

TITLES = {"claude-code": "Claude Code", "codex": "Codex"}
COLORS = dict(zip(PRESSURES, ("green", "yellow", "red"), strict=True))
NEXT_READING = {
    "claude-code": 'Readings come with each reply of a subscription session, after "effortwise init".',
    "codex": "Readings come with each reply of a Codex session on a ChatGPT plan.",
}


@click.command("quota")
@json_option
def command(as_json: bool) -> None:
    """Show quota windows, forecast and pressure.

    The readings are those that your sessions were last given. Nothing is fetched.

    \b
    Example:
      effortwise quota
    """
    (config, host), now = policy_here(), time.time()
    limits, warnings = load_limits(limit_files(os.getcwd()))
    for warning in warnings:
        warn(warning)
    quotas = host_quotas(limits, now)
    tier = quotas[0].pressure.tier
    changes = class_changes(config.policy, host) if tier == "critical" else []
    if as_json:
        report = {
            "hosts": [host_json(quota, now) for quota in quotas],
            "changes": [dict(zip(("class", "usual", "now"), row, strict=True)) for row in changes],
            "limits": limits._asdict(),
            "warnings": warnings,
        }
        print_json(report)
        return
    for quota in quotas:
        _show_host(quota, now)
        if quota.host != CLAUDE_CODE:
            _say("Pressure here moves only Codex's own subagents, and needs its hook.")
        elif changes:
            _say("\nRight now, new jobs get:")
            for name, usual, short in changes:
                _say(f"  {name:8} {short:11} instead of {usual}")
            _say(UNTOUCHED)
        elif quota.pressure.state == "ready":
            usual = "" if tier == "critical" else "Right now, each work class has its usual pair. "
            _say(f"\n{usual}{effect(config.policy, host, tier)}")
        else:
            _say("Jobs get their usual pairs.")


def _show_host(quota: HostQuota, now: float) -> None:
    pressure, ready = quota.pressure, quota.pressure.state == "ready"
    state = pressure.state.replace("-", " ") if not ready else pressure.tier.replace("none", "no pressure")
    gap = "" if quota.host == CLAUDE_CODE else "\n"
    styled = _style(state, COLORS[pressure.tier] if ready else None)
    click.echo(f"{gap}{click.style(TITLES[quota.host], bold=True)}: {styled}")
    if pressure.tier != "none" or not ready:
        why = cause(pressure.windows[0], now) if ready else pressure.why
        _say(f"{why if pressure.state == 'disabled' else why[0].upper() + why[1:]}.")
    width = max((len(reading.window) for reading, _ in quota.windows), default=0)
    for reading, window in quota.windows:
        _show_window(reading, window, width, now)
    if quota.windows:
        _say(f"Read at {clock(quota.windows[0][0].at, now)}. Times are in {time.strftime('%Z')}.")
    if quota.not_visible:
        _say(f"Not visible: any separate window for {', '.join(quota.not_visible)}.")
    if pressure.state == "unavailable":
        _say(NEXT_READING[quota.host])


def _show_window(reading: Reading, state: WindowState | None, name_width: int, now: float) -> None:
    size = max(min(_columns() - name_width - 39, 24), 6)
    filled = round(min(reading.used, 1) * size)
    color = COLORS[PRESSURES[state.standing.tier]] if state else None
    full, empty = "█░" if sys.stdout.encoding == "utf-8" else "#."  # a pipe on Windows has no blocks
    bar = _style(full * filled, color) + empty * (size - filled)
    if reading.resets_at is None:
        resets = "reset time unknown"
    else:
        resets = f"{'resets' if reading.resets_at > now else 'was reset'} {clock(reading.resets_at, now)}"
    click.echo(f"  {reading.window:{name_width}}  {bar} {percent(reading.used):>4}  {resets}")
    _say(_outlook(state, now) if state else "last known; puts no pressure", indent=name_width + 4)


def _outlook(state: WindowState, now: float) -> str:
    if not state.reading.shared:
        return f"presses only jobs that are fixed on {state.reading.window}; no forecast"
    if not (ahead := state.forecast):
        return "too early for a forecast"
    text = (
        f"{'at this pace' if ahead.method == 'pace' else 'forecast'}: {percent(ahead.projected)} by the reset"
    )
    if ahead.runs_out_in is not None:
        text += f", runs out at {clock(now + ahead.runs_out_in, now)}"
    if (pending := state.standing.pending) is not None:
        text += f"; a change to {PRESSURES[pending].replace('none', 'no pressure')} awaits confirmation"
    return text


def _style(text: str, color: str | None) -> str:
    return click.style(text, fg=color) if color else text


def _columns() -> int:
    return max(min(shutil.get_terminal_size((100, 24)).columns, 100), 30)


def _say(text: str, indent: int = 2) -> None:
    margin = " " * indent
    for line in text.split("\n"):
        click.echo(textwrap.fill(line, _columns(), initial_indent=margin, subsequent_indent=margin))
