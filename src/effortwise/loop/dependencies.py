"""Putting a project's ignored files (installed packages, .env, small builds) in reach of a copy of it."""

import os
import re
import shutil
import site
from collections.abc import Iterator
from pathlib import Path

from effortwise.loop.repository import entries, git, top_of
from effortwise.loop.tree import CACHES, DEPENDENCIES, is_environment, walk

PACKAGE_FOLDERS = DEPENDENCIES | {"vendor", "Pods", "deps", ".yarn", ".bundle"}
MAX_COPIED_BYTES = 50 << 20
MAX_SCRIPT_BYTES = 256 << 10
SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")
EDITABLE_INSTALLS = ("*.pth", "*.egg-link", "_*editable*.py")


def provide(source: Path, copy: Path, leave_out: Path | None = None) -> None:
    """Give `copy` what `source` ignores."""
    for name in _ignored(source):
        path, target = source / name, copy / name
        holds_the_copy = any(place and place.is_relative_to(path) for place in (copy, leave_out))
        if holds_the_copy or os.path.lexists(target) or not CACHES.isdisjoint(name.split("/")):
            continue
        if leave_out and path.is_relative_to(leave_out):
            continue
        if path.is_dir() and (path.name in PACKAGE_FOLDERS or is_environment(path)):
            _mirror(path, target, source, copy, share=not _is_small(path))
            if is_environment(path):
                _repoint_environment(target, source, copy)
        elif _is_small(path):  # a build would write through a link, into the person's tree
            _mirror(path, target, source, copy, share=False)


def _ignored(folder: Path) -> list[str]:
    if top_of(folder) is None:
        return [name for name, is_own in walk(folder) if not is_own]
    untracked = ("ls-files", "-z", "--others", "--directory", "--exclude-standard")
    listed = [name.rstrip("/") for name in entries(git(folder, *untracked, "--ignored"))]
    for name in entries(git(folder, *untracked)):
        if Path(name).name in DEPENDENCIES or is_environment(folder / name):
            listed.append(name.rstrip("/"))
    # A folder that only holds ignored things is listed along with them. They decide, unless it is a package folder.
    parents = {parent.as_posix() for name in listed for parent in Path(name).parents}
    return sorted(
        name
        for name in listed
        if name not in parents or Path(name).name in PACKAGE_FOLDERS or is_environment(folder / name)
    )


def _is_small(path: Path) -> bool:
    size = path.lstat().st_size
    for parent, _, files in os.walk(path) if not path.is_symlink() else ():
        size += sum(os.lstat(os.path.join(parent, name)).st_size for name in files)
        if size > MAX_COPIED_BYTES:
            break
    return size <= MAX_COPIED_BYTES


def link_target(link: Path, source: Path, copy: Path, home: Path) -> str:
    """Where the copy of a link should lead. `home` is the folder of `source` that the link belongs in."""
    written = os.readlink(link)
    target = Path(os.path.normpath(home / written))
    if not target.is_relative_to(source):
        return str(target)
    return str(copy / target.relative_to(source)) if os.path.isabs(written) else written


def _mirror(path: Path, target: Path, source: Path, copy: Path, share: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink():
        target.symlink_to(link_target(path, source, copy, path.parent), path.is_dir())
    elif path.is_dir():
        _mirror_folder(str(path), str(target), source, copy, share)
    elif path.is_file() and os.access(path, os.R_OK):
        shutil.copy2(path, target)


def _mirror_folder(folder: str, target: str, source: Path, copy: Path, share: bool) -> None:
    os.mkdir(target)
    for entry in list(os.scandir(folder)) if os.access(folder, os.R_OK) else ():
        twin = os.path.join(target, entry.name)
        if entry.name in (".cache", ".git"):
            continue
        if entry.is_dir(follow_symlinks=False):
            _mirror_folder(entry.path, twin, source, copy, share)
        elif share and entry.is_file(follow_symlinks=False) and not entry.name.startswith("."):
            # File by file, so that removing or reinstalling a package leaves the person's alone.
            try:
                os.link(entry.path, twin)
            except OSError:  # another disk
                os.symlink(entry.path, twin)
        else:  # dot files too: package managers rewrite theirs in place
            _mirror(Path(entry.path), Path(twin), source, copy, share)


def _repoint_environment(environment: Path, source: Path, copy: Path) -> None:
    """Make a virtual environment's scripts and editable installs lead to the copy."""
    old = re.compile(re.escape(os.fsencode(source)) + rb"(?![\w.-])")
    scripts = [*environment.glob("bin/*"), *environment.glob("Scripts/*")]
    for path in (*scripts, *_editable_installs(environment)):
        if not path.is_file() or path.stat().st_size > MAX_SCRIPT_BYTES:
            continue
        content, mode = path.read_bytes(), path.stat().st_mode
        if b"\0" not in content and old.search(content):
            path.unlink()  # it may be shared with the person's
            path.write_bytes(old.sub(lambda _: os.fsencode(copy), content))
            path.chmod(mode)


def _editable_installs(environment: Path) -> Iterator[Path]:
    for packages in (".", *SITE_PACKAGES):
        for pattern in EDITABLE_INSTALLS:
            yield from environment.glob(f"{packages}/{pattern}")


def variables(source: Path, copy: Path) -> dict[str, str]:
    """The variables under which a command in `copy` uses the copy's programs and Python code."""

    def moved(place: str) -> str:
        inside = os.path.isabs(place) and Path(place).is_relative_to(source)
        twin = copy / Path(place).relative_to(source) if inside else None
        return str(twin) if twin and twin.exists() else place

    found = {
        name: os.pathsep.join(map(moved, os.environ[name].split(os.pathsep)))
        for name in ("PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH")
        if os.environ.get(name)
    }
    if imports := [moved(str(place)) for place in _import_folders(source)]:
        found["PYTHONPATH"] = os.pathsep.join(filter(None, [found.get("PYTHONPATH"), *imports]))
    return {name: value for name, value in found.items() if value != os.environ.get(name)}


def _import_folders(source: Path) -> list[Path]:
    """The folders of `source` that an environment outside it imports from."""
    programs = filter(None, map(shutil.which, ("python", "python3", "pytest")))
    environments = {Path(program).parent.parent for program in programs} | {Path(site.getuserbase())}
    environments |= {Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if name in os.environ}
    found = set()
    for environment in (place for place in environments if not place.is_relative_to(source)):
        for install in _editable_installs(environment):
            text = install.read_text("utf-8", "replace")
            if install.suffix == ".py":  # it maps each package to its folder
                places = [Path(package).parent for package in re.findall(r"': '([^']+)'", text)]
            else:
                places = [Path(line) for line in text.splitlines()]
            found |= {place for place in places if place.is_relative_to(source)}
    return sorted(found)
