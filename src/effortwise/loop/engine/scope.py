"""What a file, a step or a stage takes over from whatever runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from effortwise.loop.engine.meter import Cap
from effortwise.loop.engine.progress import digest
from effortwise.loop.program import Git, Program, Sandbox
from effortwise.loop.syntax.blocks import stricter
from effortwise.loop.workspace import Workspace
from effortwise.support.errors import InputError


@dataclass(frozen=True)
class Scope:
    program: Program
    folder: Path  # where the work happens: a worktree, once one is open
    git: Git
    name: str  # for a branch or worktree that has none
    sandbox: Sandbox | None
    workspace: Workspace  # opened by `delivery.enter`
    variables: Mapping[str, str] = field(default_factory=dict)  # so that commands use a worktree's code
    caps: tuple[Cap, ...] = ()
    address: str = ""  # its place in the saved progress
    handoff: str = ""  # the summary of the step before
    item: str = ""  # of the enclosing `for each`

    @classmethod
    def of(cls, program: Program) -> "Scope":
        folder, git, name = program.folder, program.git, name_of(program)
        return cls(program, folder, git, name, program.sandbox, Workspace(folder, git, name))

    def at(self, *parts: object) -> "Scope":
        return replace(self, address=digest(self.address, *parts))

    def with_git(self, git: Git, name: str) -> "Scope":
        """An inner block stays on the branch or in the worktree around it, unless it names another."""
        if git.place == "here" or (git.place == self.git.place and git.name in (None, self.git.name)):
            git, name = replace(git, place=self.git.place, name=self.git.name), self.name
        return replace(self, git=git, name=name, workspace=Workspace(self.program.folder, git, name))

    def for_child(self, child: Program) -> "Scope":
        git = child.git
        if git == Git() and self.git.commit in ("cycle", "story"):
            git = Git(commit=self.git.commit)
        return replace(
            self, program=child, folder=child.folder, sandbox=stricter(self.sandbox, child.sandbox)
        ).with_git(git, name_of(child))

    def file(self, name: str) -> Path:
        """A file that the program names. A new worktree lacks untracked ones, so those are found at home."""
        beside = self.program.path.parent if self.program.path else self.program.folder
        homes = [self.folder, self.program.folder, beside]
        path = next((home / name for home in homes if (home / name).exists()), self.folder / name)
        # We read and write these ourselves, outside the sandbox.
        if self.sandbox and not any(path.resolve().is_relative_to(home.resolve()) for home in homes):
            raise InputError(f'"{name}" is outside the sandbox. Move it into the project.', self.program.path)
        return path


def name_of(program: Program) -> str:
    named = (definition.name for definition in program.definitions if definition.name)
    return next(named, program.path.stem if program.path else "goal")
