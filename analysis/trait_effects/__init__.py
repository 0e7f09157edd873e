"""What each trait and swept key does to the outcome.

Every part yields rows with a column `notes`, so that a table cut to some rows keeps only theirs.
"""

from collections.abc import Sequence

import pandas as pd

from ...agents.errors import InputError, unknown
from ...agents.traits import parse_names
from ...model.measures import ENDS, MIN_UNITS
from ...model.table import HEADING, SHARE, Table
from ...runs.results import Results, ResultsLike, load
from ...runs.schemas import FIELD
from ..inference.captions import describe_field, finish
from ..inference.cell_design import cell_designs
from ..inference.outcomes import follows_population
from ..tables.effects import FITTED, KINDS, LEFT_OUT, LEVELS, SOBOL
from . import levels, surfaces
from .best import of_best
from .sobol import WAITING, of_sobol_design

_LAST = ["outcome", "against", "kind", "term", *(f"effect{end}" for end in ENDS)]
_LAST += ["profit_unit", "independent_unit", "n_units"]
_BESIDE = {"neutral_drift": [""], "span": [""], "lack_of_fit": ENDS}

Names = str | Sequence[str] | None


def effects(
    results: ResultsLike,
    against: str | None = None,
    *,
    outcome: Names = None,
    kind: Names = None,
    log: Names = None,
) -> pd.DataFrame:
    """Estimate what each trait and swept key does to the outcome.

    Parameters
    ----------
    results
        `Results`, their folder, or a live model.
    against
        The field or a benchmark; by default each.
    outcome, kind
        Names that choose rows.
    log
        Swept keys or traits to put on a log scale.

    Returns
    -------
    A row for each `outcome`, `kind` and `term`, with its `effect` and interval. A cell has a `mean`
    score and the traits of its `best` player, and under evolution a `final` value and its `change`.
    A quadratic surface over traits and swept keys has an average `slope`, a `curvature` and an
    `interaction`. A Sobol design has `sobol_first` and `sobol_total` indices, and a share of
    `noise`. With no `kind`, a poor fit's terms are in the rows but are not printed, and the best
    traits are added.
    """
    return effect_table(load(results), True, against, outcome, kind, log)


def effect_table(
    results: Results,
    means: bool,
    against: str | None = None,
    outcome: Names = None,
    kind: Names = None,
    log: Names = None,
) -> pd.DataFrame:
    """Return `effects`. With no `kind`, `means` says whether the cells' means are among them."""
    outcomes, kinds, logs = map(parse_names, (outcome, kind, log))
    experiment, cells = results.manifest["experiment"], list(cell_designs(results))
    for name in set(kinds) - set(KINDS):
        raise unknown("kind", name, KINDS)
    for name in set(logs) - set(keys := [*results.swept, *results.manifest["traits"]]):
        raise unknown("swept key or trait", name, keys)
    logs += experiment.get("log", [])
    evolving = [bool(design.update) for design in cells]
    if any(evolving) and not all(evolving) and not (kinds and {*kinds} <= {*LEVELS}):
        raise InputError("Some cells evolve and some do not. Use `compare`, or `--kind final`.")
    if all(evolving) and against is not None and "mean" not in kinds:
        raise InputError("Under evolution the outcomes are traits. Leave `against` out.")
    if not kinds:  # The cells of a sampled design are too many to read.
        kinds = [*FITTED, *SOBOL, *(["final", "change"] if "sampling" not in experiment else [])]
        typed = results.manifest["types"]
        if means and "sampling" not in experiment and (results.swept or typed):
            kinds += ["mean"] if outcomes or not all(evolving) else []

    parts: list[pd.DataFrame] = []
    fitted = not set(kinds).isdisjoint(FITTED)
    if fitted and not all(evolving):
        parts += surfaces.of_traits(results, against, logs)
    poor = any(surfaces.fits_poorly(part).any() for part in parts)
    if poor and not kind and "sampling" not in experiment:
        kinds.append("best")
    # Until a run has ended, a user's model still has the effects of its traits.
    ended = not parts or results.runs["finished"].any()
    if against is None and ended and any(follows_population(results, design) for design in cells):
        wanted = [name for name in ("final", "change") if name in kinds]
        ends = levels.ends_of(results) if fitted or wanted else []
        parts += levels.of_ends(results, ends, wanted) if wanted else ()
        parts += surfaces.of_ends(results, ends, logs) if fitted else ()
    parts += of_sobol_design(results, against) if not set(kinds).isdisjoint(SOBOL) else ()
    parts += levels.of_scores(results, against) if "mean" in kinds else ()
    parts += of_best(results, against) if "best" in kinds and not any(evolving) else ()
    table = _chosen(parts, outcomes, kinds, kind)

    notes = [describe_field(results)] if (table["against"] == FIELD).any() else []
    terms = table["kind"].isin(FITTED)
    left_out = not kind and surfaces.fits_poorly(table).any() and not terms.all()
    misfit = surfaces.on_lack_of_fit(table, left_out)
    own = table.pop("notes") + (terms | left_out).map(lambda said: misfit if said else [])
    notes += [*(note for note in own.explode().dropna() if note not in misfit), *misfit]
    if results.unfinished and experiment.get("sampling", {}).get("method") == "sobol":
        notes.append(WAITING)
    unsure = table[table["effect"].notna() & table["effect_low"].isna()]
    if len(few := unsure[unsure["n_units"] < MIN_UNITS]):
        unit = few["independent_unit"].iloc[0]
        notes.append(f"An interval needs {MIN_UNITS} independent units, here {unit}s.")
    shown = [*table.loc[:, :"effect"], *(["neutral_drift"] if "neutral_drift" in table else [])]
    show = [name for name in shown if table[name].notna().any()]
    title = "Where the population ends up" if all(evolving) else "Effects of traits and settings"
    whole = Table.of(finish(Table(table, title, show, notes, log=logs), results))
    said = own.explode().dropna().groupby(table["kind"]).unique()
    by_kind = {kind: list(map(str, some)) for kind, some in said.items()}
    by_kind |= {LEFT_OUT: []} if left_out else {}
    return whole.replace(parts=by_kind | {HEADING: [whole.title, *whole.show]}).frame()


def _chosen(
    parts: list[pd.DataFrame], outcomes: list[str], kinds: list[str], asked: Names
) -> pd.DataFrame:
    """Return the wanted rows, with labels first. `share` stands for every type's share."""
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["kind"])
    if (table := table[table["kind"].isin(kinds)]).empty:
        raise InputError(
            f"These results have no effect of the kind {' or '.join(kinds)}."
            if asked
            else "Nothing varies here, so there are no effects. Vary a trait, or sweep a key."
        )
    family = table["outcome"].mask(table["outcome"].str.startswith(SHARE), SHARE.rstrip("."))
    for name in set(outcomes) - set(known := [*table["outcome"].unique(), *family.unique()]):
        raise unknown("outcome", name, dict.fromkeys(known))
    if outcomes:
        table = table[table["outcome"].isin(outcomes) | family.isin(outcomes)]
    there = [name for name in _BESIDE if name in table and table[name].notna().any()]
    beside = [name + end for name in there for end in _BESIDE[name]]
    labels = [n for n in table if n not in (*_LAST, *beside, "notes") and table[n].notna().any()]
    return table.reindex(columns=[*labels, *_LAST, *beside, "notes"]).reset_index(drop=True)
