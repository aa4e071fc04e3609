"""The administrator's recipe in docs/teams.md, with the real client and an /etc of its own."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from effortwise.hosts.claude_code import install
from effortwise.hosts.claude_code.rehearsal.script import marked, spawn

SEARCH = spawn("scout", "Explore", "Find the files that parse dates.", description="Find the parser")
GUARD = {"pluginConfigs": {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}}


@pytest.fixture
def etc(sandbox, tmp_path):
    """The folder that the client, and all that it starts, sees as /etc."""
    folder, bwrap = tmp_path / "etc", shutil.which("bwrap")
    for name in ("claude-code/managed-settings.d", "effortwise"):
        (folder / name).mkdir(parents=True)
    inside = [bwrap, "--dev-bind", "/", "/", "--bind", str(folder), "/etc"]
    if not bwrap or subprocess.run([*inside, sys.executable, "-c", ""], capture_output=True).returncode:
        pytest.skip("needs bwrap and mount namespaces, to give the client managed settings outside /etc")
    wrapper = tmp_path / "claude"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*inside, sandbox.client])} "$@"\n')
    wrapper.chmod(0o755)
    sandbox.client = str(wrapper)
    del sandbox.environment["EFFORTWISE_SYSTEM_CONFIG"]
    return folder


def scouts_pairs(api, sandbox):
    api.script["main"] = [SEARCH]
    sandbox.run(marked("Go.", "main"), "--model", "opus", "--effort", "xhigh", timeout=60)
    return api.pairs("scout")


@pytest.mark.parametrize("options", [(), ("--managed-mods-only",)])
def test_a_person_who_installed_nothing_gets_the_teams_policy(
    api, sandbox, etc, effortwise, tmp_path, options
):
    managed = effortwise("rollout", tmp_path / "shared plugin", *options).stdout
    assert (GUARD.items() <= json.loads(managed).items()) == bool(options)
    (etc / "claude-code/managed-settings.d/effortwise.json").write_text(managed)
    (etc / "effortwise/config.toml").write_text('[agents]\nExplore = { model = "sonnet", effort = "medium" }')
    sandbox.settings(enabledPlugins={"effortwise@effortwise": False})

    assert scouts_pairs(api, sandbox) == ["sonnet/medium"]
    effortwise("audit", "--export", "me.csv", "--person", "A")
    [person] = json.loads(effortwise("audit", "me.csv", "--json").stdout)["rows"]
    assert (person["spawns"], person["routed_share"]) == (1, 1)


def test_managed_mods_only_stops_a_persons_own_copy(api, sandbox, etc, tmp_path):
    (etc / "claude-code/managed-settings.json").write_text(json.dumps(GUARD))
    install.install(str(sandbox.config_dir), str(tmp_path / "own"))
    assert scouts_pairs(api, sandbox) == ["opus/xhigh"]


def test_rollout_leaves_a_folder_with_other_files_alone(effortwise, project):
    (project / "notes.txt").write_text("mine")
    assert effortwise("rollout", project).returncode == 2
    assert [path.name for path in project.iterdir()] == ["notes.txt"]


def test_the_system_file_is_a_default_for_people_and_a_limit_for_projects(effortwise, home, project):
    def decided():
        job = {"agent": "plan-auditor", "session_model": "opus", "session_effort": "high"}
        return json.loads(effortwise("decide", stdin=json.dumps(job)).stdout)["model"]

    (home.parent / "system.toml").write_text('ceiling = { model = "sonnet" }')
    (project / "effortwise.toml").write_text('ceiling = { model = "opus" }')
    assert decided() == "sonnet"
    (home / ".config/effortwise").mkdir(parents=True)
    (home / ".config/effortwise/config.toml").write_text('ceiling = { model = "opus" }')
    assert decided() == "opus"
