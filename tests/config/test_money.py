import pytest
from helpers.policy_files import write_layer

from effortwise.config.layers import load
from effortwise.policy.types import Budget
from effortwise.pricing.prices import Prices, Tokens
from effortwise.support.errors import InputError


def test_a_project_may_tighten_a_budget():
    write_layer("user", "[budget]\nworkflow_usd = 10")
    write_layer("project", "[budget]\nworkflow_usd = 2.5\nsession_usd = 40\nhard = true")
    config = load(".")
    assert (config.policy.budget, config.warnings) == (Budget(2.5, 40, True), ())
    assert config.values["budget"] == config.policy.budget._asdict()


def test_a_project_cannot_loosen_a_budget():
    write_layer("system", "[budget]\nworkflow_usd = 10\nsession_usd = 20\nhard = true")
    write_layer("project", 'mode = "observe"\n[budget]\nworkflow_usd = 11\nsession_usd = 21\nhard = false')
    config = load(".")
    assert (config.policy.budget, config.policy.mode) == (Budget(10, 20, True), "route")
    assert len(config.warnings) == 4


def test_a_project_cannot_set_prices():
    write_layer("project", '[prices."*"]\ninput = 0\noutput = 0')
    config = load(".")
    assert not config.prices and "prices" not in config.values
    assert "prices is ignored" in config.warnings[0]


def test_the_users_price_replaces_the_systems_whole_and_an_id_beats_a_glob():
    write_layer("system", '[prices.ours-big]\nlike = "opus"\n[prices.theirs]\nlike = "ours-big"')
    write_layer("user", '[prices]\n"ours-*" = {input = 1, output = 2}\nours-big = {input = 3, output = 4}')
    prices = Prices(load(".").prices)
    costs = [prices.cost(model, Tokens(10**6), "2027-01-01") for model in ("ours-big", "ours-x", "theirs")]
    assert costs == pytest.approx([3, 1, 3])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        *((f"[budget]\nsession_usd = {n}", 2, "above 0") for n in ("0", "-1", "inf", "nan", "9" * 400)),
        ('[budget]\nsession_usd = "$5"', 2, "no quotes or $"),
        ("[budget]\nsession_usd = true", 2, "expected a number"),
        ("[budget]\nworkflow = 5", 2, "workflow_usd"),
        ("budget = 5.5", 1, "not a number"),
        ("[prices.m]\ninput = 1", 1, "Add output"),
        ("[prices.m]\ninput = -1\noutput = 1", 2, "from 0"),
        ('[prices.m]\nlike = "opus"\ninput = 1', 1, "like stands alone"),
        ("[prices.gpt-5.5]\ninput = 1\noutput = 1", 1, "in quotes"),
    ],
)
def test_a_wrong_amount_is_named_with_its_line(text, line, cause):
    write_layer("user", text)
    with pytest.raises(InputError) as caught:
        load(".")
    assert cause in str(caught.value) and caught.value.line == line
