"""Published listings, remembered in a cache file so that most runs never open the price list."""

import json
import os
import zlib
from contextlib import suppress
from importlib.machinery import PathFinder
from typing import Any

from effortwise import __version__
from effortwise.pricing.rates import Listing, Period, Rates, Tier
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, stamp, write_atomically
from effortwise.support.folders import cache_folder

FORMAT = 1
MAX_SAVED = 200  # past this many models, each run looks the rest up again


def data_file() -> str:
    """The price list of the installed genai-prices, found without importing it."""
    package = PathFinder.find_spec("genai_prices")
    if package is None or package.origin is None:
        raise InputError("genai-prices is not installed. Reinstall effortwise to get it.")
    return os.path.join(os.path.dirname(package.origin), "data.py")


class Listings:
    def __init__(self) -> None:
        self._data_file = data_file()
        self._path = os.path.join(cache_folder(), "prices.json")
        self._edition = f"{FORMAT} {__version__} {stamp(self._data_file)}"
        self._known = self._read()

    def find(self, model: str, provider: str) -> Listing | None:
        key = f"{provider} {model}"
        if key not in self._known:
            from effortwise.pricing import published

            self._known[key] = published.find(self._data_file, model, provider)
            if len(self._known) <= MAX_SAVED:
                self._save()
        return self._known[key]

    def _seal(self, listings: object) -> str:
        """Differs for another price list, and for a file with so much as a digit changed."""
        return f"{self._edition} {zlib.crc32(json.dumps(listings).encode())}"

    def _read(self) -> dict[str, Listing | None]:
        with suppress(InputError, ValueError, TypeError, KeyError, RecursionError):
            saved = json.loads(read_text(self._path) or "")
            if saved["seal"] == self._seal(saved["listings"]):
                return {key: listing and _listing(*listing) for key, listing in saved["listings"].items()}
        return {}

    def _save(self) -> None:
        with suppress(InputError):  # a read-only or full disk only costs the next run some time
            text = json.dumps({"seal": self._seal(self._known), "listings": self._known})
            write_atomically(self._path, text, 0o600)


def _listing(name: str, periods: list[Any]) -> Listing:
    return Listing(name, tuple(Period(day, _rates(usual), _rates(fast)) for day, usual, fast in periods))


def _rates(saved: list[Any] | None) -> Rates | None:
    return Rates(tuple(Tier(*tier) for tier in saved[0])) if saved else None
