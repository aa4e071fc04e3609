import json
import os
import time
from pathlib import Path

import pytest

from effortwise.app import codex_hook, decision_log, setup
from effortwise.app.doctor.checks import examine
from effortwise.config.layers import user_file
from effortwise.hosts.codex import catalogue
from effortwise.hosts.codex.models import model_for

FIND = {"task_name": "job", "message": "Find the files that load the settings.", "fork_turns": "none"}
BUILD = FIND | {"message": "Implement the parser."}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def answer(arguments, model="gpt-6.3-astra", effort="high", tool="collaborationspawn_agent", projects=None):
    turn = json.dumps({"type": "turn_context", "payload": {"effort": effort}}, separators=(",", ":"))
    write("rollout.jsonl", f'{{"payload": {{}}}}\n{turn}\n')
    event = {"session_id": "s", "tool_use_id": "c", "cwd": os.getcwd(), "transcript_path": "rollout.jsonl"}
    event |= {"model": model, "tool_name": tool, "tool_input": arguments}
    return json.loads(codex_hook.respond(json.dumps(event).encode(), projects) or "{}")


def sent(arguments, **options):
    changed = answer(arguments, **options).get("hookSpecificOutput", {}).get("updatedInput")
    return changed and (changed.get("model"), changed.get("reasoning_effort"))


def test_tiers_aliases_and_ids_name_codex_models():
    names = ("fast", "Sonnet", "claude-opus-5-6", "fable", "gpt-5.5")
    models = [model_for(name, {"premium": "mine"}) for name in names]
    assert models == ["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "mine", "gpt-5.5"]


@pytest.mark.parametrize(
    ("arguments", "options", "pair"),
    [
        (FIND, {}, ("gpt-6.1-terra", "low")),
        (FIND | {"reasoning_effort": "ultra"}, {}, ("gpt-6.1-terra", "ultra")),
        (BUILD, {"model": "gpt-6-sol"}, (None, "medium")),
        (BUILD, {"model": "gpt-6-luna"}, None),
        (FIND, {"model": "local-model"}, None),
        (FIND, {"tool": "Bash"}, None),
        (FIND, {"projects": ["/elsewhere"]}, None),
    ],
)
def test_what_is_sent(arguments, options, pair):
    assert sent(arguments, **options) == pair


def test_a_fork_is_left_alone_and_the_log_says_why_without_the_prompt():
    assert answer({"task_name": "job", "message": FIND["message"], "model": "gpt-6-sol"}) == {}
    assert decision_log.by_id()["c"]["why"]["model"] == "a fork always inherits"
    assert "load the settings" not in Path(decision_log.log_path()).read_text()


def test_the_persons_default_subagent_model_is_a_pin(home):
    write(home / ".codex" / "config.toml", '[agents]\ndefault_subagent_model = "gpt-6-sol"')
    assert sent(FIND) == (None, "low")


def test_only_models_that_the_account_lists_are_sent(home):
    models = {name: catalogue.KNOWN[name] for name in ("gpt-5.6-terra", "gpt-6.3-astra")}
    write(home / ".codex" / "models_cache.json", catalogue.dump(models))
    assert sent(FIND) == ("gpt-5.6-terra", "low")
    assert sent(BUILD)[0] is None


def test_short_quota_lowers_a_search(home):
    window = {"used_percent": 97, "window_minutes": 300, "resets_at": time.time() + 9000}
    line = {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
    line["payload"] = {"rate_limits": {"primary": window}}
    write(home / ".codex" / "sessions" / "rollout-1.jsonl", json.dumps(line) + "\n")
    assert sent(FIND) == ("gpt-6-luna", "low")


def test_observe_advises_block_denies_and_a_broken_policy_is_told_once():
    write(user_file(), 'mode = "observe"')
    assert list(answer(FIND)) == ["systemMessage"]
    write(user_file(), 'mode = "block"\nagents.default = { model = "sonnet" }')
    assert answer(FIND | {"model": "gpt-6-sol"})["hookSpecificOutput"]["permissionDecision"] == "deny"
    write(user_file(), "mode = ")
    assert [list(answer(FIND)) for _ in range(2)] == [["systemMessage"], []]


def test_doctor_names_a_missing_model_an_overruling_role_and_hooks_that_are_off(home):
    write(user_file(), 'agents.scout = { model = "sonnet" }\ncodex.fast = "gpt-typo"')
    write(home / ".codex" / "agents" / "a.toml", 'name = "scout"\nmodel = "gpt-6-sol"')
    write(home / ".codex" / "config.toml", "features.hooks = false")
    setup.apply_to_codex(os.getcwd(), project=False, profile=None)
    found = [name for name, result in examine(os.getcwd()) if result.status == "finding"]
    assert found == ["codex-hook", "codex-models", "codex-roles"]
