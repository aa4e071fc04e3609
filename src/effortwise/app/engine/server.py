"""JSON lines in, JSON lines out. Each answer repeats its message's `id`."""

import json
import sys
import threading
from typing import Any

from effortwise.app.engine.boundaries import Boundaries
from effortwise.app.engine.chooser import Chooser, NeedsJudgement
from effortwise.app.engine.judging import Judging
from effortwise.app.engine.quota_watch import QuotaWatch
from effortwise.app.engine.report import report
from effortwise.app.engine.roster import Roster
from effortwise.app.engine.router import Router
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError


class Engine:
    def __init__(self) -> None:
        self.session = session = Session()
        self.roster, self.quota, self.judging = Roster(session), QuotaWatch(session), Judging(session)
        self.boundaries = Boundaries(session, self.quota, self.judging)
        chooser = Chooser(session, self.quota, self.judging)
        self.router = Router(session, self.roster, chooser, self.boundaries.in_force)
        self._shown = ""

    def answer(self, message: Message) -> dict[str, Any]:
        """Whatever goes wrong, the answer leaves the job as it is, and the person hears of it once."""
        answer: dict[str, Any] = {}
        try:
            answer = self._handle(message)
            if message["event"] not in ("spawn", "classify"):  # a spawn waits for its answer
                answer |= self._changed_status()
        except NeedsJudgement as need:
            answer = {"judge": need.request}
        except InputError as error:
            self.session.say_once(f"{error} Jobs run unchanged until this is fixed.")
        except Exception as error:
            self.session.say_once(f'Jobs may run unchanged ({error!r}). Run "effortwise doctor".')
        return {**answer, "id": message["id"], "say": self.session.take_lines()}

    def _handle(self, message: Message) -> dict[str, Any]:
        for start in message.get("starts", ()):
            self.router.started(start)
        if "session" in message:
            self.session.refresh(message["session"])
        if message.get("reading"):
            self.quota.observe(message["reading"])
        match message["event"]:
            case "spawn":
                return self.router.spawn(message)
            case "naming":
                return self.router.naming(message)
            case "step":
                return self.router.first_step(message)
            case "classify":
                return self.judging.handle(message)
            case "boundary":
                return self.boundaries.handle(message)
            case "report":
                return {"text": report(self.session, self.roster, self._states())}
            case "used":
                self.roster.used(message)
            case "cold":
                next_model = self.boundaries.in_force(Pair(message.get("model"))).model
                self.quota.cache_cold({**message, "model": next_model})
            case "news":
                pass
            case _:
                raise InputError('The plugin is from another version of effortwise: run "effortwise init".')
        return {}

    def _states(self) -> list[str]:
        return [state for state in (self.boundaries.status(), self.quota.status()) if state]

    def _changed_status(self) -> dict[str, str]:
        status = " | ".join(filter(None, (*self._states(), self.roster.tally.status())))
        if status == self._shown:
            return {}
        self._shown = status
        return {"status": status}


def main() -> None:
    engine, writing = Engine(), threading.Lock()

    def reply(message: Message) -> None:
        line = json.dumps(engine.answer(message)).encode() + b"\n"
        with writing:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()

    for message in map(json.loads, sys.stdin.buffer):
        if message["event"] == "classify":  # it waits on a network, and the rest of its batch must not
            threading.Thread(target=reply, args=(message,), daemon=True).start()
        else:
            reply(message)
