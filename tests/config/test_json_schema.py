import re
import tomllib

import pytest
from helpers.reference import DOCS
from jsonschema import Draft7Validator

from effortwise.config.checking import Mistake, check
from effortwise.config.json_schema import json_schema
from effortwise.config.schema import FILE

VALIDATOR = Draft7Validator(json_schema())


def test_it_is_a_schema():
    Draft7Validator.check_schema(json_schema())


def test_it_accepts_every_example_in_the_manual():
    text = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    examples = re.findall(r"^ *```toml\b[^\n]*\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    assert examples
    for example in examples:
        VALIDATOR.validate(tomllib.loads(example))


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ('profile = "max"', True),
        ('agents.a.model = "claude-opus-4-5"', True),
        ('agents.a.model = "opus[1m]"', True),
        ('classifier.jev.model = "x"', True),
        ('proflie = "low"', False),
        ('agents.a.model = "gpt-5"', False),
        ('classes.decide.model = "haiku"', False),
        ('stages = [{ class = "sweep" }]', False),
        ("budget.session_usd = 0", False),
        ('prices.x = { like = "y", input = 1 }', False),
        ('classifier.chain = ["session", "session"]', False),
    ],
)
def test_it_agrees_with_the_loader(text, is_right):
    assert VALIDATOR.is_valid(tomllib.loads(text)) == is_right
    if is_right:
        check(tomllib.loads(text), FILE)
    else:
        with pytest.raises(Mistake):
            check(tomllib.loads(text), FILE)
