import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.policy_files import write_agent

from effortwise.app.asked_job import AskedJob, as_job, parse
from effortwise.hosts.claude_code.context import HostContext
from effortwise.support.errors import InputError


def test_untidy_lines_get_one_answer_each_and_nothing_is_written(effortwise, home):
    write_agent("pinned", "model: haiku")
    nulls = json.dumps(dict.fromkeys(AskedJob.__struct_fields__))
    jobs = ['{"agent": "manager-git", "other": []}', "", nulls, r'{"agent": "pinned", "prompt": "\ud83d"}']
    answers = effortwise("decide", stdin="\ufeff" + "\r\n".join(jobs)).stdout.splitlines()
    assert [json.loads(answer)["model"] for answer in answers] == ["sonnet", None, "haiku"]
    assert {"effort", "work_class", "verdict", "deny", "why"} <= json.loads(answers[0]).keys()
    assert not list(home.iterdir())


def test_a_bad_line_is_named_after_the_good_ones_are_answered(effortwise):
    result = effortwise("decide", stdin="{}\n\n{oops\n{}\n")
    assert (result.returncode, len(result.stdout.splitlines())) == (2, 1)
    assert "line 3: not valid JSON" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"[]", "Expected `object`"),
        (b'{"budget_left": 15}', "budget_left"),
        (b'{"pressure": "critcal"}', 'Did you mean "critical"'),
        (b'{"prompt": "\xff"}', "UTF-8"),
        pytest.param(b'{"x":' + b"[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_job_is_refused_with_its_cause(line, cause):
    with pytest.raises(InputError, match=cause):
        as_job(parse(line), HostContext("."))


def test_a_program_can_converse_line_by_line():
    command = [sys.executable, "-m", "effortwise", "decide"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with ThreadPoolExecutor() as reader, subprocess.Popen(command, **pipes) as process:
        for agent, model in (("manager-git", "sonnet"), ("plan-auditor", "opus")):
            process.stdin.write(json.dumps({"agent": agent}).encode() + b"\n")
            assert json.loads(reader.submit(process.stdout.readline).result(60))["model"] == model


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (b"{}", ("agent", "general-purpose")),
        (b'{"phase": "Find"}', ("workflow", "workflow-subagent")),
        (b'{"kind": "agent", "agent": "Explore", "has_schema": true}', ("agent", "Explore")),
    ],
)
def test_a_job_gets_the_kind_and_agent_that_it_would_have_in_a_session(line, expected):
    job = as_job(parse(line), HostContext("."))
    assert (job.kind, job.agent) == expected
