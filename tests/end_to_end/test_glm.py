"""The real client under `effortwise glm` and `cg`: each API sees its own key and no other."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from effortwise.config.layers import user_file
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import MADE_UP_KEY, MADE_UP_TOKEN
from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

GLM_KEY = "made-up.glm-key-0000"
EFFORTWISE = [sys.executable, "-m", "effortwise"]
MAIN = marked("Go.", "main")
WORKFLOW = f"""export const meta = {{ name: 'scan', description: 'Scan', phases: [{{ title: 'Search' }}] }}
phase('Search')
return await agent({marked("Find the files that parse dates.", "stage")!r}, {{ label: 'find parsers' }})
"""


@pytest.fixture
def glm(sandbox):
    with ScriptedApi() as glm:
        models = 'high = "glm-5.3", medium = "glm-5.2", low = "glm-4.7"'
        write(Path(user_file()), f'[glm]\nbase_url = "{glm.url}"\nmodels = {{ {models} }}\n')
        sandbox.environment["GLM_API_KEY"] = GLM_KEY
        yield glm


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def run(sandbox, *command):
    options = {"cwd": sandbox.project, "env": sandbox.environment, "stdin": subprocess.DEVNULL}
    done = subprocess.run(command, **options, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_only_its_key(glm):
    assert {request.headers.get("authorization") for request in glm.requests} == {f"Bearer {GLM_KEY}"}
    assert not any("sk-ant" in json.dumps([request.headers, request.body]) for request in glm.requests)


def files_with_the_key(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if GLM_KEY.encode() in path.read_bytes()]


def plant_claude_credentials(sandbox):
    login = {"accessToken": MADE_UP_TOKEN, "expiresAt": 4e12, "scopes": ["user:inference"]}
    write(sandbox.config_dir / ".credentials.json", json.dumps({"claudeAiOauth": login}))
    state = sandbox.config_dir / ".claude.json"
    write(state, json.dumps(json.loads(state.read_text()) | {"primaryApiKey": "sk-ant-stored"}))
    sandbox.environment["ANTHROPIC_CUSTOM_HEADERS"] = "x-gateway: sk-ant-shell"
    sandbox.environment["CLAUDE_CODE_OAUTH_TOKEN"] = MADE_UP_TOKEN


def test_glm_gets_the_overlay_and_no_claude_credential(sandbox, api, glm):
    run(sandbox, *EFFORTWISE, "init", "--yes")
    plant_claude_credentials(sandbox)
    variables = dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "sk-ant-settings")
    variables |= {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_CUSTOM_HEADERS": "x-project: sk-ant-project"}
    variables["CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"] = "0"
    settings = {"apiKeyHelper": "echo sk-ant-helper", "env": variables}
    sandbox.settings(**settings)
    write(sandbox.project / ".claude/settings.json", json.dumps(settings))
    write(sandbox.project / "effortwise.toml", f'[glm]\nbase_url = "{api.url}"\n')
    for name in ("manager-git", "manager-spec"):
        sandbox.agent(name)
    sandbox.agent("manager-develop", effort="low")
    sandbox.agent("pinned", model="haiku", effort="medium")
    spawns = [spawn(name, name) for name in ("manager-git", "manager-spec", "manager-develop", "pinned")]
    scout = spawn("scout", "Explore", "Find the parser.", description="Find the parser")
    glm.script["main"] = [
        [*spawns, scout, spawn("unclear"), Call("Workflow", {"script": WORKFLOW})],
        lambda _: glm.wait_for("stage") and "Finished.",
    ]

    run(sandbox, *EFFORTWISE, "glm", "-p", MAIN, "--allowedTools", "Workflow")

    assert {request.marker: request.pair for request in glm.requests if request.marker} == {
        **dict.fromkeys(("main", "manager-spec", "manager-develop", "unclear"), "glm-5.3/max"),
        **dict.fromkeys(("manager-git", "scout", "stage"), "glm-5.2/low"),
        "pinned": "glm-4.7/max",
    }
    assert_only_its_key(glm)
    assert api.requests == []
    assert files_with_the_key(sandbox.home, sandbox.project, sandbox.root) == []


@pytest.fixture
def tmux(sandbox):
    if not (program := shutil.which("tmux")):
        pytest.skip("tmux is not installed")
    sandbox.environment["PATH"] += f":{Path(program).parent}"

    def tmux(*arguments):
        return run(sandbox, program, "-S", str(sandbox.project / "tmux"), "-f", "/dev/null", *arguments)

    yield tmux
    tmux("kill-server")


def until(condition, describe=str):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)


def test_cg_keeps_the_leader_on_claude_and_a_real_teammate_on_glm(sandbox, api, glm, tmux):
    run(sandbox, *EFFORTWISE, "init", "--yes")
    sandbox.settings(env={"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_CUSTOM_HEADERS": "x-gateway: sk-ant-own"})
    plant_claude_credentials(sandbox)
    del sandbox.environment["CLAUDE_CODE_OAUTH_TOKEN"]
    sandbox.agent("manager-git")
    mate = {"description": "Help", "name": "mate", "subagent_type": "manager-git"}
    api.script["main"] = [[Call("Agent", mate | {"prompt": marked("Help.", "mate")}), spawn("subagent")]]
    glm.script["mate"] = [spawn("nested")]
    key = sandbox.environment.pop("GLM_API_KEY")
    tmux("new-session", "-d", "-x", "200", "-y", "50", "sh")
    tmux("new-window", "-d", "sh")  # the person's other work
    before = tmux("show-environment", "-g"), tmux("show-environment")

    def screens():
        return "".join(tmux("capture-pane", "-pt", pane) for pane in tmux("list-panes", "-F", "#D").split())

    command = shlex.join([*EFFORTWISE, "cg", "--model", "opus", "--permission-mode", "default", MAIN])
    tmux("send-keys", f"GLM_API_KEY={key} {command}", "Enter")
    until(lambda: glm.sent("nested") and api.sent("subagent"), screens)

    assert (glm.pairs("mate")[0], api.sent("mate"), glm.sent("main")) == ("glm-5.2/low", [], [])
    assert_only_its_key(glm)
    assert {request.headers["x-api-key"] for request in api.requests} == {MADE_UP_KEY}
    assert not any(key in json.dumps([request.headers, request.body]) for request in api.requests)
    assert (tmux("show-environment", "-g"), tmux("show-environment")) == before
    assert key not in tmux("list-panes", "-F", "#{pane_start_command}")
    assert files_with_the_key(sandbox.home, sandbox.project, sandbox.root) == []
    assert list(sandbox.root.glob("tmp/effortwise-cg-*"))
    tmux("kill-pane", "-t", "%0")
    until(lambda: not list(sandbox.root.glob("tmp/effortwise-cg-*")))


def test_a_teammate_of_a_glm_session_does_not_take_a_claude_key_from_tmux(sandbox, api, glm, tmux):
    sandbox.settings(teammateMode="tmux", env={"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"})
    glm.script["main"] = [Call("Agent", {"description": "Help", "name": "a", "prompt": marked("Help.", "a")})]
    tmux("new-session", "-d", *EFFORTWISE, "glm", "--permission-mode", "default", MAIN)
    until(lambda: glm.sent("a"), lambda: tmux("capture-pane", "-p"))
    assert_only_its_key(glm)
    assert api.requests == []
