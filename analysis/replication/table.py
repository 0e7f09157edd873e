"""The table of claims, measurements and verdicts."""

from collections.abc import Mapping

import pandas as pd

from ...model.games import game_named
from ...model.measures import ENDS
from ...model.table import Table
from .verdicts import Findings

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
