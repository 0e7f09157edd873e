"""What the commands print: results on standard output, notes and progress on standard error."""

import contextlib
import io
import logging
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

    def __init__(self, format: str | None, to: Path | None) -> None:
        from ..analysis.tables import chosen_format

        self.format, self.to = chosen_format(format, to), to

    @property
    def for_reading(self) -> bool:
        return self.format == "table" and self.to is None

    @property
    def for_data(self) -> bool:
        return self.format in ("csv", "json")

    def show(self, table: "pd.DataFrame") -> None:
        from ..analysis.tables import export, printed_notes

        text = export(table, self.to, format=self.format)
        if self.to is None:
            if isinstance(sys.stdout, io.TextIOWrapper):  # A file or pipe must keep every name.
                encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
                sys.stdout.reconfigure(encoding=encoding, errors="replace")
            print(text, end="", flush=True)
        for remark in table.attrs.get("notes", ()) if self.for_data else printed_notes(table):
            note(f"Note: {remark}")
        if self.to is not None:
            note(f"Wrote {self.to}")


@contextlib.contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `update(done, total)`. Long work gets a bar on a terminal, and lines in a log."""
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    bar = progress.Progress(what, *columns, console=Console(stderr=True), transient=True)
    task, last = bar.add_task(what), time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal last
        bar.update(task, completed=done, total=total)
        if sys.stderr.isatty() and time.monotonic() - last > QUIET_SECONDS:
            bar.start()
        elif time.monotonic() - last > LOG_SECONDS:
            note(f"{what}: {min(done / total, 1):.0%}")
            last = time.monotonic()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
