"""What runs in a teammate's pane: it fetches GLM's variables from `effortwise cg`, and becomes the client."""

import json
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import chdir, suppress

from effortwise.config.layers import load
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.glm.launch import become, for_glm, take
from effortwise.policy.decision import decide
from effortwise.policy.types import Job
from effortwise.support.errors import InputError

SOCKET = "socket"


def main(folder: str, *arguments: str) -> None:
    try:
        with chdir(folder), socket.socket(socket.AF_UNIX) as leader:
            leader.connect(SOCKET)
            launch = json.load(leader.makefile("rb"))
    except (OSError, ValueError):
        sys.exit("effortwise: this teammate's leader has ended. Start `effortwise cg` again.")
    variables = launch["variables"]
    _, adjusted = for_glm([*arguments, *_policy_effort(arguments)], variables["ANTHROPIC_DEFAULT_OPUS_MODEL"])
    become([launch["client"], *adjusted], variables)


def _policy_effort(arguments: Sequence[str]) -> list[str]:
    """A teammate is a session of its own, so the leader's plugin cannot reach its requests."""
    job = Job(agent=take("--agent-type", arguments)[0], doubt="a teammate takes many jobs", backend="claude")
    with suppress(InputError):  # a policy that was broken meanwhile must not stop the teammate
        policy, host = load(os.getcwd()).policy, HostContext(os.getcwd())
        job = host.enrich(job._replace(session_effort=take("--effort", arguments)[0]))
        if effort := decide(job, policy).effort:
            return ["--effort", effort]
    return []


if __name__ == "__main__":
    main(*sys.argv[1:])
