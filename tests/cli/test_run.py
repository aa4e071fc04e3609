import json
import sys

import pytest
from helpers.terminal import Terminal

from effortwise.app.running import autonomy_of
from effortwise.support.errors import InputError

LOOP = 'loop "x":\n  goal: it works\n  done when "make test" passes\n'


def plan(effortwise, *arguments):
    result = effortwise("run", *arguments, "--dry-run", "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("in_file", "flag", "cap"),
    [(None, None, 20), (5, None, 5), (500, None, 500), (5, "$50", 50), (5, "none", None)],
)
def test_the_cap_is_the_flags_else_the_files_else_twenty_dollars(effortwise, project, in_file, flag, cap):
    observe = f'observe:\n  stop and warn if cost exceeds "${in_file}"\n' if in_file else ""
    (project / "x.loop").write_text(observe + LOOP)
    assert plan(effortwise, "x.loop", *(["--max-cost", flag] if flag else []))["max_cost"] == cap


@pytest.mark.parametrize(
    "arguments",
    [(), ("--goal", "x"), ("missing.loop",), ("--goal", "x", "--until", "y", "--max-cost", "nan")],
)
def test_bad_usage_says_what_to_do(effortwise, arguments):
    result = effortwise("run", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("effortwise: ")


def test_an_unpriced_model_under_a_cap_is_refused(effortwise):
    result = effortwise("run", "--goal", "x", "--until", "true", "--model", "claude-opus-9")
    assert result.returncode == 2
    assert "claude-opus-9" in result.stderr


def test_only_the_flag_in_a_declared_sandbox_chooses_the_top_tier(monkeypatch):
    with pytest.raises(InputError, match="MOAI_SANDBOX_PROOF"):
        autonomy_of("fully-autonomous")
    monkeypatch.setenv("MOAI_SANDBOX_PROOF", "Docker")
    monkeypatch.setenv("MOAI_AUTONOMY_TIER", " Fully-Autonomous ")
    assert autonomy_of(None)[0] == "automatic"
    assert autonomy_of("fully-autonomous") == ("fully-autonomous", None)
    monkeypatch.setenv("MOAI_DISABLE_BYPASS_PERMISSIONS_MODE", "yes")
    assert autonomy_of("fully-autonomous")[0] == "automatic"


def test_a_gate_asks_on_a_terminal_and_is_not_passed_by_a_pipe(effortwise, project, api, sandbox):
    (project / "x.loop").write_text(f"{LOOP}  a human approves before building\n")
    piped = effortwise("run", "x.loop", stdin="y\n", env=sandbox.environment)
    assert piped.returncode == 1
    with Terminal([sys.executable, "-m", "effortwise", "run", "x.loop"], env=sandbox.environment) as terminal:
        assert "Cost cap  $20.00" in terminal.wait_for("Yes or no?")
        terminal.type("n\r")
        terminal.wait_for("rejected:")
    assert api.requests == []


GOAL = ("--goal", "x", "--until", "true")


def test_a_dry_run_shows_the_hosts_own_model(effortwise, home):
    (home / ".config/effortwise").mkdir(parents=True)
    (home / ".config/effortwise/config.toml").write_text('[codex]\nstrong = "gpt-mine"')
    [loop] = plan(effortwise, *GOAL, "--host", "codex", "--ladder", "opus/low,opus/high")["definitions"]
    assert [rung["model"] for rung in loop["ladder"]] == ["gpt-mine"] * 2
    assert "gpt-mine" in [phase["model"] for phase in loop["phases"]]


@pytest.mark.parametrize(("model", "rungs"), [("sonnet/low", []), ("sonnet", ["sonnet/low", "sonnet/high"])])
def test_a_dry_run_shows_the_rungs_that_model_leaves(effortwise, model, rungs):
    [loop] = plan(effortwise, *GOAL, "--model", model, "--ladder", "opus/low,opus/high")["definitions"]
    assert [f"{rung['model']}/{rung['effort']}" for rung in loop["ladder"]] == rungs


@pytest.mark.parametrize("flag", ["--model", "--ladder"])
def test_a_bad_pair_names_its_flag(effortwise, flag):
    assert effortwise("run", *GOAL, flag, "opus/hihg").stderr.startswith(f"effortwise: {flag}: ")


def test_a_mistyped_model_gets_a_suggestion_and_an_empty_one_is_refused(effortwise):
    assert 'Did you mean "opus"?' in effortwise("run", *GOAL, "--model", "opsu").stderr
    assert effortwise("run", *GOAL, "--model", "", "--dry-run").returncode == 2
