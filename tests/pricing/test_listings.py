import os
import subprocess
import sys
from pathlib import Path

import pytest

from effortwise.pricing import listings, published
from effortwise.pricing.prices import Prices
from effortwise.support.folders import cache_folder


def look_up():
    prices = Prices()
    return [prices.rates(model, "2026-03-01") for model in ("claude-opus-4-6", "gpt-5.5", "unheard-of")]


def test_neither_a_cold_nor_a_warm_lookup_imports_anything_heavy():
    script = (
        "import sys; from effortwise.pricing.prices import Prices\n"
        "assert Prices().rates('opus', '2027-01-01') and not Prices().rates('unheard-of', '2027-01-01')\n"
        "print(*sys.modules)"
    )
    cold, warm = (
        set(subprocess.check_output([sys.executable, "-c", script], text=True).split()) for _ in "ab"
    )
    assert cold.isdisjoint({"genai_prices", "pydantic", "httpx", "httpx2", "importlib.metadata"})
    assert published.__name__ in cold - warm


def test_the_cache_gives_the_same_rates_and_misses(monkeypatch):
    cold = look_up()
    monkeypatch.delattr(published, "find")
    assert look_up() == cold


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved[:-20],
        lambda saved: saved.replace(b"5e-06", b"6e-06"),
        lambda saved: b"\xff" + saved,
        lambda saved: b"[]",
        lambda saved: b"{}",
        lambda saved: b"[" * 100_000,
    ],
)
def test_a_damaged_cache_is_rebuilt(damage):
    right, path = look_up(), Path(cache_folder(), "prices.json")
    saved = path.read_bytes()
    path.write_bytes(damage(saved))
    assert (look_up(), path.read_bytes()) == (right, saved)


def test_another_price_list_empties_the_cache(monkeypatch):
    look_up()
    monkeypatch.setattr(listings, "stamp", lambda path: (1, 2, 3))
    monkeypatch.setattr(published, "find", lambda *_: None)
    assert look_up() == [None, None, None]


def test_prices_work_where_no_cache_can_be_written(tmp_path, monkeypatch):
    right = look_up()
    (tmp_path / "a-file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path / "a-file"))
    assert look_up() == right
