"""What a reader must know beside the numbers: a table's title, sample and notes."""

import math

import pandas as pd

from ...agents.rules import RULES
from ...model.defaults import DEFAULT_RULE
from ...model.games import game_named
from ...model.measures import estimate, units_of
from ...model.notes import (
    APPROXIMATE,
    BLUFF_CALLS,
    BY_HANDS,
    Kind,
    Note,
    cautions,
    in_sessions,
    withheld,
)
from ...model.table import Table
from ...runs.results import Results
from ...runs.schemas import FIELD
from ..tables.digits import span
from ..tables.layout import words
from .cell_design import cell_designs, values_of
from .panel import Panel

#: Selection times the SD of a round's profit on fresh deals, beyond which luck is selected.
LUCKY = 1.0
_LUCK = {
    "moran": "fitness is the exponential of a noisy profit, which rewards variance",
    "imitation": "a large gap counts little more than a small one, which rewards winning often",
}
_GAMES = {
    "holdem": "no-limit hold'em",
    "holdem-limit": "limit hold'em",
    "holdem-capped": "capped hold'em",
    "vajda": "Vajda's game",
    "coin-toss": "the coin-toss game",
    "kuhn": "Kuhn poker",
    "leduc": "Leduc poker",
}


def notes_on(panel: Panel) -> list[str]:
    """Return what a reader must know about estimates from a panel."""
    design, sums = panel.design, panel.groups[FIELD]
    notes: list[str] = []
    units, hands = int(units_of(sums).max()), float(panel.hands)
    if design.carry_stacks:  # Most sessions end early.
        hands *= _share_played(panel)
    deals = None if design.exact else hands / (2 if design.duplicate else 1)
    if design.changes and design.redrawn:
        cause = "under evolution" if design.update else "where players or pairs change"
        text = (
            f"No intervals: each replicate draws its own {design.redrawn}, and {cause} "
            "a replicate is one observation."
        )
        notes.append(Note(text, Kind.NO_INTERVALS, "For the population, see `effects`."))
    else:
        notes += cautions(design.independent_unit, units, deals, design.session)
        if design.redrawn:
            notes.append(
                f"Each replicate draws its own {design.redrawn}, and its estimates are "
                "conditional on that draw. Claims about the population rest on replicates."
            )
    follows = not {"solver", "equilibrium"}.isdisjoint(panel.players["rule"].tolist())
    if design.profit_unit == "big blinds" and (follows or "solver" in design.benchmarks):
        notes.append(APPROXIMATE)
    if design.independent_unit == "round" and panel.rounds > len(panel.units):
        notes.append(f"The {panel.rounds:,} rounds are pooled into {len(panel.units)} units.")
    if not units_of(sums).all():
        notes.append("Some players met no opponent in the field, and have no score against it.")
    if design.pairing == "network":
        notes.append("On a network each player meets other opponents, so scores compare those too.")
    return [*notes, *_on_lines(panel), *on_luck(panel)]


def _share_played(panel: Panel) -> float:
    sums = panel.groups[FIELD]
    return float(sums["hands"].sum() / max(sums["sessions"].sum() * panel.design.session, 1))


def _on_lines(panel: Panel) -> list[str]:
    design, notes = panel.design, []
    if panel.of_types:
        rounds = " and the rounds that they lived, with descendants" if design.changes else ""
        notes.append(f"A type's score is the mean over its members{rounds}.")
    elif design.changed_by_user:
        text = (
            "Players or pairs could change between rounds. A row is a founder with any "
            "descendants, over all the rounds that they played. Traits are those of its first "
            "round."
        )
        notes.append(Note(text, Kind.FOUNDERS, "The table `rounds` has the later ones."))
    elif design.update:
        text = "A row is a founder with all its descendants. Traits are the founder's."
        notes.append(Note(text, Kind.FOUNDERS))
    if design.changed_by_user and panel.others:
        notes.append("Newcomers are counted only if they are the same in every replicate.")
    if panel.selects:
        text = (
            "Profit is no measure of success here: those who take over play their own kind, and "
            "those who die out have few hands. The final share is."
        )
        notes.append(Note(text, Kind.CAUTION))
    return notes


def on_luck(panel: Panel) -> list[str]:
    """Return a note if a round is so short that selection acts on more than expected profit."""
    design, sums = panel.design, panel.groups[FIELD]
    if design.exact or design.evolution is None or design.update not in _LUCK:
        return []
    whole = {name: sums[name].sum(keepdims=True) for name in ("hands", "winnings", "squares")}
    hands = max(whole["hands"].item() / (design.players * panel.rounds), 1)
    luck = estimate(whole, "profit_sd", exact=True)["profit_sd"].item() / math.sqrt(hands)
    if design.carry_stacks:  # Fitness also counts the hands that were not reached.
        luck *= _share_played(panel)
    if not design.evolution.selection * luck > LUCKY:
        return []
    text = f"Rounds are short for this selection, so luck is selected too: {_LUCK[design.update]}."
    advice = "Check any conclusion with more hands a round, or in a small game with exact = true."
    return [Note(text, Kind.CAUTION, advice)]


def describe_field(results: Results) -> str:
    """Return the sentence that says which field the estimates are conditional on."""
    cells = results.cells
    sizes = span(cells["players"])
    own = ", before the model added or removed any" if any(cells["hooks"]) else ""
    where = "each cell's own field" if len(cells) > 1 else "this field"
    return (
        f"Scores against the field are conditional on {where} of {sizes} players "
        f"({', '.join(cells['pairing'].unique())} pairing){own}: other opponents give other scores."
    )


def _on_play(table: pd.DataFrame, show: list[str], results: Results) -> list[str]:
    """Return the notes on keys that change what a column means, and add any `ideal_rule`."""
    cells, notes = results.cells, list[str]()
    measured = {*show, *table.get("measure", ()), *table.get("outcome", ())}
    if cells["carry_stacks"].any() and "profit" in measured:
        notes.append(BY_HANDS)
    if values_of(results, "bluff_calls").any():
        notes.append(BLUFF_CALLS)
    rules = values_of(results, "rule").map(lambda rule: rule.lower() if rule.isalpha() else rule)
    named = {*rules, *table.get("rule", ())} & {*RULES}
    plays = any("ideal" in design.benchmarks for design in cell_designs(results))
    if plays and ({*rules} | named) != {DEFAULT_RULE}:
        own = table.get("cell", pd.Series(index=table.index)).map(rules)
        table["ideal_rule"] = own.fillna(" or ".join(rules.unique()))
    return notes


def _label(name: str, results: Results) -> str:
    """Return a game's name, with the changes that all of its cells share."""
    given = results.manifest["experiment"]
    changes = ", ".join(
        f"{words(key)} {given[key]}"
        for key, usual in game_named(name).keys
        if given.get(key, usual) != usual and key not in results.swept
    )
    return _GAMES.get(name, name) + (f" ({changes})" if changes else "")


def finish(table: Table, results: Results) -> pd.DataFrame:
    """Add what every table of results carries: its game, seed and sample size, and more notes."""
    cells, rows, show = results.cells, table.rows, list(table.show)
    hands = span(cells["rounds"] * cells["hands"])
    per = "player" if (cells["pairing"] == "random").all() else "pairing"
    sample = "exact values" if cells["exact"].all() else f"{hands} hands a {per}"
    if not cells["exact"].all() and any(design.changes for design in cell_designs(results)):
        rounds = cells["rounds"] if results.unfinished else results.runs["rounds"]
        sample = f"{span(rounds)} rounds of {span(cells['hands'])} hands a match"
    if cells["exact"].all() and (cells["independent_unit"] != "exact").any():
        sample = f"{span(cells['rounds'])} rounds of expected winnings"  # Chance has a part still.
    if (lengths := cells.loc[cells["session"] > 0, "session"]).size:
        carried = bool(cells["carry_stacks"].any())
        sample = f"{'up to ' if carried else ''}{sample} {in_sessions(span(lengths), carried)}"
        sample += (
            ""
            if len(lengths) == len(cells) and cells["carry_stacks"].nunique() == 1
            else " in some cells"
        )
    if (replicates := cells["replicates"].max()) > 1:
        sample += f", {replicates} replicates"
    if results.unfinished:
        sample = f"unfinished, of a planned {sample}"
    if rows["profit_unit"].nunique() > 1 and "profit_unit" not in show:
        show.append("profit_unit")
    lacking = withheld(table)
    if lacking and "final_share" in rows:
        lacking = ["Profit has no interval where most of its hands are in a few replicates."]
    notes = results.unfinished, *table.notes, *_on_play(rows, show, results), *lacking
    games = " and ".join(_label(name, results) for name in cells["game"].unique())
    title = f"{table.title} in {games}"
    seed = results.manifest["experiment"]["seed"]
    whole = table.replace(title=title, show=show, notes=(), sample=sample, seed=seed)
    return whole.noting(*notes).frame()
