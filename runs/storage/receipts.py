"""A receipt lists a run's files with their hashes. A file counts only once a receipt names it."""

import dataclasses
import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from .writing import write_whole

PROGRESS = "progress"
#: The files that a run writes, within their table's folder or in `progress`.
RUN_FILE = re.compile(r"c\d{5}-r\d{6}-p\d{6}\.(parquet|npz)")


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
        contents = dataclasses.asdict(self)
        text = json.dumps(contents | {"sha256": _digest_of(contents)}, indent=1)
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
            inside = all(RUN_FILE.fullmatch(name.partition("/")[2]) for name in receipt.files)
            inside &= all(name.partition("/")[0].isalpha() for name in receipt.files)
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            continue
        if sound and inside and receipt.identity == identity:
            receipts[receipt.cell, receipt.replicate] = receipt
    return receipts


def read_verified(folder: Path, name: str, expected: str) -> bytes | None:
    """Return a file's bytes, or None if it is missing or is not what was written."""
    try:
        data = (folder / name).read_bytes()
    except FileNotFoundError:
        return None
    return data if digest(data) == expected else None
