"""The rows in a folder's files, checked against their receipts."""

from pathlib import Path
from typing import Any

import cachetools
import pyarrow as pa
import pyarrow.parquet as pq

from ...agents.errors import InputError
from .receipts import Receipt, read_verified

KEPT_BYTES = 64_000_000
_COLUMN_BYTES = 1_000  # what Arrow needs besides the values


class TableCache:
    """Reads runs' files. It keeps the latest, since analyses go over a table more than once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._place = folder, folder.absolute()
        self._kept = cachetools.LRUCache[Any, pa.Table](KEPT_BYTES, _bytes)

    def parts(self, table: str, receipt: Receipt) -> list[pa.Table]:
        """Return one run's rows of a table, file by file."""
        files = receipt.files.items()
        return [self._rows(name, sha) for name, sha in files if name.startswith(f"{table}/")]

    @cachetools.cachedmethod(lambda self: self._kept)
    def _rows(self, name: str, expected: str) -> pa.Table:
        if (data := read_verified(self._place, name, expected)) is None:
            raise damage(self.folder / name)
        return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)


def _bytes(rows: pa.Table) -> int:
    return int(rows.get_total_buffer_size() + _COLUMN_BYTES * rows.num_columns)


def damage(path: Path) -> InputError:
    return InputError(
        f"{path} is missing or damaged, or a run has just replaced it. "
        "Try again, or repeat the `blufflab run` command to restore it."
    )
