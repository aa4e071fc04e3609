"""What the runner can tell before anything runs."""

import json
import subprocess
import sys

from effortwise.hosts.claude_code.runner.runner import ClaudeRunner
from effortwise.hosts.claude_code.runner.trust import is_trusted
from effortwise.loop.program import Sandbox
from effortwise.loop.runner import Task
from effortwise.policy.vocabulary import Pair


def settings(home, **keys):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude" / "settings.json").write_text(json.dumps(keys))


def refusals(project, **fields):
    return "\n".join(ClaudeRunner().refusals(Task("act", "", Pair(), project, **fields)))


def test_a_model_resolves_as_in_the_client(home, project, monkeypatch):
    model_id = ClaudeRunner().model_id
    assert model_id(None, project) is None
    assert model_id("Opus[1m]", project).startswith("claude-opus-")
    assert model_id("claude-opus-4-8", project) == "claude-opus-4-8"
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", "from-the-shell")
    assert model_id("haiku", project) == "from-the-shell"
    settings(home, model="haiku", env={"ANTHROPIC_DEFAULT_HAIKU_MODEL": "glm-5"})
    assert model_id(None, project) == "glm-5"
    monkeypatch.setenv("ANTHROPIC_MODEL", "sonnet")
    assert model_id(None, project).startswith("claude-sonnet-")


def test_the_top_tier_is_refused_as_root_and_where_settings_forbid_it(home, project, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0, raising=False)
    assert "as root" in refusals(project, autonomy="fully-autonomous")
    assert not refusals(project, autonomy="automatic")
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    assert not refusals(project, autonomy="fully-autonomous")
    settings(home, permissions={"disableBypassPermissionsMode": "disable"})
    assert "disableBypassPermissionsMode" in refusals(project, autonomy="fully-autonomous")


def test_a_sandbox_that_cannot_hold_is_refused_by_its_line(home, project, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setattr("sys.platform", "linux")
    allow = ["WebFetch(domain:a.example)", "WebFetch(domain:b.example)"]
    settings(home, permissions={"allow": allow}, sandbox={"excludedCommands": ["docker"]})
    block = Sandbox(True, ("a.example",), ((4, "cap cpu at 2"),), ((5, "cannot reach the host"),), line=2)
    said = refusals(project, sandbox=block)
    for part in ("line 4", "cap cpu at 2", "line 5", "line 2", "socat", "b.example", "excludedCommands"):
        assert part in said
    assert "a.example" not in said


def test_trust_covers_a_repositorys_folders_and_worktrees_but_no_other_repository(home, project):
    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    git("init")
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", str(home / "tree"))
    git("init", "vendored")
    (home / "forged").mkdir()
    (home / "forged" / ".git").write_text((home / "tree" / ".git").read_text())
    assert not is_trusted(project)
    trusted = {project.resolve().as_posix(): {"hasTrustDialogAccepted": True}}
    (home / ".claude.json").write_text(json.dumps({"projects": trusted}))
    assert all(map(is_trusted, (project, project / "src", home / "tree")))
    assert not any(map(is_trusted, (project / "vendored", home / "forged", home)))


def test_asking_does_not_import_the_sdk():
    code = "import sys, effortwise.hosts.claude_code.runner.runner; print('claude_agent_sdk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
