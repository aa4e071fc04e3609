import os
import shutil
from asyncio import run

import pytest
from helpers.repositories import add_remote, git, make_repository, write

from effortwise.loop.program import Git
from effortwise.loop.workspace import Workspace, commands
from effortwise.support.errors import InputError

FILES = {"a.py": "a", "b.py": "b", "c.py": "c", "sub/d.py": "d", ".gitignore": "*.log\nnode_modules/\n"}


@pytest.fixture
def repository(project):
    return make_repository(project, FILES)


def opened(folder, keep_in=None, **settings):
    workspace = Workspace(folder, Git(**settings), "Fix it!", keep_in)
    run(workspace.open())
    return workspace


def committed(folder):
    return set(git(folder, "show", "--name-only", "--no-renames", "--format=").splitlines())


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)


def test_the_default_writes_nothing_to_git(repository):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in (repository / ".git").rglob("*")}

    before = stamps()
    workspace = opened(repository)
    write(repository, {"a.py": "new", "b.py": "b"})
    run(workspace.fingerprint(repository))
    assert not run(workspace.commit("Done"))
    assert stamps() == before and commands(Git(), "x") == []


@pytest.mark.parametrize("in_git", [True, False])
def test_the_fingerprint_follows_content_alone(project, in_git):
    (make_repository if in_git else write)(project, FILES)
    workspace = opened(project)
    seen = [run(workspace.fingerprint(project))]
    write(project, {"a.py": "a", "__pycache__/a.pyc": "x", "env/pyvenv.cfg": "", "env/x": ""})
    if in_git:
        write(project, {"run.log": "x"})
    assert run(workspace.fingerprint(project)) == seen[0]
    for change in ({"a.py": "1"}, {"a.py": "2"}, {"new/é x": "1"}, {"new/é x": "2"}):
        write(project, change)
        seen.append(run(workspace.fingerprint(project)))
    (project / "b.py").unlink()
    seen.append(run(workspace.fingerprint(project)))
    assert len(set(seen)) == len(seen)
    if in_git:
        git(project, "add", "a.py", "b.py", "new")
        git(project, "commit", "-qm", "Same content")
        assert run(workspace.fingerprint(project)) == seen[-1]


def test_a_commit_holds_the_loops_changes_and_leaves_the_persons(repository):
    write(repository, {"a.py": "staged"})
    git(repository, "add", "a.py")
    write(repository, {"a.py": "unstaged", "notes.txt": "mine"})
    workspace = opened(repository / "sub", place="branch", commit="done")
    assert not run(workspace.commit("Nothing"))
    write(repository, {"*.txt": "x", "--all": "x", "sub/d.py": "new", "__pycache__/x.pyc": ""})
    (repository / "b.py").unlink()
    git(repository, "mv", "c.py", "e.py")
    assert run(workspace.commit("--amend $(touch x)"))
    assert committed(repository) == {"*.txt", "--all", "sub/d.py", "b.py", "c.py", "e.py"}
    assert git(repository, "log", "--format=%s", "loop/fix-it") == "--amend $(touch x)\nStart"
    assert git(repository, "status", "-s").splitlines() == ["MM a.py", "?? __pycache__/", "?? notes.txt"]
    assert git(repository, "show", ":a.py") == "staged"


def test_a_resumed_run_still_tells_its_changes_from_the_persons(repository, tmp_path):
    write(repository, {"a.py": "mine"})
    opened(repository, tmp_path / "run", place="branch", commit="done")
    write(repository, {"b.py": "the loop's"})
    assert run(opened(repository, tmp_path / "run", place="branch", commit="done").commit("Done"))
    assert committed(repository) == {"b.py"}


def test_a_commit_hook_can_refuse(repository):
    script(repository / ".git/hooks/pre-commit", "echo lint failed; exit 1")
    workspace = opened(repository, commit="done")
    write(repository, {"a.py": "new"})
    with pytest.raises(InputError, match="lint failed"):
        run(workspace.commit("Done"))
    assert (repository / "a.py").read_text() == "new"


def test_a_worktree_is_outside_the_tree_and_can_be_opened_again(repository):
    write(repository, {"node_modules/x/index.js": "x"})
    workspace = Workspace(repository / "sub", Git("worktree", commit="done"), "x")
    folder = run(workspace.open())
    assert folder.name == "sub" and not folder.is_relative_to(repository)
    assert (folder.parent / "node_modules/x/index.js").exists()
    write(folder, {"d.py": "new"})
    assert run(workspace.open()) == folder and run(workspace.commit("Done"))
    assert git(repository, "status", "-sb") == "## main"
    shutil.rmtree(folder.parent)
    assert (run(workspace.open()) / "d.py").read_text() == "new"


def test_a_push_sends_one_branch_and_is_never_forced(repository):
    remote = add_remote(repository)
    git(repository, "config", "remote.origin.push", "+refs/heads/loop/fix-it:refs/heads/main")
    workspace = opened(repository, place="branch", commit="done", push=True)
    write(repository, {"a.py": "new"})
    run(workspace.commit("Done"))
    run(workspace.push())
    git(repository, "commit", "--amend", "-qm", "Rewritten")
    with pytest.raises(InputError, match="rejected"):
        run(workspace.push())
    assert git(remote, "branch", "--format=%(refname:short) %(subject)") == "loop/fix-it Done\nmain Start"


def test_the_remotes_default_branch_is_never_pushed(repository):
    add_remote(repository, default="trunk")
    workspace = opened(repository, place="branch", name="trunk", push=True)
    with pytest.raises(InputError, match="never pushes"):
        run(workspace.push())
    git(repository, "remote", "set-head", "origin", "trunk")
    assert "never pushes" in workspace.refusals()[0]


def test_a_pull_request_passes_its_words_as_text(repository, home, monkeypatch):
    add_remote(repository)
    script(home / "gh", '[ "$2" = list ] || { printf "%s\\n" "$@"; cat; }')
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.defpath}")
    said = run(opened(repository, place="branch", pull_request=True).pull_request("--web", "$(x)"))
    assert said.splitlines() == [
        "pr",
        "create",
        "--head=loop/fix-it",
        "--title=--web",
        "--body-file=-",
        "$(x)",
    ]


def test_what_cannot_work_is_refused_beforehand(repository, home, monkeypatch):
    def refusals(folder=repository, **settings):
        return " ".join(Workspace(folder, Git(**settings), "x").refusals())

    assert refusals(home) == refusals(place="branch", commit="done") == ""
    assert "git init" in refusals(home, commit="done")
    for name in ("--force", "a b", "a..b", "@{-1}", "HEAD", "main/x", "a\0"):
        assert "cannot be a branch" in refusals(place="branch", name=name)
    (home / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(home))
    git(repository, "config", "--unset", "user.email")
    git(repository, "config", "user.useConfigOnly", "true")
    said = refusals(commit="done", pull_request=True)
    assert all(cause in said for cause in ("user.email", "no remote", 'never pushes "main"', "`gh`"))
