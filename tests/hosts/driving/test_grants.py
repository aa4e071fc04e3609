import pytest

from effortwise.hosts.driving.grants import change_denial, command_denial
from effortwise.loop.runner import Task
from effortwise.policy.vocabulary import Pair


def task(folder, allowed, phase="act"):
    return Task(phase, "", Pair(), folder, frozenset(allowed.split()))


@pytest.mark.parametrize(
    ("allowed", "passing", "denied"),
    [
        ("edit", [], ["ls", "rm a", "git push"]),
        ("push", ["git push origin main"], ["git push && ls", "git push $(ls)", "git commit", "rm a"]),
        ("delete", ["rm -r 'a b'", "git rm a"], ["rm a; ls", "rm a\nls", "rm a > b", "rm 'a", "git push"]),
        (
            "deploy",
            ["make deploy && ls", "docker run --rm x", "git stash push", "cat rm.txt"],
            ["ls && /bin/rm a", "git -C a push", "find . -delete", "git clean -f", "sh -c 'git push'"],
        ),
        ("migrate push delete", ["rm a && git push"], []),
    ],
)
def test_classes_allow_their_own_commands(project, allowed, passing, denied):
    assert [one for one in passing + denied if command_denial(task(project, allowed), one)] == denied
    assert all(command_denial(task(project, allowed, "plan"), one) for one in passing)


def test_changes_stay_in_the_folder_and_out_of_its_machinery(project, home):
    (project / "link").symlink_to(home)
    denied = ["../a", str(home / "a"), "link/a", ".git/hooks/a", ".pi/settings.json"]
    paths = ["a", str(project / "new" / "b"), *denied]
    assert [path for path in paths if change_denial(task(project, "edit"), path)] == denied
    assert change_denial(task(project, "edit"), "a", "delete")


@pytest.mark.parametrize("operand", ["../other", "/tmp", "~/x", ".git", ".", ".g*", "*/../.."])
def test_delete_reaches_only_where_edit_does(project, operand):
    deleting = task(project, "edit delete")
    assert command_denial(deleting, f"rm -rf {operand}")
    assert command_denial(deleting, "rm -rf build/*.o") is None
    assert command_denial(deleting, "rm x", cwd=str(project.parent))
