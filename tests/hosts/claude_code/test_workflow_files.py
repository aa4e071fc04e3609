import json

from effortwise.hosts.claude_code.workflow_files import child_script, run_script, runs_of, started_row
from effortwise.workflows.script import Child


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def test_a_runs_script_is_found_by_its_id(tmp_path):
    saved = write(tmp_path / "s/workflows/scripts/hunt-wf_1.js", "")
    assert [run_script(str(tmp_path / "s.jsonl"), run) for run in ("wf_1", "wf_2")] == [saved, None]


def test_a_row_is_read_once_it_is_whole_and_meta_stands_in(tmp_path):
    transcript, run = str(tmp_path / "s.jsonl"), tmp_path / "s/subagents/workflows/wf_1"
    row = json.dumps({"type": "started", "agentId": "a", "label": "x", "phase": "Find", "key": "k"})
    write(run / "journal.jsonl", f'"started" junk\n{row[:30]}')
    assert started_row(transcript, "wf_1", "a") is None
    write(run / "journal.jsonl", f'"started" junk\n{row}\n')
    assert started_row(transcript, "wf_1", "a") == ("x", "Find", "k")
    write(run / "agent-b.meta.json", '{"description": "y", "workflowPhase": "Verify"}')
    assert started_row(transcript, "wf_1", "b") == ("y", "Verify", None)
    assert [runs_of(transcript, agent) for agent in "abc"] == ["wf_1", "wf_1", None]


def test_a_child_is_found_by_meta_name_or_path(home, project, tmp_path):
    def saved(folder, name):
        return write(folder / "workflows" / f"file-{name}.js", f"export const meta = {{name: '{name}'}}")

    saved(home / ".claude", "both")
    write(project / ".claude/workflows/broken.js", "(")
    expected = {
        "both": saved(project / ".claude", "both"),
        "mine": saved(home / ".claude", "mine"),
        "kit:theirs": saved(tmp_path / "kit", "theirs"),
        "file-mine": None,
    }
    installed = {"plugins": {"kit@market": [{"installPath": str(tmp_path / "kit")}]}}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps(installed))
    settings = {"enabledPlugins": {"kit@market": True}}
    assert {name: child_script(name, str(project), settings) for name in expected} == expected
    by_path = Child(script_path=".claude/workflows/file-both.js")
    assert child_script(by_path, str(project), {}) == expected["both"]
