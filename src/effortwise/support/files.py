"""Reading and writing a person's files."""

import os
import stat
import sys

from effortwise.support.errors import InputError

MAX_TEXT_BYTES = 1 << 20


def read_text(path: str | os.PathLike[str], limit: int = MAX_TEXT_BYTES) -> str | None:
    """A UTF-8 file's text with its line endings as saved, or None if there is no such file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would hang
            raise InputError("not a regular file.", path)
        if status.st_size > limit:
            raise InputError(f"larger than the limit of {limit // 1024:,} KiB.", path)
        with open(path, "rb") as file:
            return file.read(limit).decode().removeprefix("\ufeff")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", path) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("not UTF-8 text. Save it as UTF-8.", path, line) from error
    except ValueError:  # no file can have this name
        return None


def write_atomically(path: str | os.PathLike[str], text: str, new_mode: int = 0o666) -> None:
    """Replace a file whole or not at all, keeping its permissions and any link that leads to it."""
    target = os.path.realpath(path)
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, new_mode)) as file:
            if os.path.exists(target):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", path) from error
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def append_line(path: str, line: str) -> None:
    """Add a line to a private log that several processes share."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if sys.platform == "win32":  # appending there is a seek and a write, so writers take turns
            import msvcrt

            file.seek(1 << 30)
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
        # A line that a full disk cut short must not take the next one with it.
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        start = b"\n" if size and file.read(1) != b"\n" else b""
        file.write(start + line.encode() + b"\n")


def stamp(path: str) -> tuple[int, int, int] | None:
    """A value that changes when the file does, or None if it is absent."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
