"""The real Codex against a scripted API: what reaches the wire, and what `audit` and `doctor` make of it."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest

from effortwise.config.layers import user_file
from effortwise.hosts.codex.rehearsal import (
    Call,
    ResponsesApi,
    Sandbox,
    limit_reached,
    marked,
    once_started,
    spawn,
)

SESSION = "gpt-6.3-astra/high"
FIND, VERIFY = "Find the files that load the settings.", "Verify that the fix is correct."


@pytest.fixture
def api():
    with ResponsesApi() as api:
        yield api


@pytest.fixture
def sandbox(api, codex, home, project, monkeypatch):
    monkeypatch.setenv("PATH", codex.path)
    with Sandbox(api, codex.executable, path=codex.path, home=home, project=project) as sandbox:
        sandbox.environment["EFFORTWISE_SYSTEM_CONFIG"] = str(home.parent / "system.toml")
        yield sandbox


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def role(sandbox, name, pins=""):
    text = f'name = "{name}"\ndescription = "A role"\ndeveloper_instructions = "Work."\n{pins}'
    write(sandbox.codex_home / "agents" / f"{name}.toml", text)


def session(api, sandbox, calls, *children, effort=("-c", "model_reasoning_effort=high")):
    """The first pair of each child."""

    def linger(request):
        once_started(api, *children)(request)
        time.sleep(0.7)  # for the last child to write its usage
        return "Done."

    api.script["main"] = [calls, linger]
    limit = "agents.max_concurrent_threads_per_session=20"
    sandbox.run(marked("Go.", "main"), "-m", "gpt-6.3-astra", *effort, "-c", limit)
    return {name: next(iter(api.pairs(name)), None) for name in children}


def audit(effortwise):
    return json.loads(effortwise("audit", "--json").stdout)


def test_subagents_get_the_policys_pair_and_audit_without_drift(api, sandbox, effortwise):
    write(user_file(), '[agents]\nold = { model = "haiku", effort = "max" }\n[codex]\nfast = "gpt-5.5"\n')
    role(sandbox, "old")
    role(sandbox, "fixed", 'model = "gpt-6-sol"\nmodel_reasoning_effort = "xhigh"')
    assert effortwise("init", "--host", "codex", "--yes").returncode == 0
    sandbox.trust_hooks()
    api.script["scout"] = [spawn("judge", VERIFY), once_started(api, "judge")]
    calls = [
        spawn("scout", FIND),
        spawn("builder", "Implement the parser."),
        spawn("verifier", VERIFY),
        spawn("vague"),
        spawn("told", FIND, model="gpt-6.1-sol", reasoning_effort="xhigh"),
        spawn("copy", FIND, fork_turns="all"),
        spawn("clamped", agent_type="old"),
        spawn("pinned", FIND, agent_type="fixed"),
    ]
    wanted = {
        "scout": "gpt-6.1-terra/low",
        "judge": SESSION,
        "builder": "gpt-6.2-sol/medium",
        "verifier": SESSION,
        "vague": SESSION,
        "told": "gpt-6.1-sol/xhigh",
        "copy": SESSION,
        "clamped": "gpt-5.5/xhigh",
        "pinned": "gpt-6-sol/xhigh",
    }
    assert session(api, sandbox, calls, *wanted) == wanted
    assert set(api.pairs("main")) == {SESSION}
    drift = audit(effortwise)["drift"]
    assert (drift["details"], drift["checked"]) == ([], 6)


def test_an_untrusted_hook_changes_nothing_and_audit_shows_the_drift(api, sandbox, effortwise):
    config = (sandbox.codex_home / "config.toml").read_bytes()
    effortwise("init", "--host", "codex", "--yes")
    assert (sandbox.codex_home / "config.toml").read_bytes() == config
    calls = [spawn("scout", FIND), spawn("verifier", VERIFY), spawn("copy", FIND, fork_turns="all")]
    assert set(session(api, sandbox, calls, "scout", "verifier", "copy").values()) == {SESSION}
    effortwise("uninstall")
    drift = audit(effortwise)["drift"]
    [job] = drift["details"]
    assert (job["wanted"], job["ran"], job["cause"]) == ("sonnet/low", SESSION, "not applied")
    assert 0 < drift["excess_usd"] < drift["usd"]


def test_a_rewrite_skips_neither_a_denial_nor_the_childs_approvals(api, sandbox, effortwise, project):
    refusal = (
        "import sys; 'refused' in sys.stdin.read() and (print('Not this', file=sys.stderr), sys.exit(2))"
    )
    own = {"type": "command", "command": shlex.join([sys.executable, "-c", refusal])}
    hooks = {"hooks": {"PreToolUse": [{"matcher": "collaborationspawn_agent", "hooks": [own]}]}}
    write(sandbox.codex_home / "hooks.json", json.dumps(hooks))
    effortwise("init", "--host", "codex", "--yes")
    sandbox.trust_hooks()
    command = {"cmd": "touch made", "sandbox_permissions": "require_escalated", "justification": "A test"}
    api.script["scout"] = [Call("exec", {"input": f"text(await tools.exec_command({json.dumps(command)}))"})]
    calls = [spawn("refused", FIND), spawn("scout", FIND), spawn("builder", "Implement the parser.")]
    # At Astra's default effort, which the builder's must not exceed.
    pairs = session(api, sandbox, calls, "scout", "builder", effort=())
    assert pairs == {"scout": "gpt-6.1-terra/low", "builder": "gpt-6.2-sol/low"}
    assert not api.sent("refused")
    assert "Not this" in api.sent("main")[-1].tool_results[0]
    assert "approval" in api.sent("scout")[-1].tool_results[0].lower()
    assert not (project / "made").exists()


def test_doctor_asks_for_trust_then_passes_and_never_mentions_claude_code(sandbox, effortwise):
    effortwise("init", "--host", "codex", "--yes")
    before = json.loads(effortwise("doctor", "--json").stdout)
    assert [finding["fix"].count("/hooks") for finding in before["findings"]] == [1]
    sandbox.trust_hooks()
    after = effortwise("doctor")
    assert after.returncode == 0, after.stdout
    assert "find_files on gpt-6.1-terra/low" in after.stdout
    assert "Claude" not in after.stdout


def test_a_usage_limit_audits_as_a_failure(api, sandbox, effortwise):
    api.script["main"] = [limit_reached()]
    sandbox.run(marked("Begin.", "main"))
    totals = json.loads(effortwise("audit", "--json").stdout)["totals"]
    assert (totals["calls"], totals["failures"]) == (0, 1)
