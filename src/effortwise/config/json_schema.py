"""The keys of a policy file as a JSON Schema. It knows the lower-case spellings, which editors offer."""

from typing import Any

from effortwise.config.checking import MAX_DOLLARS, MAX_MILLISECONDS, MAX_WORD
from effortwise.config.schema import FILE, Key
from effortwise.policy.vocabulary import MODELS

Json = dict[str, Any]

_FAMILY = f"({'|'.join(MODELS)})"
_MODEL_ID = rf"^{_FAMILY}\[1m\]$|claude.*{_FAMILY}"
_TEXT = {"type": "string", "minLength": 1, "maxLength": MAX_WORD}
_PLAIN: dict[str, Json] = {
    "flag": {"type": "boolean"},
    "text": _TEXT,
    "id": {**_TEXT, "pattern": r"^\S+$"},
    "url": {**_TEXT, "pattern": "^https?://"},
    "variable": {**_TEXT, "pattern": "^[A-Z_][A-Z0-9_]*$"},
    "limit": {"type": "number", "exclusiveMinimum": 0, "maximum": MAX_DOLLARS},
    "rate": {"type": "number", "minimum": 0, "maximum": MAX_DOLLARS},
    "milliseconds": {"type": "integer", "minimum": 1, "maximum": MAX_MILLISECONDS},
}


def json_schema() -> Json:
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "effortwise.toml", **_schema(FILE)}


def _schema(key: Key) -> Json:
    note = " Not read from a project's file." if key.project == "no" else ""
    return {"description": key.help + note, **_shape(key)}


def _shape(key: Key) -> Json:
    match key.type:
        case "choice":
            return {"enum": [*key.choices, *key.aliases]}
        case "model":
            return {"anyOf": [{"enum": list(key.choices)}, {**_TEXT, "pattern": _MODEL_ID}]}
        case "list" | "chain":
            assert key.each
            return {"type": "array", "items": _schema(key.each), "uniqueItems": key.type == "chain"}
        case "map":
            assert key.names and key.each
            names, each = key.names, _schema(key.each)
            if names.choices:  # as properties, so that an editor offers them
                return _closed(dict.fromkeys((*names.choices, *names.aliases), each))
            return {"type": "object", "propertyNames": _schema(names), "additionalProperties": each}
        case "table":
            return _table(key)
    return _PLAIN[key.type]


def _table(key: Key) -> Json:
    fields = {name: _schema(field) for name, field in key.fields.items()}
    table = _closed(fields | {alias: fields[name] for alias, name in key.aliases.items()})
    if key.needs:
        table["allOf"] = [{"anyOf": [{"required": [name]} for name in group]} for group in key.needs]
    if key.alone:
        table["dependencies"] = {key.alone: {"maxProperties": 1}}
    return table


def _closed(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "additionalProperties": False}
