"""The rows in a folder's files, checked against their receipts."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...agents.errors import InputError
from .receipts import Receipt, read_verified

KEPT_BYTES = 64_000_000
_COLUMN_BYTES = 1_000  # what Arrow needs besides the values


class Shelf:
    """Reads runs' files. It keeps the latest, since analyses go over a table more than once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._place = folder, folder.absolute()
        self._kept: dict[str, tuple[pa.Table, int]] = {}
        self._size = 0

    def parts(self, table: str, receipt: Receipt) -> list[pa.Table]:
        """Return one run's rows of a table, file by file."""
        files = receipt.files.items()
        return [self._rows(name, sha) for name, sha in files if name.startswith(f"{table}/")]

    def _rows(self, name: str, expected: str) -> pa.Table:
        if kept := self._kept.get(name):
            return kept[0]
        if (data := read_verified(self._place, name, expected)) is None:
            raise damage(self.folder / name)
        rows = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        size = rows.get_total_buffer_size() + _COLUMN_BYTES * rows.num_columns
        if size <= KEPT_BYTES:
            self._kept[name], self._size = (rows, size), self._size + size
        while self._size > KEPT_BYTES:
            self._size -= self._kept.pop(next(iter(self._kept)))[1]
        return rows


def damage(path: Path) -> InputError:
    return InputError(
        f"{path} is missing or damaged, or a run has just replaced it. "
        "Try again, or repeat the `blufflab run` command to restore it."
    )
