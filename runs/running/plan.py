"""How large an experiment is, and about how long it will take."""

import operator
import time
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...agents.errors import located
from ...model import checkpoint
from ...model.engine.totals import PARTS
from ...model.play.ledger import MAX_PAIRWISE, PAIRWISE_BLOCKS, unit_count
from ...model.progress import PLAYING, part_of
from ...model.settings.run import Settings
from ..experiment import Experiment
from ..schemas import schemas
from ..storage.receipts import Receipt
from .pieces import Run, checked_step

# Below this size a run takes seconds with any compiled rule, and is not worth timing first.
SMALL_HANDS, SMALL_RUNS, SMALL_AGENT_ROUNDS = 2_000_000, 20, 100_000
PILOT_SECONDS = 0.1
MAX_PILOTS = 6
# Rough costs, in seconds, of what a pilot does not do or is too short to see.
PER_RUN, PER_PLAYER, PER_ROW, PER_BOUND = 0.01, 5e-5, 3e-7, 10.0
PER_AGENT_STEP, PER_AGENT_RECORD = 1.2e-5, 6e-6
clock = time.perf_counter


def hands_in(settings: Settings) -> int:
    """Return the hands that one run plays, benchmarks included, unless a user's model decides."""
    return _matches_in(settings) * settings.hands * settings.rounds


def _matches_in(settings: Settings) -> int:
    return settings.pairings + settings.initial_population.size * len(settings.marks)


def runs_of(experiment: Experiment, manifest: Mapping[str, Any]) -> list[Run]:
    """Return every run. All cells get a replicate before any gets its next."""
    columns = schemas(manifest)
    runs = [
        Run(index, replicate, cell.settings, manifest["traits"], columns, label)
        for index, (cell, label) in enumerate((cell, cell.label) for cell in experiment.cells)
        for replicate in range(cell.replicates)
    ]
    return sorted(runs, key=lambda run: run.replicate)


@dataclass(frozen=True)
class Plan:
    """The work in some runs. `seconds` is for one core, and None for work too small to time."""

    runs: int
    hands: int
    seconds: float | None


class _Left(NamedTuple):
    """What remains of a cell: its first run to play, and how much of so many runs."""

    first: Run
    runs: int
    hands: int
    bounds: int  # of exploitability

    @property
    def rounds(self) -> float:
        return self.hands / hands_in(self.first.settings) * self.first.settings.rounds


class _Rates(NamedTuple):
    """Seconds to play a hand, and for all else in a round for each agent."""

    hand: float
    agent: float


def plan(
    runs: list[Run], done: Mapping[tuple[int, int], Receipt], always_time: bool = False
) -> Plan:
    """Return the work left in `runs`, whose receipts so far are `done`, from short pilots."""
    by_cell: dict[int, list[Run]] = defaultdict(list)
    for run in runs:
        by_cell[run.cell].append(run)
    cells = [_left_of(some, done) for some in by_cell.values()]
    hands, bounds = sum(cell.hands for cell in cells), sum(cell.bounds for cell in cells)
    steps = sum(cell.rounds * cell.first.settings.initial_population.size for cell in cells)
    small = hands < SMALL_HANDS and len(runs) < SMALL_RUNS and steps < SMALL_AGENT_ROUNDS
    if not runs or (small and not bounds and not always_time):
        return Plan(len(runs), hands, None)

    rates: dict[tuple[Hashable, ...], _Rates] = {}
    seconds = bounds * PER_BOUND
    for cell in sorted(cells, key=lambda cell: -cell.hands):  # The largest get the pilots.
        settings = cell.first.settings
        if (kind := _kind(settings)) not in rates and len(rates) < MAX_PILOTS:
            with located(f"In {cell.first.name}"), part_of(PLAYING, 0, 0):
                rates[kind] = _pilot(settings)
        rate = rates[max(rates, key=lambda known: tuple(map(operator.eq, known, kind)))]
        size = settings.initial_population.size
        seconds += cell.hands * rate.hand + cell.rounds * size * rate.agent
        seconds += cell.runs * _seconds_to_store(settings)
    return Plan(len(runs), hands, float(seconds))


def _left_of(runs: list[Run], done: Mapping[tuple[int, int], Receipt]) -> _Left:
    settings = runs[0].settings
    planned = hands_in(settings)
    begun = [done[run[:2]] for run in runs if run[:2] in done]
    if settings.carry_stacks or settings.hooks:  # Other hands were played.
        played = sum(planned * receipt.rounds // settings.rounds for receipt in begun)
    else:
        played = sum(receipt.hands for receipt in begun)
    bounds = 0
    if settings.exploitability and not settings.played_game.is_small:
        again = settings.redraws or settings.hooks
        bounds = sum(1 for run in runs if run[:2] not in done and (again or run.replicate == 0))
    size = settings.initial_population.size
    return _Left(runs[0], len(runs), len(runs) * planned - played, bounds * size)


def _kind(settings: Settings) -> tuple[Hashable, ...]:
    """Return what decides a cell's rates, with the weightiest first."""
    return (
        settings.reader.rule,
        settings.design,
        settings.exact and settings.hands,
        settings.game,
        settings.carry_stacks and (settings.stack, settings.session),
        settings.hands.bit_length() // 2,
        settings.initial_population.size.bit_length(),
    )


def _seconds_to_store(settings: Settings) -> float:
    """Return about how long it takes to begin one run and to keep its tables."""
    size, design, matches = settings.initial_population.size, settings.design, _matches_in(settings)
    units = {"block": settings.deals, "round": settings.rounds}.get(design.unit, 1)
    rows = size * min(units, unit_count(size)) * (1 + len(settings.marks))
    rows *= 1 + PARTS * design.sessions
    rows += matches * (1 if design.repeats_pairings else settings.rounds)
    if design.unit == "block" and matches <= MAX_PAIRWISE:
        rows += matches * min(units, PAIRWISE_BLOCKS)
    records = size * (1 + settings.rounds // settings.collect_every)
    return PER_RUN + size * PER_PLAYER + rows * PER_ROW + records * PER_AGENT_RECORD


def _pilot(settings: Settings) -> _Rates:
    model = checkpoint.begin(settings, 0, workers=1)
    batches = model.play()
    next(batches, None)  # This compiles, which is no part of a rate.
    hands, rounds, playing, stepping = 0, 0, 0.0, 0.0
    end = clock() + PILOT_SECONDS
    while True:
        started = clock()
        for batch in batches:
            hands += batch
            if clock() > end:
                break
        playing += clock() - started
        # A user's model may pair nobody.
        if clock() > end and (hands or rounds):
            steps = rounds * settings.initial_population.size
            each = stepping / steps if steps else PER_AGENT_STEP
            return _Rates(playing / (hands or hands_in(settings)), each)
        started = clock()
        checked_step(model)
        rounds += 1
        if model.running:
            batches = model.play()
        stepping += clock() - started
        if not model.running:
            model = checkpoint.begin(settings, 0, workers=1)
            batches = model.play()
