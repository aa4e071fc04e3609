"""One phase as one turn of a new Codex thread, ended as soon as the meter says so."""

from effortwise.hosts.codex import approvals
from effortwise.hosts.codex.app_server import call, config_in, connected
from effortwise.hosts.driving.child import Child, Json
from effortwise.hosts.driving.phase import Phase, failure
from effortwise.loop.runner import Activity, Meter, Outcome, Request, Task
from effortwise.pricing.rates import Tokens

_LIMITS = ("usageLimitExceeded", "rateLimitExceeded")
_NOT_FOUND = -32601


class Conversation(Phase):
    """The task's pair is in Codex's own names."""

    def __init__(self, task: Task, meter: Meter, activity: Activity) -> None:
        super().__init__(task, meter, activity)
        self._model, self._provider, self._fast = "", "", False
        self._changes: dict[str, list[Json]] = {}  # by item, as an approval names only that
        self._resets_at: float | None = None

    async def talk(self) -> Outcome:
        task = self.task
        async with connected(task.folder, task.variables) as child:
            options = approvals.thread_options(task, await config_in(child, task.folder))
            if task.pair.effort:
                options["config"]["model_reasoning_effort"] = task.pair.effort
            thread = await call(
                child, "thread/start", model=task.pair.model, experimentalRawEvents=True, **options
            )
            self._model, self._provider = thread["model"], thread["modelProvider"]
            self._fast = thread.get("serviceTier") in ("fast", "priority")
            prompt = [{"type": "text", "text": task.prompt}]
            await call(child, "turn/start", threadId=thread["thread"]["id"], input=prompt)
            while (message := await child.receive()).get("method") != "turn/completed":
                if "id" in message:
                    self._answer(message, child)
                else:
                    self._take(message.get("method"), message.get("params") or {})
            await child.part()
        return self._outcome(message["params"]["turn"])

    def _take(self, method: str | None, params: Json) -> None:
        match method, params:
            case "rawResponse/completed", {"usage": dict(usage)}:
                self.count(
                    Request(params["responseId"], self._model, _tokens(usage), self._fast, self._provider)
                )
            case "model/rerouted", _:
                self._model = params["toModel"]
            case "item/started", {"item": item}:
                self._take_call(item)
            case "item/completed", {"item": {"type": "agentMessage", "text": text}}:
                self.reply = text
            case "item/completed", {"item": {"type": "commandExecution" | "fileChange"}}:
                self.ask_again()
            case "account/rateLimits/updated", {"rateLimits": limits}:
                windows = filter(None, (limits.get("primary"), limits.get("secondary")))
                ends = (window["resetsAt"] for window in windows if window["usedPercent"] >= 100)
                self._resets_at = max(filter(None, ends), default=None)

    def _take_call(self, item: Json) -> None:
        match item:
            case {"type": "fileChange", "changes": changes}:
                self._changes[item["id"]] = changes
                self.saw_tool("apply_patch", " ".join(change["path"] for change in changes))
            case {"type": "commandExecution", "command": command}:
                self.saw_tool("shell", approvals.script_of(command))
            case {"type": "webSearch" | "imageView" as name}:
                self.saw_tool(name, item.get("query") or item.get("path") or "")

    def _answer(self, question: Json, child: Child) -> None:
        self.ask_again()
        asked = question["params"]
        if question["method"] == "item/commandExecution/requestApproval":
            is_approved = approvals.approves_command(self.task, asked)
        elif question["method"] == "item/fileChange/requestApproval":
            is_approved = approvals.approves_changes(self.task, self._changes.get(asked["itemId"], []))
        else:
            child.send(id=question["id"], error={"code": _NOT_FOUND, "message": "Nobody is there to answer."})
            return
        child.send(id=question["id"], result={"decision": "accept" if is_approved else "decline"})

    def _outcome(self, turn: Json) -> Outcome:
        if turn["status"] == "completed":
            return Outcome("done", self.reply)
        error = turn.get("error") or {"message": f"the turn was {turn['status']}"}
        kind = error.get("codexErrorInfo")
        if kind in _LIMITS or (isinstance(kind, dict) and {"httpStatusCode": 429} in kind.values()):
            return Outcome("rate-limit", error["message"], resets_at=self._resets_at)
        return failure("codex", error["message"])


def _tokens(usage: Json) -> Tokens:
    """Codex's input includes the cached tokens, and its output the reasoning."""
    read, written = usage["cachedInputTokens"], usage.get("cacheWriteInputTokens", 0)
    return Tokens(max(usage["inputTokens"] - read - written, 0), usage["outputTokens"], written, 0, read)
