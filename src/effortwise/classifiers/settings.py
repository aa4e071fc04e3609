"""Which classifiers are on, and what a person is told about them."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

SESSION = "session"
TIMEOUT_MS = 3000
PLAN_TIMEOUT_MS = 1500


class Backend(NamedTuple):
    name: str
    url: str = ""
    key_variable: str = ""
    model: str = ""

    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def lacks_key(self) -> bool:
        return self.name != SESSION and not self.key()

    def recipient(self) -> str:
        from urllib.parse import urlsplit

        if self.name == SESSION:
            return f"{self.model or 'the small model'} on your Claude Code account"
        return f"{urlsplit(self.url).netloc} ({self.name})"


DEFAULTS = {
    backend.name: backend
    for backend in (
        Backend(SESSION),
        Backend("systemone", "https://api.typesafe.ai/v1/systemone", "TYPESAFE_API_KEY", "jev-latest"),
        Backend(
            "openai-decisions", "https://api.openai.com/v1/decisions", "SYSTEM1_OPENAI_API_KEY", "gpt-6-luna"
        ),
    )
}


class Settings(NamedTuple):
    backends: tuple[Backend, ...] = ()  # none is off
    timeout_ms: int | None = None

    def deadline_ms(self, plan: bool = False) -> int:
        return self.timeout_ms or (PLAN_TIMEOUT_MS if plan else TIMEOUT_MS)

    def disclosure(self) -> str:
        recipients = ", or else to ".join(backend.recipient() for backend in self.backends)
        return (
            "The opening of a job's prompt, and at a plan boundary your request and the plan, "
            f"are sent to {recipients}. Each request can be billed."
        )


def settings_from(values: Mapping[str, Any]) -> Settings:
    """From a policy's checked values."""
    table = values.get("classifier", {})
    backends = tuple(DEFAULTS[name]._replace(**table.get(name, {})) for name in table.get("chain", ()))
    return Settings(backends, table.get("timeout_ms"))
