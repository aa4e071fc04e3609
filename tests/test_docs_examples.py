"""Every Python example in the manual runs, and every TOML example is a policy file."""

import re
from pathlib import Path
from textwrap import dedent

import pytest
from helpers.responses_api import responses_api

from effortwise import load_policy
from effortwise.config.locations import user_file
from effortwise.support.files import write_atomically

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    """Each block, after as many empty lines as make its line numbers the page's."""
    text = page.read_text(encoding="utf-8")
    found = re.finditer(rf"^ *```{language}\b[^\n]*\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    return ["\n" * text.count("\n", 0, block.start(1)) + dedent(block[1]) for block in found]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("python"))
def test_a_pages_python_runs_from_top_to_bottom(page, sandbox, monkeypatch):
    names = {"__name__": "__main__"}
    with responses_api() as (url, _):
        # An example that starts a client meets a scripted API.
        variables = {**sandbox.environment, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "made-up"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        for block in blocks(page, "python"):
            exec(compile(block, page, "exec"), names)


@pytest.mark.parametrize("page", pages_with("toml"))
def test_a_pages_toml_loads_as_a_policy(page):
    for block in blocks(page, "toml"):
        write_atomically(user_file(), block)
        load_policy()
