"""A receipt lists a run's files with their hashes. A file counts only once a receipt names it."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...agents.errors import log
from .writing import CLUTTER, write_whole

PROGRESS = "progress"
#: The files that a run writes, within their table's folder or in `progress`.
RUN_FILE = re.compile(r"c\d{5}-r\d{6}-p\d{6}\.(parquet|npz)")
_LISTED = re.compile(f"[a-z]+/{RUN_FILE.pattern}")
_RECEIPT = re.compile(r"c\d{5}-r\d{6}\.json")
MAX_NAMED = 10  # files in a note


@dataclass
class Receipt:
    """How far one run has come. Files are paths within the results, with their SHA-256."""

    identity: str
    cell: int
    replicate: int
    pieces: int = 0
    rounds: int = 0
    hands: int = 0
    finished: bool = False
    added: dict[str, str] = field(default_factory=dict)
    standing: dict[str, str] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        return f"c{self.cell:05}-r{self.replicate:06}"

    @property
    def files(self) -> dict[str, str]:
        return self.added | self.standing | self.state

    def save(self, folder: Path) -> None:
        contents = vars(self)
        text = json.dumps(contents | {"sha256": _digest_of(contents)})
        write_whole(folder / PROGRESS / f"{self.stem}.json", text.encode())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_of(contents: object) -> str:
    return digest(json.dumps(contents).encode())


def read_receipts(folder: Path, identity: str) -> dict[tuple[int, int], Receipt]:
    """Return the sound receipts of an experiment, by cell and replicate, in that order."""
    receipts = {}
    for path in sorted((folder / PROGRESS).glob("c*.json")):
        try:
            contents = json.loads(path.read_bytes())
            sound = contents.pop("sha256") == _digest_of(contents)
            receipt = Receipt(**contents)
            inside = all(map(_LISTED.fullmatch, receipt.files)) and path.stem == receipt.stem
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            continue
        if sound and inside and receipt.identity == identity:
            receipts[receipt.cell, receipt.replicate] = receipt
    return receipts


def damaged(folder: Path, receipts: Iterable[Receipt]) -> list[Receipt]:
    """Return the runs of which a file is missing or is not what was written, and name those."""
    found: list[Receipt] = []
    for receipt in receipts:
        files = receipt.files.items()
        if name := next((n for n, sha in files if read_verified(folder, n, sha) is None), None):
            found.append(receipt)
            if len(found) <= MAX_NAMED:
                text = "%s is damaged, so cell %d, replicate %d is to be played again."
                log.warning(text, folder / name, receipt.cell, receipt.replicate)
    if len(found) > MAX_NAMED:
        log.warning("So are %d more runs.", len(found) - MAX_NAMED)
    return found


def note_strays(folder: Path, tables: Iterable[str]) -> None:
    """Name the files among the results that no run wrote, such as a cloud drive's copies."""
    strays = sorted(
        f"{part}/{name}"
        for part in (*tables, PROGRESS)
        if (folder / part).is_dir()
        for name in os.listdir(folder / part)  # noqa: PTH208  There may be millions.
        if not (RUN_FILE.fullmatch(name) or _RECEIPT.fullmatch(name))
        and not (name.startswith(".") or name in CLUTTER)
    )
    if strays:
        log.warning(
            "%s has files that no run wrote: %s. They are left out here, but pandas or R would "
            "read them with a table, so move them away.",
            folder,
            ", ".join(strays[:MAX_NAMED] + ["..."][: len(strays) > MAX_NAMED]),
        )


def read_verified(folder: Path, name: str, expected: str) -> bytes | None:
    """Return a file's bytes, or None if it is missing or is not what was written."""
    try:
        data = (folder / name).read_bytes()
    except FileNotFoundError:
        return None
    return data if digest(data) == expected else None
