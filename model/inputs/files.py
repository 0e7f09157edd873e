"""Reading users' files: once, within a size limit, and in the encodings that people save."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from ...agents.errors import InputError, shown
from ...agents.sources import Sources

MAX_FILE_BYTES = 50_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"]
_is_file = os.path.isfile  # Unlike `Path.is_file`, it never raises.


class Files:
    """The files that settings name, each read once and then carried along as bytes.

    So a run sees one version of each, and its workers need no shared file system.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or Path()).absolute()
        #: The files that were asked for, under the names used.
        self.contents: dict[str, bytes] = {}
        self._earlier: dict[str, bytes] = {}
        #: Each Python file that was asked for, with those that it imports.
        self.programs: dict[str, Sources] = {}
        #: Compressed strategies by name, if they were handed over and not looked up here.
        self.strategies: dict[str, bytes] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"strategies": {}}  # Settings send the one that they need.

    def fresh(self) -> "Files":
        """Return the same files for changed settings, which may no longer ask for all of them."""
        files = Files(self.folder)
        files._earlier = self._earlier | self.contents
        files.strategies = self.strategies
        return files

    def read(self, name: str) -> bytes:
        """Return the bytes of a file, named relative to `folder`."""
        if name not in self.contents:
            earlier = self._earlier.get(name)
            self.contents[name] = read_bytes(self._path(name)) if earlier is None else earlier
        return self.contents[name]

    def has(self, name: str) -> bool:
        """Return whether there is a file for `read`."""
        return name in self.contents or name in self._earlier or _is_file(self._path(name))

    def _path(self, name: str) -> Path:
        if _is_file(copy := self.folder / stored_name(name)):
            return copy
        return self.folder / (Path.home() / name[2:] if name.startswith("~/") else name)


def stored_name(name: str) -> str:
    """Return where results keep their copy of a file, relative to their copy of the experiment.

    No name is rewritten. `Files.read` looks there first, so it finds one that a roster names too.
    """
    if not (Path(name).is_absolute() or ".." in Path(name).parts or name.startswith("~")):
        return name
    return f"outside/{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}-{Path(name).name}"


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's bytes, or an error that says why not."""
    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > limit else file.read(limit + 1)
        too_large = max(len(data), path.stat().st_size) > limit
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{shown(str(path))} is not a file name.") from None
    if too_large:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:g} MB.")
    return data


def decode(data: bytes) -> str:
    """Return a file's text with plain line ends."""
    # Names and symbols are not prose, so no sample is judged: the first encoding that fits wins.
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    return re.sub(r"\r*\n|\r", "\n", str(found.best()).replace("\ufeff", "").rstrip("\x1a"))
