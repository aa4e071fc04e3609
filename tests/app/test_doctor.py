import json
import os
import sys
from pathlib import Path

import pytest

from effortwise.app import setup
from effortwise.app.doctor.checks import CHECKS
from effortwise.app.doctor.facts import Facts
from effortwise.hosts.claude_code import client, plugin_files, routes, settings

ENABLED = "enabledPlugins"


@pytest.fixture(autouse=True)
def installed(project):
    setup.apply(str(project), project=False, profile=None)


@pytest.fixture
def own_client(home):
    if os.name == "nt":
        pytest.skip("needs a link")
    (home / ".local" / "bin").mkdir()
    (home / ".local" / "bin" / "claude").symlink_to(client.bundled_client())


def write(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(value if isinstance(value, str) else json.dumps(value))


def results(check):
    return [f"{result.status}: {result.message} {result.fix}" for result in CHECKS[check](Facts(os.getcwd()))]


def hook(matcher, command="true"):
    return {
        "hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}
    }


def test_a_healthy_installation_passes_with_the_persons_policy(effortwise, own_client, project):
    write(project / "effortwise.toml", '[agents]\nExplore = { model = "haiku", effort = "medium" }')
    done = effortwise("doctor")
    assert done.returncode == 0, done.stdout
    assert "Explore on haiku/medium" in done.stdout
    assert done.stdout.endswith("The policy reaches the API.\n")


def test_a_rule_for_an_agent_that_no_call_can_start_is_no_problem(project):
    rules = '[agents]\nworkflow-subagent = { model = "sonnet" }\nclaude-code-guide = { model = "sonnet" }'
    write(project / "effortwise.toml", rules)
    assert results("rehearsal")[0].startswith("ok")


def test_the_rehearsal_shows_a_cap_and_runs_none_of_the_persons_commands(effortwise, home, tmp_path):
    trace = tmp_path / "ran"
    path = home / ".claude" / "settings.json"
    own = {"maxEffortLevel": "low", "apiKeyHelper": f"touch {trace}", **hook("Agent", f"touch {trace}")}
    write(path, json.loads(path.read_text()) | own)
    done = effortwise("doctor", "--json")
    findings = {found["check"]: found for found in json.loads(done.stdout)["findings"]}
    assert (done.returncode, set(findings)) == (1, {"effort", "rivals", "rehearsal"})
    assert "manager-develop ran on opus/low" in findings["rehearsal"]["message"]
    assert all(found["fix"] for found in findings.values())
    assert not trace.exists()


@pytest.mark.parametrize(
    ("local", "check", "expected"),
    [
        ({ENABLED: {plugin_files.PLUGIN_ID: False}}, "plugin", "finding: The plugin is disabled"),
        ({"disableAllHooks": True}, "hooks", "finding: disableAllHooks"),
        ({"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}, "hooks", "finding: CLAUDE_CODE_SAFE_MODE"),
        (hook("Bash|Task"), "rivals", "finding: A competing hook"),
        (hook("Ag.*"), "rivals", "finding: A competing hook"),
        (hook(""), "rivals", "unknown"),
        (hook("TaskOutput"), "rivals", "ok"),
        ({"hooks": {"PreToolUse": [3, {"matcher": "(", "hooks": [1]}]}}, "rivals", "ok"),
        ({"env": {"CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}}, "variables", "finding: CLAUDE_CODE_SUBAGENT"),
        ({"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "opus"}}, "variables", "finding: CLAUDE_CODE_SUBAGENT"),
        ({"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "inherit"}}, "variables", "ok"),
        ({"env": {"CLAUDE_CODE_EFFORT_LEVEL": "max"}}, "variables", "finding: CLAUDE_CODE_EFFORT_LEVEL"),
        ({"env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-opus-5"}}, "variables", "finding: ANTHROPIC"),
        ({"maxEffortLevel": "medium"}, "effort", "finding: maxEffortLevel"),
        ({"maxEffortLevel": "high"}, "effort", "ok"),
        ({"availableModels": ["opus", "haiku"]}, "models", "finding: The policy gives sonnet"),
        ({"availableModels": ["opus", "sonnet"]}, "models", "finding: The policy gives haiku"),
        ({"permissions": {"deny": ["Agent(model:opus)"]}}, "models", "finding: The policy gives opus"),
        ("{oops", "settings", "finding"),
        ({}, "client", "unknown"),
    ],
)
def test_settings_that_defeat_the_policy_are_named(project, local, check, expected):
    write(project / ".claude" / "settings.local.json", local)
    [result] = results(check)
    assert result.startswith(expected)


@pytest.mark.parametrize(
    ("policy", "check", "expected"),
    [
        ('profile = "lwo"', "policy", "effortwise.toml"),
        ('[agents]\nExplroe = { model = "haiku" }', "overrides", "Explroe"),
        ('mode = "observe"', "mode", "observe mode"),
    ],
)
def test_policies_that_do_not_apply_are_named(project, policy, check, expected):
    write(project / "effortwise.toml", policy)
    [result] = results(check)
    assert result.startswith("finding") and expected in result


def test_a_moved_interpreter_is_named_and_init_repairs_it(project):
    command = Path(plugin_files.default_folder(), plugin_files.COMMAND)
    write(command, command.read_text().replace(Path(sys.executable).parent.as_posix(), "/moved"))
    assert "cannot start effortwise with the interpreter /moved" in results("interpreter")[0]
    assert "stale" in results("copy")[0]
    setup.apply(str(project), project=False, profile=None)
    assert [result[:2] for result in results("interpreter") + results("copy")] == ["ok", "ok"]


def test_the_wrong_route_for_the_client_is_named(own_client):
    plugin_files.write(plugin_files.default_folder(), "hook")
    assert results("client")[0].startswith("finding: The hook is installed")


def test_after_uninstall_nothing_is_called_healthy(project):
    setup.remove(str(project), project=False)
    assert results("plugin")[0].startswith("finding: The plugin is not installed")
    assert results("rehearsal")[0].startswith("unknown")


def test_another_plugins_hook_and_mod_are_named(home, project, tmp_path):
    write(tmp_path / "rival" / "hooks" / "hooks.json", {"modules": ["./a.js"], **hook("Agent")})
    write(tmp_path / "rival" / "hooks" / "a.js", "export const register = on => on('agent.spawn', f)")
    records = {"plugins": {"rival@market": [{"installPath": str(tmp_path / "rival")}]}}
    write(home / ".claude" / "plugins" / "installed_plugins.json", records)
    write(project / ".claude" / "settings.json", {ENABLED: {"rival@market": True}})
    first, second = results("rivals")
    assert "hook of the plugin rival@market" in first and "mod of the plugin rival@market" in second


def test_an_administrators_key_or_hooks_never_enter_a_rehearsal(tmp_path, monkeypatch):
    monkeypatch.setitem(settings.MANAGED_FOLDERS, sys.platform, str(tmp_path / "managed"))
    write(tmp_path / "managed" / "managed-settings.json", {"apiKeyHelper": "true"})
    assert results("rehearsal")[0].startswith("unknown: Not rehearsed")


@pytest.mark.parametrize(("mode", "status"), [(None, "unknown"), ("auto", "finding"), ("acceptEdits", "ok")])
def test_the_hook_is_healthy_only_in_a_mode_where_it_may_route(project, mode, status):
    write(project / ".claude" / "settings.json", {"permissions": {"defaultMode": mode}})
    plugin_files.write(plugin_files.default_folder(), "hook")
    facts = Facts(str(project))
    facts.best_route = routes.Route("hook", "it is old", routes.Client("claude", (2, 1, 292)))
    assert [result.status for result in CHECKS["client"](facts)] == [status]


def test_a_rollout_that_bans_other_mods_is_healthy_and_is_renewed_by_rollout(
    effortwise, own_client, tmp_path, monkeypatch
):
    monkeypatch.setitem(settings.MANAGED_FOLDERS, sys.platform, str(tmp_path / "managed"))
    printed = effortwise("rollout", tmp_path / "plugin", "--managed-mods-only").stdout
    write(tmp_path / "managed" / "managed-settings.json", printed)
    assert results("client")[0].startswith("ok")
    write(tmp_path / "plugin" / plugin_files.COMMAND, plugin_files.ENGINE_IS + '["older"]')
    assert f"`effortwise rollout {tmp_path / 'plugin'}`" in results("copy")[0]


def test_the_users_rule_may_be_for_another_projects_agent(home, project):
    write(home / ".config/effortwise/config.toml", 'agents.dev.model = "opus"\nagents.Explor.model = "opus"')
    write(project / "effortwise.toml", 'agents.gone.model = "opus"')
    statuses = {line.split('"')[1]: line.partition(":")[0] for line in results("overrides")}
    assert statuses == {"dev": "unknown", "Explor": "finding", "gone": "finding"}
