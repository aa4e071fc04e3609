"""What the plugin adds to an Agent spawn: the time from the parent's request to the child's.

Sessions with the plugin off and on take turns, so that a busy machine slows each alike.

    python benchmarks/spawn_overhead.py [--rounds 8] [--spawns 25] [--json]
"""

import json
import os
import time
from statistics import median, quantiles
from unittest.mock import patch

import click

from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.quota import account_store
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
from effortwise.hosts.claude_code.rehearsal.script import marked, quota_headers, spawn
from effortwise.quota.account import Account
from effortwise.quota.readings import BUCKET, HOUR, SAMPLE, WEEK, Reading, Window, samples
from effortwise.quota.store import Store

WITH_READINGS = "mod with seven days of readings"
SUBSCRIBED = "off, on a subscription"
ROUTES = ("off", "mod", "hook", SUBSCRIBED, WITH_READINGS)
PROMPT = "Find the files that parse dates, and list them."


def store_a_week(sandbox: Sandbox, headers: dict[str, str]) -> Store:
    """A full history for both windows, which the session's own readings will continue."""
    now, windows = time.time(), {}
    times = range(int(now) - WEEK + BUCKET - 1, int(now), BUCKET)
    history = b"".join(SAMPLE.pack(at, 0.1 * n / len(times)) for n, at in enumerate(times))
    for name, header, length in (("5h", "5h", 5 * HOUR), ("week", "7d", WEEK)):
        reset = float(headers[f"anthropic-ratelimit-unified-{header}-reset"])
        windows[name] = Window(Reading(name, 0.1, times[-1], reset, length), times[0], history)
    with patch.dict(os.environ, sandbox.environment, clear=True):
        store = account_store()
    store.change(lambda _: (Account(windows), None))
    return store


def session(route: str, spawns: int) -> list[float]:
    """The milliseconds that each of a session's serial spawns took."""
    calls = [spawn(f"child{n}", "Explore", PROMPT, description="Find the parser") for n in range(spawns)]
    subscription, is_off = route in (SUBSCRIBED, WITH_READINGS), route.startswith("off")
    with ScriptedApi({"main": calls}) as api, Sandbox(api, subscription=subscription) as sandbox:
        if not is_off:
            install(str(sandbox.config_dir), str(sandbox.root / "plugin"), route=route.split()[0])
        api.headers = quota_headers(0.1, 0.1) if subscription else {}
        store = store_a_week(sandbox, api.headers) if route == WITH_READINGS else None
        sandbox.run(marked("Go.", "main"), "--model=opus", "--effort=high", "--permission-mode=default")
        if store:
            account = store.read()
            store.close()
            if not account.standings or len(samples(account.windows["week"].history)[0]) < 2000:
                raise click.ClickException("the session did not assess the stored readings")
    children = [api.sent(f"child{n}")[0] for n in range(spawns)]
    # A plugin that failed open would look fast.
    if (pairs := {child.pair for child in children}) != {"opus/high" if is_off else "sonnet/low"}:
        raise click.ClickException(f"with the plugin {route}, the children ran on {sorted(pairs)}")
    parents = api.sent("main")[:spawns]
    return [(child.arrived - parent.arrived) * 1000 for parent, child in zip(parents, children, strict=True)]


def measure(rounds: int, spawns: int) -> dict[str, dict[str, float]]:
    sessions: dict[str, list[list[float]]] = {route: [] for route in ROUTES}
    for turn in range(rounds):
        for route in ROUTES[:: 1 if turn % 2 else -1]:
            sessions[route].append(session(route, spawns))
    gaps = {route: [gap for each in sessions[route] for gap in each] for route in ROUTES}
    return {
        route: {
            "median_ms": median(gaps[route]),
            "added_ms": median(gaps[route])
            - median(gaps[SUBSCRIBED if route in (SUBSCRIBED, WITH_READINGS) else "off"]),
            "p90_ms": quantiles(gaps[route], n=10)[-1],
            "first_spawn_ms": median(each[0] for each in sessions[route]),
        }
        for route in ROUTES
    }


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=8, help="Sessions for each route.")
@click.option("--spawns", type=click.IntRange(2), default=25, help="Spawns in each session.")
@click.option("--json", "as_json", is_flag=True)
def main(rounds: int, spawns: int, as_json: bool) -> None:
    results = measure(rounds, spawns)
    if as_json:
        print(json.dumps(results, indent=2))
        return
    print(f"Parent request to child request in ms, {rounds * spawns} spawns for each route")
    print(
        "plugin".ljust(32)
        + "".join(f"{heading:>13}" for heading in ("median", "added", "p90", "first spawn"))
    )
    for route, figures in results.items():
        print(f"{route:32}" + "".join(f"{figure:13.1f}" for figure in figures.values()))


if __name__ == "__main__":
    main()
