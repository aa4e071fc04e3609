"""The manual's reference tables say what the code does, and its links lead somewhere."""

import json
import re
from functools import cache, reduce
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from effortwise.app.decision_log import new_entry
from effortwise.classifiers.settings import DEFAULTS as CLASSIFIERS
from effortwise.cli.run import command as run_command
from effortwise.config import schema
from effortwise.hosts.codex.models import DEFAULTS as CODEX_MODELS
from effortwise.policy.classes import class_cell
from effortwise.policy.decision import decide
from effortwise.policy.judged import TIER_OF
from effortwise.policy.matrix import MATRIX, PURPOSES
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import MODES, PROFILES, WORK_CLASSES, Pair
from effortwise.quota.limits import Limits, load_limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def plain(inline):
    return "".join(child.content for child in inline.children)


def table(page, section, header):
    """The rows, as plain text, of the section's table whose first column has this header."""
    heading, tables = "", {}
    for token, following in pairwise(tokens(ROOT / "docs" / page)):
        if token.type == "heading_open":
            heading = plain(following)
        elif token.type == "table_open":
            rows = []
        elif token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append(plain(following))
        if following.type == "table_close":
            tables[heading, rows[0][0]] = rows[1:]
    return tables[section, header]


def by_name(rows):
    """A row may be about several names."""
    return {name: cells for names, *cells in rows for name in names.split(", ")}


def test_the_matrix():
    assert by_name(table("policy.md", "The agent matrix", "Agent")) == {
        agent: [str(row.cells[profile]) for profile in PROFILES] for agent, row in MATRIX.items()
    }


def test_the_purposes():
    assert by_name(table("policy.md", "The agent matrix", "Purpose")) == {
        purpose: [decide(Job(purpose=purpose), Policy(profile)).effort for profile in PROFILES]
        for purpose in PURPOSES
    }


@pytest.mark.parametrize("work_class", WORK_CLASSES)
def test_a_work_classes_cells_and_footnotes(work_class):
    _, *written = by_name(table("policy.md", "Work classes", "Class"))[work_class]
    columns = [*((Policy(profile), False) for profile in PROFILES), (Policy(), True)]
    for text, (policy, short) in zip(written, columns, strict=True):
        cell = text.rstrip("¹²")
        assert str(class_cell(work_class, policy, short=short)) == cell
        unchecked = class_cell(work_class, policy, short=short, checked=False)
        assert str(unchecked) == (cell if cell == text else "sonnet/low")
        schemaless = class_cell(work_class, policy, short=short, schema=False)
        assert str(schemaless) == ("sonnet/low" if "¹" in text else cell)


def test_the_example_of_each_work_class():
    rows = by_name(table("work-classes.md", "Work classes", "class"))
    assert tuple(rows) == WORK_CLASSES
    prompts = {name: example.strip('"') for name, (_, example) in rows.items() if example.startswith('"')}
    assert prompts
    assert [decide(Job(prompt=prompt), Policy()).work_class for prompt in prompts.values()] == list(prompts)


@pytest.mark.parametrize("mode", MODES)
def test_a_guard_mode(mode):
    _, fills, denies = by_name(table("policy.md", "Guard modes", "mode"))[mode]
    policy = Policy(mode=mode)
    assert (decide(Job(agent="manager-git"), policy).model is not None) == (fills == "yes")
    assert decide(Job(agent="manager-git", model="opus"), policy).deny == (denies == "yes")


def test_the_policys_keys_and_defaults():
    rows = by_name(table("policy.md", "Keys", "Key"))
    assert {re.search(r"\w+", name)[0] for name in rows} == set(schema.KEYS)
    for key in ("profile", "mode", "auto"):
        assert json.loads(rows[key][0]) == getattr(Policy(), key)
    assert frozenset(json.loads(rows["never"][0])) == Policy().never


@pytest.mark.parametrize(
    ("page", "section", "described"),
    [("policy.md", "Budgets", schema.BUDGET), ("prices.md", "Your own prices", schema.PRICE)],
)
def test_a_tables_keys(page, section, described):
    assert set(by_name(table(page, section, "Key"))) == set(described.fields)


def test_the_quota_limits_and_their_defaults(tmp_path):
    def loaded(key, value):
        nested = reduce(lambda inner, name: {name: inner}, reversed(["limits", *key.split(".")]), value)
        (path := tmp_path / "quota-pressure.json").write_text(json.dumps(nested))
        return load_limits([str(path)])

    changed = []
    for keys, defaults, _ in table("quota.md", "Limits", "key"):
        for key, default in zip(keys.split(", "), json.loads(f"[{defaults}]"), strict=True):
            assert loaded(key, default) == (Limits(), []), key
            limits, _ = loaded(key, False if default is True else default / 2)
            changed += [
                field for field, value in limits._asdict().items() if value != getattr(Limits(), field)
            ]
    assert sorted(changed) == sorted(Limits._fields)


def test_the_decision_logs_fields():
    entry = new_entry(Job(), decide(Job(), Policy()), Pair(), session_id="s", project="p")
    assert set(by_name(table("hosts.md", "The decision log", "Field"))) == {*entry, "host"}


def test_the_classifiers_defaults():
    rows = {name.split()[0]: cells for name, *cells in table("classifiers.md", "Classifiers", "Name")}
    assert set(rows) == set(CLASSIFIERS)
    for name, backend in CLASSIFIERS.items():
        assert not backend.url or rows[name] == [backend.url, backend.key_variable, backend.model]


def test_codexs_models():
    assert by_name(table("codex.md", "Models", "In the policy")) == {
        model: [tier, CODEX_MODELS[tier]] for model, tier in TIER_OF.items()
    }


def test_the_options_of_run():
    written = " ".join(row[0] for row in table("loops.md", "Running loops", "option"))
    options = {name for option in run_command.params for name in option.opts if name.startswith("--")}
    assert set(re.findall(r"--[a-z-]+", written)) == options


def links(page):
    for token in tokens(page):
        for part in (token, *(token.children or ())):
            if part.type in ("link_open", "image"):
                yield part.attrs.get("href") or part.attrs["src"]
            elif part.type in ("html_block", "html_inline"):
                yield from re.findall(r'(?:href|src)="([^"]+)"', part.content)


def anchors(page):
    """As GitHub makes them."""
    headings = (plain(text) for token, text in pairwise(tokens(page)) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    address = urlsplit(unquote(link))
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_relative_links_and_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []
