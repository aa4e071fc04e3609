"""The list of checks. A check yields nothing where an earlier one's finding leaves it nothing to look at."""

from collections.abc import Callable, Iterable, Iterator

from effortwise.app.doctor import classifier, host, plugin, policy, rehearse
from effortwise.app.doctor.facts import Facts, Result, unknown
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
}


def examine(cwd: str) -> Iterator[tuple[str, Result]]:
    facts = Facts(cwd)
    for name, check in CHECKS.items():
        try:
            for result in check(facts):
                yield name, result
        except (InputError, OSError) as error:
            yield name, unknown(f"Could not be checked: {error}", "Put that right and run doctor again.")
