"""A scratch home and project in which the real client talks only to the scripted API."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from effortwise.hosts.claude_code.client import bundled_client, scratch_environment
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.request import Json
from effortwise.support.errors import InputError

MADE_UP_KEY = "sk-ant-api03-made-up-for-a-rehearsal-0000"
MADE_UP_TOKEN = "sk-ant-oat01-made-up-for-a-rehearsal-0000"


class RehearsalError(InputError):
    """The client did not get as far as a result."""


class Scratch:
    """The folders in which any host's client runs.

    Works inside a `with` block, and removes the folders that it made. Give it only a scratch `home`.
    """

    environment: dict[str, str]

    def __init__(self, client: str, home: Path | None, project: Path | None) -> None:
        self.client = client
        self._folder = TemporaryDirectory(prefix="effortwise-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.home, self.project = home or self.root / "home", project or self.root / "project"
        self.temporary = self.root / "tmp"

    def __enter__(self) -> Self:
        for folder in (self.home, self.project, self.temporary):
            folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, *exception: object) -> None:
        self._folder.cleanup()

    def _run_client(
        self, arguments: Sequence[str], prompt: str, env: Mapping[str, str], timeout: float
    ) -> tuple[subprocess.CompletedProcess[str], list[Json]]:
        """The finished process, and the JSON lines that it printed."""
        try:
            process = subprocess.run(
                [self.client, *arguments],
                input=prompt,
                cwd=self.project,
                env={**self.environment, **env},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired as error:
            raise RehearsalError(f"did not finish in {timeout:g} s. Try again.", self.client) from error
        except OSError as error:
            raise RehearsalError(f"cannot be run: {error.strerror}. Reinstall it.", self.client) from error
        return process, [json.loads(line) for line in process.stdout.split("\n") if line.startswith("{")]

    def _ended_early(self, process: subprocess.CompletedProcess[str]) -> RehearsalError:
        said = process.stderr.strip()[-500:] or "nothing"
        return RehearsalError(f"exited with {process.returncode} and said: {said}", self.client)


@dataclass(frozen=True)
class Run:
    """A finished headless session."""

    events: list[Json] = field(repr=False)  # the lines of --output-format stream-json
    result: Json  # the last result event
    exit_code: int
    stderr: str

    @property
    def text(self) -> str:
        return str(self.result.get("result", ""))

    @property
    def session_id(self) -> str:
        return str(self.result["session_id"])


class Sandbox(Scratch):
    def __init__(
        self,
        api: ScriptedApi,
        *,
        home: Path | None = None,
        project: Path | None = None,
        client: str | None = None,
        subscription: bool = False,
    ) -> None:
        super().__init__(os.path.abspath(client or bundled_client()), home, project)
        self.config_dir = self.home / ".claude"
        self.environment = scratch_environment(self.client, str(self.home), str(self.temporary)) | {
            "ANTHROPIC_BASE_URL": api.url,
            "ANTHROPIC_API_KEY": "" if subscription else MADE_UP_KEY,
            **({"CLAUDE_CODE_OAUTH_TOKEN": MADE_UP_TOKEN} if subscription else {}),
            "EFFORTWISE_SYSTEM_CONFIG": str(self.root / "system.toml"),
        }

    def __enter__(self) -> Self:
        super().__enter__()
        self.config_dir.mkdir(exist_ok=True)
        _update_json(
            self.config_dir / ".claude.json",
            hasCompletedOnboarding=True,
            theme="dark",
            customApiKeyResponses={"approved": [MADE_UP_KEY[-20:]], "rejected": []},
            projects={self.project.resolve().as_posix(): {"hasTrustDialogAccepted": True}},
        )
        return self

    def settings(self, **keys: object) -> None:
        """Sets top-level keys of the user's settings.json."""
        _update_json(self.config_dir / "settings.json", **keys)

    def agent(self, name: str, **frontmatter: str) -> None:
        """Defines a project agent, with pins such as model="haiku" if given."""
        fields = {"name": name, "description": f"The {name} agent", **frontmatter}
        lines = ["---", *(f"{key}: {value}" for key, value in fields.items()), "---", "Do the job.", ""]
        path = self.project / ".claude" / "agents" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines), encoding="utf-8")

    def run(self, prompt: str, *arguments: str, env: Mapping[str, str] = {}, timeout: float = 120) -> Run:
        """One headless session. `arguments` go to the client, and `env` adds to its environment."""
        headless = ["-p", "--output-format", "stream-json", "--verbose", *arguments]
        process, events = self._run_client(headless, prompt, env, timeout)
        results = [event for event in events if event.get("type") == "result"]
        if not results:
            raise self._ended_early(process)
        return Run(events, results[-1], process.returncode, process.stderr)


def _update_json(path: Path, **keys: object) -> None:
    present = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(present | keys, indent=2), encoding="utf-8")
