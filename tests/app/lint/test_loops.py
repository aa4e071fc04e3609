from pathlib import Path

import pytest

from effortwise.app.lint.run import lint

TIERS = "models: fast haiku, strong opus\n"
LOOP = 'loop "x":\n  goal: g\n'


def findings(*paths):
    return [one for result in lint(paths, str(Path.cwd())).results.values() for one in result.findings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TIERS + LOOP, []),
        (f"{TIERS}{LOOP}{LOOP}  models: strong sonnet\n", []),
        (f"{TIERS}{LOOP}  models: strong /high, plan strong\n", []),
        (f"{TIERS}{LOOP}  models: all fast\n  each cycle: plan, observe\n", []),
        (f"models: fast openai/gpt-6/low\n{LOOP}", []),
        (f"{TIERS}{LOOP}  models: act fast\n", [(4, "act-on-fast")]),
        (f"models: all fast\n{LOOP}{LOOP}", [(1, "act-on-fast")]),
        (f"models: fast opus, strong haiku\n{LOOP}", [(1, "act-on-fast")]),
        (f"models: observe fast\n{LOOP}", [(1, "observe-model")]),
        (f"{TIERS}{LOOP}  models: strong sonnet\n", [(1, "models-overridden")]),
        (f"escalate: opus\n{LOOP}  models: act strong\n", [(1, "models-overridden")]),
        (
            f"escalate: sonet, claude-opus-4-1-20250805/low\n{LOOP}",
            [(1, "dated-model"), (1, "invalid-model")],
        ),
        (f"{LOOP}notify: slack\n", [(3, "ignored-line")]),
        (f"{LOOP}  nonsense\n", [(3, "syntax-error")]),
    ],
)
def test_rules(text, expected):
    Path("a.loop").write_text(text)
    assert [(one.line, one.rule) for one in findings("a.loop")] == expected


def test_a_configs_mistake_is_reported_once_in_the_config():
    Path("loop.config").write_text("models: act fast\n")
    Path("a.loop").write_text(LOOP)
    assert [(one.path, one.rule) for one in findings()] == [("loop.config", "act-on-fast")]


def test_an_error_in_another_file_names_that_file():
    Path("a.loop").write_text('flow:\n  run "b.loop"\n')
    Path("b.loop").write_text(f"{LOOP}  nonsense\n")
    assert "b.loop:3: " in findings("a.loop")[0].message


def test_public_files_have_only_lines_that_we_do_not_act_on(shared_data):
    assert {one.rule for one in findings(str(shared_data / "loops"))} == {"ignored-line"}
