"""What a report is made of."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...agents.errors import InputError
from ...model.table import Table

BARS = "Bars are 95% intervals, where there are enough independent units."


@dataclass
class Exhibit:
    """A figure and its caption, or else a table. `name` is that of its files."""

    name: str
    table: Any = None
    figure: Figure | None = None
    caption: str = ""
    excerpt: Any = None  # what the page shows of a table, if not its first rows


@dataclass
class Section:
    heading: str
    exhibits: list[Exhibit] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def draw(self, name: str, ax: Axes, caption: str) -> None:
        while any(e.name == name and e.figure for e in self.exhibits):  # Names lose some letters.
            name += "-"
        self.exhibits.append(Exhibit(name, figure=ax.figure.figure, caption=caption))

    @contextlib.contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """Say why these results do not have something, and go on."""
        try:
            yield
        except InputError as error:
            self.remarks.append(f"No {what}. {error}")


def retitled(frame: Any, ending: str, left_out: Collection[str] = ()) -> Any:
    """Return a table with more at the end of its title, and without some of its printed columns."""
    table = Table.of(frame)
    show = [name for name in table.show if name not in left_out]
    return table.replace(title=table.title + ending, show=show).frame()


def file_name(*parts: str | None) -> str:
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in "-".join(filter(None, parts)))
