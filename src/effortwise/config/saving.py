"""Changes a person's policy file, and leaves the rest of it as they wrote it."""

import os
import re
from codecs import BOM_UTF8
from itertools import count
from typing import Any

from effortwise.config import toml_file
from effortwise.config.layers import load, profile_named
from effortwise.config.locations import MAX_FILE_BYTES, MOAI_WORKFLOW, system_file, user_file
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically

STARTER = """\
# The effortwise policy. `effortwise profile` shows what it resolves to.

profile = "{profile}"  # high, medium or low

# never = ["haiku"]                              # automatic choices take the next model up
# ceiling = {{ model = "opus", effort = "high" }}  # the most that any subagent gets

# [agents]                                       # names, or globs
# Explore = {{ model = "haiku" }}
"""


def profile_file(cwd: str) -> str:
    """The file that sets the profile; if none does, the project's file or else the user's."""
    config = load(cwd)
    writable = [path for path in config.files if path != system_file() and not path.endswith(MOAI_WORKFLOW)]
    origin = config.origins.get("profile")
    return origin if origin in writable else writable[-1] if writable else user_file()


def save_profile(path: str | os.PathLike[str], profile: str) -> None:
    path, profile = os.fspath(path), profile_named(profile)
    text = read_text(path, MAX_FILE_BYTES)
    if path.endswith(".yaml"):
        from effortwise.config.moai_edit import with_profile

        edited = with_profile(text or "", path, profile)
    else:
        edited = _with_profile(text, path, profile) if text else STARTER.format(profile=profile)
    if edited != text:
        write_atomically(path, _byte_order_mark(path) + edited if text else edited)


def save_chain(names: list[str]) -> None:
    """Sets the classifiers in the user's file."""
    import tomlkit

    path = user_file()
    text = read_text(path, MAX_FILE_BYTES) or ""
    values = toml_file.parse(text, path)
    if table := _key_as_written(values, "classifier"):
        document: Any = tomlkit.parse(text)
        document[table][_key_as_written(values[table], "chain") or "chain"] = names
        edited = document.as_string()
    else:
        edited = _with_table(text, "classifier", {"chain": names})
    _save_edit(path, text, edited)


def glm_is_set_up() -> bool:
    """Whether the user's or the system's file has a `[glm]` table."""
    texts = {path: read_text(path, MAX_FILE_BYTES) or "" for path in (system_file(), user_file())}
    return any("glm" in toml_file.read(text, path) for path, text in texts.items())


def save_glm(settings: dict[str, object]) -> None:
    """Adds the `[glm]` table to a user's file that has none."""
    text = read_text(user_file(), MAX_FILE_BYTES) or ""
    _save_edit(user_file(), text, _with_table(text, "glm", settings))


def _with_table(text: str, name: str, values: dict[str, object]) -> str:
    import tomlkit

    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return f"{text}{gap}{tomlkit.dumps({name: values})}"


def _save_edit(path: str, text: str, edited: str) -> None:
    if "\r\n" in text:
        edited = re.sub(r"\r?\n", "\r\n", edited)
    toml_file.read(edited, path)  # a file that would not load is never written
    write_atomically(path, _byte_order_mark(path) + edited if text else edited)


def reset(path: str | os.PathLike[str]) -> str | None:
    """Puts the defaults back in one of our files. Returns the backup, or None if there was no file."""
    path = os.fspath(path)
    if path.endswith(".yaml"):
        raise InputError("this file holds MoAI's other settings too. Edit it by hand.", path)
    backup = None
    if os.path.exists(path):
        names = (f"{path}.bak{number if number > 1 else ''}" for number in count(1))
        backup = next(name for name in names if not os.path.lexists(name))
        _copy(path, backup)
    write_atomically(path, STARTER.format(profile="medium"))
    return backup


def _copy(path: str, backup: str) -> None:
    import shutil

    try:
        shutil.copy2(path, backup)  # as bytes: a file that cannot be read as text is a reason to reset
    except OSError as error:
        raise InputError(f"cannot be backed up, so it is unchanged: {error.strerror}.", path) from error


def _byte_order_mark(path: str) -> str:
    with open(path, "rb") as file:
        return "\ufeff" if file.read(3) == BOM_UTF8 else ""


def _key_as_written(table: dict[str, Any], name: str) -> str | None:
    return next((key for key in table if key.strip().lower() == name), None)


def _with_profile(text: str, path: str, profile: str) -> str:
    import tomlkit

    key = _key_as_written(toml_file.parse(text, path), "profile")
    if key is not None:
        document = tomlkit.parse(text)
        document[key] = profile
        return document.as_string()
    # tomlkit would add the key between the first table and the comment that describes it.
    title = re.match(r"(?:[ \t]*#.*\n)++[ \t]*\r?\n", text)
    start, newline = title.end() if title else 0, "\r\n" if "\r\n" in text else "\n"
    return f'{text[:start]}profile = "{profile}"{newline}{text[start:]}'
