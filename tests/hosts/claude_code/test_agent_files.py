import pytest
from helpers.agent_files import define, definition, marketplace, write

from effortwise.hosts.claude_code import agent_files
from effortwise.hosts.claude_code.agent_files import AgentFiles
from effortwise.policy.vocabulary import Pair


@pytest.mark.parametrize(
    ("model", "effort", "pins"),
    [
        ("haiku", "LOW", Pair("haiku", "low")),
        ("Inherit", "normal", Pair()),
        ("glm-5", "20", Pair("glm-5", "20")),
        ("[haiku]", "med", Pair(None, "medium")),
    ],
)
def test_pins_are_what_the_client_honours(project, model, effort, pins):
    define(project, "scout", f"model: {model}", f"effort: {effort}")
    agent = AgentFiles(str(project), {}).find("scout")
    assert (agent.model, agent.effort, agent.pins) == (model, effort, pins)


def test_the_nearest_definition_wins(home, project, tmp_path, monkeypatch):
    monkeypatch.setattr(agent_files, "managed_dir", lambda: str(tmp_path / "managed"))
    paths = [define(owner, "scout") for owner in (tmp_path / "managed", project / "sub", project, home)]
    for path in paths:
        assert AgentFiles(str(project / "sub"), {}).find("scout").path == str(path)
        path.unlink()


def test_folders_above_the_repository_are_not_read(project):
    define(project, "scout")
    (project / "repository/.git").mkdir(parents=True)
    assert AgentFiles(str(project / "repository"), {}).find("scout") is None


def test_links_are_followed_and_a_loop_of_them_ends(project, tmp_path):
    folder = define(project, "scout").parent
    write(tmp_path / "team/deep/any-name.md", definition("linked"))
    for name, target in {"team": tmp_path / "team", "loop": folder, "broken.md": tmp_path / "gone"}.items():
        (folder / name).symlink_to(target)
    assert sorted(agent.name for agent in AgentFiles(str(project), {}).every()) == ["linked", "scout"]


def test_an_installed_plugin_counts_only_while_enabled(home, project):
    for copy in ("user", "other"):
        write(home / copy / "agents/a.md", definition(copy))
    copies = [
        {"installPath": str(home / "other"), "projectPath": "/other"},
        {"installPath": str(home / "user")},
    ]
    write(home / ".claude/plugins/installed_plugins.json", {"version": 2, "plugins": {"docs@market": copies}})
    for enabled, names in ((True, ["docs:user"]), (False, [])):
        files = AgentFiles(str(project), {"enabledPlugins": {"docs@market": enabled}})
        assert [agent.name for agent in files.every()] == names


def test_a_manifests_own_paths_replace_the_agents_folder(project, tmp_path):
    settings = marketplace(tmp_path / "market", {"name": "docs", "source": "./docs"})
    write(tmp_path / "market/docs/.claude-plugin/plugin.json", {"name": "docs", "agents": "./own/a.md"})
    write(tmp_path / "market/docs/own/a.md", definition("listed"))
    write(tmp_path / "market/docs/agents/b.md", definition("unlisted"))
    assert [agent.name for agent in AgentFiles(str(project), settings).every()] == ["docs:listed"]
