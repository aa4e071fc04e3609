"""Fixtures for the real Codex and pi, from a scratch folder and never from the machine's PATH."""

import os
from pathlib import Path
from typing import NamedTuple

import pytest

# Read now, as every test starts with an empty environment. `.ci/run` shows how to fill the folder.
VARIABLE = "EFFORTWISE_TEST_CLIENTS"
FOLDER = Path(os.environ[VARIABLE]).resolve() if os.environ.get(VARIABLE) else None


class Client(NamedTuple):
    executable: str
    path: str  # a PATH that leads to it and to its Node


def _client(name):
    if FOLDER is None:
        pytest.skip(f"{name} is absent: set {VARIABLE} to a folder of clients, as .ci/run does")
    executable, node = FOLDER / name / "node_modules" / ".bin" / name, FOLDER / "node22" / "bin"
    for needed in (executable, node / "node"):
        if not needed.exists():
            pytest.skip(f"{name} is absent: there is no {needed}")
    return Client(str(executable), os.pathsep.join([str(executable.parent), str(node), os.defpath]))


@pytest.fixture
def codex():
    return _client("codex")


@pytest.fixture
def pi():
    return _client("pi")
