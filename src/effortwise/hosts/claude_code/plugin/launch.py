"""Starts effortwise for Claude Code: `python -I launch.py engine` or `python -I launch.py hook`.

`-I` keeps the project and PYTHONPATH off the import path, but also hides `pip install --user`.
So `effortwise init` copies this file and lists the folders that would otherwise be missed.
"""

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
        from effortwise.app import hook

        hook.main()


if __name__ == "__main__":
    launch(sys.argv.pop())
