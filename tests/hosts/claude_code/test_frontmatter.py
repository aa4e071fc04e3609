import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from effortwise.hosts.claude_code.frontmatter import Field, read_fields


@pytest.mark.parametrize(
    "block",
    [
        "model: haiku",
        "model:\thaiku  ",
        "model: haiku # cheap",
        "model: 'haiku'",
        '"model" : "haiku" # cheap',
        "model:\n  haiku",
        "model: >-\n  haiku\n",
        "model: haiku\n  # or sonnet\n# model: opus",
        "model: opus\nmodel: haiku",
        "  name: indented\n  model: haiku",
        "cheap: &cheap haiku\nmodel: *cheap",
        "{name: braces, model: haiku}",
        "model: haiku\ndescription: |\n  Example\n\n  model: opus",
        'model: haiku\ndescription: "Example\nmodel: opus\nend"',
        "model: haiku\nhooks:\n  model: opus",
        "description: Use when: this, model: opus\nmodel: haiku",
        'description: "Quoted" and then not\nmodel: haiku\ncolor: "red"',
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_value_is_read_however_it_is_written(block, mark, newline):
    text = f"{mark}---\n{block}\n---\nmodel: fable\n".replace("\n", newline)
    assert read_fields(text)["model"].value == "haiku"


def test_fields_know_their_lines():
    fields = read_fields("---\nname: a\ndescription: >\n  One\n\n  two\neffort:\n# note\nmodel: opus\n---")
    assert (fields["effort"], fields["model"]) == (Field(None, 7), Field("opus", 9))


@pytest.mark.parametrize(
    "text", ["", "\n---\nmodel: a\n---\n", "---\nmodel: a\n", "---\ndescription: a --- b\nmodel: a\n---\n"]
)
def test_only_what_the_client_takes_for_frontmatter_is_read(text):
    assert "model" not in read_fields(text)


@given(st.lists(st.sampled_from(["model:", " ", "\n", "\r", '"', "'", "\\", "#", "|", "{", "*", "a"])))
def test_any_text_gives_fields_on_its_own_lines(pieces):
    text = f"---\n{''.join(pieces)}\n---\n"
    assert all(2 <= field.line <= len(text.splitlines()) for field in read_fields(text).values())


def test_real_agent_files_are_read_as_their_authors_meant(shared_data):
    rows = [json.loads(line) for line in (shared_data / "agents.jsonl").read_bytes().splitlines()]
    assert rows
    for row in rows:
        fields = read_fields(f"---\n{row['frontmatter']}---\n")
        for key in ("name", "model", "effort"):
            assert fields.get(key, Field(None, 0)).value == row[key], row["path"]
