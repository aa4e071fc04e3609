import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from effortwise.hosts.claude_code import install, json_edit, plugin_files
from effortwise.support.errors import InputError

AS_PEOPLE_SAVE_THEM = [
    b"",
    b"\n",
    b"{}",
    b"{ }\n",
    b"\xef\xbb\xbf",
    b"\xef\xbb\xbf{\r\n}\r\n",
    b'{"model":"opus"}',
    b'\xef\xbb\xbf{\r\n\t"z": 1.50,\r\n\t"a": "caf\xc3\xa9 \\u00e9 }"\r\n}',
    b'{\n    "enabledPlugins": {},\n    "extraKnownMarketplaces": {\n    }\n}\n\n',
    b'{\n  "enabledPlugins": {\n    "other@market": true\n  } ,\n  "env": {"enabledPlugins": "{"}\n}\n',
    b'{"enabledPlugins": {"a@b": true}, "enabledPlugins": {}}',
]


@pytest.fixture
def folders(home):
    return str(home / "my claude"), str(home / "my plugins")


@pytest.fixture
def settings(folders):
    path = Path(install.settings_file(folders[0]))
    path.parent.mkdir()
    return path


@pytest.mark.parametrize("original", AS_PEOPLE_SAVE_THEM)
def test_installing_twice_and_uninstalling_restores_every_byte(folders, settings, original):
    settings.write_bytes(original)
    install.install(*folders)
    once = settings.read_bytes()
    install.install(*folders)
    assert settings.read_bytes() == once
    assert json.loads(once)["enabledPlugins"][plugin_files.PLUGIN_ID] is True
    assert json.loads(once)["extraKnownMarketplaces"]["effortwise"]["source"]["path"] == folders[1]
    assert install.uninstall(*folders) == [str(settings)]
    assert settings.read_bytes() == original


def test_an_empty_home_is_empty_again(folders, home, project):
    install.install(*folders)
    install.install(*folders, project=str(project))
    install.uninstall(*folders)
    assert [*home.rglob("*.*"), *project.iterdir()] == []


def test_later_edits_are_kept(folders, settings):
    install.install(*folders)
    edited = json.loads(settings.read_text())
    edited["enabledPlugins"]["other@market"] = True
    settings.write_text(json.dumps({"model": "opus", **edited}, indent=4))
    install.uninstall(*folders)
    assert settings.read_text() == json.dumps(
        {"model": "opus", "enabledPlugins": {"other@market": True}}, indent=4
    )


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX")
def test_a_linked_private_file_stays_linked_and_private(folders, settings, home):
    target = home / "dotfiles.json"
    target.write_text('{"a": 1}')
    target.chmod(0o600)
    settings.symlink_to(target)
    install.install(*folders)
    assert plugin_files.PLUGIN_ID in target.read_text()
    install.uninstall(*folders)
    assert settings.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ('{"a": 1}', 0o600)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{\n"a": 1,\n}', r"settings.json:\d: not valid JSON"),
        ("[]", "must hold a JSON object"),
        ('{"enabledPlugins": []}', '"enabledPlugins" must be an object'),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["comma", "list", "table", "deep"],
)
def test_broken_settings_stop_everything(folders, settings, text, complaint):
    settings.write_text(text)
    with pytest.raises(InputError, match=complaint):
        install.install(*folders)
    assert settings.read_text() == text
    assert not os.path.exists(folders[1])


def test_leaving_one_project_keeps_the_users_installation(folders, settings, project):
    install.install(*folders)
    local = install.install(*folders, project=str(project))
    assert install.uninstall(*folders, project=str(project)) == [local]
    assert plugin_files.PLUGIN_ID in settings.read_text()
    assert plugin_files.outdated(folders[1], "mod") == []


def test_only_our_entries_leave_the_clients_records(folders, settings):
    install.install(*folders)
    plugins = settings.parent / "plugins"
    (plugins / "cache" / "effortwise").mkdir(parents=True)
    (plugins / "cache" / "other").mkdir()
    (plugins / "known_marketplaces.json").write_text('{"effortwise": {}, "other": {}}')
    (plugins / "installed_plugins.json").write_text('{"plugins": {"a@b": [], "effortwise@effortwise": []}}')
    install.uninstall(*folders)
    assert (plugins / "known_marketplaces.json").read_text() == '{"other": {}}'
    assert (plugins / "installed_plugins.json").read_text() == '{"plugins": {"a@b": []}}'
    assert os.listdir(plugins / "cache") == ["other"]


def test_uninstalling_nothing_changes_nothing(folders, home):
    assert install.uninstall(*folders) == []
    assert list(home.iterdir()) == []


@given(
    st.dictionaries(st.text(max_size=3), st.none() | st.text() | st.lists(st.integers()), min_size=1),
    st.sampled_from([None, 0, 2, "\t"]),
)
def test_removing_a_member_undoes_putting_it(value, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    added = json_edit.put(text, ("ours",), "true")
    assert json.loads(added) == {**value, "ours": True}
    assert json_edit.remove(added, "ours") == text
