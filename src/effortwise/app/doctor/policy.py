"""Checks of the policy itself."""

import fnmatch
from collections.abc import Iterator

from effortwise.app.doctor.facts import Facts, Result, finding, ok, unknown
from effortwise.app.overview import stray_overrides
from effortwise.hosts.codex import install as codex_install
from effortwise.hosts.codex.client import codex_home
from effortwise.hosts.codex.settings import BUILT_IN_ROLES, Settings
from effortwise.support.errors import InputError


def loads(facts: Facts) -> Iterator[Result]:
    config = facts.config
    if isinstance(config, InputError):
        yield finding(f"The policy is broken, so jobs run unchanged. {config}", "Correct that file.")
        return
    for warning in config.warnings:
        yield finding(str(warning), "Correct that file.")
    if not config.warnings:
        yield ok(f"The policy loads, with the {config.policy.profile} profile.")


def overrides_name_agents(facts: Facts) -> Iterator[Result]:
    if facts.policy is None:
        return
    policy = facts.policy
    if codex_install.is_installed():
        roles = (*BUILT_IN_ROLES, *Settings(codex_home(), facts.cwd).roles)
        policy = policy._replace(
            agents=tuple(r for r in policy.agents if not fnmatch.filter(roles, r.pattern))
        )
    sure = stray_overrides(policy, facts.host, sure=True)
    for stray in stray_overrides(policy, facts.host):
        if stray in sure:
            yield finding(stray, "Correct the name, or remove the override.")
        else:
            yield unknown(stray, 'Run "effortwise doctor" in the project that it is meant for.')


def routes(facts: Facts) -> Iterator[Result]:
    config = facts.config
    if not isinstance(config, InputError) and config.policy.mode == "observe":
        origin = config.origins.get("mode", "your policy")
        yield finding(
            "In observe mode no job's model or effort is changed.", f'Set mode = "route" in {origin}.'
        )
