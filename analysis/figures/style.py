"""The look of all figures: legible at one column's width, and safe for colour-blind eyes."""

import contextlib
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib.figure import Figure

COLUMN_WIDTH = 3.4  # inches
#: The palette of Okabe and Ito.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
DASHES = ("-", "--", "-.", ":")
DIVERGING = "RdBu"  # losses red, gains blue

_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # A dollar sign in a name is text.
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "blufflab",  # The same figure gives the same file.
}


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Draw or save in the shared style, and leave the user's own Matplotlib settings alone."""
    with matplotlib.rc_context(_SETTINGS):
        yield


def new_figure(height: float = 2.6, width: float = COLUMN_WIDTH) -> Figure:
    """Return an empty figure that pyplot does not track, so it needs no screen and no closing."""
    return Figure(figsize=(width, height), layout="constrained")
