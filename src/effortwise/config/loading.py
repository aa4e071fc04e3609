"""The library's way to a Policy."""

import os
import warnings

from effortwise.config.layers import load
from effortwise.policy.types import Policy
from effortwise.support.errors import InputError


def load_policy(folder: str | os.PathLike[str] = ".", *, profile: str | None = None) -> Policy:
    """The policy in force in `folder`, from all of its layers. A broken file raises InputError."""
    if not os.path.isdir(folder):
        raise InputError(
            "not a folder. Give the project's folder, which may hold an effortwise.toml.", folder
        )
    config = load(os.fspath(folder), profile=profile)
    for warning in config.warnings:
        warnings.warn(warning, stacklevel=2)
    return config.policy
