"""The notes under a table: plain text to the user, with a kind that says how to show each."""

from enum import Enum, auto
from typing import Self

from .measures import MIN_DIFFERING, MIN_UNITS
from .table import Table

UNFINISHED_OPENING = "These results are unfinished"
MIN_DEALS = 500


class Kind(Enum):
    REMARK = auto()
    CAUTION = auto()  # It qualifies the numbers, so the browser keeps it in sight.
    NO_INTERVALS = auto()  # The caution that says why there are none.
    FOUNDERS = auto()  # The caution that traits are as at the start, which the browser's are not.
    UNFINISHED = auto()  # Figures carry it as a heading.


class Note(str):
    """A note ends in any `advice`, which is for whoever runs the study and not for its readers."""

    kind: Kind
    advice: str

    def __new__(cls, text: str, kind: Kind = Kind.REMARK, advice: str = "") -> Self:
        note = super().__new__(cls, f"{text} {advice}".strip())
        note.kind, note.advice = kind, advice
        return note


def without_advice(note: str) -> str:
    return note.removesuffix(note.advice).rstrip() if isinstance(note, Note) else note


def note_kind(note: str) -> Kind:
    """Return the kind of a note, which may be a plain string."""
    if isinstance(note, Note):
        return note.kind
    # Parquet keeps only the text, and a table read back must not pass for a finished one.
    return Kind.UNFINISHED if UNFINISHED_OPENING in note else Kind.REMARK


SELDOM_DIFFER = Note(
    "An estimate has no interval where its units nearly all came out alike, as when few deals are "
    f"played differently: it needs {MIN_DIFFERING} that differ, or a quarter of all.",
    Kind.CAUTION,
    advice="Play more.",
)
APPROXIMATE = Note(
    "In hold'em the solver is an approximation: an equilibrium of a game with bands of hands and a "
    "few sizes of bet."
)
LOWER_BOUND = Note(
    "The exploitability bound is a lower bound: what an opponent fitted to the player won from it "
    "on fresh deals. A perfect opponent would win at least as much, and perhaps far more.",
    Kind.CAUTION,
)
BLUFF_CALLS = Note(
    "Here a player also bluffed when it faced a bet, and so called with weak hands.",
    advice="The key is `bluff_calls`.",
)
BY_HANDS = Note(
    "With carried stacks, profit is per hand played, so it makes a quick win or loss look large. "
    "Session profit says who wins most.",
    Kind.CAUTION,
)


def withheld(table: Table) -> list[str]:
    """Return the note for a table that shows an estimate with enough units and no interval."""
    rows = table.rows
    shown = [name for name in table.show if f"{name}_se" in rows]
    lacking = (rows[name].notna() & rows[f"{name}_low"].isna() for name in shown)
    enough = rows["n_units"] >= MIN_UNITS
    return [SELDOM_DIFFER] if any((some & enough).any() for some in lacking) else []


def in_sessions(length: str, carried: bool) -> str:
    """Return the words that follow a number of hands which were played in sessions."""
    return (
        f"in sessions of up to {length} with stacks carried"
        if carried
        else f"in sessions of {length}"
    )


def cautions(independent_unit: str, units: int, deals: float | None, session: int = 0) -> list[str]:
    """Return what a reader must know about estimates from so many units and deals a pairing."""
    if independent_unit == "exact":
        return []
    if units < MIN_UNITS:
        more = "hands" if independent_unit == "block" else f"{independent_unit}s"
        if session and independent_unit == "block":
            more += f", or a shorter session: a block holds whole sessions, of {session:,} hands"
        text = (
            f"No intervals: they need {MIN_UNITS} independent units, here {independent_unit}s, "
            f"and there {'is' if units == 1 else 'are'} {units}."
        )
        return [Note(text, Kind.NO_INTERVALS, f"Use more {more}.")]
    if deals is not None and deals < MIN_DEALS:
        text = (
            f"Only {deals:,.0f} deals a pairing. Winnings have heavy tails, so below {MIN_DEALS} "
            "the intervals may be too narrow."
        )
        return [Note(text, Kind.CAUTION)]
    return []
