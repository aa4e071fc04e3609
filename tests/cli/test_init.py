import json
import os
import subprocess
import sys

import pytest
from helpers.terminal import Terminal

from effortwise.app import setup
from effortwise.config.layers import load
from effortwise.hosts.claude_code import plugin_files
from effortwise.hosts.claude_code.rehearsal.script import marked, spawn


@pytest.fixture
def policy(home):
    path = home / ".config" / "effortwise" / "config.toml"
    path.parent.mkdir(parents=True)
    return path


def wizard(*answers):
    with Terminal([sys.executable, "-m", "effortwise", "init"], env=os.environ) as terminal:
        for question, answer in answers:
            terminal.wait_for(question)
            terminal.type(f"{answer}\r")
        return terminal.process.wait(30)


def test_without_a_terminal_it_says_what_to_do(effortwise, home):
    done = effortwise("init")
    assert (done.returncode, "--yes" in done.stderr) == (2, True)
    assert list(home.iterdir()) == []


def test_init_and_uninstall_say_what_they_did(effortwise, home, policy):
    done = effortwise("init", "--yes", "--model-policy", "max")
    assert "no `claude` was found" in done.stdout
    assert 'profile = "high"' in policy.read_text()
    assert f"Kept your policy: {policy}" in effortwise("uninstall").stdout
    assert [path for path in home.rglob("*") if path.is_file()] == [policy]


def test_broken_settings_leave_the_policy_unwritten(effortwise, home, policy):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text("{\n oops")
    done = effortwise("init", "--yes", "--profile", "low")
    assert (done.returncode, "settings.json:2: not valid JSON" in done.stderr) == (2, True)
    assert not policy.exists()


@pytest.mark.parametrize("for_project", [False, True])
def test_a_system_wide_profile_is_not_hidden(project, tmp_path, for_project):
    (tmp_path / "system.toml").write_text('profile = "low"')
    setup.apply(str(project), project=for_project, profile=None)
    assert load(str(project)).files == (str(tmp_path / "system.toml"),)


def test_a_moai_project_keeps_its_profile_in_its_own_file(project):
    llm = project / ".moai" / "config" / "sections" / "llm.yaml"
    llm.parent.mkdir(parents=True)
    llm.write_text("llm:\n  profile: high\n")
    setup.apply(str(project), project=True, profile="low")
    assert "low" in llm.read_text()
    assert not (project / "effortwise.toml").exists()


def test_a_project_is_routed_headless_and_untrusted_with_no_machine_path_in_it(api, sandbox, project, home):
    (sandbox.config_dir / ".claude.json").unlink()
    setup.apply(str(project), project=True, profile="low")
    assert not (sandbox.config_dir / "settings.json").exists()
    assert not any(home.name in path.read_text() for path in project.rglob("*.*") if path.is_file())
    sandbox.agent("e2e-tester")
    api.script = {"main": [spawn("child", "e2e-tester")]}
    sandbox.run(marked("Go.", "main"), "--model", "opus", "--effort", "high")
    assert api.pairs("child") == ["sonnet/low"]


def test_the_wizard_sets_keeps_and_resets_the_policy(project, policy, home):
    assert wizard(("Profile (", "low"), ("Apply", "n")) == 1
    assert not policy.exists() and not (home / ".claude").exists()
    assert wizard(("Profile (", "low"), ("Apply", "")) == 0
    assert json.loads((home / ".claude" / "settings.json").read_text())["enabledPlugins"]
    assert wizard(("Keep it", ""), ("Apply", "")) == 0
    assert load(str(project)).policy.profile == "low"
    policy.write_text("profile = ")
    assert wizard(("Reset it", "y"), ("Apply", "")) == 0
    assert load(str(project)).policy.profile == "medium"
    assert policy.with_suffix(".toml.bak").read_text() == "profile = "


def test_the_hook_ignores_the_projects_modules_and_never_exits_with_2(project, tmp_path):
    folder = tmp_path / "my plugin"
    plugin_files.write(str(folder), "mod")
    plugin_files.write(str(folder), "hook")
    assert os.listdir(folder / "effortwise" / "hooks") == ["hooks.json"]
    (project / "effortwise.py").write_text("raise SystemExit(2)")
    _, command = plugin_files.installed_command(str(folder))

    def exit_code():
        environment = {**os.environ, "PYTHONPATH": str(project)}
        return subprocess.run(command, input=b"{}", env=environment, capture_output=True).returncode

    assert exit_code() == 0
    (folder / "effortwise" / "launch.py").unlink()
    assert exit_code() == 1


def test_uninstall_names_the_ledgers_folder_but_not_one_that_holds_only_the_plugin(effortwise, home):
    data = home / ".local" / "share" / "effortwise"
    effortwise("init", "--yes")
    assert f"Kept your history: {data}" not in effortwise("uninstall", "--project").stdout
    (data / "ledger.sqlite").touch()
    assert f"Kept your history: {data}" in effortwise("uninstall").stdout
