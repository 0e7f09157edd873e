"""What the user chose to look at."""

from typing import NamedTuple


class Choices(NamedTuple):
    """A choice that a run lacks gives way to the default."""

    picked: int | None = None  # a founder; by default the leader
    place: int | None = None  # of one of its descendants
    view: str = ""
    colour: str = ""
    x: str = ""
    y: str = ""
    history: str = ""
    opponent: int | None = None
    number: int = 1

    def for_another_run(self) -> "Choices":
        return self._replace(picked=None, place=None, opponent=None, number=1)
