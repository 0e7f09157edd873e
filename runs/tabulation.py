"""A model's players, sums and records, as the columns of the stored tables."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..agents.player_array import PlayerArray
from ..model.engine.totals import OWN_SUMS, PARTS, SESSION_SUMS, SUMS
from ..model.lineage import NO_PARENT
from ..model.model import PokerModel
from ..model.observer import Matches, Snapshot, agent_reports
from ..model.queries.curves import curve_columns
from ..model.solvers.values import behaviours
from .schemas import BOUND_COLUMNS, FIELD, Columns, Reporters, checked_reports, sort_of

MAX_CURVES = 500  # players a run
Births = NDArray[Any]


def founders(model: PokerModel, lines: Births, traits: Sequence[str]) -> Columns:
    """Return the founders of some lines, and after them the benchmarks."""
    everyone = np.concatenate([lines, model.benchmark_births])
    players = list(model.lineage.table.players(everyone))
    alike, exploitable = behaviours(model.settings.played_game, players)
    first: dict[Hashable, int] = {}
    later = everyone["born"].tolist()  # They are stored before their like is known.
    twins = [row if later[row] else first.setdefault(key, row) for row, key in enumerate(alike)]
    return births(model, everyone, traits) | {
        "benchmark": np.arange(len(everyone)) >= len(lines),
        "plays_like": [None if t == row else players[t].name for row, t in enumerate(twins)],
        "exploitability": exploitable,
    }


def with_bounds(model: PokerModel, lines: Births, columns: Columns) -> Columns:
    """Add to the columns of `founders` their exploitability bounds, if those are asked for."""
    settings, rest = model.settings, [math.nan] * len(model.benchmark_births)
    if not settings.exploitability:
        return columns
    if settings.played_game.is_small:  # There the bound is the exact value.
        exact = np.array(columns["exploitability"])
        return columns | dict(zip(BOUND_COLUMNS, (exact, 0 * exact, exact, exact), strict=True))
    from ..model.solvers.bound import bounds

    players = list(model.lineage.table.players(lines))
    found = bounds(settings.played_game, players, settings.seed, model.workers)
    return columns | {name: [*values, *rest] for name, values in found.items()}


def births(model: PokerModel, born: Births, traits: Sequence[str]) -> Columns:
    players = model.lineage.table.players(born)
    return _described(players, traits) | {
        **{key: born[key] for key in ("id", "line", "born")},
        "parent": np.ma.masked_equal(born["parent"], NO_PARENT),
        "rule": players.by_kind(lambda kind: kind.rule.name, object),
        "benchmark": np.zeros(len(born), bool),
    }


def _described(players: PlayerArray, traits: Sequence[str]) -> Columns:
    types = players.by_kind(lambda kind: kind.type or None, object)
    return {"name": players.names, "type": types} | {t: players.column(t) for t in traits}


def curves(model: PokerModel, lines: Births) -> Columns:
    shown = np.concatenate([lines[:MAX_CURVES], model.benchmark_births])
    table = curve_columns(model.settings.played_game, model.lineage.table.players(shown))
    return table | {"id": shown["id"][table["id"]]}


def scores(model: PokerModel) -> Columns:
    ledger = model.dealer.ledger
    totals, sessions = ledger.scores.transpose(1, 2, 0), ledger.sessions.transpose(1, 2, 0)
    played = np.nonzero(totals["hands"])
    sums = {name: totals[name][played] for name in OWN_SUMS}
    sums |= {name: sessions[name][played] for name in SESSION_SUMS if sessions.size}
    return _labels(model, *played) | sums


def sessions(model: PokerModel) -> Columns:
    totals = model.dealer.ledger.sessions.transpose(1, 2, 0)
    played = rows, groups, units, parts = np.nonzero(totals["hands"])
    length = model.settings.session_length
    ends = -(-np.arange(PARTS + 1) * length // min(PARTS, length))
    places = {"first_hand": ends[parts] + 1, "last_hand": ends[parts + 1]}
    sums = {name: totals[name][played] for name in ("hands", "winnings")}
    return _labels(model, rows, groups, units) | places | sums


def _labels(model: PokerModel, rows: Any, groups: Any, units: Any) -> Columns:
    ids = model.lineage.founders["id"]
    names = pa.array([FIELD, *(player.name for player in model.dealer.benchmarks)])
    return {"id": ids[rows], "unit": units, "group": names.take(groups)}


def matches(pairs: NDArray[np.int64], totals: NDArray[Any]) -> Columns:
    """Return the totals of pairings, given as rows of two ids."""
    return {"id": pairs[:, 0], "opponent": pairs[:, 1]} | {name: totals[name] for name in SUMS}


def matches_by_round(played: Sequence[Matches]) -> Columns:
    rounds, pairs, totals = zip(*played, strict=True)
    numbers = np.repeat(rounds, list(map(len, pairs)))
    return matches(np.concatenate(pairs), np.concatenate(totals)) | {"round": numbers}


def blocks(model: PokerModel) -> Columns:
    totals, pairs = model.dealer.ledger.blocks.T, model.dealer.pairs
    played = pairings, units = np.nonzero(totals["hands"])
    sums = {name: totals[name][played] for name in ("hands", "winnings")}
    return {"id": pairs[pairings, 0], "opponent": pairs[pairings, 1], "unit": units} | sums


def standing_tables(model: PokerModel) -> dict[str, Columns]:
    """Return the tables that sum up all rounds so far, and so replace their earlier versions."""
    tables, dealer = {"scores": scores(model)}, model.dealer
    if model.settings.design.sessions:
        tables["sessions"] = sessions(model)
    if dealer.design.repeats_pairings:
        tables["matches"] = matches(dealer.pairs, dealer.ledger.pairings)
        tables["blocks"] = blocks(model)
    return tables


def rounds(model: PokerModel, snapshots: Sequence[Snapshot], schema: pa.Schema) -> Columns:
    """Return what was collected of the agents."""
    rows = np.concatenate([one.agents for one in snapshots])
    numbers, sizes = zip(
        *((one.figures["round"], len(one.agents)) for one in snapshots), strict=True
    )
    columns = {"round": np.repeat(numbers, sizes), "agent": rows["place"]}
    columns |= {key: rows[key] for key in ("id", "line", "bankroll", "profit")}
    columns |= _described(model.lineage.table.players(rows), model.observer.traits)
    own = {
        name: [v for one in snapshots for v in one.reports[name]] for name in model.agent_reporters
    }
    return _checked(columns | own, own, schema)


def population(model: PokerModel, figures: Sequence[Columns], schema: pa.Schema) -> Columns:
    columns = {name: [one[name] for one in figures] for name in figures[0]}
    return _checked(columns, model.model_reporters, schema)


def _checked(columns: Columns, own: Iterable[str], schema: pa.Schema) -> Columns:
    return columns | {name: checked_reports(name, list(columns[name]), schema) for name in own}


def reporters_of(model: PokerModel) -> Reporters:
    """Return the sort of each of the user's reporters, by what it gives at present."""
    latest = {
        "population": {name: [model.observer.figures[name]] for name in model.model_reporters},
        "rounds": {n: agent_reports(model, n, model.agents) for n in model.agent_reporters},
    }
    return {
        table: {name: sort_of(name, values) or "number" for name, values in columns.items()}
        for table, columns in latest.items()
    }
