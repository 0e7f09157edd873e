"""`run` and `new`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..console import BAR, FormatOption, Output, ToOption, WorkersOption, note

if TYPE_CHECKING:
    import pandas as pd

    from ...runs import Experiment, Results
    from ...runs.running.plan import Plan

MAX_ROWS = 60  # that `run` prints for reading
BUNDLED_HELP = (
    "tournament, landscape, field-bias, evolution, tilt, bluffing, price-of-bias or theories"
)


def run(
    experiment: Annotated[
        str, typer.Argument(metavar="[EXPERIMENT]", help=f"A TOML file, or {BUNDLED_HELP}.")
    ] = "tournament",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, results/NAME-HASH.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="In place of the file's.")] = None,
    workers: WorkersOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in grid.bluff=[0,0.5]."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the size and a time estimate, and stop.")
    ] = False,
    format: FormatOption = None,
    to: ToOption = None,
) -> None:
    """Run an experiment, store it and print the ranking.

    The same command resumes an unfinished run.
    """
    from ...model.play.batches import worker_count
    from ...runs import Experiment
    from ...runs.experiment import advice_on
    from ...runs.running import execution

    output, cores = Output(format, to), worker_count(workers)
    keys = dict(map(parse_change, changes or ())) | ({} if seed is None else {"seed": seed})
    loaded = Experiment.read(experiment, keys)
    folder = out or loaded.folder
    if dry_run:
        work = execution.dry_run(loaded, folder)
        BAR.clear()
        print(describe(loaded, work, cores))
        print(f"The results would go to {folder}")
        return

    def announce(work: "Plan") -> None:
        note(describe(loaded, work, 1 if scheduler else cores))

    try:
        results = execution.execute(loaded, folder, workers, scheduler, announce)
    except KeyboardInterrupt:
        note(
            f"Stopped. Finished work is kept in {folder}, and the same command goes on from there."
        )
        raise typer.Exit(130) from None
    _show(results, output)
    if advice := advice_on(experiment):
        note(f"For more, see: {advice.replace('DIR', str(folder))}")
    note(f"The results are in {folder}")


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The TOML file to write.")],
    like: Annotated[str, typer.Option(metavar="NAME", help=f"{BUNDLED_HELP}.")] = "tournament",
) -> None:
    """Write a commented experiment to start from."""
    from ...agents.errors import InputError, unknown
    from ...runs.experiment import BUNDLED
    from ...runs.storage.writing import check_writable, write_whole, writing_to

    if like not in BUNDLED:
        raise unknown("bundled experiment", like, BUNDLED)
    check_writable(file)
    if file.exists():
        raise InputError(f"{file} exists already, and is left as it is. Choose another name.")
    with writing_to(file):
        write_whole(file, BUNDLED[like].read_bytes())
    note(f"Wrote {file}. Edit it, and then: blufflab run {file}")


def parse_change(text: str) -> tuple[str, Any]:
    """Return the key and value of `KEY=VALUE`. The value is TOML, or else plain text."""
    from ...agents.errors import InputError
    from ...runs.experiment import parse_toml

    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"--set {text} should be KEY=VALUE, as in --set hands=1000.")
    key = key.replace('"', "")
    try:
        return key, parse_toml(f"value = {value}", f"--set {key}")["value"]
    except InputError:
        if value.startswith("[") and value.endswith("]") and not set("[{") & set(value[1:]):
            # A shell takes the quotes off the words in a list.
            return key, [parse_change(f"{key}={item}")[1] for item in value[1:-1].split(",")]
        if value.startswith(("[", "{")):
            raise
        return key, value


def describe(experiment: "Experiment", work: "Plan", cores: int) -> str:
    """Return the size of an experiment and of what is left of it."""
    cells = experiment.cells
    runs, players = (
        sum(cell.replicates for cell in cells),
        max(c.settings.initial_population.size for c in cells),
    )
    size = f"{players:,} players"
    if runs > 1:
        size = f"{_counted(len(cells), 'cell')}, {runs:,} runs, up to {size}"
    if not work.runs:
        return f"{experiment.name}: {size}. All of it is stored already."
    left = f"{_counted(work.runs, 'run')} left, " if work.runs < runs else ""
    exact = all(cell.settings.exact for cell in cells)
    most = "up to " if any(cell.settings.carry_stacks for cell in cells) else ""
    text = f"{experiment.name}: {size}, {left}" + (
        "exact" if exact else f"{most}{work.hands:,} hands"
    )
    if work.seconds is None:
        return f"{text}."
    return f"{text}, about {_duration(work.seconds / cores)} on {_counted(cores, 'core')}."


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _duration(seconds: float) -> str:
    sizes = {"day": 86_400, "hour": 3_600, "minute": 60}
    period = next((name for name, size in sizes.items() if seconds >= 2 * size), "second")
    return _counted(max(round(seconds / sizes.get(period, 1)), 1), period)


def _show(results: "Results", output: Output) -> None:
    """Print the ranking, and for a reader whatever answers the experiment's question better."""
    from ...analysis import effects, rank
    from ...analysis.trait_effects import effect_table
    from ...model.measures import PROFITS

    if not output.for_reading:
        return output.show(rank(results))
    cells, typed = results.cells, results.manifest["types"]
    readable = "sampling" not in results.manifest["experiment"] and len(cells) <= MAX_ROWS
    changes = (cells["independent_unit"] == "replicate").all()
    evolves, tables = (cells["update"] != "").all(), []
    if readable and results.swept:
        kinds = "final" if evolves else "final,mean" if typed else "final,best,mean"
        table = effects(results, kind=kinds)
        minor = (table["kind"] == "mean") & ~table["outcome"].isin(PROFITS)
        tables += [] if minor.all() else [table[~minor]]
    if not (tables and (typed or evolves)):
        tables.append(_leaders(results, "type" if typed else None))
    if changes and not results.swept:
        tables.append(effect_table(results, means=False))
    for table in tables:
        output.show(table)


def _leaders(results: "Results", group: str | None) -> "pd.DataFrame":
    """Return the ranking, or if it is long the best players of the first cells."""
    from ...analysis.ranking import leaders, rank
    from ...model.table import Table
    from ...runs.results import first_cells

    advice = f"For all: blufflab rank {results.folder}{' --group type' if group else ''}"
    short = leaders(rank(first_cells(results, MAX_ROWS), group=group), MAX_ROWS, advice)
    if (cells := len(results.cells)) > MAX_ROWS:
        remark = f"Only the first {MAX_ROWS} of {cells:,} cells are here."
        return Table.of(short).noting(remark).frame()
    return short
