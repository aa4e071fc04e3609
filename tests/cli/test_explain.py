import json

from helpers.policy_files import write_layer


def test_phases_and_a_schema_describe_a_workflow_job(effortwise):
    result = effortwise("explain", "--phase", "Extract", "--phases", "Extract, Verify", "--schema", "--json")
    assert json.loads(result.stdout)["model"] == "haiku"


def test_each_field_and_a_denial_come_with_their_reasons(effortwise):
    write_layer("user", 'mode = "block"')
    text = " ".join(effortwise("explain", "manager-git", "--model", "Opus").stdout.split())
    assert "model opus the call's own argument effort low the built-in cell" in text
    assert "guard mismatch" in text
    assert "AGENT_MODEL_VIOLATION" in text
