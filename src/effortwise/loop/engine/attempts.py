"""The record of attempts that `frontier` reads. It holds no prompt, goal or path."""

import csv
import io
import os

from effortwise.loop.engine.agent import Agent
from effortwise.loop.engine.pairs import pair_of
from effortwise.loop.engine.progress import digest
from effortwise.loop.engine.types import Notice
from effortwise.support.files import append_line
from effortwise.support.folders import data_folder

HEADER = "task,repo,model,effort,trial,solved,cost_usd,fresh"


def record_attempt(agent: Agent, *, solved: bool, usd: float) -> None:
    session, loop, scope = agent.session, agent.loop, agent.scope
    pair = pair_of(loop, "act", session.options, agent.notes.rung)
    model = session.runner.model_id(pair.model, scope.folder) or pair.model or "default"
    folder = scope.program.folder.resolve()
    repository = next((home for home in (folder, *folder.parents) if (home / ".git").exists()), folder)
    is_fresh = session.options.fresh or agent.notes.tries == 0
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(
        (
            digest(folder, loop.goal, loop.checks, scope.item)[:12],
            digest(repository)[:12],
            model.lstrip("=+-@"),  # a spreadsheet would take these for a formula
            pair.effort or "default",
            os.urandom(4).hex(),
            int(solved),
            f"{usd:.6f}",
            int(is_fresh),
        )
    )
    path = os.path.join(data_folder(), "attempts.csv")
    try:
        has_header = os.path.exists(path) and os.path.getsize(path)
        append_line(path, row.getvalue() if has_header else f"{HEADER}\n{row.getvalue()}")
    except OSError as error:
        session.tell(Notice(f"This attempt was not recorded in {path}: {error.strerror}."))
