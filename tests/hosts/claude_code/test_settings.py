import pytest
from helpers.agent_files import write

from effortwise.hosts.claude_code import settings
from effortwise.hosts.claude_code.settings import config_dir, read_settings


@pytest.fixture(autouse=True)
def managed(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "managed_dir", lambda: str(tmp_path / "managed"))
    return tmp_path / "managed"


def test_the_config_folder_follows_its_variable(home, monkeypatch):
    assert config_dir() == str(home / ".claude")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    assert config_dir() == str(home / "other")


def test_higher_layers_replace_values_and_add_to_lists_and_objects(home, project, managed):
    layers = {
        "user": home / ".claude/settings.json",
        "project": project / ".claude/settings.json",
        "local": project / ".claude/settings.local.json",
        "managed": managed / "managed-settings.json",
        "first": managed / "managed-settings.d/10.json",
        "second": managed / "managed-settings.d/20.json",
    }
    for name, path in layers.items():
        write(path, {"model": name, "env": {name: "1"}, "permissions": {"deny": ["shared", name]}})
    assert read_settings(str(project)) == {
        "model": "second",
        "env": dict.fromkeys(layers, "1"),
        "permissions": {"deny": ["shared", *layers]},
    }


def test_nobody_adds_to_an_administrators_models(project, managed):
    write(project / ".claude/settings.json", {"availableModels": ["haiku"]})
    write(managed / "managed-settings.json", {"availableModels": ["opus"]})
    assert read_settings(str(project)) == {"availableModels": ["opus"]}


def test_the_repositorys_local_file_applies_in_a_subfolder(project):
    (project / ".git").mkdir()
    write(project / ".claude/settings.local.json", '\ufeff{"model": "opus"}')
    assert read_settings(str(project / "src")) == {"model": "opus"}


@pytest.mark.parametrize("text", ["{", "[]", "", pytest.param("[" * 100_000, id="deep")])
def test_a_broken_file_is_skipped(home, project, text):
    write(home / ".claude/settings.json", {"model": "opus"})
    write(project / ".claude/settings.json", text)
    assert read_settings(str(project)) == {"model": "opus"}
