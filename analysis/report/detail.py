"""The sections on one cell in detail."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...agents.errors import InputError, shown
from ...model.games import game_named
from ...model.games.game import Game
from ...model.games.small import changed_by
from ...model.queries.curves import SITUATIONS
from ...runs.labels import as_text
from ...runs.results import Results
from ...runs.schemas import FIELD
from .. import figures
from ..figures import intervals
from ..figures.axes import short_names
from ..figures.style import COLOURS, COLUMN_WIDTH, new_figure, styled
from ..inference.cell_design import CellDesign, cell_designs
from ..metagame.pairwise import payoffs
from ..ranking import rank
from ..session_course import profit_by_hand
from ..tables.layout import CODE, CODES, words
from .section import BARS, Exhibit, Section, file_name, retitled

MAX_MATRIX = 300  # players
MAX_LINES = 5  # players in a figure of a session


def one_cell(results: Results, cell: int) -> tuple[Results, str]:
    """Return the results of a cell, and words that say which. Replicates that cannot be pooled,
    as they draw their own players or network, are cut to the first.
    """
    runs = results.runs[results.runs["rounds"] > 0]
    cells, runs = results.cells[results.cells["cell"] == cell], runs[runs["cell"] == cell]
    if cells.empty:
        last = len(results.cells) - 1
        raise InputError(f"There is no cell {shown(cell)}. The cells are from 0 to {last}.")
    if runs.empty:
        raise InputError(f"Cell {cell} has no finished round. {results.unfinished}")
    design = next(cell_designs(results, [cell]))
    values = ", ".join(f"{words(key)} {as_text(value)}" for key, value in design.swept.items())
    where = f", cell {cell} ({values})" if values else ""
    if design.redrawn and design.replicates > 1:
        runs, cells = runs.nsmallest(1, "replicate"), cells.assign(replicates=1)
        where += f", replicate {runs['replicate'].iloc[0]}"

    def read(name: str, _: Sequence[int] | None) -> pd.DataFrame:
        table = results.table(name, cell)
        return table[table["replicate"].isin(runs["replicate"])]

    return Results(results.manifest, cells.reset_index(drop=True), runs, read), where


def players(chosen: Results, design: CellDesign, where: str) -> Section:
    section, table = Section(f"Players{where}"), rank(chosen)
    table = retitled(table, where, table.columns[: table.columns.get_loc("rank")])
    hue = "type" if "type" in table and table["type"].nunique() <= len(COLOURS) else "confidence"
    section.draw("ranking", figures.ranking(table, hue=hue), f"Players from best to worst. {BARS}")
    varied = [trait for trait in chosen.manifest["traits"] if table[trait].nunique() > 1]
    by = "final_share" if design.update else design.payoff
    others = [name for name in (FIELD, *design.benchmarks) if name != table["against"].iloc[0]]
    marks = [f"{design.payoff}_vs_{name}" for name in others if len(varied) == 1]
    section.remarks += [CODES] if table["name"].str.fullmatch(CODE).any() else []
    for trait, measure in itertools.product(varied, [by, *marks]):
        with section.optional(f"figure of {words(trait)}"):
            drawn = figures.profit_against_trait(table, trait=trait, by=measure)
            caption = f"Each player's {words(measure)}, by its {words(trait)}. {BARS}"
            section.draw(file_name(measure, "by", trait), drawn, caption)
    priced = [trait for trait in intervals.TRAITS if trait in table and "noise" in table]
    for trait in (t for t in priced if intervals.varied_alone(table, t)[t].nunique() > 1):
        with section.optional(f"price of {words(trait)}"):
            caption = f"What {words(trait)} costs a player who is otherwise the solver. {BARS}"
            drawn = figures.price_of_bias(table, trait=trait)
            section.draw(file_name("price", trait), drawn, caption)
    plane = table[["confidence", "risk_appetite"]].dropna()
    # If each trait is only ever varied alone, the middle square would mix unlike players.
    if len(plane) and (plane != plane.mode().iloc[0]).all(axis=1).any():
        for name, measure in (("heat-map", by), ("heat-map-vs-ideal", f"{design.payoff}_vs_ideal")):
            if measure == by or "ideal" in others:
                caption = f"The {words(measure)} of each confidence and risk appetite."
                section.draw(name, figures.heat_map(table, by=measure), caption)
    scatter = figures.profit_against_hands_won(table, hue=hue)
    section.draw("profit-against-hands-won", scatter, f"Profit and the share of hands won. {BARS}")
    tables = [Exhibit("ranking", table)]
    if len(table) <= MAX_MATRIX and not design.changes:
        with section.optional("pairwise table"):
            pairs = payoffs(chosen, trait=varied[0] if len(varied) == 1 else None)
            pairs = retitled(pairs, where, pairs.columns[: pairs.columns.get_loc("player")])
            caption = "What each row wins from each column. Grey pairs never met."
            section.draw("payoffs", figures.payoff_matrix(pairs), caption)
            tables.append(Exhibit("payoffs", pairs))
            with contextlib.suppress(InputError):  # It needs players who differ in one trait.
                caption = (
                    "Which rare mutant wins from which residents, each by its own 95% interval. "
                    "A star marks a value that resists invasion."
                )
                section.draw("invasibility", figures.invasibility(pairs), caption)
    game = changed_by(game_named(design.game), chosen.manifest["experiment"] | {**design.swept})
    section.exhibits += [*_actions(chosen, game, table), *tables]
    return section


def _actions(chosen: Results, game: Game, ranking: pd.DataFrame) -> Iterator[Exhibit]:
    curves, players = chosen.curves, chosen.players
    curves = curves[curves["replicate"] == curves["replicate"].min()]
    ranked = ranking[ranking["id"].isin(curves["id"])]
    if ranked.empty:
        return
    marks = players[players["benchmark"] & (players["replicate"] == players["replicate"].min())]
    shown = pd.concat([ranked.iloc[[0, -1]], marks.head(2)])
    roles = [*(f"Rank {place}" for place in ranked["rank"].iloc[[0, -1]]), "Benchmark", "Benchmark"]
    with styled():
        figure = new_figure(4.2, 2 * COLUMN_WIDTH)
        grid = figure.subplots(2, len(shown), sharey=True)
        named = zip(grid.T, shown["id"], roles, short_names(shown["name"], 20), strict=False)
        for column, player, role, name in named:
            for ax, situation in zip(column, SITUATIONS, strict=True):
                figures.actions(curves, ax, player=player, situation=situation, game=game)
                ax.set_ylabel(ax.get_ylabel() if player == shown["id"].iloc[0] else "")
            column[0].set_title(f"{role}\n{name}", pad=16)
    river = "on the river, after one raise before the flop"
    caption = f"The exact chance of each action {'in the first round' if game.is_small else river}."
    yield Exhibit("actions", figure=figure, caption=caption)


def sessions(chosen: Results, design: CellDesign, where: str) -> Section:
    section = Section(f"Through a session{where}")
    for group in (FIELD, *design.benchmarks):
        with section.optional(f"figure against {group}"):
            table, ranked = profit_by_hand(chosen, group), rank(chosen, against=group)["id"]
            spread = np.linspace(0, len(ranked) - 1, min(len(ranked), MAX_LINES)).round()
            shown = table[table["id"].isin(ranked.iloc[spread.astype(int)])]
            some = ", for players from the best to the worst" if len(ranked) > MAX_LINES else ""
            caption = f"Profit in each tenth of a session{some}. Bands are 95% intervals."
            if design.carry_stacks:
                caption += " Only sessions that lasted so long count, and only if there are enough."
            name = file_name("profit-by-hand", group)
            section.draw(name, figures.profit_by_hand(shown), caption)
            section.exhibits.append(Exhibit(name, table))
    return section


def bankrolls(chosen: Results, profit_unit: str, where: str) -> Section:
    section, rounds = Section(f"Bankrolls{where}"), chosen.rounds
    first = rounds["replicate"].min()
    paths = figures.bankrolls(rounds[rounds["replicate"] == first], unit=profit_unit)
    caption = (
        f"The bankrolls of replicate {first}, which is one history and no estimate. "
        "In a large field, the richest and the poorest at the end are in colour."
    )
    section.draw("bankrolls", paths, caption)
    return section
