"""A server on loopback that speaks the formats of System One and OpenAI Decisions."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

SYSTEMONE, DECISIONS = "systemone", "openai-decisions"
KEYS = {"TYPESAFE_API_KEY": "made-up-typesafe-key", "SYSTEM1_OPENAI_API_KEY": "made-up-decisions-key"}
ODDS = {
    "tier": {"fast": 0.1, "balanced": 0.2, "strong": 0.6, "premium": 0.1},
    "effort": {"low": 0.1, "medium": 0.3, "high": 0.4, "xhigh": 0.2},
}


def answer(name, body, odds=ODDS, **changes):
    """A well-formed reply to the questions in `body`, unless `changes` spoils it."""

    def choice(question, probabilities):
        best = max(odds[question], key=odds[question].get)
        return {
            "type": "choice",
            "choice": best,
            "confidence": 0.6,
            "probabilities": probabilities,
            **changes,
        }

    if name == SYSTEMONE:
        return 200, {"answers": {one: choice(one, odds[one]) for one in body["questions"]}, "usage": {}}
    listed = {one: [{"value": value, "probability": p} for value, p in odds[one].items()] for one in odds}
    names = [question["name"] for question in body["questions"]]
    return 200, {"answers": [{"name": one, **choice(one, listed[one])} for one in names], "usage": {}}


class Service(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = {}  # backend -> (status, body), or a function of the backend and the request's body
        self.requests = []  # (backend, body, headers)
        self.connections = 0
        self.closing = Event()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def hang(self, name, body):
        self.closing.wait(30)
        return 500, {}

    def asked(self):
        return [name for name, _, _ in self.requests]

    def policy(self, *chain, timeout_ms=10_000):
        urls = (
            f'{name}.url = "http://127.0.0.1:{self.server_port}/{name}"\n' for name in (SYSTEMONE, DECISIONS)
        )
        return f"[classifier]\nchain = {json.dumps(chain)}\ntimeout_ms = {timeout_ms}\n{''.join(urls)}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        name, body = self.path[1:], json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((name, body, self.headers))
        reply = self.server.replies.get(name, answer)
        status, sent = reply(name, body) if callable(reply) else reply
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("location", "/redirected")
            self.end_headers()
            self.wfile.write(sent if isinstance(sent, bytes) else json.dumps(sent).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Service() as service:
        Thread(target=service.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield service
        finally:
            service.closing.set()
            service.shutdown()
