"""A program in a pseudo-terminal, seen as a person sees it.

with interactive(sandbox, "--model", "opus") as terminal:
    terminal.submit("/effortwise")
    assert "Explore" in terminal.wait_for("profile")
"""

import os
import re
import select
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pyte
import pytest

# Keyboard-protocol sequences that pyte would print as text.
PRIVATE_SEQUENCES = re.compile(rb"\x1b\[[<>=?][0-9;]*[mun]")


class Terminal:
    def __init__(self, command, *, env, cwd=None, columns=120, rows=50):
        termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._keyboard, device = os.openpty()
        termios.tcsetwinsize(device, (rows, columns))
        self.process = subprocess.Popen(
            command,
            stdin=device,
            stdout=device,
            stderr=device,
            cwd=cwd,
            env={**env, "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(device)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self._keyboard)

    @property
    def screen(self):
        self._read(0)
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def submit(self, line):
        """Types a line and then Enter, which the client would take for part of a paste if it came at once."""
        self.type(line)
        self.wait_for(line.split()[-1][-20:])
        time.sleep(0.2)
        self.type("\r")

    def wait_for(self, wanted, timeout=30):
        """Returns the screen once it shows `wanted`, a string or a compiled pattern."""
        pattern = re.compile(re.escape(wanted)) if isinstance(wanted, str) else wanted
        deadline = time.monotonic() + timeout
        while not pattern.search(screen := self.screen):
            assert time.monotonic() < deadline, f"{wanted!r} never appeared on:\n{screen}"
            self._read(0.1)
        return screen

    def _read(self, patience):
        output = b""
        with suppress(OSError):  # Linux reports a closed terminal as an error
            while select.select([self._keyboard], [], [], 0 if output else patience)[0]:
                if not (piece := os.read(self._keyboard, 1 << 16)):
                    break
                output += piece
        self._stream.feed(PRIVATE_SEQUENCES.sub(b"", output))


@contextmanager
def interactive(sandbox, *arguments, env=None, **size):
    """The sandbox's client, ready for a prompt."""
    environment = sandbox.environment | (env or {})
    with Terminal([sandbox.client, *arguments], env=environment, cwd=sandbox.project, **size) as terminal:
        terminal.wait_for("❯")
        yield terminal
