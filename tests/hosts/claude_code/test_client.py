import pytest

from effortwise.hosts.claude_code.client import bundled_client, version
from effortwise.support.errors import InputError


def test_the_bundled_client_gives_its_version_and_leaves_home_alone(home):
    assert version(bundled_client()) >= (2, 1, 358)
    assert not any(home.iterdir())


def test_a_missing_client_is_named(project):
    with pytest.raises(InputError, match="claude: cannot be run"):
        version(str(project / "claude"))
