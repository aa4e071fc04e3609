"""A `sandbox:` block as Claude Code's own sandbox, or the reasons why it cannot be one."""

import shutil
import sys
from collections.abc import Mapping
from typing import Any

from effortwise.hosts.claude_code.settings import strings, table
from effortwise.loop.program import Sandbox

WEB_TOOLS = ("WebFetch", "WebSearch")  # the client runs these itself, outside its sandbox
_LINUX_PROGRAMS = {"bwrap": "bubblewrap", "socat": "socat"}
_OPENINGS = ("allowUnixSockets", "allowAllUnixSockets", "allowMachLookup", "httpProxyPort", "socksProxyPort")


def is_limited(sandbox: Sandbox | None) -> bool:
    return sandbox is not None and (sandbox.no_network or bool(sandbox.egress))


def sandbox_settings(sandbox: Sandbox) -> dict[str, Any]:
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,  # a sandbox takes away; it grants no class
        "enableWeakerNetworkIsolation": False,
        "network": {
            "allowedDomains": list(sandbox.egress),
            "strictAllowlist": True,
            "allowLocalBinding": False,
        },
    }


def refusals(sandbox: Sandbox | None, settings: Mapping[str, Any]) -> list[str]:
    if sandbox is None:
        return []
    found = [
        f"line {number}: Claude Code cannot enforce `{text}`. "
        "Run the loop in a container that does, and remove the line."
        for number, text in sorted((*sandbox.caps, *sandbox.unreachable))
    ]
    if is_limited(sandbox):
        obstacles = _platform_obstacles() + _settings_obstacles(sandbox, settings)
        found += [f"line {sandbox.line}: the sandbox cannot limit the network: {why}" for why in obstacles]
    return found


def _platform_obstacles() -> list[str]:
    if sys.platform not in ("linux", "darwin"):
        return ["Claude Code has no sandbox on this system. Run the loop in WSL 2 or a container."]
    needed = _LINUX_PROGRAMS if sys.platform == "linux" else {}
    missing = [package for program, package in needed.items() if not shutil.which(program)]
    return [f"Claude Code needs {' and '.join(missing)} for that. Install and run again."] if missing else []


def _settings_obstacles(sandbox: Sandbox, settings: Mapping[str, Any]) -> list[str]:
    """The client adds the lists of all settings files together, so ours cannot take these back."""
    own, network = table(settings, "sandbox"), table(settings, "sandbox", "network")
    rules = strings(table(settings, "permissions").get("allow"))
    hosts = strings(network.get("allowedDomains")) + [
        rule.removeprefix("WebFetch(domain:").removesuffix(")")
        for rule in rules
        if rule.startswith("WebFetch(domain:")
    ]
    openings = [f"allow {host}" for host in dict.fromkeys(hosts) if host not in sandbox.egress]
    openings += [f"have sandbox.network.{key}" for key in _OPENINGS if network.get(key)]
    openings += ["have sandbox.excludedCommands"] if own.get("excludedCommands") else []
    return [f"Claude Code's settings {opening}. Remove that from them." for opening in openings]
