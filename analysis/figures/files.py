"""A figure as a file."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...agents.errors import InputError, log, unknown
from ...runs.storage.writing import check_writable
from ..tables import write_file
from .style import styled

#: Each format's metadata. With no date in it, the same figure gives the same file.
FORMATS: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}


def save(figure: Figure | Axes, to: str | os.PathLike[str]) -> Path:
    """Write a figure to a file.

    Parameters
    ----------
    figure
        A figure, or any of its axes.
    to
        The file, whose extension chooses PDF, SVG or PNG.
    """
    path = Path(to)
    whole = figure.figure.figure if isinstance(figure, Axes) else figure
    if not isinstance(whole, Figure):
        raise InputError(f"A {type(figure).__name__} is not a figure. For a table, use `export`.")
    write_file(path, rendered(whole, format_of(path)))
    return path


def format_of(path: Path) -> str:
    """Return the format that a file's extension names. Checks the file too."""
    if (format := path.suffix.lower()[1:]) not in FORMATS:
        raise unknown(f"extension of {path}:", path.suffix, [f".{known}" for known in FORMATS])
    check_writable(path)
    return format


def rendered(figure: Figure, format: str) -> bytes:
    file = io.BytesIO()
    with styled(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        figure.savefig(file, format=format, metadata=FORMATS[format])
    others = [w for w in caught if not str(w.message).startswith("Glyph")]
    if len(others) < len(caught):
        log.warning(
            "The figure's font lacks some letters of a name, and shows boxes. "
            "Add a font that has them to Matplotlib's font.family."
        )
    for other in others:
        warnings.warn_explicit(other.message, other.category, other.filename, other.lineno)
    return file.getvalue()
