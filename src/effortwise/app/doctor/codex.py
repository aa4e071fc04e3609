"""Checks of Codex: the hook, the person's trust in it, the models, the roles, and a rehearsal."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from effortwise.app import codex_hook
from effortwise.app.doctor.facts import Facts, Result, finding, ok, unknown
from effortwise.app.doctor.jobs import SEARCH
from effortwise.config import layers
from effortwise.hosts.codex import catalogue, client, hooks_file, install, listing, settings
from effortwise.hosts.codex.context import CodexContext
from effortwise.hosts.codex.models import model_for
from effortwise.policy.decision import decide
from effortwise.policy.declared import matching_rules
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import INHERIT, Pair
from effortwise.support.folders import config_folder, data_folder

REINSTALL = "Run `effortwise init --host codex`."
TRUST = "Start `codex`, open /hooks, and trust and enable the effortwise hook."
_JOBS = {
    "find_files": Job(agent="default", label="find_files", prompt=SEARCH.prompt),
    "verify_fix": Job(agent="default", label="verify_fix", prompt="Verify that the fix is correct."),
}


def _entry() -> tuple[int, Any] | None:
    return hooks_file.ours(hooks_file.read(install.hooks_path(client.codex_home())))


def _context(facts: Facts, home: str | None = None) -> CodexContext:
    values = facts.config.values if isinstance(facts.config, layers.Config) else {}
    return CodexContext(facts.cwd, values.get("codex", {}), home)


def hook_installed(facts: Facts) -> Iterator[Result]:
    path, entry = install.hooks_path(client.codex_home()), _entry()
    if entry is None:
        yield finding(f"Codex's hook is missing from {path}.", REINSTALL)
    elif not install.is_current(entry[1]):
        yield finding("Codex's hook is from another installation of effortwise.", REINSTALL)
    elif not codex_hook.covers(install.read_receipt().scope, facts.cwd):
        yield finding("Codex's hook is installed for other projects only.", REINSTALL)
    else:
        yield ok(f"Codex's hook is in {path}.")
    config = os.path.join(client.codex_home(), "config.toml")
    for name in ("hooks", "codex_hooks"):
        if settings.table(settings.read(config), "features").get(name) is False:
            yield finding("Codex's hooks are off.", f"Remove features.{name} from {config}.")


def models_exist(facts: Facts) -> Iterator[Result]:
    if facts.policy is None:
        return
    host, found = _context(facts), client.find()
    if found and catalogue.dump(listing.models(found)) != _saved_models():
        yield finding("Codex's list of models has changed since `init`.", REINSTALL)
    missing = {tier: model for tier, model in host.tiers.items() if model not in host.models}
    for tier, model in missing.items():
        yield finding(
            f"Codex lists no model {model}, so no job is given the {tier} tier.",
            f"Set {tier} under [codex] in {layers.user_file()} to one of: {', '.join(host.models)}.",
        )
    if not missing:
        yield ok("Codex's tiers are " + ", ".join(f"{t} {model}" for t, model in host.tiers.items()) + ".")


def _saved_models() -> str | None:
    path = Path(catalogue.saved_path())
    return path.read_text(encoding="utf-8") if path.exists() else None


def roles_agree(facts: Facts) -> Iterator[Result]:
    """A role file beats the hook, so an entry of the policy that says otherwise has no effect."""
    if facts.policy is None:
        return
    host = _context(facts)
    for name, role in host.settings.roles.items():
        if not any(role.pair) or not any(matching_rules(name, facts.policy)):
            continue
        wanted = decide(Job(agent=name), facts.policy._replace(auto=False)).wanted
        model = wanted.model and host.alias(model_for(wanted.model, host.tiers))
        pairs = ((model, host.alias(role.pair.model)), (wanted.effort, role.pair.effort))
        if any(ours and theirs and ours not in (theirs, INHERIT) for ours, theirs in pairs):
            yield finding(
                f"Your policy gives {name} {wanted}, but its role file fixes {role.pair}, and Codex obeys that.",
                f"Remove model and model_reasoning_effort from {role.path}.",
            )


def reaches_the_api(facts: Facts) -> Iterator[Result]:
    from effortwise.hosts.codex.rehearsal import ResponsesApi, Sandbox, marked, once_started, spawn

    entry, found, policy = _entry(), client.find(), facts.policy
    if entry is None or policy is None:
        return
    if found is None:
        yield unknown("There is no `codex` on PATH, so nothing was rehearsed.", "Install Codex.")
        return
    with ResponsesApi() as api, Sandbox(api, found, project=Path(facts.cwd)) as sandbox:
        (sandbox.codex_home / "hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [entry[1]]}}))
        yield _trusted(entry[0], [hook["currentHash"] for hook in sandbox.trust_hooks()])
        host = _context(facts, str(sandbox.codex_home))
        session = Pair(host.tiers["premium"], "xhigh")
        calls = [spawn(name, job.prompt or "") for name, job in _JOBS.items()]
        api.script["main"] = [calls, once_started(api, *_JOBS)]
        arguments = ("-m", host.tiers["premium"], "-c", f"model_reasoning_effort={session.effort}")
        sandbox.run(marked("Rehearse.", "main"), *arguments, env=_policy_variables())
    for name, job in _JOBS.items():
        job = job._replace(session_model=session.model, session_effort=session.effort)
        change = host.changes(decide(host.enrich(job), policy), job, session)
        wanted = str(Pair(change.model or session.model, change.effort or session.effort))
        ran = next(iter(api.pairs(name)), "nothing")
        if ran == wanted:
            yield ok(f"In a rehearsal on {session}, Codex ran {name} on {ran}.")
        else:
            yield finding(
                f"In a rehearsal Codex ran {name} on {ran}, not {wanted}.", f"Update Codex. {REINSTALL}"
            )


def _trusted(index: int, hashes: list[str]) -> Result:
    home = client.codex_home()
    states = settings.table(settings.read(os.path.join(home, "config.toml")), "hooks", "state")
    for folder in (home, os.path.realpath(home)):
        state = settings.table(states, f"{install.hooks_path(folder)}:pre_tool_use:{index}:0")
        if state.get("trusted_hash") in hashes and state.get("enabled", True):
            return ok("You have trusted the hook in Codex.")
    return finding("Codex does not run the hook until you trust it, so nothing is routed.", TRUST)


def _policy_variables() -> dict[str, str]:
    """The hook reads the person's policy, and logs into the scratch home."""
    return {
        "XDG_CONFIG_HOME": os.path.dirname(config_folder()),
        "XDG_DATA_HOME": os.path.dirname(data_folder()),
        "EFFORTWISE_SYSTEM_CONFIG": layers.system_file(),
    }
