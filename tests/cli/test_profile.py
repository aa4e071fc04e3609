import json

from helpers.policy_files import write_layer


def test_json_has_moais_shape_and_warnings_stay_out_of_it(effortwise):
    write_layer("user", 'agents.manager-gti.model = "opus"')
    result = effortwise("profile", "--json", "--profile", "max")
    assert result.stdout.startswith('{\n  "profile": "high",\n  "backend": "claude",\n  "agents": [')
    first = json.loads(result.stdout)["agents"][0]
    assert list(first.values())[:4] == ["manager-spec", "spec_auditors", "opus", "medium"]
    assert 'Did you mean "manager-git"?' in result.stderr


def test_the_table_names_the_file_that_set_the_profile(effortwise):
    path = write_layer("llm", "llm: {profile: low}")
    lines = effortwise("profile").stdout.splitlines()
    assert lines[0].startswith("profile: low   backend: claude")
    assert lines[1] == f"Set in {path}"
    assert lines[4].split()[:4] == ["AGENT", "GROUP", "MODEL", "EFFORT"]
