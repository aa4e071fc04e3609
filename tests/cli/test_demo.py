import json

from click.testing import CliRunner

from effortwise.app import demo
from effortwise.cli.demo import command


def test_the_demo_shows_both_rehearsals_in_80_columns_and_leaves_only_a_cache(effortwise, home, project):
    result = effortwise("demo")
    assert result.returncode == 0, result.stdout + result.stderr
    lines = result.stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert [line.split()[-3:] for line in lines if line.count("/") == 2] == [
        ["opus/xhigh", "sonnet/low", "reads"],
        ["opus/xhigh", "sonnet/low", "reads"],
        ["opus/xhigh", "sonnet/low", "reads"],
        ["opus/xhigh", "opus/medium", "builds"],
        ["opus/xhigh", "opus/xhigh", "decides"],
        ["sonnet/medium", "sonnet/medium", "pinned"],
        ["opus/xhigh", "sonnet/low", "reads"],
        ["opus/xhigh", "opus/xhigh", "decides"],
        ["opus/xhigh", "opus/xhigh", "decides"],
    ]
    assert len(lines) < 24
    assert "another model would use other counts" in " ".join(result.stdout.split())
    assert "replies and token counts are scripted" in " ".join(result.stdout.split())
    left = {path for folder in (home, project, home.parent / "tmp") for path in folder.iterdir()}
    assert left <= {home / ".cache"}  # the price list


def test_the_persons_own_policy_and_variables_do_not_reach_the_demo(project, monkeypatch):
    (project / "effortwise.toml").write_text('mode = "observe"\n')
    monkeypatch.setenv("CLAUDE_CODE_SUBAGENT_MODEL", "haiku")
    report = json.loads(CliRunner().invoke(command, ["--json"]).stdout)
    assert report["ok"] and report["scripted"]
    assert [request["effort"] for request in report["jobs"][0]["with"]] == ["low", "low"]
    assert [len(job["with"]) for job in report["jobs"] if job["phase"]] == [12, 4, 2]
    assert 0 < report["scripted_usd"]["with"] < report["scripted_usd"]["without"]


def test_the_demo_fails_when_the_policy_does_not_reach_the_wire(monkeypatch):
    monkeypatch.setattr(demo, "install", lambda *folders: None)
    result = CliRunner().invoke(command)
    assert result.exit_code == 1
    assert '"Find the tax code" should run on sonnet/low, and opus/xhigh arrived.' in result.stdout
