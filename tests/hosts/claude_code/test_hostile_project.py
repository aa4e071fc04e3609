import json
import os
import sys

import pytest

from effortwise.app.lint.run import lint
from effortwise.config.layers import load
from effortwise.hosts.claude_code import agent_files
from effortwise.hosts.claude_code.context import HostContext
from effortwise.support.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs links and long paths")


def define(folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.md").write_text(f"---\nname: {name}\ndescription: d\nmodel: haiku\n---\n")


def test_looking_up_every_agent_passes_over_the_files_once(project, monkeypatch):
    for number in range(50):
        define(project / ".claude/agents", f"a{number}")
    host, stamped = HostContext(str(project)), []
    monkeypatch.setattr(agent_files, "settled_stamp", lambda path: stamped.append(path) or (0, 0, 0))
    assert sum(bool(host.agent_file(name)) for name in host.agent_names()) == 50
    assert len(stamped) < 100


def test_a_link_to_a_large_tree_is_followed_only_so_far(project, tmp_path, monkeypatch):
    monkeypatch.setattr(agent_files, "MAX_FOLDERS", 5)
    for number in range(20):
        define(tmp_path / "tree" / str(number), f"far{number}")
    define(project / ".claude/agents", "near")
    (project / ".claude/agents/tree").symlink_to(tmp_path / "tree")
    names = HostContext(str(project)).agent_names() - set(agent_files.BUILT_IN_AGENTS)
    assert "near" in names
    assert len(names) == 4


def test_folders_nested_past_the_limit_are_left_out(project):
    define(project / ".claude/agents", "near")
    define(project.joinpath(".claude/agents", *"a" * 150), "far")
    assert {"near", "far"} & HostContext(str(project)).agent_names() == {"near"}
    assert [os.path.basename(path) for path in lint([], str(project)).results] == ["near.md"]


@pytest.mark.parametrize("path", ["a\0b", "~a\0b", "a\ud800"])
def test_a_plugin_at_an_impossible_path_has_no_agents(project, path):
    market = {"source": {"source": "directory", "path": path}}
    (project / ".claude").mkdir(exist_ok=True)
    settings = {"enabledPlugins": {"p@m": True}, "extraKnownMarketplaces": {"m": market}}
    (project / ".claude/settings.json").write_text(json.dumps(settings))
    assert HostContext(str(project)).agent_file("p:x") is None


def test_a_policy_file_that_is_a_link_loop_is_an_error(project):
    (project / "effortwise.toml").symlink_to("effortwise.toml")
    with pytest.raises(InputError, match="cannot be read"):
        load(str(project))
