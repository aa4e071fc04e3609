"""Real git repositories for tests."""

import subprocess


def git(folder, *arguments):
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def make_repository(folder, files, branch="main"):
    write(folder, files)
    git(folder, "init", "-q", "-b", branch)
    git(folder, "config", "user.name", "Tester")
    git(folder, "config", "user.email", "tester@example.invalid")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


def add_remote(folder, default="main"):
    remote = folder.parent / "remote.git"
    git(folder, "init", "-q", "--bare", "-b", default, remote)
    git(folder, "remote", "add", "origin", remote)
    git(folder, "push", "-q", "origin", f"HEAD:refs/heads/{default}")
    return remote
