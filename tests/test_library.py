import subprocess
import sys

import pytest

import effortwise
from effortwise import InputError, Job, decide, load_policy


def test_importing_the_package_imports_nothing_else():
    code = "import sys; old = set(sys.modules); import effortwise; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["effortwise"]


def test_every_public_name_is_there_and_no_other():
    assert [getattr(effortwise, name).__name__ for name in effortwise.__all__] == effortwise.__all__
    assert set(effortwise.__all__) <= set(dir(effortwise))
    assert not hasattr(effortwise, "load_polcy")


def test_a_projects_policy_decides(project):
    (project / "effortwise.toml").write_text('[agents]\nminer = { model = "haiku" }')
    policy = load_policy(project, profile="max")
    assert (policy.profile, decide(Job(agent="miner"), policy).model) == ("high", "haiku")


def test_a_wrong_folder_is_not_taken_for_an_empty_policy():
    with pytest.raises(InputError, match="missing: not a folder"):
        load_policy("missing")


def test_what_a_project_may_not_set_is_a_warning(home, project):
    (home.parent / "system.toml").write_text('ceiling = { model = "sonnet" }')
    (project / "effortwise.toml").write_text('ceiling = { model = "opus" }')
    with pytest.warns(UserWarning, match="ceiling"):
        assert load_policy().ceiling.model == "sonnet"
