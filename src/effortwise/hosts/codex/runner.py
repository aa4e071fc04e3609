"""The loop engine's Runner for Codex."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from effortwise.hosts.codex import app_server, approvals
from effortwise.hosts.codex.conversation import Conversation
from effortwise.hosts.codex.models import efforts_of, model_for
from effortwise.hosts.codex.quota import HOST
from effortwise.hosts.driving.child import Answers, ClientError
from effortwise.loop.runner import Activity, Meter, Outcome, Task
from effortwise.policy.efforts import clamp
from effortwise.policy.vocabulary import EFFORTS, Pair


class CodexRunner:
    HOST = HOST

    def __init__(self, models: Mapping[str, str]) -> None:
        self._models = models
        self._offers = Answers(app_server.offer)

    def model_id(self, model: str | None, folder: Path) -> str | None:
        if model:
            return model_for(model, self._models)
        with suppress(ClientError):  # `refusals` tells of it
            return self._offers.of(folder).default
        return None

    def refusals(self, task: Task) -> list[str]:
        found = approvals.refusals(task)
        try:
            self._offers.of(task.folder)
        except ClientError as error:
            found.append(str(error))
        return found

    async def run(self, task: Task, meter: Meter, activity: Activity) -> Outcome:
        self._offers.adopt(task.folder)
        if refusals := self.refusals(task):
            return Outcome("error", "\n".join(refusals))
        return await Conversation(replace(task, pair=self._pair(task)), meter, activity).run()

    def _pair(self, task: Task) -> Pair:
        model, effort = self.model_id(task.pair.model, task.folder), task.pair.effort
        if model and effort:  # Codex would send a level that the model lacks unchanged
            listed = self._offers.of(task.folder).levels.get(model, ())
            effort = clamp(effort, tuple(level for level in EFFORTS if level in listed) or efforts_of(model))
        return Pair(model, effort)
