"""Fixtures for the real client and its scripted API."""

import pytest

from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox


@pytest.fixture
def api():
    with ScriptedApi() as api:
        yield api


@pytest.fixture
def sandbox(api, home, project):
    """Shares the test's home, project and system file, so it sees what `effortwise` commands did."""
    with Sandbox(api, home=home, project=project) as sandbox:
        sandbox.environment["EFFORTWISE_SYSTEM_CONFIG"] = str(home.parent / "system.toml")
        yield sandbox
