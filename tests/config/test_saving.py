from pathlib import Path

import pytest
from helpers.policy_files import write_layer

from effortwise.config.layers import load, user_file
from effortwise.config.saving import profile_file, reset, save_profile
from effortwise.policy.types import Policy
from effortwise.support.errors import InputError


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("layer", "before", "after"),
    [
        ("user", '# é\nprofile = "low"  # why\n[agents]\n', '# é\nprofile = "high"  # why\n[agents]\n'),
        ("user", "# title\n\n# mine\n[agents]\n", '# title\n\nprofile = "high"\n# mine\n[agents]\n'),
        ("user", 'Profile = "low"\n', 'Profile = "high"\n'),
        ("llm", '# 정책 🙂\nllm:\n  profile: "low" # why\n', '# 정책 🙂\nllm:\n  profile: "high" # why\n'),
        ("llm", "llm:\n  profile: # why\n  a: 1\n", "llm:\n  profile: high # why\n  a: 1\n"),
        ("llm", "llm:\n    a: {profile: x}\n", "llm:\n    profile: high\n    a: {profile: x}\n"),
        ("llm", "llm: {a: 1}\n", "llm: {profile: high, a: 1}\n"),
        ("llm", "llm:\nother: 1\n", "llm: {profile: high}\nother: 1\n"),
        ("llm", "a: &p low\nllm:\n  profile: *p\n", "a: &p low\nllm:\n  profile: high\n"),
        ("llm", "# only this\n", "# only this\nllm:\n  profile: high\n"),
    ],
)
def test_saving_changes_only_the_profile(layer, before, after, saved):
    path = write_layer(layer, saved(before))
    save_profile(path, "max")
    assert path.read_bytes().decode() == saved(after)
    assert load(".").policy.profile == "high"


def test_a_missing_file_becomes_a_starter_that_sets_only_the_profile():
    save_profile(user_file(), "low")
    assert load(".").policy == Policy(profile="low")


@pytest.mark.parametrize(
    ("layer", "text"), [("user", "profile = "), ("llm", "llm: ["), ("llm", "llm: {profile: &p low}\nb: *p")]
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(layer, text):
    path = write_layer(layer, text)
    with pytest.raises(InputError):
        save_profile(path, "high")
    assert path.read_text() == text


def test_the_file_to_write_is_the_one_in_force_and_never_the_systems():
    write_layer("system", 'profile = "low"')
    assert profile_file(".") == user_file()
    project = write_layer("project", "auto = false")
    assert profile_file(".") == str(project)
    write_layer("user", 'profile = "low"')
    assert profile_file(".") == user_file()
    llm = write_layer("llm", "llm: {performance_tier: low}")
    assert profile_file(".") == str(llm)


def test_each_reset_keeps_its_own_backup():
    backups = [reset(write_layer("user", text)) for text in ("broken [", 'profile = "low"')]
    assert [Path(backup).read_text() for backup in backups] == ["broken [", 'profile = "low"']
    assert load(".").policy == Policy()
