"""The main thread's pair across plan boundaries."""

from typing import Any

from effortwise.app.engine.judging import Judging
from effortwise.app.engine.quota_watch import QuotaWatch
from effortwise.app.engine.session import Session
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.vocabulary import Pair


class Boundaries:
    def __init__(self, session: Session, quota: QuotaWatch, judging: Judging) -> None:
        self._session, self._quota, self._judging = session, quota, judging

    def handle(self, message: Message) -> dict[str, Any]:
        return {}

    def in_force(self, handed_down: Pair) -> Pair:
        return handed_down

    def status(self) -> str:
        return ""
