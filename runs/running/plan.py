"""How large an experiment is, and about how long it will take."""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from ...agents.errors import located
from ...model import checkpoint
from ...model.settings.run import Settings
from ..experiment import Experiment
from ..schemas import schemas
from ..storage.receipts import Receipt
from .pieces import Run, checked_step

# Below this size a run takes seconds with any compiled rule, and is not worth timing first.
SMALL_HANDS, SMALL_RUNS, SMALL_AGENT_ROUNDS = 2_000_000, 20, 100_000
PILOT_SECONDS = 0.1
MAX_PILOTS = 6
# Rough costs, in seconds, of what a pilot is too short to see.
PER_RUN, PER_AGENT_ROUND, PER_BOUND = 0.05, 8e-6, 2.0


def hands_in(settings: Settings) -> int:
    """Return the hands that one run plays, benchmarks included, unless a user's model decides."""
    pairings = settings.pairings + settings.initial_population.size * len(settings.marks)
    return pairings * settings.hands * settings.rounds


def runs_of(experiment: Experiment, manifest: Mapping[str, Any]) -> list[Run]:
    """Return every run. All cells get a replicate before any gets its next."""
    cells, columns = list(enumerate(experiment.cells)), schemas(manifest)
    return [
        Run(index, replicate, cell.settings, manifest["traits"], columns, cell.label)
        for replicate in range(max(cell.replicates for _, cell in cells))
        for index, cell in cells
        if replicate < cell.replicates
    ]


@dataclass(frozen=True)
class Plan:
    """The work in some runs. `seconds` is for one core, and None for work too small to time."""

    runs: int
    hands: int
    seconds: float | None


def plan(
    runs: list[Run], done: Mapping[tuple[int, int], Receipt], always_time: bool = False
) -> Plan:
    """Return the work left in `runs`, whose receipts so far are `done`, from short pilots."""
    sizes = [hands_in(run.settings) for run in runs]
    left = [_left(run.settings, done.get(run[:2])) for run in runs]
    agent_rounds = [run.settings.initial_population.size * run.settings.rounds for run in runs]
    small = sum(left) < SMALL_HANDS and len(runs) < SMALL_RUNS
    bounds = sum(_bounds_in(run) for run in runs if run[:2] not in done)
    small = small and not bounds
    if not runs or (small and sum(agent_rounds) < SMALL_AGENT_ROUNDS and not always_time):
        return Plan(len(runs), sum(left), None)

    rates: dict[Hashable, float] = {}
    seconds = bounds * PER_BOUND
    for run, size, hands, overhead in zip(runs, sizes, left, agent_rounds, strict=True):
        s = run.settings
        kind = (
            s.game,
            s.reader.rule,
            s.design,
            s.carry_stacks and (s.stack, s.session),
            s.exact and s.hands,
            s.initial_population.size.bit_length(),
        )
        if kind not in rates and len(rates) < MAX_PILOTS:
            with located(f"In {run.name}"):
                rates[kind] = _seconds_per_hand(s)
        rate = rates.get(kind) or sum(rates.values()) / len(rates)
        seconds += PER_RUN + hands * rate + hands / size * overhead * PER_AGENT_ROUND
    return Plan(len(runs), sum(left), seconds)


def _bounds_in(run: Run) -> int:
    settings = run.settings
    measured = settings.exploitability and not settings.played_game.is_small
    again = run.replicate == 0 or settings.redraws or settings.hooks
    return settings.initial_population.size if measured and again else 0


def _left(settings: Settings, receipt: Receipt | None) -> int:
    planned = hands_in(settings)
    if receipt and (settings.carry_stacks or settings.hooks):  # Other hands were played.
        return planned - planned * receipt.rounds // settings.rounds
    return planned - (receipt.hands if receipt else 0)


def _seconds_per_hand(settings: Settings) -> float:
    model = checkpoint.begin(settings, 0, workers=1)
    next(model.play())  # Compiles, which is no part of the rate.
    hands, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < PILOT_SECONDS and model.running:
        for batch in model.play():
            hands += batch
            if time.perf_counter() - started > PILOT_SECONDS:
                break
        else:
            checked_step(model)
    return elapsed / (hands or hands_in(settings))
