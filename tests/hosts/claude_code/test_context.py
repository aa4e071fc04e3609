import os

import pytest
from helpers.agent_files import define, definition, marketplace, write

from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.rehearsal.script import marked, spawn
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import family


def pins(host, agent):
    job = host.enrich(Job(agent=agent))
    return job.pinned_model, job.pinned_effort


def test_the_effort_variable_beats_a_file_and_settings_beat_the_environment(project, monkeypatch):
    define(project, "scout", "effort: low")
    monkeypatch.setenv("CLAUDE_CODE_EFFORT_LEVEL", "high")
    assert pins(HostContext(str(project)), "scout") == (None, "high")
    assert pins(HostContext(str(project), {"env": {"CLAUDE_CODE_EFFORT_LEVEL": "auto"}}), "scout") == (
        None,
        "low",
    )


def test_a_forced_model_and_remapped_aliases_are_reported(project):
    env = {
        "CLAUDE_CODE_SUBAGENT_MODEL": "haiku",
        "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": 1,
        "ANTHROPIC_DEFAULT_OPUS_MODEL": "glm-5",
    }
    job = HostContext(str(project), {"env": env}).enrich(Job(agent="Explore"))
    assert (job.forced_model, job.aliases) == ("haiku", {"opus": "glm-5"})


@pytest.mark.parametrize(
    ("settings", "unavailable"),
    [
        ({"permissions": {"deny": ["Agent(model:haiku)"], "ask": ["Task( model: s* )"]}}, "haiku sonnet"),
        ({"permissions": {"deny": ["Agent(model:*)"]}}, "haiku sonnet opus fable"),
        ({"permissions": {"deny": ["Agent(docs:*)", "Bash(model:opus)", "Agent(model:op?s)", 3]}}, ""),
        ({"availableModels": ["claude-sonnet-4-6", "opus[1m]"]}, "haiku fable"),
        ({"deniedModels": ["Fable", "claude-opus-4-1"]}, "fable"),
        ({"permissions": 3, "availableModels": "opus", "env": [], "enabledPlugins": 1}, ""),
    ],
)
def test_denied_and_excluded_models_are_unavailable(project, settings, unavailable):
    assert HostContext(str(project), settings).enrich(Job()).unavailable == set(unavailable.split())


def test_what_a_job_already_says_is_kept(project):
    define(project, "scout", "model: haiku", "effort: low")
    job = Job(agent="scout", pinned_model="opus", unavailable=frozenset({"opus"}), checked=True)
    enriched = HostContext(str(project), {"deniedModels": ["fable"]}).enrich(job)
    assert enriched == job._replace(pinned_effort="low", unavailable={"opus", "fable"})


def test_refresh_notices_every_kind_of_change(project):
    host = HostContext(str(project))
    settings = project / ".claude/settings.local.json"
    other = define(project, "other")
    for change, model in [
        (lambda: None, None),
        (lambda: define(project, "scout", "model: haiku"), "haiku"),
        (lambda: define(project, "scout", "model: fable"), "fable"),
        (lambda: (project / ".claude/agents/scout.md").unlink(), None),
        (lambda: write(other, definition("scout", "model: opus")), "opus"),
        (lambda: write(other, definition("scout")), None),
        (lambda: write(settings, {"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "sonnet"}}), "sonnet"),
        (settings.unlink, None),
    ]:
        for path in project.rglob("*"):  # as in a session, where files are old until somebody edits one
            os.utime(path, (0, path.stat().st_mtime % 1e6))
        host.refresh()
        pins(host, "scout")
        change()
        host.refresh()
        assert pins(host, "scout") == (model, None)


def test_a_given_view_replaces_the_files(project):
    write(project / ".claude/settings.json", {"deniedModels": ["opus"]})
    host = HostContext(str(project))
    host.refresh({"deniedModels": ["haiku"]})
    host.refresh()
    assert host.enrich(Job()).unavailable == {"haiku"}


def test_the_real_client_runs_each_agent_on_the_pins_that_we_read(api, sandbox, home, project, tmp_path):
    folder = define(project, "code-reviewer", "model: Haiku # cheap", "effort: 'LOW'").parent
    define(home, "code-reviewer", "model: fable")
    define(home, "personal", "model: >-", "  fable")
    define(project, "inheriting", "model: inherit", "effort: normal")
    define(project, "open", "effort: med")
    define(project, "statusline-setup", "model: haiku")
    write(folder / "deep/a.md", "\ufeff" + definition("windows", "model: haiku").replace("\n", "\r\n"))
    write(folder / "colons.md", definition("colons", "model: fable").replace("a job", "this: that: all"))
    write(folder / "readme.md", "---\nname: readme\n---\n")
    write(tmp_path / "market/p/.claude-plugin/plugin.json", {"name": "docs"})
    write(tmp_path / "market/p/agents/api/writer.md", "---\nmodel: haiku\neffort: xhigh\n---\nWrite.")
    sandbox.settings(
        env={"CLAUDE_CODE_SUBAGENT_MODEL": "sonnet"},
        **marketplace(tmp_path / "market", {"name": "listed", "source": "./p"}),
    )
    agents = "Code_Reviewer personal inheriting open statusline-setup windows colons readme docs:api:writer"
    agents = [*agents.split(), "general-purpose", "explore", "Plan", "claude"]
    api.script["main"] = [[spawn(f"job{n}", agent) for n, agent in enumerate(agents)]]
    sandbox.run(marked("Go.", "main"), "--model", "opus", "--effort", "high")

    host = HostContext(str(project))
    for n, agent in enumerate(agents):
        model, effort = pins(host, agent)
        expected = f"{family(model) or 'opus'}/{effort or ('medium' if model else 'high')}"
        assert api.pairs(f"job{n}") == ([expected] if host.knows(agent) else []), agent
    assert {"docs:api:writer", "windows", "Explore"} <= host.agent_names()
