"""`power`: how often a planned study would find an effect."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..agents.errors import InputError, located, quietly, unknown
from ..agents.rule import Rule
from ..model.games import require_small
from ..model.inputs.players import PlayerLike, RuleLike
from ..model.measures import ENDS, MIN_UNITS, with_ends
from ..model.play.batches import worker_count
from ..model.play.participants import decisions_of
from ..model.progress import part_of, report
from ..model.settings.run import Settings
from ..model.table import Table
from ..runs.experiment import Experiment, ExperimentLike
from ..runs.labels import as_text
from ..runs.running.executors import local_pool
from .fitting.caveats import MIN_DEALS, MIN_DECISIONS, POOLED_NOISE
from .fitting.estimates import Fit
from .fitting.frequencies import frequency_interval
from .fitting.held_out import mean_with_interval
from .fitting.theory import checked_rule
from .fitting.treatments import in_order

STUDIES = 200  # where the experiment has only one replicate
MAX_HANDS = 1_000_000  # in one study
_STUDYING = "Simulating studies"


class Study(NamedTuple):
    """All that a worker needs to simulate and analyse one replicate of a cell."""

    settings: Settings
    against: PlayerLike
    rule: Rule
    trait: str
    free: list[str]  # beyond those that the rule always fits
    groups: list[str]  # one, or the group and then the one that it is compared with


def read_plan(experiment: ExperimentLike, changes: Mapping[str, Any] | None = None) -> Experiment:
    """Return an experiment in which nobody meets a deal twice, or any other participant."""
    apart = {**(changes or {}), "duplicate": False, "pairing": "random", "benchmarks": []}
    if not isinstance(experiment, Experiment):
        experiment = Experiment.read(experiment, apart)
    if "hands" not in {*experiment.model_fields_set, *apart, *(experiment.sweep or ())}:
        raise InputError("Say how many hands each person plays, as in hands = 50.")
    return experiment.replace(apart)


def power(
    experiment: ExperimentLike,
    trait: str,
    *,
    against: PlayerLike = "nash",
    rule: RuleLike | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Simulate a planned study many times, and give its chance of finding an effect.

    Parameters
    ----------
    experiment
        An `Experiment` in a small game, or its file. Each player is a participant, who plays
        `hands` hands, and each replicate is one study. With only one replicate, there are 200.
    trait
        With two types, their contrast in this trait is tested. With one, the trait is tested
        against its default.
    against
        The opponent of every participant, given as to `match`.
    rule
        The rule to fit, by default the participants' own.
    workers
        Cores to use, by default all. They never change the result.

    Returns
    -------
    A row for each cell, with its swept keys. `power` is the share of studies whose 95% interval
    from `fit(by="type")` leaves out no effect, and `difference` is their mean estimate.
    """
    plan, studies = read_plan(experiment), []
    for cell in plan.cells:
        with located(cell.label and f"In the cell {cell.label}"):
            studies.append(_checked(cell.settings, against, rule, trait))
    counts = [STUDIES if cell.replicates == 1 else cell.replicates for cell in plan.cells]
    tasks = [(one, k) for one, count in zip(studies, counts, strict=True) for k in range(count)]
    found = np.array([*_outcomes(tasks, worker_count(workers))])
    rows = []
    for cell, study, own in zip(
        plan.cells, studies, np.split(found, np.cumsum(counts)), strict=False
    ):
        difference, low, high = own.T
        detected, each = ((low > 0) | (high < 0)).astype(float), np.arange(len(own))
        row = {k: v if isinstance(v, int | float) else as_text(v) for k, v in cell.values.items()}
        row |= {"trait": trait, "group": study.groups[0], "versus": [*study.groups, "default"][1]}
        row |= {"people": cell.settings.initial_population.size, "hands": cell.settings.hands}
        row |= with_ends("power", detected.mean(), *frequency_interval(detected, each, False))
        row |= dict.fromkeys((f"difference{end}" for end in ENDS), math.nan)
        if len(known := difference[~np.isnan(difference)]):
            row |= mean_with_interval("difference", known, each[: len(known)])
        rows.append(row | {"independent_unit": "simulated study", "n_units": len(own)})
    opponent, (group, *versus) = plan.cells[0].settings.reader.read(against).name, studies[0].groups
    notes = [f"The difference is {group} less {versus[0]}." if versus else "", *_on_lost(found)]
    games = " or ".join(dict.fromkeys(study.settings.played_game.label for study in studies))
    title = f"Power to find an effect on {trait}, in {games} against {opponent}"
    swept = [key for key in plan.cells[0].values if key not in ("population.size", "hands")]
    show = [*swept, "people", "hands", "power", "difference"]
    sample = f"fitted under the rule {studies[0].rule.name}"
    if free := dict.fromkeys(name for study in studies for name in study.free):
        sample += f", with {' and '.join(free)} free"
    notes += [POOLED_NOISE] if trait == "noise" else []
    return Table(pd.DataFrame(rows), title, show, (), sample, plan.seed).noting(*notes).frame()


def _checked(settings: Settings, against: PlayerLike, rule: RuleLike | None, trait: str) -> Study:
    require_small(settings.played_game, "A study with people", 'set game = "kuhn" or another')
    if settings.evolution or settings.own_model or settings.exact:
        raise InputError("People play real hands and stay. Leave out evolution, model and exact.")
    if (hands := settings.hands * settings.initial_population.size) > MAX_HANDS:
        raise InputError(f"One study would have {hands:,} hands. The limit is {MAX_HANDS:,}.")
    settings.reader.read(against)
    people = settings.initial_population.players(0)
    sizes = Counter(person.type or "all" for person in people)
    if len(sizes) > 2 or min(sizes.values()) < MIN_UNITS:
        have = ", ".join(f"{size} of {name}" for name, size in sizes.most_common()[-3:])
        have = have.removesuffix(" of all")
        raise InputError(f"Give one type or two, with {MIN_UNITS} people each. There are {have}.")
    if rule is None and len({person.rule for person in people}) > 1:
        raise InputError("The participants have different rules. Say which to fit, with --rule.")
    fitted = checked_rule(people[0].rule if rule is None else rule)
    if isinstance(fitted, str) or trait not in fitted.possible_traits:
        raise unknown("trait of the fitted rule:", trait, getattr(fitted, "possible_traits", ()))
    # A bias that people have, and that the fit left out, would be put down to the others.
    free = [
        name
        for name, known in fitted.possible_traits.items()
        if name == trait or any(p.traits.get(name, known.default) != known.default for p in people)
    ]
    free = [name for name in free if name not in fitted.fitted]
    return Study(settings, against, fitted, trait, free, in_order(sizes)[::-1])


def _outcomes(tasks: list[tuple[Study, int]], workers: int) -> Iterator[list[float]]:
    """Yield each study's outcome in order. The first is here, so that workers need not compile."""
    with part_of("Fitting", 0, 0):
        yield _outcome(tasks[0])
        with contextlib.ExitStack() as stack:
            spread: Any = map
            if workers > 1 and len(tasks) > 2 * workers:
                spread = stack.enter_context(local_pool(workers, len(tasks))).executor.map
            for done, outcome in enumerate(spread(_outcome, tasks[1:]), 2):
                report(_STUDYING, done / len(tasks))
                yield outcome


def _outcome(task: tuple[Study, int]) -> list[float]:
    """Return one study's estimate of the effect, and the ends of its interval."""
    (settings, against, rule, trait, free, groups), replicate = task
    people, game = settings.initial_population.players(replicate), settings.played_game
    table = decisions_of(settings, people, settings.reader.read(against), replicate)
    keys: dict[str, Any] = {"bluff_calls": game.bluff_calls, **dict(game.changes)}
    with quietly():
        found = Fit(table, rule, game=game.name, by="type", free=free, **keys).run()
    if len(groups) == 1:
        ends = found.people().iloc[0][[trait, f"{trait}_low", f"{trait}_high"]]
        return [end - rule.possible_traits[trait].default for end in ends]
    rows = found.contrasts() if "contrasts" in found.summaries else pd.DataFrame({"trait": []})
    ends = rows.set_index("trait").reindex(
        index=[trait], columns=[f"difference{end}" for end in ENDS]
    )
    return list(ends.iloc[0, [0, 2, 3]])


def _on_lost(found: np.ndarray) -> list[str]:
    note = (
        f"In {np.isnan(found[:, 0]).sum():,} studies the trait could not be fitted, and they count "
        f"as finding nothing. It must affect play, and a type needs {MIN_DECISIONS} decisions from "
        f"{MIN_DEALS} deals."
    )
    return [note] if np.isnan(found[:, 0]).any() else []
