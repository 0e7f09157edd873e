"""One writer for a folder at a time."""

import contextlib
import errno
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from ...agents.errors import InputError, log
from .writing import LOCK, PARTIAL, writing_to


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder. The system frees the lock if the process dies."""
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    with writing_to(folder):
        try:
            if _has_locks(folder):
                lock.acquire()
            else:  # A file that stood for a lock would outlast a killed job, and block the next.
                log.warning("%s cannot be locked. See that no other run writes there.", folder)
        except filelock.Timeout:
            raise InputError(
                f"Another process is writing {folder}. Wait for it, or choose another with --out."
            ) from None
    try:
        yield
    finally:
        lock.release()


def _has_locks(folder: Path) -> bool:
    """Some network file systems have none, which each release of filelock takes in its own way."""
    if sys.platform != "win32":
        import fcntl

        with tempfile.TemporaryFile(dir=folder, prefix=".", suffix=PARTIAL) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                return error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
    return True
