"""`effortwise run` with the real client, asserting on what reaches the scripted API."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from effortwise.hosts.claude_code.rehearsal.sandbox import MADE_UP_TOKEN
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Usage, limit_reached, spawn
from effortwise.policy.vocabulary import family

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the checks are for a POSIX shell")

LOOK = Call("Glob", {"pattern": "*"})
DOLLAR = Usage(input=0, output=50_000)  # on opus
# Dollars for a million tokens, in the order of Usage's fields.
PRICES = {"opus": (4, 20, 0.2, 5, 8), "sonnet": (2, 10, 0.1, 2.5, 4)}
ONE_ACT = ("--goal", "Work. [script:main]", "--until", "false", "--model", "opus")


@pytest.fixture
def run(effortwise, sandbox):
    def run(*arguments):
        process = effortwise("run", *arguments, "--json", env=sandbox.environment)
        assert process.stdout, process.stderr
        return process.returncode, json.loads(process.stdout)

    return run


def phase(request):
    if request.marker == "kid" or "Edit" in request.tools:
        return "act"
    return "reflect" if any(text.startswith("Reflect") for text in request.texts) else "plan"


def acting(*steps):
    """A conversation's steps for act. Any other phase ends at once, for nothing."""
    return [
        lambda r, step=step: step if phase(r) == "act" else Reply("Noted.", usage=Usage(0, 0))
        for step in steps
    ]


def served(requests):
    return sum(
        count * price / 1e6
        for request in requests
        if request.usage
        for count, price in zip(request.usage, PRICES[family(request.model)], strict=True)
    )


def stages(*names, parallel=False):
    indent = "    " if parallel else "  "
    body = ["goal: Make {0}. [script:{0}]", 'done when "test -f {0}" passes', "allow edits automatically"]
    lines = ["stage {0}:", *(f"  {line}" for line in [*body, "each cycle: act, then observe"])]
    head = ["models: fast opus, strong opus", 'pipeline "all":', *["  stages in parallel:"] * parallel]
    return "\n".join([*head, *(indent + line.format(name) for name in names for line in lines)])


def write(path, content=""):
    return Call("Write", {"file_path": str(path), "content": content})


def test_a_loop_fails_reflects_fixes_and_passes_with_a_true_summary(api, run, project):
    code = project / "total.py"
    code.write_text("def total(a, b):\n    return a - b\n")
    (project / "test_total.py").write_text("from total import total\nassert total(2, 3) == 5, 'wrong sum'\n")
    (project / "fix.loop").write_text(f"""\
models: fast sonnet/low, strong opus/high
loop "fix":
  goal: Make total add. [script:main]
  done when "{sys.executable} -B test_total.py" passes
  allow edits automatically
  when it fails: reflect, then plan
  after 3 tries: stop and warn "stuck"
""")
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)

    def model(request):
        has_learnt = any("Use a plus." in text for text in request.texts)
        if phase(request) != "act":
            return "Use a plus." if phase(request) == "reflect" else "1. Change the operator."
        change = write(code, f"def total(a, b):\n    return a {'+' if has_learnt else '*'} b\n")
        return [[Call("Read", {"file_path": str(code)}), spawn("kid")], change, "Changed."][request.step]

    api.script = {"main": [model] * 3, "kid": [LOOK, "Seen."]}
    api.usage = Usage(1200, 340, 9000, 500, 70)
    status, summary = run("fix.loop")

    assert (status, summary["outcome"], summary["tries"]) == (0, "done", 2)
    assert "a + b" in code.read_text()
    firsts = [request for request in api.sent("main") if request.step == 0]
    assert list(map(phase, firsts)) == ["plan", "act", "reflect", "plan", "act"]
    assert any("wrong sum" in text for text in firsts[2].texts)
    wire = {(phase(request), request.pair) for request in api.sent("main")}
    assert wire == {("plan", "sonnet/low"), ("reflect", "sonnet/low"), ("act", "opus/high")}
    for name, model_family, calls in (("fast", "sonnet", 3), ("strong", "opus", 2)):
        tier, requests = summary["tiers"][name], [r for r in api.requests if family(r.model) == model_family]
        assert (tier["calls"], tier["requests"]) == (calls, len(requests))
        assert tier["tokens"] == {kind: count * len(requests) for kind, count in api.usage._asdict().items()}
        assert tier["usd"] == pytest.approx(served(requests))
    assert summary["usd"] == pytest.approx(served(api.requests))
    assert subprocess.check_output([*git, "rev-list", "--count", "HEAD"], text=True).strip() == "1"


@pytest.mark.parametrize(
    "script",
    [
        {"main": acting(*[LOOK] * 30)},
        {"main": acting(spawn("kid"), *[LOOK] * 30), "kid": [LOOK] * 30},
        {"main": acting([spawn("kid"), spawn("kid")], *[LOOK] * 30), "kid": [LOOK] * 30},
    ],
    ids=["one long act", "a subagent", "parallel subagents"],
)
def test_a_cap_holds_inside_one_phase(api, run, script):
    api.script, api.usage = script, DOLLAR
    status, summary = run(*ONE_ACT, "--max-cost", "5")
    assert (status, summary["outcome"]) == (1, "cost-cap")
    assert 5 <= served(api.requests) <= 6
    assert summary["usd"] == pytest.approx(served(api.requests))


def test_a_cap_holds_across_phases_and_at_the_persons_own_prices(api, run, home):
    config = home / ".config" / "effortwise" / "config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('[prices."claude-opus-*"]\ninput = 0\noutput = 1000\n')
    api.script, api.usage = {"main": [LOOK, LOOK, "Tried."]}, Usage(input=0, output=1000)
    status, summary = run(*ONE_ACT, "--max-cost", "5")
    assert (status, summary["outcome"], summary["usd"]) == (1, "cost-cap", pytest.approx(5))
    assert list(map(phase, api.requests)) == ["plan"] * 3 + ["act"] * 2


def test_parallel_stages_share_one_cap(api, run, project):
    (project / "both.loop").write_text(stages("a", "b", parallel=True))
    together = threading.Barrier(2)

    def first(request):
        together.wait(30)
        return LOOK

    api.script, api.usage = dict.fromkeys("ab", (first, *[LOOK] * 30)), DOLLAR
    status, summary = run("both.loop", "--max-cost", "5")
    assert (status, summary["outcome"]) == (1, "cost-cap")
    assert 5 <= served(api.requests) <= 6
    assert summary["usd"] == pytest.approx(served(api.requests))


def test_each_failed_check_moves_act_up_the_ladder(api, run, project):
    (project / "up.loop").write_text(stages("a"))
    api.script = {"a": [lambda request: write(project / "a") if request.effort == "high" else "No luck."]}
    status, summary = run("up.loop", "--ladder", "sonnet/low,opus/medium,opus/high")
    assert (status, summary["tries"]) == (0, 3)
    assert api.pairs("a") == ["sonnet/low", "opus/medium", "opus/high", "opus/high"]


def test_a_rate_limit_stops_the_run_with_its_reset_time(api, run, sandbox):
    sandbox.environment |= {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": MADE_UP_TOKEN}
    api.script = {"main": [LOOK, limit_reached(resets_in=1800)]}
    status, summary = run(*ONE_ACT)
    assert (status, summary["outcome"], len(api.requests)) == (1, "rate-limit", 2)
    assert summary["resets_at"] == pytest.approx(time.time() + 1800, abs=120)
    assert summary["usd"] == pytest.approx(served(api.requests))


def test_ctrl_c_gives_a_summary_and_the_next_run_pays_only_for_the_rest(api, run, sandbox, project):
    (project / "two.loop").write_text(stages("a", "b"))
    released = threading.Event()

    def never_answered(request):
        released.wait(60)
        return Reply("Too late.", status=500)

    # The next stage's prompt ends with this one's report, and the last marker counts.
    api.script = {"a": [write(project / "a"), "Made. [script:b]"], "b": [LOOK, never_answered]}
    api.usage = DOLLAR
    command = [sys.executable, "-m", "effortwise", "run", "two.loop"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, env=sandbox.environment, text=True, start_new_session=True, **pipes
    ) as process:
        try:
            api.wait_for("b", step=1)
        finally:
            os.killpg(process.pid, signal.SIGINT)  # a terminal tells the client too
        shown, errors = process.communicate(timeout=30)
    released.set()
    assert process.returncode == 130
    assert "$3.00" in shown and "interrupted" in shown and "Traceback" not in errors
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)

    api.script["b"] = [write(project / "b"), "Made."]
    status, summary = run("two.loop")
    assert (status, len(api.sent("a"))) == (0, 2)
    assert (summary["earlier_usd"], summary["usd"]) == pytest.approx((3, 5))


def test_a_killed_run_leaves_no_client_spending(api, sandbox):
    api.script = {"main": acting(*[lambda request: time.sleep(0.2) or LOOK] * 30)}
    command = [sys.executable, "-m", "effortwise", "run", *ONE_ACT]
    with subprocess.Popen(command, env=sandbox.environment, stdin=subprocess.DEVNULL) as process:
        try:
            api.wait_for("main", step=1)
            children = psutil.Process(process.pid).children()
        finally:
            process.kill()
    psutil.wait_procs(children, timeout=3)
    assert len(api.sent("main")) <= 5
