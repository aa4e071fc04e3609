import json
import re
from pathlib import Path

import yaml

SCRIPT = "export const meta = { name: 'w', description: 'w' }\nawait agent('Find the parser.', { label: 'find' })\n"
AGENT = "---\nname: bot\ndescription: d\nmodel: %s\neffort: %s\n---\n"


def write(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)


def places(run):
    return [(Path(f["path"]).name, f["line"], f["rule"]) for f in json.loads(run.stdout)["findings"]]


def test_with_no_path_the_whole_project_is_checked(effortwise, project):
    files = {
        ".claude/workflows/w.js": SCRIPT,
        ".claude/agents/README.md": "# Agents",
        ".claude/agents/a.md": AGENT % ("claude-opus-4-5-20251101", "normal"),
        "effortwise.toml": '[agents]\nbot = { model = "sonnet" }\nbott = { model = "opus" }',
        ".moai/config/sections/llm.yaml": "llm:\n  profle: low",
    }
    write(project, files)
    run = effortwise("lint", "--json")
    assert run.returncode == 1
    assert places(run) == [
        ("w.js", 2, "collector-inherits"),
        ("a.md", 4, "dated-model"),
        ("a.md", 4, "pin-overridden"),
        ("a.md", 5, "invalid-effort"),
        ("llm.yaml", 2, "ignored-setting"),
        ("effortwise.toml", 3, "stray-override"),
    ]


def test_a_search_skips_what_is_not_ours(effortwise, project):
    others = {"node_modules/x/w.js": SCRIPT, "app.js": "agent(", ".cargo/config.toml": "[build]"}
    write(project, {"flows/w.js": SCRIPT, **others})
    assert json.loads(effortwise("lint", ".", "--json").stdout)["files"] == [str(Path("flows/w.js"))]


def test_broken_files_are_findings_and_the_others_are_still_fixed(effortwise, project):
    broken = SCRIPT + "const = 3\n"
    write(project, {"a.js": broken, "b.js": SCRIPT, "config.toml": "\nprofile = 'lo'"})
    run = effortwise("lint", "a.js", "b.js", "config.toml", "--fix", "--json")
    assert (run.returncode, places(run)) == (
        1,
        [("a.js", 3, "syntax-error"), ("config.toml", 2, "invalid-policy")],
    )
    assert (project / "a.js").read_text() == broken
    assert "model: 'sonnet'" in (project / "b.js").read_text()


def test_a_clean_script_shows_its_routes_and_exits_with_0(effortwise, project):
    write(project, {"w.js": SCRIPT})
    run = effortwise("lint", "w.js", "--fix")
    assert run.returncode == 0
    assert re.search(r"2 +find +sweep +sonnet/low +script", run.stdout)


def test_a_missing_path_exits_with_2(effortwise):
    run = effortwise("lint", "nowhere.js")
    assert run.returncode == 2
    assert "nowhere.js: no such file" in run.stderr


def test_the_pre_commit_hook_selects_only_our_files():
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    ours = [".claude/workflows/w.js", "api/.claude/agents/team/a.md", "effortwise.toml"]
    assert [name for name in (*ours, "src/app.js", "README.md") if re.search(hook["files"], name)] == ours
