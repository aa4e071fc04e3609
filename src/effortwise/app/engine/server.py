"""JSON lines in, JSON lines out. Each answer repeats its message's `id`."""

import json
import sys
from typing import Any

from effortwise.app.engine.report import report
from effortwise.app.engine.roster import Roster
from effortwise.app.engine.router import Router
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.support.errors import InputError


class Engine:
    def __init__(self) -> None:
        self.session = Session()
        self.roster = Roster(self.session)
        self.router = Router(self.session, self.roster)

    def answer(self, message: Message) -> dict[str, Any]:
        """Whatever goes wrong, the answer leaves the job as it is, and the person hears of it once."""
        answer: dict[str, Any] = {}
        try:
            answer = self._handle(message)
        except InputError as error:
            self.session.say_once(f"{error} Jobs run unchanged until this is fixed.")
        except Exception as error:
            self.session.say_once(f'Jobs may run unchanged ({error!r}). Run "effortwise doctor".')
        return {**answer, "id": message["id"], "say": self.session.take_lines()}

    def _handle(self, message: Message) -> dict[str, Any]:
        if "session" in message:
            self.session.refresh(message["session"])
        match message["event"]:
            case "naming":
                return self.router.naming(message)
            case "used":
                self.roster.used(message)
                return {}
            case "spawn":
                return self.router.spawn(message)
            case "started":
                return self.router.started(message)
            case "step":
                return self.router.first_step(message)
            case "report":
                return {"text": report(self.session, self.roster)}
        raise InputError('The plugin is from another version of effortwise: run "effortwise init".')


def main() -> None:
    engine = Engine()
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(json.dumps(engine.answer(json.loads(line))).encode() + b"\n")
        sys.stdout.buffer.flush()
