"""The stored tables: their columns, and how a model fills them."""

import hashlib
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..agents.player import Player
from ..model.engine.lineup import Lineup
from ..model.engine.totals import OWN_SUMS, SUMS
from ..model.games.game import Game
from ..model.model import Birth, PokerModel
from ..model.queries.curves import ACTION_COLUMNS, action_curves
from ..model.solvers.tree import tree_of
from ..model.solvers.values import exploitability, policies_of

FIELD = "field"
MAX_CURVES = 500  # players a run
_POLICIES_AT_ONCE = 2_000

#: Arrays or lists of one length, by column. A column left out is stored as missing values.
Columns = dict[str, Any]


def schemas(traits: Sequence[str]) -> dict[str, pa.Schema]:
    """Return each table's columns. `traits` are those of the whole experiment."""

    def schema(whole: str, text: str, real: Sequence[str], *others: Any) -> pa.Schema:
        return pa.schema(
            [(name, pa.int64()) for name in ("cell", "replicate", *whole.split())]
            + [(name, pa.string()) for name in text.split()]
            + [(name, pa.float64()) for name in real]
            + list(others)
        )

    spreads = [f"{name}_{figure}" for name in ("bankroll", *traits) for figure in ("mean", "sd")]
    return {
        "players": schema(
            "id parent line born",
            "name rule plays_like",
            [*traits, "exploitability"],
            ("benchmark", pa.bool_()),
        ),
        "scores": schema("id unit", "group", OWN_SUMS),
        "matches": schema("round id opponent", "", SUMS),
        "blocks": schema("id opponent unit", "", ["hands", "winnings"]),
        "rounds": schema("round agent id line", "name", ["bankroll", "profit", *traits]),
        "population": schema("round births", "", [*spreads, "gini", "turnover"]),
        "curves": schema("id", "situation", ["strength", *ACTION_COLUMNS]),
    }


TABLES = list(schemas([]))


def to_arrow(columns: Columns, schema: pa.Schema, cell: int, replicate: int) -> pa.Table:
    """Return a run's columns as a table of the schema."""
    rows = len(next(iter(columns.values()), ()))
    columns = {"cell": np.full(rows, cell), "replicate": np.full(rows, replicate), **columns}
    arrays = [
        pa.array(columns[f.name], f.type, from_pandas=True)
        if f.name in columns
        else pa.nulls(rows, f.type)
        for f in schema
    ]
    return pa.table(arrays, schema=schema)


def founders(model: PokerModel) -> Columns:
    """Return the players at the start of a run, and after them the benchmarks."""
    players = [*model.founders, *model.dealer.benchmarks]
    ids = np.arange(len(players))
    behaviours, exploitable = _behaviours(model.settings.played_game, players)
    first: dict[Hashable, Player] = {}
    twins = [first.setdefault(key, p) for key, p in zip(behaviours, players, strict=True)]
    return _described(players, model.traits) | {
        "id": ids,
        "line": ids,
        "born": 0 * ids,
        "benchmark": ids >= len(model.founders),
        "plays_like": [None if t is p else t.name for t, p in zip(twins, players, strict=True)],
        "exploitability": exploitable,
    }


def births(born: Sequence[Birth], traits: Sequence[str]) -> Columns:
    ids = {key: [getattr(birth, key) for birth in born] for key in ("id", "parent", "line", "born")}
    return (
        _described([birth.player for birth in born], traits)
        | ids
        | {"benchmark": [False] * len(born)}
    )


def _described(players: Sequence[Player], traits: Sequence[str]) -> Columns:
    return {"name": [p.name for p in players], "rule": [p.rule.name for p in players]} | {
        trait: [p.traits.get(trait, math.nan) for p in players] for trait in traits
    }


def _behaviours(game: Game, players: Sequence[Player]) -> tuple[list[Hashable], list[float]]:
    """Return what is equal for players that play identically, and each one's exploitability."""
    if not game.is_small:
        return [player.behaviour for player in players], [math.nan] * len(players)
    tree = tree_of(game)
    behaviours: list[Hashable] = []
    exploitable: list[float] = []
    for start in range(0, len(players), _POLICIES_AT_ONCE):
        policies = policies_of(Lineup(game, players[start : start + _POLICIES_AT_ONCE]))
        behaviours += [hashlib.sha256(plan).digest() for plan in tree.plans(policies).round(12)]
        exploitable += exploitability(tree, policies).tolist()
    return behaviours, exploitable


def scores(model: PokerModel) -> Columns:
    totals = model.dealer.ledger.scores.transpose(1, 2, 0)
    played = ids, groups, units = np.nonzero(totals["hands"])
    names = pa.array([FIELD, *(player.name for player in model.dealer.benchmarks)])
    sums = {name: totals[name][played] for name in OWN_SUMS}
    return {"id": ids, "unit": units, "group": names.take(groups)} | sums


def matches(pairs: NDArray[np.int64], totals: NDArray[Any]) -> Columns:
    """Return the totals of pairings, given as rows of two ids."""
    return {"id": pairs[:, 0], "opponent": pairs[:, 1]} | {name: totals[name] for name in SUMS}


def blocks(model: PokerModel) -> Columns:
    totals, seats = model.dealer.ledger.blocks.T, model.dealer.pairs(0)
    played = pairings, units = np.nonzero(totals["hands"])
    sums = {name: totals[name][played] for name in ("hands", "winnings")}
    return {"id": seats[pairings, 0], "opponent": seats[pairings, 1], "unit": units} | sums


def curves(model: PokerModel) -> Columns:
    game, founders = model.settings.played_game, model.founders
    shown = [*founders[:MAX_CURVES], *model.dealer.benchmarks]
    table = action_curves(game, shown)
    table.loc[table["id"] >= MAX_CURVES, "id"] += max(len(founders) - MAX_CURVES, 0)
    return dict(table.items())


def collected(model: PokerModel) -> tuple[Columns, Columns]:
    """Return what the DataCollector holds, by agent and for the population."""
    agents = model.datacollector.get_agent_vars_dataframe()
    place = agents.index.get_level_values("AgentID").to_numpy() - model.field[0].unique_id
    return {"agent": place, **dict(agents.items())}, dict(model.datacollector.model_vars)


def standing_tables(model: PokerModel) -> dict[str, Columns]:
    """Return the tables that sum up all rounds so far, and so replace their earlier versions."""
    tables = {"scores": scores(model)}
    if model.repeats_pairings:
        tables["matches"] = matches(model.dealer.pairs(0), model.dealer.ledger.pairings)
        tables["blocks"] = blocks(model)
    return tables
