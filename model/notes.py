"""The notes under a table: plain text to the user, with a kind that says how to show each."""

from enum import Enum, auto
from typing import Self

UNFINISHED_OPENING = "These results are unfinished"


class Kind(Enum):
    REMARK = auto()
    CAUTION = auto()  # It qualifies the numbers, so the browser keeps it in sight.
    NO_INTERVALS = auto()  # The caution that says why there are none.
    FOUNDERS = auto()  # The caution that traits are as at the start, which the browser's are not.
    UNFINISHED = auto()  # Figures carry it as a heading.


class Note(str):
    kind: Kind

    def __new__(cls, text: str, kind: Kind = Kind.REMARK) -> Self:
        note = super().__new__(cls, text)
        note.kind = kind
        return note


def kind_of(note: str) -> Kind:
    """Return the kind of a note, which may be a plain string."""
    if isinstance(note, Note):
        return note.kind
    # Parquet keeps only the text, and a table read back must not pass for a finished one.
    return Kind.UNFINISHED if UNFINISHED_OPENING in note else Kind.REMARK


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
    "Here a player also bluffed when it faced a bet (`bluff_calls`), and so called with weak hands."
)
BY_HANDS = Note(
    "With carried stacks, profit is per hand played, so it makes a quick win or loss look large. "
    "`session_profit` says who wins most.",
    Kind.CAUTION,
)
