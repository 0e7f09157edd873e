"""Which tables and figures suit some results."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...agents.errors import InputError
from ...model.games import game_named
from ...model.notes import Kind, kind_of
from ...model.queries.curves import SITUATIONS
from ...runs.results import Results
from .. import figures
from ..figures import prices
from ..figures.histories import reporter_over_time
from ..figures.intervals import FAMILIES, across_cells
from ..figures.parts import UNFINISHED, short_names
from ..figures.style import COLUMN_WIDTH, new_figure, styled
from ..inference.facts import CellFacts, cell_facts
from ..inference.outcomes import follows_population, reported
from ..metagame.pairwise import payoffs
from ..ranking import rank
from ..sessions import profit_by_hand
from ..tables.layout import words
from ..trait_effects import effects
from .cells import cell_summary, one_cell

MAX_MATRIX = 300  # players
MAX_EFFECTS = 40  # rows of a figure
MAX_SWEEP_FIGURES = 12
MAX_LINES = 5  # players in a figure of a session
BARS = "Bars are 95% intervals, where there are enough independent units."


@dataclass(frozen=True)
class Exhibit:
    """A figure and its caption, or else a table. `name` is that of its files."""

    name: str
    table: Any = None
    figure: Figure | None = None
    caption: str = ""


@dataclass
class Section:
    heading: str
    exhibits: list[Exhibit] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def draw(self, name: str, ax: Axes, caption: str) -> None:
        self.exhibits.append(Exhibit(name, figure=ax.figure.figure, caption=caption))

    @contextlib.contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """Say why these results do not have something, and go on."""
        try:
            yield
        except InputError as error:
            self.remarks.append(f"No {what}. {error}")


def contents(results: Results, cell: int | None) -> list[Section]:
    """Return the sections of a report: of all cells together, and of one in detail."""
    chosen, where = one_cell(results, cell)
    facts = next(cell_facts(chosen))
    sections = []
    if follows_population(results, facts):
        sections.append(_over_time(results, facts, where))
    # A founder that is drawn anew in each replicate is one observation, and cannot be ranked.
    if not (facts.changes and facts.redrawn):
        sections.append(_players(results, chosen, facts, where))
        if facts.session:
            sections.append(_sessions(chosen, facts, where))
    if results.swept:
        sections = [_sweep(results), _effects(results), *sections]
    else:
        sections.insert(1, _effects(results))
    sections.append(_bankrolls(chosen, facts.profit_unit, where))
    for exhibit in (exhibit for section in sections for exhibit in section.exhibits):
        if results.unfinished and exhibit.figure is not None:
            with styled():
                exhibit.figure.suptitle(**UNFINISHED)
        elif results.unfinished:
            notes = [n for n in exhibit.table.attrs["notes"] if kind_of(n) != Kind.UNFINISHED]
            exhibit.table.attrs["notes"] = [results.unfinished, *notes]
    return sections


def _players(results: Results, chosen: Results, facts: CellFacts, where: str) -> Section:
    section, table = Section(f"Players{where}"), rank(chosen)
    table.attrs["title"] += where
    table.attrs["show"] = [
        n for n in table.attrs["show"] if n not in table.loc[:, :"rank"].columns[:-1]
    ]
    section.draw("ranking", figures.ranking(table), f"Players from best to worst. {BARS}")
    priced = [trait for trait in prices.TRAITS if trait in table and "noise" in table]
    for trait in (t for t in priced if prices.varied_alone(table, t)[t].nunique() > 1):
        with section.optional(f"price of {words(trait)}"):
            caption = f"What {words(trait)} costs a player who is otherwise the solver. {BARS}"
            drawn = figures.price_of_bias(table, trait=trait)
            section.draw(_file_name("price", trait), drawn, caption)
    if min(table["confidence"].nunique(), table["risk_appetite"].nunique()) > 1:
        for by in ("profit", "profit_vs_ideal"):
            if by in table:
                caption = f"The {words(by)} of each confidence and risk appetite."
                name = "heat-map" + by.removeprefix("profit").replace("_", "-")
                section.draw(name, figures.heat_map(table, by=by), caption)
    scatter = figures.profit_against_hands_won(table)
    section.draw("profit-against-hands-won", scatter, f"Profit and the share of hands won. {BARS}")
    tables = [Exhibit("ranking", table)]
    if len(table) <= MAX_MATRIX and not facts.changes:
        with section.optional("pairwise table"):
            pairs = payoffs(chosen)
            pairs.attrs["title"] += where
            pairs.attrs["show"] = ["player", "opponent", "profit"]
            caption = "What each row wins from each column. Grey pairs never met."
            section.draw("payoffs", figures.payoff_matrix(pairs), caption)
            tables.append(Exhibit("payoffs", pairs))
    section.exhibits += [*_actions(chosen, facts.game, table), *tables]
    if where and len(everyone := rank(results)) > len(table):
        everyone.attrs["title"] += ", in every cell and replicate"
        section.exhibits.append(Exhibit("ranking-all", everyone))
    return section


def _actions(chosen: Results, game: str, ranking: pd.DataFrame) -> Iterator[Exhibit]:
    curves, players = chosen.curves, chosen.players
    curves = curves[curves["replicate"] == curves["replicate"].min()]
    ranked = ranking[ranking["id"].isin(curves["id"])]
    if ranked.empty:
        return
    marks = players[players["benchmark"] & (players["replicate"] == players["replicate"].min())]
    shown = pd.concat([ranked.iloc[[0, -1]], marks.head(2)])
    roles = [*(f"Rank {place}" for place in ranked["rank"].iloc[[0, -1]]), "Benchmark", "Benchmark"]
    with styled():
        figure = new_figure(3.8, 2 * COLUMN_WIDTH)
        grid = figure.subplots(2, len(shown), sharey=True)
        named = zip(grid.T, shown["id"], roles, short_names(shown["name"], 20), strict=False)
        for column, player, role, name in named:
            for ax, situation in zip(column, SITUATIONS, strict=True):
                figures.actions(curves, ax, player=player, situation=situation)
                ax.label_outer()
            column[0].set_title(f"{role}\n{name}", pad=16)
    small = game_named(game).is_small
    when = "in the first round" if small else "on the river, after one raise before the flop"
    caption = f"The exact chance of each action {when}."
    yield Exhibit("actions", figure=figure, caption=caption)


def _sessions(chosen: Results, facts: CellFacts, where: str) -> Section:
    section = Section(f"Through a session{where}")
    for group in ("field", *facts.benchmarks):
        with section.optional(f"figure against {group}"):
            table, ranked = profit_by_hand(chosen, group), rank(chosen, against=group)["id"]
            spread = np.linspace(0, len(ranked) - 1, min(len(ranked), MAX_LINES)).round()
            shown = table[table["id"].isin(ranked.iloc[spread.astype(int)])]
            some = ", for players from the best to the worst" if len(ranked) > MAX_LINES else ""
            caption = f"Profit in each tenth of a session{some}. Bands are 95% intervals."
            if facts.carry_stacks:
                caption += " Only sessions that lasted so long count, and only if there are enough."
            name = _file_name("profit-by-hand", group)
            section.draw(name, figures.profit_by_hand(shown), caption)
            section.exhibits.append(Exhibit(name, table))
    return section


def _effects(results: Results) -> Section:
    section = Section("Effects")
    with section.optional("effects"):
        table = effects(results)
        for family, kinds in FAMILIES.items():
            rows = table[table["kind"].isin(kinds)]
            if family == "ends":  # Reporters have scales of their own, and so figures of their own.
                rows = rows[~rows["outcome"].isin(reported(results))]
            for outcome in [None] if family == "ends" else rows["outcome"].unique():
                some = rows if outcome is None else rows[rows["outcome"] == outcome]
                if some["term"].nunique() > MAX_EFFECTS:
                    some = some[some["kind"] == "slope"]
                if 0 < len(some) <= 2 * MAX_EFFECTS:
                    name = _file_name("effects", "" if family == "surface" else family, outcome)
                    caption = _EFFECT_CAPTIONS[family].format(words(outcome or ""))
                    drawn = figures.trait_effects(some)
                    section.draw(name, drawn, f"{caption} {BARS}")
        section.exhibits.append(Exhibit("effects", table))
    return section


_EFFECT_CAPTIONS = {
    "ends": "The mean traits and the Gini coefficient after the last round, and their change.",
    "surface": "The effect of one unit of each term on {}, in a quadratic fit.",
    "sobol": "Sobol indices: how much of the variance of {} each key accounts for.",
}


def _sweep(results: Results) -> Section:
    section = Section("Cells of the sweep")
    table, keys, outcomes = cell_summary(results)
    pairs = [(by, key) for by in outcomes for key in keys if table[by].nunique() > 1]
    for by, key in pairs[:MAX_SWEEP_FIGURES]:
        # Antes and big blinds cannot share an axis.
        axes = table["profit_unit"] if by.startswith("profit") else pd.Series("", table.index)
        for profit_unit, some in table.groupby(axes, sort=False):
            if some[key].nunique() > 1 and some[by].notna().any():
                name = _file_name("cells", by, key, profit_unit if axes.nunique() > 1 else "")
                caption = (
                    f"The population's {words(by)}, by {words(key)}. A point is a cell. {BARS}"
                )
                section.draw(name, across_cells(some, key=key, by=by), caption)
    section.exhibits.append(Exhibit("cells", table))
    return section


def _over_time(results: Results, facts: CellFacts, where: str) -> Section:
    own = results.manifest.get("reporters", {}).get("population", {})
    section = Section(f"{'Over' if own else 'Traits over'} time{where.partition(', replicate')[0]}")
    history = results.table("population", facts.cell)
    averaged = (
        "averaged over replicates. A band is the 95% interval for each round. "
        "With under five replicates, thin lines show each instead."
    )
    if facts.changes:
        with section.optional("figure"):
            drawn = figures.traits_over_time(history.drop(columns=list(own)))
            section.draw("traits-over-time", drawn, f"The population's mean traits, {averaged}")
    for number, name in enumerate(reported(results)[:MAX_SWEEP_FIGURES], 1):
        if history[name].notna().any():
            drawn = reporter_over_time(history, name)
            section.draw(f"reporter-{number}", drawn, f"The reporter {name}, {averaged}")
    return section


def _bankrolls(chosen: Results, profit_unit: str, where: str) -> Section:
    section, rounds = Section(f"Bankrolls{where}"), chosen.rounds
    first = rounds["replicate"].min()
    paths = figures.bankrolls(rounds[rounds["replicate"] == first], unit=profit_unit)
    caption = (
        f"The bankrolls of replicate {first}, which is one history and no estimate. "
        "In a large field, the richest and the poorest at the end are in colour."
    )
    section.draw("bankrolls", paths, caption)
    return section


def _file_name(*parts: str | None) -> str:
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in "-".join(filter(None, parts)))
