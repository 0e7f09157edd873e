"""A model's players, sums and records, as the columns of the stored tables."""

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import mesa
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..model.engine.totals import OWN_SUMS, PARTS, SESSION_SUMS, SUMS
from ..model.lineage import Birth
from ..model.model import PokerModel
from ..model.observer import Matches, agent_reports
from ..model.queries.curves import curve_columns
from ..model.solvers.values import behaviours
from .schemas import BOUND_COLUMNS, FIELD, Columns, Reporters, checked_reports, sort_of

MAX_CURVES = 500  # players a run


def founders(model: PokerModel, lines: Sequence[Birth], traits: Sequence[str]) -> Columns:
    """Return the founders of some lines, and after them the benchmarks."""
    everyone = [*lines, *_benchmarks(model)]
    players = [birth.player for birth in everyone]
    alike, exploitable = behaviours(model.settings.played_game, players)
    first: dict[Hashable, int] = {}
    twins = [  # Later newcomers are stored before their like is known, so none is marked.
        row if everyone[row].born else first.setdefault(key, row) for row, key in enumerate(alike)
    ]
    return births(everyone, traits) | {
        "benchmark": np.arange(len(everyone)) >= len(lines),
        "plays_like": [None if t == row else players[t].name for row, t in enumerate(twins)],
        "exploitability": exploitable,
    }


def with_bounds(model: PokerModel, lines: Sequence[Birth], columns: Columns) -> Columns:
    """Add to the columns of `founders` their exploitability bounds, if those are asked for."""
    settings, rest = model.settings, [math.nan] * len(model.benchmark_ids)
    if not settings.exploitability:
        return columns
    if settings.played_game.is_small:  # There the bound is the exact value.
        exact = np.array(columns["exploitability"])
        return columns | dict(zip(BOUND_COLUMNS, (exact, 0 * exact, exact, exact), strict=True))
    from ..model.solvers.bound import bounds

    found = bounds(settings.played_game, [b.player for b in lines], settings.seed, model.workers)
    return columns | {name: [*values, *rest] for name, values in found.items()}


def _benchmarks(model: PokerModel) -> list[Birth]:
    pairs = zip(model.benchmark_ids, model.dealer.benchmarks, strict=True)
    return [Birth(id, None, id, 0, player) for id, player in pairs]


def births(born: Sequence[Birth], traits: Sequence[str]) -> Columns:
    players = [birth.player for birth in born]
    return (
        {key: [getattr(birth, key) for birth in born] for key in ("id", "parent", "line", "born")}
        | {"name": [p.name for p in players], "rule": [p.rule.name for p in players]}
        | {"type": [p.type or None for p in players]}
        | {trait: [p.value(trait) for p in players] for trait in traits}
        | {"benchmark": [False] * len(born)}
    )


def curves(model: PokerModel, lines: Sequence[Birth]) -> Columns:
    shown = [*lines[:MAX_CURVES], *_benchmarks(model)]
    table = curve_columns(model.settings.played_game, [birth.player for birth in shown])
    return table | {"id": np.array([birth.id for birth in shown])[table["id"]]}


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
    ids = np.array([birth.id for birth in model.lineage.founders], np.int64)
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


def rounds(model: PokerModel, collector: mesa.DataCollector, schema: pa.Schema) -> Columns:
    """Return what a collector holds of the agents."""
    # Mesa's DataFrame of these would take longer than the whole of a small run.
    records = itertools.chain.from_iterable(collector._agent_records.values())
    names = collector.agent_reporters
    _, ids, *reports = list(zip(*records, strict=True)) or [()] * (2 + len(names))
    columns, agents = dict(zip(names, reports, strict=True)), np.array(ids, np.int64) - 1
    return {"agent": agents} | _checked(columns, model.agent_reporters, schema)


def population(model: PokerModel, figures: Columns, schema: pa.Schema) -> Columns:
    return _checked(figures, model.model_reporters, schema)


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
