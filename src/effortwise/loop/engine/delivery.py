"""Opening a branch or worktree, and the commits, pushes and pull requests that `git:` asks for."""

from collections.abc import Sequence
from dataclasses import replace

from effortwise.loop.engine.agent import Agent
from effortwise.loop.engine.checks import hook
from effortwise.loop.engine.endings import Unmet
from effortwise.loop.engine.prompts import Notes
from effortwise.loop.engine.scope import Scope
from effortwise.loop.engine.session import Session
from effortwise.loop.engine.types import Notice
from effortwise.loop.program import Git, Loop
from effortwise.loop.workspace import Workspace


async def enter(session: Session, scope: Scope) -> Scope:
    # The run's folder remembers which changes were the person's own, also across a resume.
    workspace = Workspace(scope.program.folder, scope.git, scope.name, session.totals.folder)
    async with session.one_git_command:
        folder = await workspace.open()
    if folder.resolve() != scope.folder.resolve():
        session.tell(Notice(f"Working in {folder}."))
    return replace(scope, folder=folder, workspace=workspace, variables=workspace.variables())


async def commit(session: Session, scope: Scope, loops: Sequence[Loop], message: str) -> None:
    if scope.git.commit == "never":
        return
    await _hooks(session, scope, loops, "on commit")
    async with session.one_git_command:
        if await scope.workspace.commit(message):
            session.tell(Notice(f"Committed: {message}"))


def publishes_with_file(loop: Loop, git: Git) -> bool:
    """A loop's own block repeats the file's `push`, which must still wait for the whole file to succeed."""
    return loop.git is None or replace(loop.git, commit=git.commit) == git


async def publish(session: Session, scope: Scope, loops: Sequence[Loop], title: str, summary: str) -> None:
    if not scope.git.push and not scope.git.pull_request:
        return
    asks = any("push" in loop.ask_before for loop in loops)
    if asks and not await session.approves(f'Push the work of "{title}"?'):
        raise Unmet("rejected", "The goal is met, but you declined the push.")
    await _hooks(session, scope, loops, "on push")
    async with session.one_git_command:
        await scope.workspace.push()
        session.tell(Notice("Pushed."))
        if scope.git.pull_request:
            session.tell(Notice(f"Pull request: {await scope.workspace.pull_request(title, summary)}"))


async def _hooks(session: Session, scope: Scope, loops: Sequence[Loop], point: str) -> None:
    for loop in loops:
        await hook(Agent(session, scope, loop, Notes()), point)
