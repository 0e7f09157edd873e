"""A folder of results that one process is writing."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...agents.errors import InputError, log
from ...model.inputs.files import stored_name
from ..experiment import Experiment
from ..manifest import CELLS, INPUTS, MANIFEST, library_versions, read_manifest
from ..schemas import tables_of
from .description import cells_table, difference, new_manifest
from .locking import locked
from .receipts import PROGRESS, RUN_FILE, Receipt, damaged, digest, read_receipts
from .writing import PARTIAL, check_unused, write_whole, writing_to


@dataclass(frozen=True)
class Piece:
    """Parquet files by table: rows to add, and rows that replace the run's earlier ones."""

    added: dict[str, bytes]
    standing: dict[str, bytes]
    state: bytes | None  # None once the run is finished
    rounds: int  # finished, in the whole run
    hands: int  # played in this piece
    planned: int  # the same, with any that its sessions did not reach
    versions: dict[str, str]  # of the libraries that played it


def check_folder(folder: Path, manifest: dict[str, Any]) -> dict[str, Any] | None:
    """Refuse a folder that holds anything but this experiment. Return its manifest, if any."""
    stored = read_manifest(folder)
    if stored and (reason := difference(stored, manifest)):
        raise InputError(
            f"{folder} holds a different experiment: {reason}. Choose another folder with --out."
        )
    if not stored and not read_receipts(folder, manifest["identity"]):
        check_unused(folder)
    return stored


@contextlib.contextmanager
def open_store(folder: Path, experiment: Experiment) -> Iterator["Store"]:
    """Hold a folder for one experiment."""
    manifest = new_manifest(experiment)
    with writing_to(folder):
        check_folder(folder, manifest)
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        yield Store(folder, experiment, manifest)


class Store:
    """Adds pieces to a locked folder. Opening it drops whatever is damaged or half-written."""

    def __init__(self, folder: Path, experiment: Experiment, manifest: dict[str, Any]) -> None:
        self.folder, self.manifest = folder, manifest
        stored = check_folder(folder, manifest)
        self.receipts = read_receipts(folder, manifest["identity"])
        if stored and stored["versions"] != manifest["versions"]:
            log.warning(
                "%s was begun with other library versions (see its manifest), "
                "so last digits may differ from those of an unbroken run.",
                folder,
            )
            manifest["versions"] = stored["versions"]
            # A user's model is pickled, and only the same libraries are sure to read that.
            for receipt in list(self.receipts.values()):
                if receipt.state and experiment.cells[receipt.cell].settings.own_model:
                    self._forget(receipt)
        if stored and "worker_versions" in stored:
            manifest["worker_versions"] = stored["worker_versions"]
        begun = 1 + max((replicate for _, replicate in self.receipts), default=0)
        if begun > max(cell.replicates for cell in experiment.cells):  # Those stay in the folder.
            experiment = experiment.replace({"replicates": begun})
            manifest["experiment"] = experiment.resolved()
        self._save_manifest()
        for name in (*tables_of(manifest), PROGRESS, INPUTS):
            (folder / name).mkdir(exist_ok=True)
        write_whole(folder / CELLS, cells_table(experiment).to_parquet())
        self._copy_inputs(experiment)
        self._clean()

    def receipt(self, cell: int, replicate: int) -> Receipt:
        """Return how far a run has come."""
        blank = Receipt(self.manifest["identity"], cell, replicate)
        return self.receipts.get((cell, replicate), blank)

    def state(self, cell: int, replicate: int) -> bytes | None:
        """Return the state from which an unfinished run goes on, or None to start it."""
        names = self.receipt(cell, replicate).state
        return next(((self.folder / name).read_bytes() for name in names), None)

    def add(self, cell: int, replicate: int, piece: Piece) -> None:
        """Store a piece. Until its receipt is in place, the run stands as it was before."""
        old = self.receipt(cell, replicate)
        self._record(piece.versions)

        def written(files: dict[str, bytes], kind: str) -> dict[str, str]:
            named = {f"{k}/{old.stem}-p{old.pieces:06}.{kind}": data for k, data in files.items()}
            for name, data in named.items():
                write_whole(self.folder / name, data)
            return {name: digest(data) for name, data in named.items()}

        new = Receipt(
            old.identity,
            cell,
            replicate,
            pieces=old.pieces + 1,
            rounds=piece.rounds if piece.standing else old.rounds,  # those that the scores hold
            hands=old.hands + piece.hands,
            finished=piece.state is None,
            added=old.added | written(piece.added, "parquet"),
            standing=written(piece.standing, "parquet") or old.standing,
            state=written({PROGRESS: piece.state} if piece.state else {}, "npz"),
        )
        new.save(self.folder)
        self.receipts[cell, replicate] = new
        for name in old.files.keys() - new.files.keys():
            (self.folder / name).unlink(missing_ok=True)

    def _record(self, versions: dict[str, str]) -> None:
        """Keep in the manifest the libraries of all who played, such as a cluster's workers."""
        first, others = self.manifest["versions"], self.manifest.get("worker_versions", [])
        if versions != first and versions not in others:
            if differing := sorted(map(" ".join, versions.items() - library_versions().items())):
                log.warning(
                    "A worker has other library versions (%s), so last digits may differ from "
                    "those of a run here. The manifest records them.",
                    ", ".join(differing),
                )
            self.manifest["worker_versions"] = [*others, versions]
            self._save_manifest()

    def _save_manifest(self) -> None:
        write_whole(self.folder / MANIFEST, json.dumps(self.manifest, indent=1).encode())

    def _copy_inputs(self, experiment: Experiment) -> None:
        """Keep what it takes to run the experiment again, where a referee will look."""
        inputs = self.folder / INPUTS
        for name, data in experiment.files.contents.items():
            (copy := inputs / stored_name(name)).parent.mkdir(parents=True, exist_ok=True)
            write_whole(copy, data)
        write_whole(inputs / "experiment.toml", experiment.to_toml().encode())

    def _forget(self, receipt: Receipt) -> None:
        (self.folder / PROGRESS / f"{receipt.stem}.json").unlink(missing_ok=True)
        del self.receipts[receipt.cell, receipt.replicate]

    def _clean(self) -> None:
        for receipt in damaged(self.folder, self.receipts.values()):
            self._forget(receipt)
        kept = {name for receipt in self.receipts.values() for name in receipt.files}
        for part in (".", *tables_of(self.manifest), PROGRESS, INPUTS):
            for path in (self.folder / part).iterdir():
                stray = RUN_FILE.fullmatch(path.name) and f"{part}/{path.name}" not in kept
                if stray or (path.name.startswith(".") and path.suffix == PARTIAL):
                    path.unlink()
