"""A classifier's answer reaches the wire of the real client, and its failure costs a job nothing."""

import subprocess
import sys
from threading import Barrier

import pytest
from helpers.classifier_service import DECISIONS, KEYS, SYSTEMONE, answer, serving
from helpers.policy_files import write_layer

from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

SESSION = ("--model", "opus", "--effort", "xhigh", "--allowedTools", "Workflow")
SEARCH = {"description": "Find the parser", "prompt": "Find the files that parse dates, and list them."}
JUDGE = {"description": "Judge the findings", "prompt": "Verify each finding, and give a verdict."}


@pytest.fixture
def service():
    with serving() as service:
        yield service


@pytest.fixture
def run(api, sandbox):
    command = [sys.executable, "-m", "effortwise", "init", "--yes"]
    subprocess.run(command, env=sandbox.environment, capture_output=True, check=True)

    def run(*steps):
        api.script["main"] = steps
        return sandbox.run(marked("Go.", "main"), *SESSION, env=KEYS)

    return run


def scout(marker, **arguments):
    return spawn(marker, "Explore", **SEARCH, **arguments)


def after(change, step):
    def changed(request):
        change()
        return step

    return changed


def pairs(api):
    """Of the jobs. A classification quotes a job's prompt, but has no tools."""
    jobs = (request for request in api.requests if request.tools and request.marker not in (None, "main"))
    return {request.marker: request.pair for request in jobs}


def test_a_service_judges_open_fields_concurrently_once_the_user_turns_it_on(api, service, run):
    write_layer("project", service.policy(SYSTEMONE))
    together, connections = Barrier(3, timeout=8), []

    def reply(name, body):
        together.wait()
        return answer(name, body)

    def turn_on():
        connections.append(service.connections)
        write_layer("user", service.policy(SYSTEMONE))

    service.replies[SYSTEMONE] = reply
    batch = [scout("a"), scout("b"), scout("half", model="sonnet")]
    closed = [spawn("decider", **JUDGE), scout("pinned", model="sonnet", effort="medium")]
    run(scout("off"), after(turn_on, batch), closed)
    assert connections == [0]
    assert pairs(api) == {
        "off": "sonnet/low",
        "a": "opus/high",
        "b": "opus/high",
        "half": "sonnet/high",
        "decider": "opus/xhigh",
        "pinned": "sonnet/medium",
    }
    asked = sorted(list(body["questions"]) for _, body, _ in service.requests)
    assert asked == [["effort"], ["tier", "effort"], ["tier", "effort"]]


def test_the_session_model_judges_between_two_services(api, service, run):
    write_layer("user", service.policy(SYSTEMONE, "session", DECISIONS))
    service.replies[SYSTEMONE] = (429, {})
    together = Barrier(2, timeout=4)

    def label(request):
        if request.tools:
            return "Done."
        together.wait()
        return "balanced" if "premium" in str(request.body) else "medium"

    api.script["labelled"] = [label]
    run(scout("labelled"), scout("unlabelled"))
    assert pairs(api) == {"labelled": "sonnet/medium", "unlabelled": "opus/high"}
    assert service.asked() == [SYSTEMONE, DECISIONS]


def test_classifiers_that_hang_leave_the_class_and_a_working_engine(api, service, run):
    write_layer("user", service.policy(SYSTEMONE, "session", timeout_ms=300))
    service.replies[SYSTEMONE] = service.hang

    released = []

    def hang(request):
        if not request.tools:
            released.append(service.closing.wait(10))
        return "Done."

    api.otherwise = hang
    result = run(scout("a"), scout("b"), scout("c"), after(service.closing.set, "Done."))
    assert released and all(released), "the jobs waited for a call that was past its deadline"
    assert pairs(api) == dict.fromkeys("abc", "sonnet/low")
    said = str(result.events) + result.stderr
    assert "The engine failed" not in said
    assert said.count("can be billed") == 1
    assert (
        said.count("systemone classifier did not answer")
        == said.count("session classifier did not answer")
        == 1
    )


def test_a_workflow_agent_is_classified_once_and_its_verifier_never(api, service, run):
    write_layer("user", service.policy(DECISIONS))
    script = f"""export const meta = {{ name: 'w', description: 'd',
  phases: [{{ title: 'Search' }}, {{ title: 'Verify' }}] }}
phase('Search')
await agent({marked(SEARCH["prompt"], "search")!r})
phase('Verify')
await agent({marked(JUDGE["prompt"], "verify")!r})
"""

    def wait(request):
        api.wait_for("verify")
        return "Done."

    run(Call("Workflow", {"script": script}), wait)
    assert pairs(api) == {"search": "opus/high", "verify": "opus/xhigh"}
    assert service.asked() == [DECISIONS]
