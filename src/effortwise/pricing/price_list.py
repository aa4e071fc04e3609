"""Opens the price list that genai-prices ships, without importing the package.

Importing it takes 0.3 s, and as long again until its 2 MB `data` module has been compiled. That module is
generated, and only nests constructor calls, so one provider's part is evaluated with plain records in their
place. A release that lays it out in another way is imported after all: slower, and no less right.
"""

import datetime
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

_PROVIDER = b"\n    Provider(\n        id='"
_MODELS = b"\n        models=["
_EXTRACTORS = b"\n        extractors=["
_END = b"\n    ),"
_OTHER_LAYOUT = (OSError, SyntaxError, LookupError, NameError, TypeError, ValueError, AttributeError)


@cache
def providers(data_file: str) -> dict[str, Any]:
    """By id, with the clauses that match their names and their models' names."""
    with suppress(*_OTHER_LAYOUT):
        return {
            name: _evaluate(b"Provider(id='%s)" % source.partition(_EXTRACTORS)[0].partition(_MODELS)[0])
            for name, source in _sources(data_file).items()
        }
    return _imported()


@cache
def models(data_file: str, provider: str) -> Any:
    with suppress(*_OTHER_LAYOUT):
        source = _sources(data_file)[provider]
        return _evaluate(b"Provider(%s)" % source[source.index(_MODELS) : source.index(_END)]).models
    return _imported()[provider].models


@cache
def _sources(data_file: str) -> dict[str, bytes]:
    with open(data_file, "rb") as file:
        parts = file.read().split(_PROVIDER)[1:]
    if not parts:
        raise LookupError(data_file)
    return {part[: part.index(b"'")].decode(): part for part in parts}


def _evaluate(source: bytes) -> Any:
    code = compile(source, "<genai-prices>", "eval")
    records = {name: SimpleNamespace for name in code.co_names if name[0].isupper()}
    return eval(code, {**records, "Decimal": float, "datetime": datetime})


def _imported() -> dict[str, Any]:
    from genai_prices import data

    return {provider.id: provider for provider in data.providers}
