"""Writing where the user says: each file whole or not at all, and never among other work."""

import contextlib
import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...agents.errors import InputError

PARTIAL = ".partial"
LOCK = ".blufflab.lock"
CLUTTER = {LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"}
#: These are failures of the disk. Any other refusal is of the place that the user named.
_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's refusal into a message about a file or folder that the user named."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # It was worded further in.
            raise
        kind = OSError if error.errno in _FAILURES else InputError
        raise kind(f"{path} cannot be written: {error.strerror}.") from None


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Open a hidden file that takes the place of `path` only if all goes well."""
    partial = path.with_name(f".{secrets.token_hex(6)}{PARTIAL}")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise


def write_whole(path: Path, data: bytes) -> None:
    with whole_file(path) as file:
        file.write(data)


def check_writable(path: Path) -> None:
    """Refuse, before any work, a file that the user named and that cannot be written."""
    with writing_to(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Name another.")
        probe = path.with_name(f".{secrets.token_hex(6)}{PARTIAL}")
        probe.touch()
        probe.unlink()
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} cannot be written: it is read-only.")


def check_not_file(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder. Choose another place with --out.")


def check_unused(folder: Path) -> None:
    """Refuse any place but a new or empty folder."""
    check_not_file(folder)
    for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
        if entry.name not in CLUTTER and entry.suffix != PARTIAL:
            raise occupied(folder, f"other files, such as {entry.name}")


def occupied(folder: Path, contents: str) -> InputError:
    return InputError(
        f"{folder} holds {contents}, and is left as it is. Choose a new or empty folder with --out."
    )
