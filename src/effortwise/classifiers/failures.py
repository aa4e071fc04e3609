"""The ways in which a classifier fails, and what the chain does about each."""

from typing import NamedTuple


class Cause(NamedTuple):
    words: str  # ours alone: a reply or a library's error could repeat a key or the evidence
    rest_seconds: int = 0
    moves_on: bool = True


NO_KEY = Cause("has no key", 300)
CREDENTIALS = Cause("did not accept its key", 300)
QUOTA = Cause("is out of quota", 300)
NO_MODEL = Cause("does not know that model or address", 300)
THROTTLED = Cause("is rate-limited", 30)
TRANSPORT = Cause("could not be reached, or failed", 30)
TIMEOUT = Cause("did not answer in time")
MALFORMED = Cause("gave an answer that cannot be used")
REFUSAL = Cause("refused to answer", moves_on=False)
BAD_INPUT = Cause("rejected the request", moves_on=False)
CANCELLED = Cause("was interrupted", moves_on=False)


class Failure(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause.words)
        self.cause = cause
