"""Starts effortwise for Claude Code: `python -I launch.py engine` or `python -I launch.py hook`.

`-I` keeps the project and PYTHONPATH off the import path, but also hides `pip install --user`.
So `effortwise init` copies this file and lists the folders that would otherwise be missed.
"""

import gc
import os
import sys

FOLDERS: list[str] = []


def launch(part: str) -> None:
    # After the standard library and before the other installed packages, as Python orders the user's.
    place = next((n for n, folder in enumerate(sys.path) if folder.endswith("-packages")), len(sys.path))
    sys.path[place:place] = FOLDERS
    if part == "engine":
        from effortwise.app.engine import server

        server.main()
    else:
        # The spawn waits for this process to end, so it collects no garbage and tears nothing down.
        gc.disable()
        from effortwise.app import hook

        hook.main()
        os._exit(0)


if __name__ == "__main__":
    launch(sys.argv.pop())
