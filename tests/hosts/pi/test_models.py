import pytest

from effortwise.hosts.driving.child import ClientError
from effortwise.hosts.pi.models import Catalogue, Model

IDS = {
    "home": ["claude-opus-4-20250514", "claude-opus-5-6-20261201", "claude-opus-5-6", "small", "away/routed"],
    "away": ["claude-opus-9", "claude-haiku-5", "routed", "big"],
}
AVAILABLE = [Model(provider, name) for provider, names in IDS.items() for name in names]
CATALOGUE = Catalogue("home", Model("home", "small"), AVAILABLE)


@pytest.mark.parametrize(
    ("name", "table", "found"),
    [
        (None, {}, ("home", "small")),
        ("opus", {}, ("home", "claude-opus-5-6")),
        ("haiku", {"fast": "small"}, ("home", "small")),
        ("away/routed", {}, ("home", "away/routed")),
        ("away/big", {}, ("away", "big")),
        ("opus", {"strong": "away/opus"}, ("away", "claude-opus-9")),
    ],
)
def test_only_a_written_provider_is_changed_to(name, table, found):
    assert CATALOGUE.find(name, table) == found


@pytest.mark.parametrize(("name", "advice"), [("haiku", "Set `fast` under"), ("big", "Write provider/model")])
def test_a_model_that_only_another_provider_has_is_refused(name, advice):
    with pytest.raises(ClientError, match=advice):
        CATALOGUE.find(name, {})


def test_pis_own_move_to_another_provider_is_refused():
    with pytest.raises(ClientError, match='on "home"'):
        Catalogue("home", Model("away", "big"), AVAILABLE).find(None, {})
