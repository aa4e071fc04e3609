import asyncio
import os
import shutil
import sys
import venv

import pytest
from helpers.repositories import add_remote, git, make_repository, write

from effortwise.loop import dependencies
from effortwise.loop.fresh import FreshTrees
from effortwise.loop.shell import run_command

FILES = {"a.py": "a", "b.py": "b", "src/lib.py": "print('original')", ".gitignore": "node_modules/\n.env\n"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="uses links, modes and sh")


@pytest.fixture(params=["in git", "outside git"])
def folder(project, request):
    (make_repository if request.param == "in git" else write)(project, FILES)
    return project


@pytest.fixture
def kept(tmp_path):
    return tmp_path / "kept"


def test_every_copy_is_the_tree_as_the_run_found_it(folder, kept):
    write(folder, {"a.py": "uncommitted", "new.py": "untracked", ".env": "KEY=1"})
    (folder / "b.py").unlink()
    first = FreshTrees(folder, kept).copy("opus/low")
    write(first, {"a.py": "failed attempt"})
    write(folder, {"a.py": "later"})
    second = FreshTrees(folder, kept).copy("opus/low")
    assert [(second / name).read_text() for name in ("a.py", "new.py", ".env")] == [
        "uncommitted",
        "untracked",
        "KEY=1",
    ]
    assert not (second / "b.py").exists() and (first / "a.py").read_text() == "failed attempt"


def test_git_in_a_copy_leaves_the_persons_repository_alone(project):
    add_remote(make_repository(project, FILES))
    write(project, {"a.py": "mine"})
    trees = FreshTrees(project / "src", project / ".git/kept")
    copy = trees.copy("one")
    assert copy.name == "src" and git(copy, "status", "--porcelain") == " M a.py"
    write(copy, {"lib.py": "fixed"})
    git(copy, "commit", "-qam", "Attempt")
    assert git(copy, "remote") == "" and git(project, "log", "--all", "--format=%s") == "Start"
    assert trees.adopt(copy) is None and (project / "src/lib.py").read_text() == "fixed"


@posix
def test_adopting_applies_every_kind_of_change(folder, kept):
    trees = FreshTrees(folder, kept)
    copy = trees.copy("one")
    (copy / "picture").write_bytes(b"\0\xff")
    (copy / "a.py").chmod(0o755)
    (copy / "b.py").unlink()
    shutil.rmtree(copy / "src")
    write(copy, {"b.py/inner": "now a folder", "src": "now a file", "__pycache__/x": ""})
    (copy / "link").symlink_to("a.py")
    write(folder, {"notes": "mine"})
    assert trees.adopt(copy) is None and trees.adopt(copy) is None
    assert set(os.listdir(folder)) - {".git"} == {
        ".gitignore",
        "a.py",
        "b.py",
        "link",
        "notes",
        "picture",
        "src",
    }
    assert (folder / "picture").read_bytes() == b"\0\xff" and (folder / "a.py").stat().st_mode & 0o100
    assert (folder / "b.py/inner").is_file() and (folder / "src").is_file() and (folder / "link").is_symlink()


@pytest.mark.parametrize("theirs", ["a.py", "b.py", "new/x", "new", "new/x/y"])
def test_nothing_is_adopted_over_the_persons_edit(folder, kept, theirs):
    trees = FreshTrees(folder, kept)
    copy = trees.copy("one")
    write(copy, {"a.py": "attempt", "new/x": "attempt", "other": "attempt"})
    (copy / "b.py").unlink()
    write(folder, {theirs: "mine"})
    assert str(copy) in trees.adopt(copy)
    assert (folder / theirs).read_text() == "mine" and not (folder / "other").exists()


@posix
def test_links_lead_into_the_copy_and_are_not_adopted(folder, kept):
    write(folder.parent, {"beside": "outside"})
    (folder / "absolute").symlink_to(folder / "a.py")
    (folder / "outward").symlink_to("../beside")
    trees = FreshTrees(folder, kept)
    copy = trees.copy("one")
    assert (copy / "absolute").resolve() == copy / "a.py" and (copy / "outward").read_text() == "outside"
    assert trees.adopt(copy) is None and os.readlink(folder / "outward") == "../beside"


@posix
def test_large_dependencies_are_shared_and_survive_a_reinstall(folder, kept, monkeypatch):
    monkeypatch.setattr(dependencies, "MAX_COPIED_BYTES", 0)
    write(folder, {"node_modules/x/index.js": "x"})
    (folder / "node_modules/own").symlink_to("../src")
    trees = FreshTrees(folder, kept)
    copy = trees.copy("one")
    assert (copy / "node_modules/x/index.js").samefile(folder / "node_modules/x/index.js")
    assert (copy / "node_modules/own").resolve() == copy / "src"
    shutil.rmtree(copy / "node_modules/x")
    assert trees.adopt(copy) is None and (folder / "node_modules/x/index.js").exists()


@posix
@pytest.mark.parametrize("place", ["project/.venv", "project/env", "elsewhere"])
def test_an_editable_install_runs_the_copys_code(folder, kept, place, monkeypatch):
    environment = folder.parent / place
    venv.create(environment, symlinks=True)
    install = next(environment.glob("lib/*/site-packages")) / "__editable__.lib.pth"
    install.write_text(f"{folder / 'src'}\n")
    write(environment, {"bin/tool": f"#!{environment}/bin/python\nimport lib\n"})
    (environment / "bin/tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{environment}/bin:{os.defpath}")
    trees = FreshTrees(folder, kept)
    copy = trees.copy("one")
    write(copy, {"src/lib.py": "print('copy')"})
    finished = asyncio.run(run_command("tool", copy, timeout=20, variables=trees.variables(copy)))
    assert finished.output == "copy"
    assert trees.adopt(copy) is None and install.read_text() == f"{folder / 'src'}\n"
