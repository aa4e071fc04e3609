import subprocess
import sys

import pytest
from helpers.policy_files import write, write_layer

from effortwise.config.layers import candidate_files, load, project_root
from effortwise.policy.decision import decide
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair


def pair_of(agent):
    return decide(Job(agent=agent), load(".").policy).wanted


def test_no_files_give_the_defaults():
    config = load(".")
    assert (config.policy, config.files, config.warnings) == (Policy(), (), ())


def test_each_layer_beats_those_below_it():
    for layer, text, profile in [
        ("system", 'profile = "low"', "low"),
        ("user", 'profile = "high"', "high"),
        ("llm", "llm: {profile: medium}", "medium"),
        ("project", 'profile = "low"', "low"),
    ]:
        path = write_layer(layer, text)
        assert (load(".").policy.profile, load(".").origins["profile"]) == (profile, str(path))
    assert load(".", profile=" MAX").policy.profile == "high"


def test_tables_merge_per_field():
    write_layer("user", 'agents.a = {model="opus", effort="high"}\nclasses.sweep.model = "haiku"')
    write_layer("project", 'agents."*".effort = "low"\nclasses.sweep.effort = "medium"')
    assert pair_of("a") == Pair("opus", "low")
    assert load(".").policy.classes == {"sweep": Pair("haiku", "medium")}


def test_exact_names_come_before_specific_globs_before_vague_ones():
    patterns = ["*", "[a-z]o*", "docs:*", "docs:api-*", "d"]
    write_layer("user", "[agents]\n" + "".join(f'"{p}".model = "opus"\n' for p in patterns))
    assert [rule.pattern for rule in load(".").policy.agents] == patterns[::-1]


def test_a_higher_layers_stages_come_first():
    write_layer("user", '[[stages]]\nphase = "A"\nclass = "sweep"')
    write_layer("project", '[[stages]]\nphase = "A"\nclass = "decide"')
    assert [rule.work_class for rule in load(".").policy.stages] == ["decide", "sweep"]


def test_values_ignore_case_and_space():
    write_layer(
        "user", '\ufeffProfile = " Max "\r\nnever = ["Claude-Haiku-4-5"]\r\nagents.A.model = "OPUS[1m]"'
    )
    policy = load(".").policy
    assert (policy.profile, policy.never, policy.agents[0][:2]) == ("high", {"haiku"}, ("A", "opus[1m]"))


def test_the_project_is_found_from_a_subfolder(project):
    path, inner = write_layer("project", 'profile = "low"'), project / "a" / "b"
    inner.mkdir(parents=True)
    assert (project_root(str(inner)), load(str(inner)).files) == (str(project), (str(path),))
    assert {str(path), str(inner / "effortwise.toml")} <= set(candidate_files(str(inner)))


def test_the_search_stops_at_a_repository_but_not_at_a_worktree(project):
    write_layer("project", 'profile = "low"')
    write("clone/.git/HEAD", "")
    write("worktree/.git", "gitdir: elsewhere")
    assert [load(folder).policy.profile for folder in ("clone", "worktree")] == ["medium", "low"]


@pytest.mark.parametrize("trusted", ["system", "user"])
@pytest.mark.parametrize(
    "text",
    [
        'ceiling = { model = "fable" }',
        'ceiling = { effort = "max" }',
        'ceiling = { model = "inherit" }',
        "never = []",
        'mode = "observe"',
    ],
)
def test_a_project_cannot_loosen_a_limit(trusted, text):
    write_layer(trusted, 'never = ["haiku"]\nceiling = { model = "opus", effort = "high" }')
    before, path = load("."), write_layer("project", text)
    after = load(".")
    assert (after.policy, after.origins) == (before.policy, before.origins)
    assert [warning.startswith(str(path)) for warning in after.warnings] == [True]


def test_a_project_can_tighten_a_limit():
    write_layer("user", 'never = ["haiku"]\nceiling = { model = "opus" }')
    write_layer("project", 'never = ["haiku", "fable"]\nceiling = { model = "sonnet", effort = "low" }')
    config = load(".")
    assert (config.policy.never, config.policy.ceiling) == ({"haiku", "fable"}, Pair("sonnet", "low"))
    assert not config.warnings


def test_the_user_can_loosen_the_systems_limits():
    write_layer("system", 'never = ["haiku"]\nceiling = { model = "sonnet" }')
    write_layer("user", 'never = []\nceiling = { model = "inherit" }')
    write_layer("project", 'mode = "observe"')
    assert load(".").policy == Policy(mode="observe")


@pytest.mark.parametrize(("layer", "parsers"), [(None, []), ("user", ["tomllib"]), ("llm", ["yaml"])])
def test_loading_imports_only_the_parser_that_it_needs(layer, parsers):
    if layer:
        write_layer(layer, "# nothing")
    heavy = {"tomllib", "yaml", "pathlib", "dataclasses", "msgspec", "difflib", "tomlkit"}
    code = (
        "import sys; before = set(sys.modules); from effortwise.config.layers import load; load('.');"
        f"print(*sorted((set(sys.modules) - before) & {heavy}))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == parsers
