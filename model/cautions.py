"""What a reader must be told about estimates from few units or few deals."""

from .measures import MIN_DIFFERING, MIN_UNITS
from .notes import Kind, Note
from .table import Table

MIN_DEALS = 500
SELDOM_DIFFER = Note(
    "An estimate has no interval where its units nearly all came out alike, as when few deals are "
    f"played differently: it needs {MIN_DIFFERING} that differ, or a quarter of all. Play more.",
    Kind.CAUTION,
)


def withheld(table: Table) -> list[str]:
    """Return the note for a table that shows an estimate with enough units and no interval."""
    rows = table.rows
    shown = [name for name in table.show if f"{name}_se" in rows]
    lacking = (rows[name].notna() & rows[f"{name}_se"].isna() for name in shown)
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
            f"and there {'is' if units == 1 else 'are'} {units}. Use more {more}."
        )
        return [Note(text, Kind.NO_INTERVALS)]
    if deals is not None and deals < MIN_DEALS:
        text = (
            f"Only {deals:,.0f} deals a pairing. Winnings have heavy tails, so below {MIN_DEALS} "
            "the intervals may be too narrow."
        )
        return [Note(text, Kind.CAUTION)]
    return []
