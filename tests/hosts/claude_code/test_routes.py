import json
import os
import subprocess

import pytest

from effortwise.hosts.claude_code import client, plugin_files, routes, settings

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in clients are shell scripts")


def put_client(home, version, otherwise="exit 1"):
    path = home / ".local" / "bin" / "claude"
    path.parent.mkdir(parents=True)
    path.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo "{version}" && exit\n{otherwise}\n')
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("version", "route"),
    [("2.1.280", "hook"), ("2.1.292", "hook"), ("2.1.300", "hook"), ("2.2.0", "mod"), ("rubbish", "mod")],
)
def test_the_route_follows_the_client(home, project, version, route):
    put_client(home, version)
    assert routes.choose(str(project)).name == route


def test_a_version_in_between_gets_the_mod_if_a_rehearsal_shows_that_it_works(home, project):
    put_client(home, "2.1.300", f'exec "{client.bundled_client()}" "$@"')
    assert routes.choose(str(project)).name == "mod"


def test_an_administrators_ban_on_mods_gives_the_hook(project, tmp_path, monkeypatch):
    monkeypatch.setitem(settings.MANAGED_FOLDERS, settings.sys.platform, str(tmp_path))
    guard = {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}
    (tmp_path / "managed-settings.json").write_text(json.dumps({"pluginConfigs": guard}))
    assert routes.choose(str(project)).name == "hook"


@pytest.mark.parametrize("route", ["mod", "hook"])
def test_the_client_accepts_the_plugin(tmp_path, home, route):
    plugin_files.write(str(tmp_path / "market"), route)
    command = [client.bundled_client(), "plugin", "validate", "--strict", tmp_path / "market" / "effortwise"]
    environment = client.scratch_environment(command[0], str(home), str(tmp_path))
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout
