"""Where effortwise keeps its files: the XDG folders, on every platform.

Paths are strings, as the fallback hook starts on every spawn and cannot afford to import pathlib.
"""

import os


def xdg(variable: str, *default: str) -> str:
    """An XDG base folder. The specification says to ignore a relative one."""
    folder = os.environ.get(variable, "")
    return folder if os.path.isabs(folder) else os.path.join(os.path.expanduser("~"), *default)


def config_folder() -> str:
    return os.path.join(xdg("XDG_CONFIG_HOME", ".config"), "effortwise")


def state_folder() -> str:
    return os.path.join(xdg("XDG_STATE_HOME", ".local", "state"), "effortwise")


def cache_folder() -> str:
    return os.path.join(xdg("XDG_CACHE_HOME", ".cache"), "effortwise")


def data_folder() -> str:
    return os.path.join(xdg("XDG_DATA_HOME", ".local", "share"), "effortwise")
