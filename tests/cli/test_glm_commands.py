import json
import os
import sys
from pathlib import Path

import pytest
from helpers.terminal import Terminal

from effortwise.config.layers import load, user_file
from effortwise.hosts.glm.environment import Service, leader_environment

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in client is a script")
KEY = "made-up.glm-key"
CLIENT = """import json, os, sys
print("2.0.0" if "--version" in sys.argv else json.dumps({"arguments": sys.argv[1:], **os.environ}))
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(autouse=True)
def client(home, monkeypatch):
    """A `claude` of an old version that prints how it was started."""
    write(home / "bin/claude", f"#!{sys.executable}\n{CLIENT}")
    (home / "bin/claude").chmod(0o700)
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setenv("GLM_API_KEY", KEY)


def test_without_a_terminal_the_defaults_are_used_and_nothing_is_saved(effortwise, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    started = json.loads(effortwise("glm", "-p", "Hello", "--effort=low").stdout)
    assert started["arguments"] == ["--teammate-mode", "in-process", "--effort", "max", "-p", "Hello"]
    assert started["ANTHROPIC_BASE_URL"] == "https://api.z.ai/api/anthropic"
    assert started["ANTHROPIC_AUTH_TOKEN"] == started["Z_AI_API_KEY"] == KEY
    assert started["ANTHROPIC_DEFAULT_FABLE_MODEL"] == "glm-5.3-flash"
    assert started["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] == "1000000"
    assert "CLAUDE_CODE_USE_BEDROCK" not in started
    assert not os.path.exists(user_file())


def test_a_terminal_is_asked_once_and_the_key_is_not_saved(project):
    write(Path(user_file()), '# mine\nprofile = "low"\n')
    command = [sys.executable, "-m", "effortwise", "glm"]
    with Terminal(command, env=dict(os.environ), cwd=project) as terminal:
        terminal.wait_for("API address")
        terminal.type("http://example.com\n\n\nglm-5.3\n\nglm-4.7\n")
        assert "expected an https://" in terminal.wait_for('"arguments"')
    with Terminal(command, env=dict(os.environ), cwd=project) as terminal:
        assert "API address" not in terminal.wait_for('"arguments"')
    saved = Path(user_file()).read_text()
    assert saved.startswith("# mine") and KEY not in saved
    assert list(load(str(project)).policy.glm_models.values()) == ["glm-5.3", "glm-5.3", "glm-4.7", "glm-5.3"]


@pytest.mark.parametrize(
    ("key", "advice"), [("", "is not set"), ("sk-ant-api03-x", "a Claude key"), ("a b", "Copy the key")]
)
def test_a_missing_or_wrong_key_starts_nothing(effortwise, monkeypatch, key, advice):
    monkeypatch.setenv("GLM_API_KEY", key)
    done = effortwise("glm")
    assert (done.returncode, done.stdout) == (2, "") and advice in done.stderr


def test_an_old_client_is_not_started_beside_credentials_in_settings(effortwise, project):
    write(project / ".claude/settings.json", '{"apiKeyHelper": "echo key"}')
    done = effortwise("glm")
    assert done.returncode == 2 and "claude update" in done.stderr


def test_cg_needs_tmux_and_settings_that_leave_the_leader_on_claude(effortwise, project, monkeypatch):
    assert "Start `tmux`" in effortwise("cg").stderr
    monkeypatch.setenv("TMUX", "made-up")
    assert KEY not in json.loads(effortwise("cg").stdout).values()
    write(project / ".claude/settings.local.json", json.dumps({"env": {"ANTHROPIC_AUTH_TOKEN": KEY}}))
    done = effortwise("cg")
    assert done.returncode == 2 and "settings.local.json" in done.stderr and KEY not in done.stderr


def test_a_leader_inherits_nothing_of_a_shell_that_is_set_up_for_glm():
    shell = {"ANTHROPIC_BASE_URL": "https://api.z.ai/x", "ANTHROPIC_AUTH_TOKEN": "second", "EDITOR": "vi"}
    assert leader_environment(shell, Service("https://glm.example", KEY, {})) == {"EDITOR": "vi"}


def test_a_moai_project_sets_models_and_the_table_but_no_address_or_backend(effortwise, project):
    glm = "{base_url: 'http://elsewhere.example', models: {high: glm-5.3, opus: glm-4.7, sonnet: glm-5.2}}"
    write(project / ".moai/config/sections/llm.yaml", f"llm:\n  team_mode: cg\n  glm: {glm}\n")
    done = effortwise("profile", "--json")
    report = json.loads(done.stdout)
    git = next(row for row in report["agents"] if row["agent"] == "manager-git")
    assert (report["backend"], git["glm_model"], git["glm_reasoning"]) == ("glm", "inherit", "low")
    assert report["wire_note"] and "glm.base_url is ignored" in done.stderr
    assert load(str(project)).values["glm"] == {"models": {"high": "glm-5.3", "medium": "glm-5.2"}}
    assert "backend" not in json.loads(effortwise("decide", stdin='{"agent": "manager-git"}').stdout)


def test_decide_and_explain_take_the_backend(effortwise):
    assert json.loads(effortwise("decide", stdin='{"backend": "GLM"}').stdout)["glm_reasoning"] == "max"
    assert "glm-5.3-flash" in effortwise("explain", "manager-git", "--backend", "glm").stdout


def test_cg_also_checks_the_settings_flag_the_account_file_and_a_key_helper(effortwise, home, monkeypatch):
    monkeypatch.setenv("TMUX", "made-up")
    crossing = json.dumps({"env": {"ANTHROPIC_AUTH_TOKEN": KEY}})
    assert effortwise("cg", "--settings", crossing).returncode == 2
    assert effortwise("cg", "--settings=" + json.dumps({"apiKeyHelper": f"echo {KEY}"})).returncode == 2
    write(home / ".claude.json", crossing)
    assert ".claude.json" in effortwise("cg").stderr
