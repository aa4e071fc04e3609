"""Checks values against the schema, and spells them in one way."""

from collections.abc import Callable
from typing import Any

from effortwise.config.schema import Key
from effortwise.policy.vocabulary import MODELS, family
from effortwise.support.errors import suggestion
from effortwise.support.text import printable

Trail = tuple[str | int, ...]  # the keys and list positions that lead to a value

MAX_WORD = 300
MAX_DOLLARS = 1_000_000_000
MAX_MILLISECONDS = 30_000
_HOSTS_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
_ID_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-_.:/@[]")


class Mistake(Exception):
    """A wrong value. The reader that knows the file's format turns the trail into a line number."""

    def __init__(self, trail: Trail, cause: str) -> None:
        super().__init__(f"{dotted(trail)}: {cause}" if trail else cause)
        self.trail = trail


def dotted(trail: Trail) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{printable(part, 60)}" for part in trail)
    return "".join(parts).removeprefix(".")


def check(value: object, key: Key, trail: Trail = ()) -> Any:
    """`value` in its one spelling, or a Mistake."""
    return _CHECKS[key.type](value, key, trail)


def _shown(value: object) -> str:
    if isinstance(value, str):
        return f'"{printable(value, 60)}"'
    kinds = {bool: str(value is True).lower(), dict: "a table", list: "a list", int: "a number"}
    return kinds.get(int if isinstance(value, float) else type(value), "this value")


def _choice(value: object, key: Key, trail: Trail) -> str:
    word = value.strip().lower() if isinstance(value, str) else ""
    word = key.aliases.get(word, word)
    if word in key.refused:
        raise Mistake(trail, f"cannot be set: {key.refused[word]}")
    if word not in key.choices:
        raise Mistake(trail, f"{_shown(value)} is not known. {suggestion(word, key.choices)}")
    return word


def _model(value: object, key: Key, trail: Trail) -> str:
    word = value.strip().lower() if isinstance(value, str) else ""
    one_family = family(word) and sum(model in word for model in MODELS) == 1
    is_id = "claude" in word and one_family and len(word) <= MAX_WORD and _ID_CHARACTERS.issuperset(word)
    return word if is_id or word.removesuffix("[1m]") in MODELS else _choice(value, key, trail)


def _flag(value: object, key: Key, trail: Trail) -> bool:
    word = value.strip().lower() if isinstance(value, str) else value
    if isinstance(word, bool):
        return word
    if word not in ("true", "false"):
        raise Mistake(trail, f"expected true or false, not {_shown(value)}.")
    return word == "true"


def _dollars(value: object, key: Key, trail: Trail) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        advice = "Write it like 2.50, with no quotes or $."
        raise Mistake(trail, f"expected a number, not {_shown(value)}. {advice}")
    if not 0 <= value <= MAX_DOLLARS or (value == 0 and key.type == "limit"):
        lowest = "above 0" if key.type == "limit" else "from 0"
        raise Mistake(trail, f"expected a number {lowest}, up to {MAX_DOLLARS:,}. {key.help}")
    return float(value)


def _text(value: object, key: Key, trail: Trail) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Mistake(trail, f"expected text in quotes, not {_shown(value)}. {key.help}")
    if len(value) > MAX_WORD:
        raise Mistake(trail, f"longer than the limit of {MAX_WORD} characters.")
    return value.strip()


def _id(value: object, key: Key, trail: Trail) -> str:
    name = _text(value, key, trail)
    if not _ID_CHARACTERS.issuperset(name.lower()):
        raise Mistake(
            trail, f"{_shown(name)} is no model's id. Write it as the provider does, with no spaces."
        )
    return name


def _list(value: object, key: Key, trail: Trail) -> list[Any]:
    assert key.each
    if not isinstance(value, list):
        example = f'["{key.each.choices[0]}"]' if key.each.choices else f"[[{dotted(trail)}]]"
        raise Mistake(trail, f"expected a list, not {_shown(value)}. Write it like {example}.")
    return [check(item, key.each, (*trail, position)) for position, item in enumerate(value)]


def _chain(value: object, key: Key, trail: Trail) -> list[Any]:
    items = _list(value, key, trail)
    for position, item in enumerate(items):
        if item in items[:position]:
            raise Mistake((*trail, position), f'"{item}" is given twice. Remove one.')
    return items


def _milliseconds(value: object, key: Key, trail: Trail) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= MAX_MILLISECONDS:
        raise Mistake(trail, f"expected whole milliseconds from 1 to {MAX_MILLISECONDS}, with no quotes.")
    return value


def _url(value: object, key: Key, trail: Trail) -> str:
    """The value is never shown, as it may hold a secret."""
    from effortwise.support.addresses import is_private_channel

    url = _text(value, key, trail)
    if not is_private_channel(url):
        raise Mistake(trail, "expected an https:// address with no password, or http:// on this machine.")
    return url


def _variable(value: object, key: Key, trail: Trail) -> str:
    """The value is never shown, as it may be the key itself."""
    name = _text(value, key, trail)
    if not (name.isascii() and name.isidentifier() and name.isupper()):
        raise Mistake(
            trail, "expected a variable's name in capitals, such as MY_KEY. Never write the key here."
        )
    if name in _HOSTS_KEYS:
        raise Mistake(
            trail, f"{name} is your coding agent's key, which is never read. Name another variable."
        )
    return name


def _entries(value: object, key: Key, trail: Trail) -> dict[str, object]:
    if not isinstance(value, dict):
        keys = f" Its keys are: {', '.join(key.fields)}." if key.fields else f" {key.help}"
        raise Mistake(trail, f"expected a table, not {_shown(value)}.{keys}")
    return value


def _table(value: object, key: Key, trail: Trail) -> dict[str, Any]:
    checked = {}
    for written, item in _entries(value, key, trail).items():
        name, here = written.strip().lower(), (*trail, written)
        name = key.aliases.get(name, name)
        if name not in key.fields:
            dotted_name = key.alone and isinstance(item, dict)  # [prices.gpt-5.5] is a table in a table
            advice = "Put a name with a dot in quotes." if dotted_name else suggestion(name, key.fields)
            raise Mistake(here, f"unknown key. {advice}")
        if name in checked:
            raise Mistake(here, "given twice. Remove one.")
        checked[name] = check(item, key.fields[name], here)
    if key.alone in checked and len(checked) > 1:
        raise Mistake(trail, f"{key.alone} stands alone. Remove it, or the other keys.")
    for group in key.needs:
        if checked.keys().isdisjoint(group):
            raise Mistake(trail, f"incomplete. Add {' or '.join(group)}.")
    return checked


def _map(value: object, key: Key, trail: Trail) -> dict[str, Any]:
    assert key.names and key.each
    checked = {}
    for written, item in _entries(value, key, trail).items():
        here = (*trail, written)
        name = check(written, key.names, here)
        if name in checked:
            raise Mistake(here, f'"{name}" is given twice. Remove one.')
        checked[name] = check(item, key.each, here)
    return checked


_CHECKS: dict[str, Callable[[object, Key, Trail], Any]] = {
    "choice": _choice,
    "model": _model,
    "flag": _flag,
    "text": _text,
    "id": _id,
    "limit": _dollars,
    "rate": _dollars,
    "list": _list,
    "chain": _chain,
    "milliseconds": _milliseconds,
    "url": _url,
    "variable": _variable,
    "table": _table,
    "map": _map,
}
