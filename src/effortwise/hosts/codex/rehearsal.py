"""The real Codex against a scripted Responses API on loopback, with a scratch home and a made-up key.

Scripts are those of Claude Code's rehearsal: a marker chooses a conversation, which has a step per reply.

    with ResponsesApi() as api, Sandbox(api, client) as sandbox:
        api.script["main"] = [spawn("scout"), once_started(api, "scout")]
        sandbox.run(marked("Fix the parser.", "main"), "-m", "gpt-6.2-sol")
    assert api.pairs("scout") == ["gpt-6.2-sol/low"]
"""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from effortwise.hosts.claude_code.rehearsal import api as messages_api
from effortwise.hosts.claude_code.rehearsal.request import MARKER, Json, Request, Usage, marked
from effortwise.hosts.claude_code.rehearsal.sandbox import Scratch
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Step
from effortwise.hosts.claude_code.rehearsal.wire import new_id
from effortwise.hosts.codex import listing
from effortwise.hosts.codex.client import scratch_environment

__all__ = ["Call", "Reply", "ResponsesApi", "Sandbox", "Usage", "marked", "once_started", "spawn"]

_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
chatgpt_base_url = "{url}/"

[analytics]
enabled = false

[features]
plugins = false
apps = false
remote_plugin = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


class ResponsesRequest(Request):
    @property
    def effort(self) -> str | None:
        """The level in force: the latest update among the items beats the request's own."""
        holders = [*reversed(self.body["input"]), self.body]
        return next(filter(None, ((one.get("reasoning") or {}).get("effort") for one in holders)), None)

    @property
    def tools(self) -> dict[str, Json]:
        offered = (tool for one in (self.body, *self.body["input"]) for tool in one.get("tools") or [])
        return {tool.get("name") or tool["type"]: tool for tool in offered}

    @property
    def texts(self) -> list[str]:
        return [_text(item["content"]) for item in self.body["input"] if _is_said_to_it(item)]

    @property
    def tool_results(self) -> list[str]:
        return [_text(item["output"]) for item in self.body["input"] if "output" in item]

    @property
    def retype(self) -> None:
        return None

    @cached_property
    def _position(self) -> tuple[str | None, int]:
        replies, in_reply = 0, False
        for item in reversed(self.body["input"]):
            if _is_said_to_it(item) and (markers := MARKER.findall(_text(item["content"]))):
                return markers[-1], replies
            is_own = item.get("role") == "assistant" or item.get("type", "").endswith("_call")
            replies, in_reply = replies + (is_own and not in_reply), is_own
        return None, replies


def _is_said_to_it(item: Json) -> bool:
    return "content" in item and item.get("role") != "assistant"


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or part.get("encrypted_content") or "" for part in content)


class ResponsesApi(messages_api.ScriptedApi):
    """A `Call` names its tool as "namespace.name". An input of {"input": text} is a free-form call."""

    def _handler(self) -> type[messages_api.Handler]:
        return _Handler


class _Handler(messages_api.Handler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not self.path.endswith("/responses"):
            self.respond(404, "{}")
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request, api = ResponsesRequest(json.loads(body), headers, time.perf_counter()), self.server.api
        reply = api.answer(request)
        headers = {**api.headers, **reply.headers}
        if reply.status >= 400:
            kind = "usage_limit_reached" if reply.status == 429 else "invalid_request_error"
            self.respond(reply.status, json.dumps({"error": {"type": kind, "message": reply.text}}), headers)
            return
        request.usage, request.message_id = reply.usage or api.usage, new_id("resp")
        stream = _event_stream(reply, request.message_id, request.usage)
        self.respond(200, stream, headers | {"content-type": "text/event-stream"})


def _event_stream(reply: Reply, response_id: str, usage: Usage) -> str:
    content = [{"type": "output_text", "text": reply.text}]
    said = [{"type": "message", "role": "assistant", "id": new_id("msg"), "content": content}]
    items = [*(said if reply.text else []), *map(_call_item, reply.calls)]
    counts = {
        "input_tokens": usage.input + usage.cache_read,
        "input_tokens_details": {"cached_tokens": usage.cache_read},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.input + usage.cache_read + usage.output,
    }
    events: list[Json] = [
        {"type": "response.created", "response": {"id": response_id}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": response_id, "usage": counts}},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _call_item(call: Call) -> Json:
    namespace, _, name = call.tool.rpartition(".")
    item = {"call_id": new_id("call"), "name": name} | ({"namespace": namespace} if namespace else {})
    if list(call.input) == ["input"]:
        return item | {"type": "custom_tool_call", **call.input}
    return item | {"type": "function_call", "arguments": json.dumps(call.input)}


def spawn(marker: str, message: str = "Carry on.", **arguments: Any) -> Call:
    """A spawn whose child follows the conversation `marker`. It starts afresh unless told."""
    call = {"task_name": marker, "message": marked(message, marker), "fork_turns": "none"}
    return Call("collaboration.spawn_agent", call | arguments)


def once_started(api: ResponsesApi, *markers: str) -> Step:
    """A parent's last step. A spawn does not wait, and the children end with their parent."""

    def step(request: Request) -> Step:
        with suppress(TimeoutError):
            for marker in markers:
                api.wait_for(marker, timeout=15)
        return "Done."

    return step


def quota_headers(five_hour: float, seven_day: float = 0.0, *, resets_in: float = 3600) -> dict[str, str]:
    """Headers for the fractions used of each window."""
    windows = (("primary", five_hour, 300, resets_in), ("secondary", seven_day, 10080, 3 * 86400))
    return {
        f"x-codex-{window}-{name}": str(value)
        for window, used, minutes, left in windows
        for name, value in (
            ("used-percent", used * 100),
            ("window-minutes", minutes),
            ("reset-at", int(time.time() + left)),
        )
    }


def limit_reached(*, resets_in: float = 3600) -> Step:
    """The 429 of a five-hour window that is used up."""
    return Reply("The usage limit is reached.", headers=quota_headers(1.0, resets_in=resets_in), status=429)


class Sandbox(Scratch):
    """It writes Codex's config.toml in `home`."""

    def __init__(
        self,
        api: ResponsesApi,
        client: str,
        *,
        path: str | None = None,
        home: Path | None = None,
        project: Path | None = None,
    ) -> None:
        super().__init__(client, home, project)
        self._url = api.url
        self.codex_home = self.home / ".codex"
        self.environment = scratch_environment(client, str(self.home), str(self.temporary), path)
        self.environment["SCRIPTED_KEY"] = "made-up-for-a-rehearsal"

    def __enter__(self) -> Self:
        super().__enter__()
        self.codex_home.mkdir(exist_ok=True)
        (self.codex_home / "config.toml").write_text(_CONFIG.format(url=self._url), encoding="utf-8")
        return self

    def trust_hooks(self) -> list[Json]:
        """Trusts the hooks of the scratch home, as a person would in theirs, and returns them."""
        hooks = listing.hooks(self.client, self.root, self.environment)
        with open(self.codex_home / "config.toml", "a", encoding="utf-8") as config:
            for hook in hooks:
                key = json.dumps(hook["key"], ensure_ascii=False)
                config.write(f'\n[hooks.state.{key}]\ntrusted_hash = "{hook["currentHash"]}"\n')
        return hooks

    def run(
        self, prompt: str, *arguments: str, env: Mapping[str, str] = {}, timeout: float = 60
    ) -> list[Json]:
        """The events of one `codex exec`. `arguments` go to the client, and `env` adds to its environment."""
        headless = ["exec", "--json", "--skip-git-repo-check", *arguments, "-"]
        process, events = self._run_client(headless, prompt, env, timeout)
        if not events:
            raise self._ended_early(process)
        return events
