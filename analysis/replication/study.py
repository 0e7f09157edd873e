"""Running the sources' claims, and gathering them into one table."""

import contextlib
import hashlib
import json
import os
import tempfile
from pathlib import Path

import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.cautions import MIN_DEALS
from ...model.play.threads import worker_count
from ...model.progress import PLAYING, part_of
from ...model.settings.play import PlaySettings
from ...runs.experiment import ENGINE_VERSION
from ...runs.running.execution import execute
from ...runs.running.plan import hands_in
from . import chakraborty, vajda, winton
from .folder import claim_folder, write_figures, write_tables
from .table import SOURCES, claims_table
from .verdicts import Findings

#: The longest match that Chakraborty, Sarkar and Saha played.
DEFAULT_HANDS = 500_000
MIN_HANDS = 2 * MIN_DEALS
_SMALL = {"vajda": vajda.findings, "winton": winton.findings}


class Replication:
    """Some sources and a size, checked and ready to run."""

    def __init__(self, source: str | None, hands: int, seed: int) -> None:
        self.source = "all" if source is None else str(source).strip().lower()
        if self.source not in (*SOURCES, "all"):
            raise unknown("source", source, [*SOURCES, "all"])
        checked = PlaySettings(hands=hands, seed=seed, duplicate=False)
        self.hands, self.seed = checked.hands, checked.seed
        if self.hands < MIN_HANDS or self.hands % 2:
            raise InputError(
                f"hands = {hands} must be even and at least {MIN_HANDS}: each deal is played "
                f"twice, and the intervals behind a verdict need {MIN_DEALS} deals."
            )
        self.label = {
            "source": self.source,
            "hands": self.hands,
            "seed": self.seed,
            "engine_version": ENGINE_VERSION,
        }

    @property
    def folder(self) -> Path:
        """Where the command writes by default."""
        digest = hashlib.sha256(json.dumps(self.label).encode()).hexdigest()
        return Path("results", f"replication-{self.source}-{digest[:8]}")

    def tables(
        self, out: Path | None, workers: int | None = None
    ) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
        """Test the claims. Return their table, and the same rows as a table for each source."""
        cores, found = worker_count(workers), {}
        if out is not None:
            claim_folder(out, self.label)
        for source in SOURCES if self.source == "all" else [self.source]:
            if source in _SMALL:
                found[source] = _SMALL[source](self.hands, self.seed)
            else:
                found[source] = self._tournaments(out, cores)
        whole = claims_table(found, self.hands, self.seed)
        parts = {name: claims_table({name: found[name]}, self.hands, self.seed) for name in found}
        if out is not None:
            plotted = {name: rows for some in found.values() for name, rows in some.plotted.items()}
            write_tables(out, {"replication": whole} | (parts if len(parts) > 1 else {}))
            write_figures(out, plotted)
        return whole, list(parts.values())

    def _tournaments(self, out: Path | None, cores: int) -> Findings:
        experiments, played = chakraborty.experiments(self.hands, self.seed), {}
        done, total = 0, sum(map(hands_in, experiments.values()))
        with contextlib.nullcontext(out) if out else tempfile.TemporaryDirectory() as root:
            for setting, experiment in experiments.items():
                folder, hands = Path(root, "runs", setting.replace(" ", "-")), hands_in(experiment)
                with part_of(PLAYING, done / total, hands / total):
                    played[setting] = execute(experiment, folder, cores, None)
                done += hands
            return chakraborty.findings(played)


def replicate(
    source: str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    hands: int = DEFAULT_HANDS,
    seed: int = 1,
    workers: int | None = None,
) -> pd.DataFrame:
    """Test the claims of the sources.

    Parameters
    ----------
    source
        `"chakraborty"`, `"vajda"` or `"winton"`; by default all three.
    out
        A folder for the table, the figures and the tournaments' results.
    hands, seed, workers
        As in `match`. `hands` is per pairing.

    Returns
    -------
    A row for each test, which says that `measured` equals, or is above, `claimed`. Its `verdict` is
    "supported", "not supported" or "undecided".
    """
    return Replication(source, hands, seed).tables(None if out is None else Path(out), workers)[0]
