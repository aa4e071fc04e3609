"""The list of checks. A check yields nothing where an earlier one's finding leaves it nothing to look at."""

from collections.abc import Callable, Iterable, Iterator

from effortwise.app.doctor import classifier, codex, host, plugin, policy, rehearse
from effortwise.app.doctor.facts import Facts, Result, unknown
from effortwise.hosts.codex import install as codex_install
from effortwise.support.errors import InputError

CHECKS: dict[str, Callable[[Facts], Iterable[Result]]] = {
    "plugin": plugin.enabled,
    "interpreter": plugin.starts,
    "copy": plugin.current,
    "client": plugin.suits_client,
    "settings": host.settings_parse,
    "hooks": host.hooks_allowed,
    "rivals": host.no_rivals,
    "variables": host.no_overriding_variables,
    "effort": host.efforts_allowed,
    "models": host.models_allowed,
    "policy": policy.loads,
    "overrides": policy.overrides_name_agents,
    "mode": policy.routes,
    "classifier": classifier.is_disclosed,
    "rehearsal": rehearse.reaches_the_api,
    "codex-hook": codex.hook_installed,
    "codex-models": codex.models_exist,
    "codex-roles": codex.roles_agree,
    "codex-rehearsal": codex.reaches_the_api,
}
_FOR_ANY_HOST = ("policy", "mode")


def _names(facts: Facts) -> list[str]:
    """Somebody who installed only one host hears nothing of the other."""
    has_codex = codex_install.is_installed()
    has_claude = not has_codex or facts.enabled or facts.installed is not None
    return [
        name
        for name in CHECKS
        if name in _FOR_ANY_HOST or (has_codex if name.startswith("codex-") else has_claude)
    ]


def examine(cwd: str) -> Iterator[tuple[str, Result]]:
    facts = Facts(cwd)
    for name in _names(facts):
        try:
            for result in CHECKS[name](facts):
                yield name, result
        except (InputError, OSError) as error:
            yield name, unknown(f"Could not be checked: {error}", "Put that right and run doctor again.")
