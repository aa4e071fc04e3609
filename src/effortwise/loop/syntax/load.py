"""A .loop file, with its loop.config, its method and the files of its flows, as one Program."""

import os
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

from effortwise.loop.program import Git, Line, Loop, Models, Program, Sandbox
from effortwise.loop.syntax.blocks import stricter
from effortwise.loop.syntax.body import Defaults
from effortwise.loop.syntax.definitions import read_definition
from effortwise.loop.syntax.models import cascade, model_lines, parse_pair
from effortwise.loop.syntax.outline import Statement, account, outline, quoted
from effortwise.loop.syntax.scope import Scope, read_scope
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

__all__ = ["CONFIG_NAMES", "configured", "load_config", "load_program", "parse_pair"]

CONFIG_NAMES = ("loop.config", ".looprc")
MAX_DEPTH = 16
MAX_FILES = 2000
MAX_TOTAL_CHARACTERS = 8 << 20

_BMAD = Path(__file__).with_name("bmad.loop")


@dataclass
class _Reading:
    """Counts a file each time that it is run, since flows of flows multiply."""

    files: int = 0
    characters: int = 0

    def scope(self, path: Path, asked_by: Statement | None = None) -> Scope:
        try:
            text = read_text(path)
        except InputError as error:
            if asked_by and error.line is None:
                raise asked_by.error(f"{quoted(path.name)} is unusable: {error.cause}") from None
            raise
        if text is None:
            cause = f"there is no file {quoted(path.name)} in {path.parent}. Check the path."
            raise asked_by.error(cause) if asked_by else InputError("no such file. Check the path.", path)
        self.files += bool(asked_by)
        self.characters += len(text)
        if asked_by and (self.files > MAX_FILES or self.characters > MAX_TOTAL_CHARACTERS):
            limit = f"{MAX_FILES:,} files or {MAX_TOTAL_CHARACTERS >> 20} MiB"
            raise asked_by.error(f"the flows run more than the limit of {limit}. Split the run.")
        return read_scope(outline(text, path))


@dataclass(frozen=True)
class _Caller:
    """What a flow hands down to its files."""

    reading: _Reading = field(default_factory=_Reading)
    chain: tuple[str, ...] = ()
    configured: Models = field(default_factory=Models)
    model_lines: tuple[Statement, ...] = ()
    sandbox: Sandbox | None = None
    target: Path | None = None
    configs: tuple[Path, ...] = ()
    commits: bool = False  # after each of its files' cycles or stages

    def entering(self, path: Path, line: Statement | None) -> "_Caller":
        real = os.path.realpath(path)
        if line and real in self.chain:
            circle = " -> ".join(map(os.path.basename, (*self.chain[self.chain.index(real) :], real)))
            raise line.error(f"these files run each other for ever: {circle}. Remove this line.")
        if line and len(self.chain) > MAX_DEPTH:
            raise line.error(f"files are nested more than {MAX_DEPTH} deep. Flatten the flow.")
        return replace(self, chain=(*self.chain, real))


def load_program(path: str | os.PathLike[str]) -> Program:
    return _load(Path(os.path.abspath(path)), _Caller(), None)


def configured(loop: Loop, folder: Path) -> Program:
    """A loop with no file, under the models, the sandbox and the cap of the nearest loop.config."""
    config = _nearest_config(folder / "goal", _Reading())
    loop = replace(loop, models=cascade(model_lines(config.taken), Models()))
    return Program(None, folder, (loop,), sandbox=config.sandbox, **config.observe)


def load_config(path: str | os.PathLike[str]) -> tuple[Models, tuple[Line, ...]]:
    """A loop.config by itself: the models that it gives, and its lines."""
    config = _config(Path(os.path.abspath(path)), _Reading())
    return cascade(model_lines(config.taken), Models()), tuple(account(config.statements))


def _load(path: Path, caller: _Caller, asked_by: Statement | None) -> Program:
    caller = caller.entering(path, asked_by)
    own = caller.reading.scope(path, asked_by)
    config = _nearest_config(path, caller.reading)
    files, caller = _with_methods(own, config, path, caller)
    scopes = [config, *files]  # the widest first
    found = tuple(line.path for line in config.statements[:1])
    # Were a caller's config applied again, each step would push, or undo the caller's own cap.
    unspent = files if set(found) <= set(caller.configs) else scopes
    git = Git(**{key: value for scope in unspent for key, value in scope.git.items()})
    caller_commits = caller.commits and git == Git()
    handed_down = replace(
        caller,
        configs=caller.configs + found,
        commits=caller_commits or git.commit in ("cycle", "story"),
        configured=cascade(model_lines(config.taken), caller.configured),
        model_lines=(*caller.model_lines, *(line for scope in files for line in model_lines(scope.taken))),
        sandbox=reduce(stricter, (scope.sandbox for scope in scopes), caller.sandbox),
        target=_nearest(config.target, caller.target, *(scope.target for scope in files)),
    )
    defaults = Defaults(
        cascade(handed_down.model_lines, handed_down.configured),
        git,
        _nearest(Loop.cycle, config.cycle, *(scope.cycle for scope in files[1:])),
        bool(_nearest(*(scope.rigorous for scope in scopes))),
        caller_commits,
    )

    def load_child(line: Statement, name: str) -> Program:
        return _load(Path(os.path.abspath(line.path.parent / name)), handed_down, line)

    definitions = tuple(
        read_definition(head, replace(defaults, cycle=cycle or defaults.cycle), load_child)
        for head, cycle in files[0].definitions
    )
    return Program(
        path,
        handed_down.target or path.parent,
        definitions,
        git,
        handed_down.sandbox,
        lines=tuple(line for scope in reversed(scopes) for line in account(scope.statements)),
        **{key: value for scope in unspent for key, value in scope.observe.items()},
    )


def _nearest(*values: Any) -> Any:
    return next((value for value in reversed(values) if value is not None), None)


def _nearest_config(path: Path, reading: _Reading) -> Scope:
    for folder in path.parents:
        for name in CONFIG_NAMES:
            if os.path.lexists(folder / name):
                return _config(folder / name, reading)
    return Scope([])


def _config(path: Path, reading: _Reading) -> Scope:
    config = reading.scope(path)
    if config.definitions:
        raise config.definitions[0][0].error(f"{path.name} holds only settings. Move this to a .loop file.")
    return config


def _with_methods(own: Scope, config: Scope, path: Path, caller: _Caller) -> tuple[list[Scope], _Caller]:
    """The file that holds the definitions, then each file that uses the one before."""
    files = [own]
    while not files[0].definitions:
        user = config if files[0] is own and not own.method else files[0]
        if user.method is None:
            raise InputError(
                'nothing to run. Add `loop "NAME":` with a goal, or `use the BMAD method`.', path, 1
            )
        line = user.taken["method"]
        path = _method_file(user.method, line)
        caller = caller.entering(path, line)
        files.insert(0, caller.reading.scope(path, line))
    return files, caller


def _method_file(name: str, line: Statement) -> Path:
    for file in (f"{name}.loop", name):
        path = Path(os.path.abspath(line.path.parent / file))
        if os.path.isfile(path) and not os.path.samefile(path, line.path):
            return path
    if name.lower() == "bmad":
        return _BMAD
    raise line.error(
        f"there is no method {quoted(name)}. Use BMAD, or the name of a .loop file beside this one."
    )
