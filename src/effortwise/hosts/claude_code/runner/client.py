"""The SDK's client, with two things that it has no public call for."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import psutil
from claude_agent_sdk import ClaudeSDKClient

from effortwise.hosts.claude_code.settings import table


class Client(ClaudeSDKClient):
    async def model_usage(self, timeout: float) -> Mapping[str, Any]:
        """The conversation's totals so far, by model. Empty if the client does not answer."""
        with suppress(Exception):  # the SDK raises nothing narrower
            if self._query:
                request = {"subtype": "get_usage", "skip_behaviors": True}
                answer = await asyncio.wait_for(self._query._send_control_request(request), timeout)
                return table(answer, "session", "model_usage")
        return {}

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
