"""One phase's conversation, apart from the host's own protocol."""

from abc import ABC, abstractmethod
from dataclasses import replace

from effortwise.hosts.driving.child import ClientError
from effortwise.loop.runner import Activity, Meter, Outcome, Request, Task
from effortwise.support.text import printable


class _StoppedError(Exception):
    """Leaves the client's `async with`, which ends it at once."""


class Phase(ABC):
    def __init__(self, task: Task, meter: Meter, activity: Activity) -> None:
        self.task, self._meter, self._activity = task, meter, activity
        self.reply = ""
        self._latest: Request | None = None
        self._tool_calls: list[str] = []

    @abstractmethod
    async def talk(self) -> Outcome: ...

    async def run(self) -> Outcome:
        try:
            outcome = await self.talk()
        except _StoppedError:
            outcome = Outcome("stopped", self.reply)
        except ClientError as error:
            outcome = Outcome("error", str(error))
        return replace(outcome, tool_calls=tuple(self._tool_calls))

    def count(self, request: Request) -> None:
        """Does not return if the meter says to stop."""
        self._latest = request
        if not self._meter(request):
            raise _StoppedError

    def ask_again(self) -> None:
        """A parallel stage may have spent the rest since the meter last answered."""
        if self._latest:
            self.count(self._latest)

    def saw_tool(self, name: str, subject: object) -> None:
        self._tool_calls.append(line := printable(f"{name} {subject}", 300))
        self._activity(line)


def failure(client: str, said: str) -> Outcome:
    advice = f"Run this again to resume; if it fails the same way, check the login and model in `{client}`."
    return Outcome("error", f"{client} said: {printable(said, 600).rstrip('.')}. {advice}")
