"""A Messages API on loopback that follows a script and records what arrives."""

import json
import socket
import sys
import time
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Condition, Thread
from typing import Any, Self

from effortwise.hosts.claude_code.rehearsal import wire
from effortwise.hosts.claude_code.rehearsal.request import Request, Usage
from effortwise.hosts.claude_code.rehearsal.script import Call, Reply, Script, Step, closing_step, reply_for


class ScriptedApi:
    """Serves inside a `with` block. Its attributes may be changed at any time."""

    def __init__(self, script: Script | None = None) -> None:
        self.script = dict(script or {})
        self.otherwise: Step = closing_step  # for a request that the script has no step for
        self.usage = Usage()  # of a reply that names none
        self.headers: dict[str, str] = {}  # on every reply
        self.retypes = True  # whether the model obeys a request to retype a changed call
        self.requests: list[Request] = []
        self._arrival = Condition()
        self._failures: list[Exception] = []

    def __enter__(self) -> Self:
        self._server = _Server(self, self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self._thread = Thread(target=self._server.serve_until_closed, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.close()
        self._thread.join()
        self._server.server_close()
        if self._failures:
            raise self._failures[0]

    def sent(self, marker: str | None) -> list[Request]:
        """One conversation's requests, oldest first."""
        return [request for request in self.requests if request.marker == marker]

    def pairs(self, marker: str) -> list[str]:
        """The "model/effort" of each of a conversation's requests."""
        return [request.pair for request in self.sent(marker)]

    def wait_for(self, marker: str, step: int = 0, timeout: float = 30) -> Request:
        """Blocks until that request has arrived."""

        def find() -> Request | None:
            return next((request for request in self.sent(marker) if request.step == step), None)

        with self._arrival:
            if request := self._arrival.wait_for(find, timeout):
                return request
        raise TimeoutError(f"no request for step {step} of {marker!r} within {timeout} s")

    def answer(self, request: Request) -> Reply:
        with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()
        try:
            return reply_for(self._step_for(request), request)
        except Exception as error:  # a step's own fault is raised in the thread that wrote it
            self._failures.append(error)
            return Reply(f"The script failed: {error!r}", status=400)

    def _handler(self) -> "type[Handler]":
        return Handler

    def _step_for(self, request: Request) -> Step:
        if retype := request.retype:
            return Call(retype[0], json.loads(retype[1])) if self.retypes else "I would rather not."
        steps = self.script.get(request.marker or "", ())
        return steps[request.step] if request.step < len(steps) else self.otherwise


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, api: ScriptedApi, handler: "type[Handler]") -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.api = api
        self._open = True

    def serve_until_closed(self) -> None:
        while self._open:
            self.handle_request()

    def close(self) -> None:
        """Wakes the loop with a connection, where serve_forever() would have to poll."""
        self._open = False
        socket.create_connection(self.socket.getsockname()).close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client may exit at any moment
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # headers and body leave together

    def do_HEAD(self) -> None:
        self.respond(200, "")

    def do_GET(self) -> None:
        self.respond(404, "{}")

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        arrived = time.perf_counter()
        if len(body) < length:
            raise ConnectionAbortedError
        if "count_tokens" in self.path:
            self.respond(200, '{"input_tokens": 100}')
        elif "/v1/messages" in self.path:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._reply_to(Request(json.loads(body), headers, arrived))
        else:
            self.respond(404, "{}")

    def _reply_to(self, request: Request) -> None:
        api = self.server.api
        reply = api.answer(request)
        headers = {"request-id": wire.new_id("req"), **api.headers, **reply.headers}
        if reply.status >= 400:
            self.respond(
                reply.status, json.dumps(wire.error_body(reply)), {"x-should-retry": "false"} | headers
            )
            return
        request.usage = reply.usage or api.usage
        message = wire.message_body(reply, request, request.usage)
        request.message_id = message["id"]
        if request.body.get("stream"):
            self.respond(200, wire.event_stream(message), headers | {"content-type": "text/event-stream"})
        else:
            self.respond(200, json.dumps(message), headers)

    def respond(self, status: int, text: str, headers: Mapping[str, str] = {}) -> None:
        body = text.encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(body),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Says nothing: the requests are recorded instead."""
