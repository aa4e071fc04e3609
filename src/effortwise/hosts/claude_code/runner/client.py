"""The SDK's client, with what it has no public call for."""

import asyncio
import logging
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from claude_agent_sdk import ClaudeSDKClient

from effortwise.hosts.claude_code.settings import table

# The SDK would print a "fatal error" when we end the client. A phase's outcome reports real ones.
logging.getLogger("claude_agent_sdk").addHandler(logging.NullHandler())


class Client(ClaudeSDKClient):
    async def model_usage(self, timeout: float) -> Mapping[str, Any]:
        """The conversation's totals so far, by model. Empty if the client does not answer."""
        with suppress(Exception):  # the SDK raises nothing narrower
            if self._query:
                request = {"subtype": "get_usage", "skip_behaviors": True}
                answer = await asyncio.wait_for(self._query._send_control_request(request), timeout)
                return table(answer, "session", "model_usage")
        return {}

    @contextmanager
    def ending_with_us(self) -> Iterator[None]:
        """If we are killed, the client would go on with no meter. A watcher sees its input close, and ends it."""
        process = getattr(self._transport, "_process", None)
        if process is None or sys.platform == "win32":
            yield
            return
        command = ["/bin/sh", "-c", f"read _ || kill {process.pid}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
            try:
                yield
            finally:
                watcher.kill()

    def end_processes(self) -> None:
        """Closing alone would leave the client to finish its turn."""
        process = getattr(self._transport, "_process", None)
        if process is None or process.returncode is not None:
            return
        with suppress(psutil.Error):
            client = psutil.Process(process.pid)
            children = client.children(recursive=True)
            client.terminate()
            for child in children:
                with suppress(psutil.Error):
                    child.kill()
