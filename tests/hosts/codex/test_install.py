import json

import pytest

from effortwise.hosts.codex import hooks_file, install
from effortwise.support.errors import InputError

THEIRS = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}'


@pytest.fixture
def path(home):
    (home / ".codex").mkdir()
    return home / ".codex" / "hooks.json"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{ }",
        '{"hooks": { }}',
        '{"hooks": {"PreToolUse": [ ]}}\n',
        '{"description": "mine"}',
        '{"hooks": {"Stop": []}}',
        f'\ufeff{{\r\n\t"hooks": {{"PreToolUse": [\r\n{THEIRS} ,{THEIRS}\r\n]}}\r\n}}\r\n',
    ],
)
def test_installing_twice_and_uninstalling_leaves_every_byte(path, text):
    path.write_bytes(text.encode())
    for _ in range(2):
        install.install(str(path.parent))
    groups = json.loads(path.read_bytes())["hooks"]["PreToolUse"]
    assert groups.count(install.entry()) == 1
    assert groups[-1] == install.entry()
    assert install.uninstall(str(path.parent)) == [str(path)]
    assert path.read_bytes() == text.encode()


def test_nothing_is_left_where_there_was_nothing(home, effortwise):
    assert "/hooks" in effortwise("init", "--host", "codex", "--yes").stdout
    assert "Removed Codex's hook" in effortwise("uninstall").stdout
    assert [path for path in home.rglob("*") if path.is_file()] == []
    assert not (home / ".codex").exists()


def test_a_later_hook_keeps_the_position_by_which_codex_trusts_it(path):
    install.install(str(path.parent))
    path.write_text(json.dumps({"hooks": {"PreToolUse": [install.entry(), json.loads(THEIRS)]}}, indent=1))
    install.uninstall(str(path.parent))
    assert json.loads(path.read_text())["hooks"]["PreToolUse"] == [{"hooks": []}, json.loads(THEIRS)]


def test_the_hook_stays_until_its_last_project_is_gone(path):
    for project in ("/one", "/two"):
        install.install(str(path.parent), project=project)
    install.uninstall(str(path.parent), project="/one")
    assert install.read_receipt().scope == ["/two"]
    assert hooks_file.ours(path.read_text())
    install.uninstall(str(path.parent), project="/two")
    assert not path.exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}'])
def test_a_broken_file_is_named_and_kept(path, text):
    path.write_text(text)
    with pytest.raises(InputError, match=r"hooks\.json"):
        install.install(str(path.parent))
    assert path.read_text() == text
    assert not install.is_installed()
