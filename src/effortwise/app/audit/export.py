"""One person's history as daily sums that are safe to share."""

import csv
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from hashlib import blake2b
from unicodedata import normalize

from effortwise.app import decision_log
from effortwise.app.audit.export_format import HEADER, SUMS, VERSION, escaped, header_line
from effortwise.app.audit.history import History, holds_own_logs
from effortwise.app.audit.past_jobs import logged_entry
from effortwise.app.audit.policy_hash import policy_hash
from effortwise.app.audit.priced import Priced, priced
from effortwise.app.audit.views import MAIN, UNKNOWN, agent_of, totals, work_class_of
from effortwise.app.audit.whole_days import WholeDays
from effortwise.config.layers import Config, user_file
from effortwise.hosts.claude_code.agent_files import BUILT_IN_AGENTS
from effortwise.policy.vocabulary import family
from effortwise.pricing.listings import Listings
from effortwise.pricing.model_ids import plain_claude, without_options
from effortwise.pricing.prices import Prices
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically
from effortwise.support.folders import data_folder

CUSTOM = "custom"
LONGEST_NAME = 100


def chosen_name(given: str | None, config: Config) -> str:
    name = normalize("NFC", " ".join((config.values.get("person", "") if given is None else given).split()))
    if not name:
        raise InputError(
            f'An export needs the name that your team will see. Give --person NAME, or put person = "NAME" '
            f"at the top of {user_file()}"
        )
    if len(name) > LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
        raise InputError(f"The person's name must be plain text of at most {LONGEST_NAME} characters.")
    return name


def check_target(path: str) -> None:
    is_empty = os.path.isfile(path) and not os.path.getsize(path)
    if not path or (os.path.exists(path) and not is_empty and header_line(path) != 0):
        raise InputError(f'--export will not replace "{path}", which is no export. Name a new file.')


def export_table(history: History, config: Config, person: str, days: WholeDays, paths: Sequence[str]) -> str:
    """`history` is whole and in UTC, so that a spawn falls on the same day whatever the range."""
    rows = priced(history.spends, history.threads, Prices(config.prices))
    groups, firsts = defaultdict[tuple[str, ...], list[Priced]](list), dict[int, Priced]()
    for row in sorted(rows, key=lambda row: (row.spend.advisor, row.spend.started)):
        if row.thread.kind != MAIN:
            firsts.setdefault(row.thread.id, row)
        if days.hold(row.spend.day):
            groups[_key(row)].append(row)
    is_own = holds_own_logs(paths)
    source = _source_id(history, is_own)
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    origin = (VERSION, escaped(person), source, now, policy_hash(config.policy))
    log, sheet = decision_log.by_id(), io.StringIO()
    sheet.write(HEADER + "\n")
    writer = csv.writer(sheet, lineterminator="\n")
    for key, group in sorted(groups.items()):
        entries = [logged_entry(row.thread, log) for row in group if firsts.get(row.thread.id) is row]
        routed = sum(any(entry["applied"].values()) for entry in entries if entry)
        is_known = is_own or all(entries)  # another machine's decisions are in that machine's log
        sums = totals(group, None) | {"spawns": len(entries), "routed_spawns": routed if is_known else None}
        sums["usd"] = None if sums["usd"] is None else f"{sums['usd']:.6f}"
        share = f"{routed / len(entries):.4f}" if entries and is_known else None
        writer.writerow((*origin, *key, *(sums[name] for name in SUMS), share))
    return sheet.getvalue()


def _key(row: Priced) -> tuple[str, ...]:
    thread, spend, _ = row
    agent = agent_of(thread) if not thread.agent or thread.agent in BUILT_IN_AGENTS else CUSTOM
    effort = spend.effort if re.fullmatch("[a-z]{1,12}", spend.effort or "") else None
    return spend.day, thread.host, agent, work_class_of(thread), _model(spend.model), effort or UNKNOWN


@cache
def _model(model: str) -> str:
    """Only a public name goes out: an id can be a file's path, or name an account, a deployment or a fine-tune."""
    if (
        not model
        or model == UNKNOWN
        or (model.startswith("claude-") and plain_claude(without_options(model)))
    ):
        return model or UNKNOWN
    listing = None if family(model) else Listings().find(model.lower(), "")
    return listing.id if listing else family(model) or CUSTOM


def _source_id(history: History, is_own: bool) -> str:
    """Random, so it tells nothing but that two exports share a history: this machine's, or a session."""
    path = os.path.join(data_folder(), "sources.json")
    saved = json.loads(read_text(path, 256 << 20) or '{"format": 1, "sources": {}}')
    marks = {
        blake2b(thread.session.encode(), digest_size=8).hexdigest() for thread in history.threads.values()
    }
    marks |= {"own"} if is_own else set()
    sharing = [name for name, known in saved["sources"].items() if not marks.isdisjoint(known)]
    source = sharing[0] if sharing else f"s{os.urandom(6).hex()}"
    saved["sources"][source] = sorted(marks.union(saved["sources"].get(source, ())))
    write_atomically(path, json.dumps(saved))
    return source
