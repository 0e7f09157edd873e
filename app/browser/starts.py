"""What a tab can start from: the served experiment, drawn players, or a bundled experiment."""

from typing import NamedTuple

from ...agents.errors import quietly
from ...runs import Experiment
from ...runs.experiment import BUNDLED

DRAWN = "drawn players"


class Start(NamedTuple):
    name: str
    experiment: Experiment
    question: str
    notes: list[str]


def default_experiment() -> Experiment:
    """Return a drawn population, so that every control has an effect, in rounds short to play."""
    spread = {"confidence": (0, 0.2), "risk_appetite": (0, 0.2), "bluff": (0.1, 0.1)}
    traits = {trait: {"mean": mean, "sd": sd} for trait, (mean, sd) in spread.items()}
    return Experiment(rounds=1000, hands=100, population={"size": 40, **traits})


def first_run(experiment: Experiment) -> tuple[Experiment, list[str]]:
    """Return the first replicate of the first cell as an experiment, and notes that say so."""
    cell, notes = experiment.cells[0], []
    if len(experiment.cells) > 1:
        notes.append(f"This is the first of {len(experiment.cells):,} cells: {cell.label}.")
    if cell.replicates > 1:
        notes.append(f"This is the first of {cell.replicates:,} replicates.")
    with quietly():
        keys = cell.settings.to_dict() | {"exploitability": False}  # The page does not show it.
        return Experiment(cell.settings.files.fresh(), **keys), notes


def questions() -> dict[str, str]:
    """Return each starting point's question. That of a bundled experiment opens its file."""
    asked = {
        name: path.read_text("utf-8").partition("?")[0].removeprefix("# ") + "?"
        for name, path in BUNDLED.items()
    }
    return {DRAWN: "Which traits pay, among players drawn at random?"} | asked


def start_named(name: str) -> Start:
    with quietly():
        whole = default_experiment() if name == DRAWN else Experiment.read(BUNDLED[name])
    experiment, notes = first_run(whole)
    return Start(name, experiment, questions()[name], notes)


def start_from(served: Experiment | None) -> Start:
    if served is None:
        return start_named(DRAWN)
    if served.name in BUNDLED and served == Experiment.read(BUNDLED[served.name]):
        return start_named(served.name)
    experiment, notes = first_run(served)
    return Start(f"{served.name}.toml", experiment, "", notes)
