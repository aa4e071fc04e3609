"""A stand-in for OpenAI's Responses API on loopback. It answers with a tool call and a message in turn."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        turn = len(self.server.bodies)
        text = {"type": "output_text", "text": f"Réponse {turn}", "annotations": []}
        message = {"type": "message", "role": "assistant", "status": "completed", "content": [text]}
        call = {"type": "function_call", "call_id": f"c{turn}", "name": "look", "arguments": "{}"}
        output = [{"type": "reasoning", "id": f"r{turn}", "summary": []}, call if turn % 2 else message]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": f"resp_{turn}", "output": output}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def responses_api() -> Iterator[tuple[str, list[bytes]]]:
    """Its address, and the bodies that have arrived."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.bodies = []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.bodies
        finally:
            server.shutdown()
