"""The loop engine's Runner for pi."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from effortwise.hosts.driving import grants
from effortwise.hosts.driving.child import Answers, ClientError
from effortwise.hosts.pi import client
from effortwise.hosts.pi.conversation import Conversation
from effortwise.hosts.pi.logs import HOST
from effortwise.loop.runner import Activity, Meter, Outcome, Task


class PiRunner:
    HOST = HOST

    def __init__(self, models: Mapping[str, str]) -> None:
        self._models = models
        self._catalogues = Answers(client.catalogue)

    def model_id(self, model: str | None, folder: Path) -> str | None:
        with suppress(ClientError):  # `refusals` tells of it
            return self._catalogues.of(folder).find(model, self._models).id
        return None

    def refusals(self, task: Task) -> list[str]:
        found = grants.autonomy_refusals(task, "pi")
        if (box := task.sandbox) and (box.no_network or box.egress or box.caps or box.unreachable):
            found.append(
                f"line {box.line}: pi has no sandbox. Run the loop in a container and remove the block, "
                "or use another host."
            )
        try:
            self._catalogues.of(task.folder).find(task.pair.model, self._models)
        except ClientError as error:
            found.append(str(error))
        return found

    async def run(self, task: Task, meter: Meter, activity: Activity) -> Outcome:
        self._catalogues.adopt(task.folder)
        if refusals := self.refusals(task):
            return Outcome("error", "\n".join(refusals))
        model = self._catalogues.of(task.folder).find(task.pair.model, self._models)
        return await Conversation(task, meter, activity, model).run()
