"""What every kind of effect's rows share."""

from collections.abc import Sequence

import pandas as pd


def outcomes_of(carry_stacks: bool) -> tuple[str, ...]:
    """Return the scores that have effects, the one that says who wins most first."""
    usual = "profit", "hands_won"
    return ("session_profit", *usual, "sessions_won") if carry_stacks else usual


def noted(rows: pd.DataFrame, notes: Sequence[str]) -> pd.DataFrame:
    return rows.assign(notes=[list(notes)] * len(rows))
