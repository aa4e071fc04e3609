import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers.quota import store_reading

from effortwise.hosts.claude_code.quota import account_store
from effortwise.quota.account import Account
from effortwise.quota.store import Store

COUNTER = """
import sys
from effortwise.quota import store
store.WAIT_SECONDS = 30
shared = store.Store("host", "folder")
for _ in range(int(sys.argv[1])):
    shared.change(lambda account: (account._replace(unmetered_at=account.unmetered_at + 1), None))
    print(flush=True)
"""


def counter(times):
    return subprocess.Popen([sys.executable, "-c", COUNTER, str(times)], stdout=subprocess.PIPE)


def test_eight_sessions_lose_no_change():
    store = Store("host", "folder")
    store.change(lambda account: (Account(unmetered_at=1), None))
    for process in [counter(50) for _ in range(8)]:
        process.communicate()
    assert store.read().unmetered_at == 401


def test_a_killed_session_leaves_its_changes_and_no_lock():
    with counter(10**9) as process:
        for _ in range(20):
            process.stdout.readline()
        process.kill()
    before = Store("host", "folder").read().unmetered_at
    counter(1).communicate()
    assert 20 <= before == Store("host", "folder").read().unmetered_at - 1


@pytest.mark.parametrize(
    "damage",
    [b"nonsense" * 999, "UPDATE windows SET history = 'x'", "UPDATE windows SET latest = 7"],
    ids=len,
)
def test_a_damaged_file_is_started_afresh(damage):
    store_reading(five_hour=10)
    if isinstance(damage, bytes):
        Path(account_store().path).write_bytes(damage)
    else:
        with closing(sqlite3.connect(account_store().path, isolation_level=None)) as database:
            database.execute(damage)
    store_reading(five_hour=86)
    assert account_store().read().windows["5h"].latest.used == 0.86


def test_state_lives_in_memory_where_it_cannot_be_saved(home):
    (home / ".local").write_text("a file")
    store = account_store()
    store.change(lambda account: (Account(unmetered_at=5), None))
    assert store.read().unmetered_at == 5


def test_accounts_are_apart(monkeypatch, home):
    store_reading(five_hour=86)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert account_store().read() == Account()
