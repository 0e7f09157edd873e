"""What each player wins from each other player."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.measures import MIN_UNITS, Array, Sums, estimate, units_of
from ...model.play.ledger import MAX_PAIRWISE, PAIRWISE_BLOCKS, unit_count
from ...model.settings.play import session_count
from ...model.table import Table
from ...runs.results import Results, ResultsLike, load
from ..inference.captions import finish, notes_on
from ..inference.cell_design import CellDesign
from ..inference.panel import Panel, panels

RESAMPLES = 200


def payoffs(results: ResultsLike, *, trait: str | None = None) -> pd.DataFrame:
    """Tabulate what each player won from each opponent that it met, benchmarks included.

    Parameters
    ----------
    results
        What `run` returned, its folder, or a model.
    trait
        Adds its values within the field, as the columns `player.TRAIT` and `opponent.TRAIT`.

    Returns
    -------
    A row for each `player` and `opponent`, with `profit`, and with carried stacks `session_profit`.
    `table.pivot(index="player", columns=["benchmark", "opponent"], values="profit")` is the square
    table.
    """
    results = load(results)
    if trait not in (None, *results.manifest["traits"]):
        raise unknown("trait", trait, results.manifest["traits"])
    parts, notes, shown = [], [], dict[str, None]()
    for panel in panels(results):
        pairs, sums = pairing_sums(results, panel)
        within = pairs[:, 1] < panel.design.players
        pairs = np.concatenate([pairs, pairs[within, ::-1]])
        mirrored = {**sums, "winnings": -sums["winnings"]}
        sums = {name: np.concatenate([sums[name], mirrored[name][within]]) for name in sums}
        shown[panel.design.payoff] = None
        names = dict(zip(panel.players["id"], panel.players["name"], strict=True))
        names |= enumerate(panel.design.benchmarks, panel.design.players)
        kinds = dict(
            zip(names, [*panel.kinds, *map(panel.marks.get, panel.design.benchmarks)], strict=True)
        )
        sides = dict(zip(("player", "opponent"), map(pd.Series, pairs.T), strict=True))
        copies = (sides["player"].map(kinds) == sides["opponent"].map(kinds)).to_numpy()
        values = panel.players.set_index("id")[trait] if trait else None
        profits = estimate(sums, "profit", panel.exact, copies=copies)
        if panel.design.carry_stacks:
            profits |= estimate(sums, "session_profit", panel.exact, copies=copies)
        part = pd.DataFrame(
            panel.labels
            | {side: ids.map(names) for side, ids in sides.items()}
            | {f"{side}.{trait}": ids.map(values) for side, ids in sides.items() if trait}
            | {"benchmark": pairs[:, 1] >= panel.design.players}
            | profits
            | {"n_hands": sums["hands"].sum(axis=1).round().astype(np.int64)}
            | panel.context(units_of(sums))
        )
        parts.append(part.iloc[np.lexsort(pairs.T[::-1])].dropna(subset=["player", "opponent"]))
        notes += notes_on(panel)
    table = pd.concat(parts, ignore_index=True)
    if (table["profit_se"].isna() & (table["n_units"] < MIN_UNITS)).any():
        notes.append("Pairings that share fewer than five independent units have no interval.")
    labels = table.columns[: table.columns.get_loc("player")]
    show = [*labels, "player", "opponent", *shown]
    title = "Profit of each player against each opponent"
    return finish(Table(table, title, show, notes), results)


def pairing_sums(results: Results, panel: Panel) -> tuple[np.ndarray, Sums]:
    """Return the pairs of ids that met, lower first, and its sums for each pair and unit."""
    unit = panel.design.independent_unit
    if unit == "replicate":
        raise InputError(
            "Here players or pairs change between rounds, so there is no pairwise table. "
            "The stored `matches` table has every match."
        )
    rows = results.table("blocks" if unit == "block" else "matches", panel.design.cell)
    rows = rows[rows["replicate"].isin(panel.replicates)]
    if rows.empty:
        raise InputError(
            f"These results keep no pairwise sums by {unit}. "
            f"They are stored by `run`, for up to {MAX_PAIRWISE:,} pairings."
        )
    first, second = rows["id"].to_numpy(), rows["opponent"].to_numpy()
    width = max(first.max(), second.max()) + 1
    pairs = np.minimum(first, second) * width + np.maximum(first, second)
    order = np.argsort(pairs, kind="stable")
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    codes, counts = pairs[order[starts]], np.diff(starts, append=len(pairs))
    # Under random pairing few pairs share a round, so each pair counts its own units.
    filled = np.arange(counts.max()) < counts[:, None]
    columns = {
        "hands": rows["hands"],
        "winnings": np.where(first < second, 1, -1) * rows["winnings"],
    }
    if panel.design.carry_stacks:
        columns["sessions"] = _sessions(results, panel.design, rows)
    sums = {name: np.zeros(filled.shape) for name in columns}
    for name, values in columns.items():
        sums[name][filled] = np.asarray(values)[order]
    return np.column_stack(np.divmod(codes, width)), sums


def _sessions(results: Results, design: CellDesign, rows: pd.DataFrame) -> Array:
    """Return the sessions behind each row of `blocks` or `matches`, which the schedule fixes."""
    halves = 2 if design.duplicate else 1
    a_round = session_count(design.hands, design.duplicate, design.session)
    if design.independent_unit != "block":
        return np.full(len(rows), a_round)
    rounds = results.runs[results.runs["cell"] == design.cell].set_index("replicate")["rounds"]
    played = rows["replicate"].map(rounds).to_numpy()[:, None] * a_round // halves
    units = np.arange(unit_count(design.players))  # Sessions go to these in turn.
    each = np.ceil((played - units) / len(units))
    own = units % PAIRWISE_BLOCKS == rows["unit"].to_numpy()[:, None]
    return np.asarray(halves * (each * own).sum(axis=1))


def payoff_matrices(
    results: Results, panel: Panel, what: str, rng: np.random.Generator
) -> tuple[Array, Iterator[Array], int]:
    """Return the field's square table of profits, bootstrap draws of it, and their units.

    There are no draws of exact values, or from too few units.
    """
    if panel.design.pairing != "round-robin" or panel.design.changes:
        raise InputError(
            f"{what} needs every player's result against every other: "
            'pairing = "round-robin", with players who never change. Rank by profit instead.'
        )
    pairs, sums = pairing_sums(results, panel)
    ids = panel.players["id"].to_numpy()
    within = np.isin(pairs, ids).all(axis=1)
    upper = tuple(np.searchsorted(ids, pairs[within]).T)
    hands, winnings = sums["hands"][within], sums["winnings"][within]
    if (design := panel.design).carry_stacks:  # As under selection, each hand scheduled counts.
        length = design.hands / session_count(design.hands, design.duplicate, design.session)
        hands = sums["sessions"][within] * length

    def table(weights: Array) -> Array:
        matrix = np.zeros((len(ids), len(ids)))
        matrix[upper] = (winnings * weights).sum(axis=1) / (hands * weights).sum(axis=1)
        return matrix - matrix.T

    units = hands.shape[1]
    resamples = RESAMPLES if units >= MIN_UNITS and not panel.exact else 0
    weights = rng.multinomial(units, np.full(units, 1 / units), resamples)
    return table(np.ones(units)), map(table, weights), units
