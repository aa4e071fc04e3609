import pytest

from effortwise.evidence.names import resolve
from effortwise.evidence.trials import Config
from effortwise.support.errors import InputError

NAMES = (
    "claude-opus-5/low", "claude-opus-5/high", "claude-opus-4-8-20260101/low", "claude-opus-4-8-20260101/max",
    "claude-3-7-sonnet-20250219/low", "claude-sonnet-4/low", "gpt-5-6-sol/low", "gpt-5-6-luna/low", "lab/Kimi/",
)  # fmt: skip
CONFIGS = [Config(*name.rsplit("/", 1)) for name in NAMES]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("opus/low", "claude-opus-5/low"),
        ("Opus 5 High", "claude-opus-5/high"),
        ("claude-opus-5:low", "claude-opus-5/low"),
        ("opus-4.8/low", "claude-opus-4-8-20260101/low"),
        ("sonnet", "claude-sonnet-4/low"),
        ("sol/low", "gpt-5-6-sol/low"),
        ("lab/kimi", "lab/Kimi"),
    ],
)
def test_a_rung_is_found_as_people_write_it(typed, meant):
    assert str(resolve(typed, CONFIGS)) == meant


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("opsu/low", 'Did you mean "opus/low"'),
        ("opus/hihg", 'Did you mean "claude-opus-5/high"'),
        ("opus/max", "no trials"),
        ("opus", "ambiguous.*claude-opus-5/high, claude-opus-5/low"),
        ("gpt-5.6/low", "ambiguous.*luna.*sol"),
        ("/", "not in the file"),
    ],
)
def test_an_unknown_or_ambiguous_rung_gets_advice(typed, advice):
    with pytest.raises(InputError, match=advice):
        resolve(typed, CONFIGS)
