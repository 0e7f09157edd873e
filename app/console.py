"""What the commands print: results on standard output, notes and progress on standard error."""

import io
import logging
import shutil
import sys
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pandas as pd

QUIET_SECONDS = 1.0  # before a progress bar appears
LOG_SECONDS = 30.0  # between lines of progress, where there is no terminal

FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="FORMAT", help="table (default), csv, json, markdown or latex."
    ),
]
ToOption = Annotated[
    Path | None,
    typer.Option(
        "--to", metavar="FILE", help="Write the table to a .csv, .json, .md, .tex, .xlsx or .docx."
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Cores to use. By default, all.")
]
ResultsArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `run` wrote.")]


def note(text: str) -> None:
    BAR.clear()
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        wrap = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        text = "\n".join(map(wrap.fill, text.split("\n")))
    print(text, file=sys.stderr, flush=True)


class NoteHandler(logging.Handler):
    """Prints each of the library's notes once."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.seen:
            self.seen.add(text)
            note(f"Note: {text}")


class Output:
    """Where a command's table goes. Making one checks the format and the file, before any work."""

    def __init__(self, format: str | None, to: Path | None, figure: Path | None = None) -> None:
        from ..analysis.tables import chosen_format

        self.format, self.to, self.figure = chosen_format(format, to), to, figure
        if figure is not None:
            from ..analysis.figures.files import format_of

            format_of(figure)
        self._said, self._shown = set[str](), False

    @property
    def for_reading(self) -> bool:
        return self.format == "table" and self.to is None

    @property
    def for_data(self) -> bool:
        return self.format in ("csv", "json")

    def show(self, table: "pd.DataFrame") -> None:
        """Print or write a table. One that follows another leaves out the notes already given."""
        from ..analysis.tables import export, printed_notes
        from ..model.table import Table

        BAR.clear()
        print(end="\n" if self._shown else "")
        self._shown = True
        text = export(table, self.to, format=self.format)
        if self.to is None:
            if isinstance(sys.stdout, io.TextIOWrapper):  # A file or pipe must keep every name.
                encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
                sys.stdout.reconfigure(encoding=encoding, errors="replace")
            print(text, end="", flush=True)
        whole = Table.of(table)
        for remark in whole.notes if self.for_data else printed_notes(whole):
            if remark not in self._said:
                note(f"Note: {remark}")
            self._said.add(remark)
        if self.to is not None:
            note(f"Wrote {self.to}")

    def draw(self, kind: str, table: "Callable[[], pd.DataFrame]") -> None:
        """Write the figure of that name, if one was asked for."""
        if self.figure is not None:
            from ..analysis import figures

            note(f"Wrote {figures.save(getattr(figures, kind)(table()), self.figure)}")


class ProgressBar:
    """Watches a command's work. Long work gets a bar on a terminal, and lines in a log."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._task, self._since = "", 0.0

    def __call__(self, task: str, share: float) -> None:
        if task != self._task:
            self.clear()
            self._task, self._since = task, time.monotonic()
        waited = time.monotonic() - self._since
        if not sys.stderr.isatty() and waited >= LOG_SECONDS:
            print(f"{task}: {share:.0%}", file=sys.stderr, flush=True)
            self._since += waited
        elif sys.stderr.isatty() and waited >= QUIET_SECONDS:
            self._bar = self._bar or _started_bar(task)
            self._bar.update(0, completed=share)

    def clear(self) -> None:
        """Take the bar off the screen, before anything is printed."""
        if self._bar:
            self._bar.stop()
        self._bar, self._task = None, ""


def _started_bar(task: str) -> Any:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    options: dict[str, Any] = {"transient": True, "redirect_stdout": False}
    bar = progress.Progress(task, *columns, console=Console(stderr=True), **options)
    bar.add_task(task, total=1)
    bar.start()
    return bar


BAR = ProgressBar()
