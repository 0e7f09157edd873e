"""What is recorded of a model: by Mesa's DataCollector, and for whoever stores or shows a run."""

import functools
import inspect
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import mesa
import numpy as np
from numpy.typing import NDArray

from ..agents.agent import PokerAgent
from ..agents.errors import InputError, shown
from ..agents.player import Player
from .hooks import Phase, blamed, seeded
from .table import SHARE, SWEPT

_OF_AGENTS = {"round": "model.round", "id": "id", "line": "line", "name": "player.name"}
_OF_AGENTS |= {"bankroll": "bankroll", "profit": "profit"}
_LABELS = ("cell", "replicate", "agent", "hands_won", "RunId", "iteration", "Step", "AgentID")
_OPTIONS = ("model_reporters", "agent_reporters", "agenttype_reporters", "tables")  # of a collector
_INSTEAD = (
    "Give the class `model_reporters` and `agent_reporters` instead. "
    "A reporter may return None for the agents or rounds that it is not about."
)


class Matches(NamedTuple):
    """One round's pairings, as rows of two ids, and their totals."""

    round: int
    pairs: NDArray[np.int64]
    totals: NDArray[Any]


class Snapshot(NamedTuple):
    """What was collected after a round."""

    figures: dict[str, Any]  # of the whole population
    agents: NDArray[Any]  # their rows
    reports: dict[str, list[Any]]  # of the user's agent reporters, in that order


class Records(NamedTuple):
    snapshots: list[Snapshot]
    births: list[NDArray[Any]]
    matches: list[Matches]  # only where pairings do not repeat


def gini(wealth: NDArray[np.float64]) -> float:
    """Return the Gini coefficient, with debts counted as no wealth, so that it is from 0 to 1."""
    held = np.sort(np.maximum(wealth, 0))
    weights = 2 * np.arange(len(held)) + 1 - len(held)
    return float((weights * held).sum() / (len(held) * held.sum())) if held.any() else 0.0


class Observer:
    """Keeps a model's records. Unless it is `streaming`, it also fills Mesa's `collector`."""

    def __init__(self, model: mesa.Model, traits: Sequence[str], types: Sequence[str]) -> None:
        self.model, self.traits, self.types = model, list(traits), list(types)
        #: Whether every birth and match is kept too, until `drain` takes them.
        self.streaming = False
        #: The share of agents whose player was born after the last round.
        self.turnover = 0.0
        #: The latest figures that were collected for the whole population.
        self.figures = self.census()
        self.records = Records([], [], [])
        self.collector: Any = self._new_collector({})
        #: By reporter and agent, what the collector is about to ask for again.
        self.unclaimed: dict[tuple[str, PokerAgent], Any] = {}

    def start(self, keywords: Mapping[str, Any]) -> None:
        """Add the user's reporters, and collect the state before the first round."""
        model, collector = self.model, self.collector
        for option in _OPTIONS[2:]:  # Only Mesa's `tables` are a dict of lists.
            given = getattr(type(model) if option == "tables" else model, option, None)
            if isinstance(given, Mapping) and any(
                isinstance(v, dict | list) for v in given.values()
            ):
                raise InputError(f"{option} would not be collected. {_INSTEAD}")
        for kind in ("model_reporters", "agent_reporters"):
            ours = [*self.figures, *_OF_AGENTS, *self.traits, *_LABELS]
            ours += ["type"] if self.types else []
            _check_reporters(kind, getattr(model, kind), ours)
        self.figures = self.observed()
        # In the rows of `mesa.batch_run`, a reporter overwrites a keyword of the same name.
        taken = {*self.figures, *collector.agent_reporters, *model.agent_reporters}
        whole = self._new_collector(model.agent_reporters)
        for key in taken & keywords.keys():
            whole.model_reporters[SWEPT + key] = functools.partial(_constant, keywords[key])
        collector.model_reporters = whole.model_reporters | collector.model_reporters
        collector.agent_reporters = whole.agent_reporters | collector.agent_reporters
        collector.model_vars = {name: [] for name in collector.model_reporters}
        self._declared = [*model.model_reporters], [*model.agent_reporters]
        self._record([] if self.streaming else [collector])

    def check_traits(self, players: Iterable[Player]) -> None:
        """Refuse a player who would play by a trait that has no column."""
        for trait in set().union(*(player.traits for player in players)) - set(self.traits):
            raise InputError(
                f"An agent has the trait {trait}, which would not be recorded. "
                "Give that trait, or its rule, to a player of the experiment."
            )

    def census(self) -> dict[str, Any]:
        """Return the state of the whole population. These describe it, and estimate nothing."""
        table = self.model.lineage.table
        players, bankrolls = table.players(), _or_nan(table.rows["bankroll"])
        figures = {
            "round": self.model.round,
            "bankroll_mean": float(bankrolls.mean()),
            "bankroll_sd": float(bankrolls.std()),
            "gini": gini(bankrolls),
            "turnover": self.turnover,
            "births": self.model.lineage.births,
        }
        for trait in self.traits:
            values = _or_nan(players.column(trait)[players.has(trait)])
            figures[f"{trait}_mean"] = float(values.mean())
            figures[f"{trait}_sd"] = float(values.std())
        members = np.bincount(players.rows["kind"], minlength=len(table.catalogue.kinds))
        counts = dict.fromkeys(self.types, 0)
        for kind, count in zip(table.catalogue.kinds, members.tolist(), strict=True):
            counts[kind.type] = counts.get(kind.type, 0) + count
        return figures | {SHARE + name: counts[name] / max(len(players), 1) for name in self.types}

    def observed(self) -> dict[str, Any]:
        """Return the `census`, and what the user's model reporters say."""
        own = self.model.model_reporters
        with seeded(self.model, Phase.REPORT):
            return self.census() | {n: _reported(n, own[n], self.model, self.model) for n in own}

    def collect(self) -> None:
        model, ours = self.model, self.collector
        if self._declared != ([*model.model_reporters], [*model.agent_reporters]):
            raise InputError(
                "Reporters cannot come or go once the model is made. Declare them all."
            )
        self.figures = self.observed()
        self._record([] if self.streaming else [*dict.fromkeys([ours, model.datacollector])])

    def _record(self, collectors: list[mesa.DataCollector]) -> None:
        model, table = self.model, self.model.lineage.table
        with seeded(model, Phase.COLLECT):
            agents, names = list(table.agents), model.agent_reporters
            reports = {name: [_agent_report(name, agent) for agent in agents] for name in names}
            self.records.snapshots.append(Snapshot(self.figures, table.rows.copy(), reports))
            for name in names if collectors else ():
                self.unclaimed |= {(name, a): v for a, v in zip(agents, reports[name], strict=True)}
            for collector in collectors:
                collector.collect(model)

    def withdraw_collector(self) -> None:
        """Refuse any use of `datacollector`, which `streaming` leaves empty."""
        found, usual = self.model.datacollector, self._new_collector(self.model.agent_reporters)
        if found is not self.collector or any(
            getattr(found, option).keys() != getattr(usual, option).keys() for option in _OPTIONS
        ):
            raise InputError(
                f"This model replaces `datacollector`, or adds to it in vain. {_INSTEAD}"
            )
        self.model.datacollector = self.collector = _Elsewhere()

    def drain(self) -> Records:
        """Return the records since the last call, and forget them, so that memory stays level."""
        records, self.records = self.records, Records([], [], [])
        return records

    def _new_collector(self, own: Mapping[str, Any]) -> mesa.DataCollector:
        # Unlike closures, these can be pickled.
        of_agents: dict[str, Any] = {n: operator.attrgetter(path) for n, path in _OF_AGENTS.items()}
        of_agents |= {"type": operator.attrgetter("player.type")} if self.types else {}
        of_agents |= {trait: functools.partial(_trait, trait) for trait in self.traits}
        of_agents |= {name: functools.partial(_agent_report, name) for name in own}
        of_model = {name: functools.partial(_figure, name) for name in self.figures}
        return mesa.DataCollector(of_model, of_agents)


class _Elsewhere:
    """Stands for a collector that is drained at times that differ from run to run."""

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise InputError(
            "`datacollector` is not available under `run` or `serve`, which collect by themselves. "
            "Keep any history that your code reads in an attribute of your own."
        )


def agent_reports(model: mesa.Model, name: str, agents: Iterable[PokerAgent]) -> list[Any]:
    """Return what one of the user's agent reporters says of some agents."""
    with seeded(model, Phase.COLLECT):
        return [_agent_report(name, agent) for agent in agents]


def _agent_report(name: str, agent: PokerAgent) -> Any:
    if (name, agent) in (unclaimed := agent.model.observer.unclaimed):
        return unclaimed.pop((name, agent))
    return _reported(name, agent.model.agent_reporters[name], agent, agent.model)


def _reported(name: str, reporter: Any, subject: Any, model: mesa.Model) -> Any:
    with blamed(reporter, model.round, f"The reporter {name!r}"):
        if isinstance(reporter, str):
            return operator.attrgetter(reporter)(subject)
        return reporter() if inspect.ismethod(reporter) and subject is model else reporter(subject)


def _or_nan(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array(values if len(values) else [math.nan])


def _figure(name: str, model: mesa.Model) -> Any:
    return model.observer.figures[name]


def _trait(name: str, agent: PokerAgent) -> float:
    return agent.player.value(name)


def _constant(value: Any, model: mesa.Model) -> Any:
    return value


def _check_reporters(kind: str, reporters: Any, taken: Sequence[str]) -> None:
    if not isinstance(reporters, Mapping):
        raise InputError(f"{kind} must be a dict of names and functions, not {shown(reporters)}.")
    for name, reporter in reporters.items():
        if not isinstance(name, str) or name in taken:
            raise InputError(f"{kind}: {shown(name)} cannot name a column, or does so already.")
        if not (callable(reporter) or isinstance(reporter, str)):
            raise InputError(f"{kind}: {name!r} must be a function, or the name of an attribute.")
