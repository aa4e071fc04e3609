import json
from threading import Barrier

import pytest
from click.testing import CliRunner
from helpers.classifier_service import DECISIONS, KEYS, ODDS, SYSTEMONE, answer, serving
from helpers.policy_files import write_layer

from effortwise.app.doctor.classifier import is_disclosed
from effortwise.app.doctor.facts import Facts
from effortwise.cli.main import effortwise as group
from effortwise.config.layers import load
from effortwise.support.errors import InputError

SEARCH = {"agent": "Explore", "prompt": "Find the files that parse dates, and list them."}


@pytest.fixture
def service(monkeypatch):
    for variable, key in KEYS.items():
        monkeypatch.setenv(variable, key)
    with serving() as service:
        yield service


def run(*arguments, jobs=()):
    return CliRunner().invoke(
        group, arguments, "\n".join(map(json.dumps, jobs)) + "\n", catch_exceptions=False
    )


def chain():
    return load(".").values.get("classifier", {}).get("chain")


def test_turning_on_says_what_is_sent_and_needs_consent():
    with pytest.raises(InputError, match="--yes"):
        run("classifier", "jev")
    assert chain() is None
    said = " ".join(run("classifier", "Jev", "session", "--yes").output.split())
    assert all(words in said for words in ("prompt", "api.typesafe.ai", "billed", "TYPESAFE_API_KEY"))
    assert json.loads(run("classifier", "--json").stdout)["chain"] == [SYSTEMONE, "session"]
    disclosed, keyless = is_disclosed(Facts("."))
    assert "billed" in disclosed.message and keyless.status == "finding"


@pytest.mark.parametrize(
    "text",
    [
        '# mine\nprofile = "low"',
        '\ufeff# mine\r\n[Classifier]\r\nChain = ["jev"]\r\n',
        "# mine\r\n[classifier]\r\ntimeout_ms = 5\r\n",
        '# mine\n[classifier.jev]\nmodel = "m"\n[plan]\nworker = "opus"\n',
        '# mine\nclassifier.timeout_ms = 5\nprofile = "low"\n',
        "# mine\nclassifier = { timeout_ms = 5 }\n",
    ],
)
def test_saving_keeps_the_rest_of_the_file(text):
    path = write_layer("user", text)
    before = load(".").values
    run("classifier", "session", "--yes")
    assert load(".").values == {
        **before,
        "classifier": {**before.get("classifier", {}), "chain": ["session"]},
    }
    assert path.read_bytes().decode().startswith(text[:8])


def test_off_overrides_the_system_file():
    write_layer("system", 'classifier.chain = ["session"]')
    run("classifier", "off")
    assert chain() == []


@pytest.mark.parametrize(
    "line",
    [
        'chain = ["jev", "typesafe"]',
        'chain = ["oracle"]',
        "timeout_ms = 0",
        'systemone.url = "http://classifier.invalid/SECRET"',
        'systemone.url = "http://127.0.0.1.invalid/"',
        'systemone.url = "https://me:SECRET@classifier.invalid/"',
        'systemone.key_variable = "sk-SECRET"',
        'openai-decisions.key_variable = "OPENAI_API_KEY"',
    ],
)
def test_a_bad_key_names_its_line_and_no_secret(line):
    write_layer("user", f"[classifier]\n{line}\n")
    with pytest.raises(InputError) as caught:
        load(".")
    assert ":2" in str(caught.value) and "SECRET" not in str(caught.value)


def test_a_project_can_set_plan_models_and_no_classifier(service):
    write_layer("project", f'plan.planner = "Fable"\n{service.policy(SYSTEMONE)}')
    config = load(".")
    assert config.values == {"plan": {"planner": "fable"}}
    assert "classifier is ignored" in config.warnings[0]
    with pytest.raises(InputError, match="neither is on"):
        run("decide", "--classify", jobs=[SEARCH])
    assert service.connections == 0


def test_only_the_flag_opens_a_connection(service):
    write_layer("user", service.policy(DECISIONS))
    explain = ("explain", "Explore", "--prompt", SEARCH["prompt"], "--json")
    assert json.loads(run("decide", jobs=[SEARCH]).stdout)["model"] == "sonnet"
    assert json.loads(run(*explain).stdout)["model"] == "sonnet"
    assert service.connections == 0
    assert json.loads(run(*explain, "--classify").stdout)["model"] == "opus"


def test_a_batch_is_classified_concurrently_and_answered_in_order(service):
    write_layer("user", service.policy(SYSTEMONE))
    levels = list(ODDS["effort"])
    together = Barrier(len(levels), timeout=5)

    def reply(name, body):
        together.wait()
        return answer(name, body, {**ODDS, "effort": {body["state"]["task"].split()[-1]: 1}})

    service.replies[SYSTEMONE] = reply
    jobs = [{**SEARCH, "prompt": f"{SEARCH['prompt']} {level}"} for level in levels]
    lines = run("decide", "--classify", jobs=[{"prompt": "Verify each finding."}, *jobs]).stdout.splitlines()
    assert [json.loads(line)["effort"] for line in lines] == [None, *levels]
    assert len(service.requests) == len(levels)


def test_on_failure_the_class_applies_with_one_warning(service):
    write_layer("user", service.policy(SYSTEMONE))
    service.replies[SYSTEMONE] = (200, b"nonsense")
    result = run("decide", "--classify", jobs=[SEARCH] * 3)
    assert [json.loads(line)["model"] for line in result.stdout.splitlines()] == ["sonnet"] * 3
    assert result.stderr.count("warning") == 1
