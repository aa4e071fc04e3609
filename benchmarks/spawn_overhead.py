"""What the plugin adds to an Agent spawn: the time from the parent's request to the child's.

Sessions with the plugin off and on take turns, so that a busy machine slows each alike.

    python benchmarks/spawn_overhead.py [--rounds 8] [--spawns 25] [--json]
"""

import json
from statistics import median, quantiles

import click

from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
from effortwise.hosts.claude_code.rehearsal.script import marked, spawn

ROUTES = ("off", "mod", "hook")
PROMPT = "Find the files that parse dates, and list them."


def session(route: str, spawns: int) -> list[float]:
    """The milliseconds that each of a session's serial spawns took."""
    calls = [spawn(f"child{n}", "Explore", PROMPT, description="Find the parser") for n in range(spawns)]
    with ScriptedApi({"main": calls}) as api, Sandbox(api) as sandbox:
        if route != "off":
            install(str(sandbox.config_dir), str(sandbox.root / "plugin"), route=route)
        sandbox.run(marked("Go.", "main"), "--model=opus", "--effort=high", "--permission-mode=default")
    children = [api.sent(f"child{n}")[0] for n in range(spawns)]
    # A plugin that failed open would look fast.
    if (pairs := {child.pair for child in children}) != {"opus/high" if route == "off" else "sonnet/low"}:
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
            "added_ms": median(gaps[route]) - median(gaps["off"]),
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
    print("plugin" + "".join(f"{heading:>13}" for heading in ("median", "added", "p90", "first spawn")))
    for route, figures in results.items():
        print(f"{route:6}" + "".join(f"{figure:13.1f}" for figure in figures.values()))


if __name__ == "__main__":
    main()
