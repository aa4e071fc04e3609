"""One request to a classifier over HTTP. Imported only when such a classifier is on."""

import queue
import threading
import time
from functools import cache

import httpx
import msgspec

from effortwise.classifiers import failures
from effortwise.classifiers.answers import Answers
from effortwise.classifiers.failures import Cause, Failure
from effortwise.classifiers.formats import FORMATS
from effortwise.classifiers.questions import Inquiry
from effortwise.classifiers.settings import Backend
from effortwise.support.addresses import is_loopback

MAX_REPLY_BYTES = 256 << 10
_CAUSES = {
    **dict.fromkeys((400, 413, 422), failures.BAD_INPUT),
    **dict.fromkeys((401, 403), failures.CREDENTIALS),
    402: failures.QUOTA,
    404: failures.NO_MODEL,
    408: failures.TIMEOUT,
    429: failures.THROTTLED,
}
_opening = threading.Lock()


def ask(backend: Backend, asked: Inquiry, seconds: float) -> Answers:
    """httpx times each read and not the whole, nor a name's lookup, so the request has a thread of its own."""
    outcomes = queue.SimpleQueue[Answers | Cause]()

    def attempt() -> None:
        outcomes.put(_outcome(backend, asked, seconds))

    threading.Thread(target=attempt, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except queue.Empty:
        outcome = failures.TIMEOUT
    if isinstance(outcome, Cause):
        raise Failure(outcome)
    return outcome


def _outcome(backend: Backend, asked: Inquiry, seconds: float) -> Answers | Cause:
    if not (backend.key().isascii() and backend.key().isprintable()):
        return failures.CREDENTIALS
    try:
        status, body = _post(backend, asked, seconds)
        return FORMATS[backend.name].answers(body) if status == 200 else _cause(status, body)
    except Failure as failure:
        return failure.cause
    except httpx.TimeoutException:
        return failures.TIMEOUT
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return failures.MALFORMED
    except Exception:  # also a bad proxy or certificate setting, whose error is not httpx's own
        return failures.TRANSPORT


def _post(backend: Backend, asked: Inquiry, seconds: float) -> tuple[int, bytes]:
    ends, body = time.monotonic() + seconds, bytearray()
    # Uncompressed, so that the limit on a reply's size is one on memory too.
    headers = {"Authorization": f"Bearer {backend.key()}", "Accept-Encoding": "identity"}
    request = FORMATS[backend.name].request(backend.model, asked)
    with _opening:
        client = _client(is_loopback(backend.url))
    with client.stream("POST", backend.url, json=request, headers=headers, timeout=seconds) as reply:
        for piece in reply.iter_raw():
            body += piece
            if len(body) > MAX_REPLY_BYTES:
                raise Failure(failures.MALFORMED)
            if time.monotonic() > ends:
                raise Failure(failures.TIMEOUT)
        return reply.status_code, bytes(body)


@cache
def _client(is_local: bool) -> httpx.Client:
    """A local address may be plain HTTP, so it never goes through a proxy."""
    return httpx.Client(follow_redirects=False, trust_env=not is_local)


def _cause(status: int, body: bytes) -> Cause:
    if b"insufficient_quota" in body:
        return failures.QUOTA
    if b"model_not_found" in body:
        return failures.NO_MODEL
    return _CAUSES.get(status, failures.TRANSPORT)
