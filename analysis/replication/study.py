"""Running the sources' claims, and gathering them into one table."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.games import game_named
from ...model.measures import ENDS
from ...model.notes import MIN_DEALS
from ...model.play.batches import worker_count
from ...model.progress import PLAYING, part_of
from ...model.settings.play import PlaySettings
from ...model.table import Table
from ...runs.experiment import ENGINE_VERSION
from ...runs.running.execution import execute
from ...runs.running.plan import hands_in
from . import chakraborty, vajda, winton
from .folder import claim_folder, write_figures, write_tables
from .verdicts import Findings

#: The longest match that Chakraborty, Sarkar and Saha played.
DEFAULT_HANDS = 500_000
MIN_HANDS = 2 * MIN_DEALS
_SMALL = {"vajda": vajda.findings, "winton": winton.findings}
SOURCES = {
    "chakraborty": "Chakraborty, Sarkar and Saha (2025)",
    "vajda": "Vajda (1956)",
    "winton": "Winton (2003)",
}
_LABELS = ["source", "claim", "setting", "kind", "measure"]
_RESULT = ["measured", "relation", "claimed", "verdict"]
_DETAILS = ["measured_se", "measured_low", "measured_high", "place", "rival", "best_player"]
_BETS_ONLY = [f"bets_only{end}" for end in (*ENDS, "_verdict")]
_CONTEXT = ["against", "game", "independent_unit", "n_units"]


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


def claims_table(found: Mapping[str, Findings], hands: int, seed: int) -> pd.DataFrame:
    """Return the rows of one or more sources, with their notes."""
    table = pd.DataFrame(
        [{"source": source} | row for source, some in found.items() for row in some.rows],
        columns=[*_LABELS, *_RESULT, *_DETAILS, *_BETS_ONLY, *_CONTEXT],
    )
    table["profit_unit"] = [game_named(game).profit_unit for game in table["game"]]
    table["hands"] = pd.Series(hands, table.index, "Int64").mask(table["kind"] == "exact")
    table["seed"] = seed
    whose = SOURCES[next(iter(found))] if len(found) == 1 else "the three sources"
    title, sample = f"The claims of {whose}, tested", f"{hands:,} hands a pairing"
    notes = (note for some in found.values() for note in some.notes)
    return Table(table, title, _shown(table), (), sample, seed).noting(*notes).frame()


def _shown(table: pd.DataFrame) -> list[str]:
    """Return as few columns as tell the rows apart, so that the table fits a printed page."""
    labels = [name for name in _LABELS if table[name].nunique() > 1]
    if "setting" in labels:  # The interval tells the kind, and the claim says what is claimed.
        return [*(name for name in labels if name != "kind"), "measured", "verdict"]
    return [*labels, "claimed", "measured", "verdict"]
