"""What a fit cannot tell, in a few words for its row and in full for the notes."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...agents.traits import Trait
from ...model.inputs.players import MAX_NAME, NAMED
from ...model.inputs.roster import SUMMARIES
from ...model.inputs.sheets import squeezed

MIN_DECISIONS, MIN_DEALS = 100, 20
# Shares of a trait's range. An interval wider than the first says little. One that runs into an
# end of the range and is wider than the second bounds the trait on one side only.
UNINFORMATIVE, ONE_SIDED = 0.5, 0.1
MOST_NAMED = 5  # players in one note

_TOO_FEW, _SHOWDOWN = "too few decisions", "cards seen at showdown"
_NO_GAIN, _SLIPS = "no better than the baseline", "mostly slips"
_UNIDENTIFIED, _AT_LIMIT = " not identified", " at its limit"
_MEANINGS = {
    _TOO_FEW: f"A fit needs {MIN_DECISIONS} decisions with known cards, from {MIN_DEALS} deals. "
    "The traits given are only the rule's defaults, so drop such rows from a roster.",
    _SHOWDOWN: "The cards are not known from the deal in every hand. Cards seen only at showdown "
    "bias the estimate, since folded hands are never shown, and the intervals do not allow for it.",
    _NO_GAIN: "On held-out decisions the rule does not clearly beat a baseline that knows only "
    "the street and whether there is a bet to call. Do not read much into these traits.",
    _SLIPS: "Over half of the decisions are put down to chance, so the rule describes this play "
    "poorly. A roster plays the traits without the slips.",
    _UNIDENTIFIED: "A wide range of values fits about equally well. Read the interval, "
    "not the estimate.",
    _AT_LIMIT: "The interval reaches an end of the trait's range, so the play may be more extreme "
    "than the rule can express.",
}


def caveats_of(row: Mapping[str, Any], traits: Mapping[str, Trait], enough: bool) -> list[str]:
    """Return the caveats of one player's row."""
    caveats = [_SHOWDOWN] if row["cards_known"] < 1 else []
    if not enough:
        return [_TOO_FEW, *caveats]
    for name, trait in traits.items():
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        width = (high - low) / (trait.high - trait.low)
        # Reaching a bluff of 0, say, is nothing unusual.
        at_limit = ({low, high} & {trait.low, trait.high}) - {trait.default}
        if width > (ONE_SIDED if at_limit else UNINFORMATIVE):
            caveats.append(name + _UNIDENTIFIED)
        elif at_limit:
            caveats.append(name + _AT_LIMIT)
    caveats += [_SLIPS] if row["slips"] > 0.5 else []
    return [*caveats, _NO_GAIN] if row["log_loss_gain_low"] <= 0 else caveats


def notes_on(table: pd.DataFrame, unseen: int) -> list[str]:
    """Return a note for each caveat in a table, and one for `unseen` players without cards."""
    concerned: dict[str, list[str]] = {}
    for name, caveats in zip(table["name"], table["caveats"], strict=True):
        for caveat in filter(None, caveats.split("; ")):
            concerned.setdefault(caveat, []).append(name)
    notes = []
    for caveat, names in concerned.items():
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        meaning = next(text for ending, text in _MEANINGS.items() if caveat.endswith(ending))
        notes.append(f"For {', '.join(map(repr, names[:MOST_NAMED]))}{more}: {caveat}. {meaning}")
    if unseen:
        players = "players" if unseen > 1 else "player"
        notes.append(f"Left out {unseen:,} {players} with no known hole cards.")
    return notes


def roster_names(names: list[str]) -> tuple[list[str], list[str]]:
    """Return names that a roster accepts, and a note for each that had to change."""
    given, notes = [], []
    for name in names:
        new = name
        if name in NAMED[:2] or squeezed(name) in SUMMARIES:
            while new in names:
                new = f"{new} (fitted)"[-MAX_NAME:]
            notes.append(f"A roster keeps the name {name!r} for itself, so it is {new!r} here.")
        given.append(new)
    return given, notes
