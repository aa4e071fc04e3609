"""Where a loop works, and what its `git:` block does with the result."""

import asyncio
import hashlib
import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from effortwise.loop import dependencies, tree
from effortwise.loop.program import Git
from effortwise.loop.repository import ask, call, current_branch, entries, git, top_of
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically
from effortwise.support.folders import state_folder

PROTECTED = ("main", "master")


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))[:48].strip("-") or "loop"


def branch_of(settings: Git, name: str) -> str | None:
    return None if settings.place == "here" else settings.name or f"loop/{slug(name)}"


def commands(settings: Git, name: str) -> list[str]:
    """The commands that write, for --dry-run."""
    named = branch_of(settings, name)
    branch = shlex.quote(named) if named else "<current branch>"
    planned = {
        f"git switch --create {branch}": settings.place == "branch",
        f"git worktree add -b {branch} <a folder outside your tree>": settings.place == "worktree",
        "git add <the loop's files>": settings.commit != "never",
        "git commit --only <the loop's files>": settings.commit != "never",
        f"git push <remote> {branch}": settings.push or settings.pull_request,
        f"gh pr create --head {branch}": settings.pull_request,
    }
    return [command for command, runs in planned.items() if runs]


class Workspace:
    """`keep_in` is the run's own folder. With it, a resumed run still knows which changes were the person's."""

    def __init__(self, folder: Path, git: Git, name: str, keep_in: Path | None = None) -> None:
        self._folder, self._settings, self._keep_in = folder.resolve(), git, keep_in
        self._name, self._branch = name, branch_of(git, name)
        self._top = self._folder
        self._theirs: dict[str, str | None] | None = None
        self._turn = asyncio.Lock()  # parallel stages share one index

    async def open(self) -> Path:
        """The folder to work in."""
        return await asyncio.to_thread(self._open) if commands(self._settings, "") else self._folder

    def variables(self) -> dict[str, str]:
        """What to add to the environment of the checks and the agent, so that they use a worktree's code."""
        source = top_of(self._folder) if self._settings.place == "worktree" else None
        return dependencies.variables(source, self._top) if source else {}

    async def fingerprint(self, folder: Path) -> str:
        return await asyncio.to_thread(tree.fingerprint, folder)

    async def commit(self, message: str) -> bool:
        """Commit the files that changed since the run began. False if there are none."""
        async with self._turn:
            return self._settings.commit != "never" and await asyncio.to_thread(self._commit, message)

    async def push(self) -> None:
        await asyncio.to_thread(self._push)

    async def pull_request(self, title: str, body: str) -> str:
        """Push the branch and open a pull request, unless it has one. Returns its address."""
        return await asyncio.to_thread(self._pull_request, title, body)

    def refusals(self) -> list[str]:
        """What would stop the `git:` block, as far as that is known without the network."""
        settings, folder = self._settings, self._folder
        if not commands(settings, ""):
            return []
        if top_of(folder) is None:
            return [
                f"`git:` needs git and a repository, and {folder} is in none. Run `git init`, or drop the block."
            ]
        found = []
        if self._branch and not _can_be_branch(folder, self._branch):
            found.append(
                f'"{self._branch}" cannot be a branch in this repository. Name another in the `git:` block.'
            )
        if settings.place == "worktree" and not ask(folder, "rev-parse", "--verify", "HEAD"):
            found.append("A worktree starts from a commit, and this repository has none. Commit first.")
        if settings.commit != "never" and not ask(folder, "var", "GIT_COMMITTER_IDENT"):
            found.append("Git does not know who commits. Set user.name and user.email with `git config`.")
        if settings.push or settings.pull_request:
            found += _push_refusals(folder, self._branch or current_branch(folder))
        if settings.pull_request and not shutil.which("gh"):
            found.append("`open a pull request` needs GitHub's `gh`. Install it and run `gh auth login`.")
        return found

    def _open(self) -> Path:
        if refused := self.refusals():
            raise InputError(" ".join(refused))
        self._top = top = top_of(self._folder) or self._folder
        if self._branch and self._settings.place == "worktree":
            self._top = _open_worktree(top, self._branch)
        elif self._branch and current_branch(top) != self._branch:
            creating = [] if _has_branch(top, self._branch) else ["--create"]
            git(top, "switch", "--no-guess", "--no-overwrite-ignore", *creating, self._branch)
        if self._theirs is None:
            self._theirs = self._changes_at_start()
        folder = self._top / self._folder.relative_to(top)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _changes_at_start(self) -> dict[str, str | None]:
        saved = self._keep_in and self._keep_in / f"workspace-{_key(self._top, self._name)}.json"
        if saved and saved.exists():
            return dict(json.loads(saved.read_bytes())["changes"])
        changes = {name: _state(self._top / name) for name in _changed(self._top)}
        left = json.loads(read_text(self._leftovers_file(), 64 << 20) or "{}").get("changes", {})
        changes = {name: state for name, state in changes.items() if name not in left or left[name] != state}
        if saved:
            write_atomically(saved, json.dumps({"version": 1, "changes": changes}))
        return changes

    def remember_leftovers(self) -> None:
        """Work that a run leaves uncommitted is still the loop's in the next run, and not the person's."""
        if self._theirs is not None and self._settings.commit != "never":
            with suppress(InputError):
                changes = {name: _state(self._top / name) for name in self._ours()}
                write_atomically(self._leftovers_file(), json.dumps({"version": 1, "changes": changes}))

    def _leftovers_file(self) -> Path:
        return Path(state_folder(), "runs", f"leftovers-{_key(self._top, self._name)}.json")

    def _ours(self) -> list[str]:
        top, theirs = self._top, self._theirs or {}
        return [name for name in _changed(top) if name not in theirs or theirs[name] != _state(top / name)]

    def _commit(self, message: str) -> bool:
        top, ours = self._top, self._ours()
        if not ours:
            return False
        git(
            top,
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
            stdin="\0".join([*ours, ""]),
        )
        staged = set(entries(git(top, "diff", "--cached", "--name-only", "--no-renames", "-z")))
        if not (paths := "\0".join(f":(literal){name}" for name in ours if name in staged)):
            return False
        text = message.replace("\0", "").strip()[:8000] or self._name
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        git(top, "commit", "--only", "--cleanup=whitespace", f"--message={text}", *from_stdin, stdin=paths)
        return True

    def _push(self) -> str:
        branch = self._branch or current_branch(self._top)
        if refused := _push_refusals(self._top, branch):
            raise InputError(refused[0])
        remote, reference = _remote(self._top, branch) or "", f"refs/heads/{branch}"
        if f"ref: {reference}\tHEAD" in git(self._top, "ls-remote", "--symref", "--", remote, "HEAD"):
            raise InputError(_protected(branch))
        # Spelled out, so that no push.default or configured refspec can force it or send it elsewhere.
        git(self._top, "push", "--set-upstream", "--no-follow-tags", "--", remote, f"{reference}:{reference}")
        return str(branch)

    def _pull_request(self, title: str, body: str) -> str:
        head = f"--head={self._push()}"
        if address := call(self._top, "gh", "pr", "list", head, "--json=url", "--jq=.[].url"):
            return address
        return call(
            self._top, "gh", "pr", "create", head, f"--title={title[:250]}", "--body-file=-", stdin=body
        )


def _key(top: Path, name: str) -> str:
    return f"{slug(name)}-{hashlib.sha1(os.fsencode(top / name)).hexdigest()[:8]}"


def _changed(top: Path) -> list[str]:
    status = entries(git(top, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"))
    # An untracked name that ends in a slash is a repository of its own.
    untracked = [entry[3:] for entry in status if entry.startswith("?") and not entry.endswith("/")]
    return [entry[3:] for entry in status if not entry.startswith("?")] + tree.without_litter(untracked)


def _state(path: Path) -> str | None:
    return tree.content_id(path) or (ask(path, "rev-parse", "HEAD") if (path / ".git").exists() else None)


def _has_branch(folder: Path, branch: str) -> bool:
    return ask(folder, "show-ref", "--verify", f"refs/heads/{branch}") is not None


def _can_be_branch(folder: Path, branch: str) -> bool:
    if (
        branch == "@"
        or branch.startswith("refs/")
        or ask(folder, "check-ref-format", "--branch", branch) != branch
    ):
        return False
    others = git(folder, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()
    return not any(branch.startswith(f"{other}/") or other.startswith(f"{branch}/") for other in others)


def _open_worktree(top: Path, branch: str) -> Path:
    place = Path(state_folder(), "worktrees", slug(top.name), _key(top, branch)).resolve()
    if not (place / ".git").exists():
        ask(top, "worktree", "remove", str(place))  # git may remember one whose folder was deleted
        start = [str(place), branch] if _has_branch(top, branch) else ["-b", branch, str(place)]
        git(top, "worktree", "add", *start)
        try:
            dependencies.provide(top, place)
        except OSError as error:
            raise InputError(f"cannot be put in the worktree: {error.strerror}.", error.filename) from error
    return place


def _remote(folder: Path, branch: str | None) -> str | None:
    remotes = git(folder, "remote").splitlines()
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    choices = [
        *(ask(folder, "config", key) for key in keys),
        "origin",
        *(remotes if len(remotes) == 1 else ()),
    ]
    return next((choice for choice in choices if choice in remotes), None)


def _push_refusals(folder: Path, branch: str | None) -> list[str]:
    if branch is None:
        return [
            "No branch is checked out, so there is none to push. Add `work on a branch` to the `git:` block."
        ]
    remote = _remote(folder, branch)
    default = ask(folder, "symbolic-ref", f"refs/remotes/{remote}/HEAD")
    found = [] if remote else ["There is no remote to push to. Add one with `git remote add origin URL`."]
    if branch.lower() in PROTECTED or default == f"refs/remotes/{remote}/{branch}":
        found.append(_protected(branch))
    return found


def _protected(branch: str | None) -> str:
    return f'A loop never pushes "{branch}". Use `work on a branch` with another name in the `git:` block.'
