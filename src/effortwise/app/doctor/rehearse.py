"""The person's client, installed plugin and policy, run in a scratch home against the scripted API."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from effortwise.app.doctor.facts import Facts, Result, finding, ok, unknown
from effortwise.app.doctor.jobs import SEARCH, SESSION, agent_job, wanted
from effortwise.config import layers
from effortwise.hosts.claude_code import install, obstacles
from effortwise.hosts.claude_code.agent_files import BUILT_IN_AGENTS
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.request import Request
from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
from effortwise.hosts.claude_code.rehearsal.script import marked, spawn
from effortwise.hosts.claude_code.settings import strings, table
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair, same_model
from effortwise.support.errors import InputError

# Only these enter the rehearsal: none can hold a key or a command.
CARRIED_SETTINGS = ("availableModels", "deniedModels", "maxEffortLevel", "disableAllHooks")
CARRIED_VARIABLES = (
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL_FORCE",
    "CLAUDE_CODE_EFFORT_LEVEL",
    "CLAUDE_CODE_SAFE_MODE",
)
OWN_AGENTS_TRIED = 5
# The command hook changes nothing under automatic review, which some clients start in.
ARGUMENTS = ("--model", str(SESSION.model), "--effort", str(SESSION.effort), "--permission-mode", "default")


def reaches_the_api(facts: Facts) -> Iterator[Result]:
    config, installed = facts.config, facts.installed
    if isinstance(config, InputError) or installed is None or not facts.enabled:
        yield unknown("Not rehearsed.", "Solve the problems above first.")
    elif path := obstacles.leaks_into_rehearsal(facts.cwd):
        message = f"Not rehearsed: {path} would bring its own endpoint, key or hooks into the rehearsal."
        yield unknown(message, "Spawn a subagent in a real session and look at `/effortwise`.")
    else:
        jobs = _jobs(config.policy)
        api = _rehearse(facts, config, installed.folder, jobs)
        client = facts.best_route.client or "the bundled client"
        yield _verdict(api, jobs, config.policy, str(client))


def _jobs(policy: Policy) -> dict[str, Job]:
    own = [rule.pattern for rule in policy.agents if re.fullmatch(r"[a-z][\w-]{0,50}", rule.pattern)]
    own = [name for name in own if name not in BUILT_IN_AGENTS]  # a headless session cannot spawn them all
    names = [str(SEARCH.agent), "Explore", "manager-develop", *own[:OWN_AGENTS_TRIED]]
    return {name: agent_job(name) for name in names}


def _rehearse(facts: Facts, config: layers.Config, plugin_dir: str, jobs: Mapping[str, Job]) -> ScriptedApi:
    calls = [spawn(name, name, str(job.prompt), description=job.label) for name, job in jobs.items()]
    client = facts.best_route.client
    with (
        ScriptedApi({"/main": calls}) as api,
        Sandbox(api, client=client.path if client else None) as sandbox,
    ):
        sandbox.settings(**install.entries(plugin_dir), **_carried(facts))
        _copy_policy(config, sandbox)
        for name in jobs.keys() - BUILT_IN_AGENTS:
            sandbox.agent(name)
        sandbox.run(marked("Begin.", "/main"), *ARGUMENTS, timeout=60)
    return api


def _carried(facts: Facts) -> dict[str, Any]:
    settings = facts.host.settings
    denied = strings(table(settings, "permissions").get("deny"))
    return {key: settings[key] for key in CARRIED_SETTINGS if key in settings} | {
        "env": {name: value for name in CARRIED_VARIABLES if (value := facts.host.variable(name))},
        "permissions": {"deny": [rule for rule in denied if re.match(r"(Agent|Task)\(model:", rule)]},
    }


def _copy_policy(config: layers.Config, sandbox: Sandbox) -> None:
    places = {
        layers.system_file(): Path(sandbox.environment["EFFORTWISE_SYSTEM_CONFIG"]),
        layers.user_file(): sandbox.home / ".config" / "effortwise" / "config.toml",
    }
    for path in filter(os.path.isfile, config.files):
        copy = places.get(path) or sandbox.project / Path(path).relative_to(config.project)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _verdict(api: ScriptedApi, jobs: Mapping[str, Job], policy: Policy, client: str) -> Result:
    if not (main := api.sent("/main")):
        return unknown(f"{client} sent no request in the rehearsal.", "Check that `claude` starts.")
    session = Pair(main[0].model, main[0].effort)
    pairs = {name: wanted(job, policy, session) for name, job in jobs.items()}
    arrived = {name: requests[0] for name in jobs if (requests := api.sent(name))}
    if wrong := [
        f"{name} {f'ran on {arrived[name].pair}' if name in arrived else 'never started'} instead of {pair}"
        for name, pair in pairs.items()
        if name not in arrived or not _runs_on(arrived[name], pair)
    ]:
        fix = "Fix the findings above. If there are none, update Claude Code and run `effortwise init`."
        return finding(f"In a rehearsal with {client}, {'; '.join(wrong)}.", fix)
    if all(request.pair == main[0].pair for request in arrived.values()):
        return unknown("The policy changes none of the rehearsed jobs.", "See it with `effortwise profile`.")
    seen = ", ".join(f"{name} on {request.pair}" for name, request in arrived.items())
    return ok(f"With {client} on {main[0].pair}, a scripted API saw {seen}.")


def _runs_on(request: Request, pair: Pair) -> bool:
    right_model = pair.model is None or same_model(pair.model, request.model)
    # An older model takes no effort, and then none is sent.
    return right_model and (pair.effort is None or request.effort in (None, pair.effort))
