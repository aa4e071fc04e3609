"""Checks of the classifiers. None is contacted, as that could be billed."""

from collections.abc import Iterator

from effortwise.app.doctor.facts import Facts, Result, finding, ok
from effortwise.classifiers.settings import settings_from
from effortwise.support.errors import InputError


def is_disclosed(facts: Facts) -> Iterator[Result]:
    if isinstance(facts.config, InputError) or not (settings := settings_from(facts.config.values)).backends:
        return
    yield ok(f"A classifier is on, and was not contacted. {settings.disclosure()}")
    for backend in settings.backends:
        if backend.lacks_key():
            yield finding(
                f"The {backend.name} classifier has no key, so it is passed over.",
                f'Set {backend.key_variable}, or run "effortwise classifier off".',
            )
