import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
# Windows cannot start a process without these.
KEPT_VARIABLES = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "PYTEST_CURRENT_TEST")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a scratch home and project, and an environment built from nothing."""
    home, project, scratch = (tmp_path / name for name in ("home", "project", "tmp"))
    for folder in (home, project, scratch):
        folder.mkdir()
    for name in set(os.environ).difference(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    environment = {
        "PATH": os.defpath,
        "HOME": home,
        "USERPROFILE": home,
        "TMPDIR": scratch,
        "EFFORTWISE_SYSTEM_CONFIG": tmp_path / "system.toml",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(project)
    return home


@pytest.fixture
def project(home):
    return home.parent / "project"


@pytest.fixture
def effortwise():
    """Runs the command line in a process of its own, as a person does."""

    def run(*arguments, stdin="", **options):
        command = [sys.executable, "-m", "effortwise", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, **options
        )

    return run


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data set is not beside this checkout")
    return SHARED_DATA
