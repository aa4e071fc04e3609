"""Which of pi's models a name means. Only a `provider/model` that a person wrote changes provider."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from effortwise.hosts.driving.child import ClientError
from effortwise.policy.judged import TIER_OF
from effortwise.policy.vocabulary import family


class Model(NamedTuple):
    provider: str
    id: str


@dataclass(frozen=True)
class Catalogue:
    provider: str  # the person's default
    default: Model | None
    available: Sequence[Model]  # those with credentials

    def find(self, name: str | None, table: Mapping[str, str]) -> Model:
        if name is None:
            if self.default and self.default.provider == self.provider:
                return self.default
            raise ClientError(
                f'pi has no default model that it can use on "{self.provider}". '
                "Run `pi`, log in with /login and save one with /model."
            )
        tier = TIER_OF.get(name.lower(), "")
        written = table.get(tier) or name
        provider, _, rest = written.partition("/")
        # A router's own ids look like provider/model too, and staying with it comes first.
        if found := self._within(self.provider, written) or self._within(provider, rest):
            return found
        advice = f"Set `{tier}` under [pi] in your config to" if tier else "Write provider/model, with"
        where = "" if rest else f' on "{self.provider}"'
        raise ClientError(f'pi has no model "{written}" to use{where}. {advice} one from `pi --list-models`.')

    def _within(self, provider: str, name: str) -> Model | None:
        name = name.lower()
        own = [model for model in self.available if model.provider.lower() == provider.lower()]
        exact = next((model for model in own if model.id.lower() == name), None)
        kin = (model for model in own if family(model.id) == name)
        return exact or max(kin, key=_newness, default=None)


def _newness(model: Model) -> tuple[list[int], int]:
    """The highest version, and of those the plainest id: no date, region or variant."""
    version = re.search(r"(?<!\d)(\d{1,2})(?:[.-](\d{1,2}))?(?!\d)", model.id)
    return [int(part or 0) for part in version.groups()] if version else [], -len(model.id)
