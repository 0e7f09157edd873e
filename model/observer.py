"""What is recorded of a model: by Mesa's DataCollector, and for whoever stores or shows a run."""

import functools
import inspect
import math
import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import mesa
import numpy as np
from numpy.typing import NDArray

from ..agents.agent import PokerAgent
from ..agents.errors import InputError, shown
from ..agents.player import Player
from .columns import SHARE, SWEPT
from .hooks import Phase, blamed, seeded
from .lineage import Birth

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


class Records(NamedTuple):
    collector: mesa.DataCollector
    births: list[Birth]
    matches: list[Matches]  # only where pairings do not repeat


def gini(wealth: NDArray[np.float64]) -> float:
    """Return the Gini coefficient, with debts counted as no wealth, so that it is from 0 to 1."""
    held = np.sort(np.maximum(wealth, 0))
    weights = 2 * np.arange(len(held)) + 1 - len(held)
    return float((weights * held).sum() / (len(held) * held.sum())) if held.any() else 0.0


class Observer:
    """Keeps a model's records. Until `stream` is called, they are only its `datacollector`."""

    def __init__(self, model: mesa.Model, traits: Sequence[str], types: Sequence[str]) -> None:
        self.model, self.traits, self.types = model, list(traits), list(types)
        self.streaming = False
        #: The share of agents whose player was born after the last round.
        self.turnover = 0.0
        #: The latest figures that were collected for the whole population.
        self.figures = self.census()
        self.records = Records(self._new_collector({}), [], [])

    def start(self, keywords: Mapping[str, Any]) -> None:
        """Add the user's reporters, and collect the state before the first round."""
        model, collector = self.model, self.records.collector
        for option in (
            "agenttype_reporters",
            "tables",
        ):  # Only Mesa's `tables` are a dict of lists.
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
        with seeded(model, Phase.COLLECT):
            collector.collect(model)

    def check_traits(self, players: Iterable[Player]) -> None:
        """Refuse a player who would play by a trait that has no column."""
        for trait in set().union(*(player.traits for player in players)) - set(self.traits):
            raise InputError(
                f"An agent has the trait {trait}, which would not be recorded. "
                "Give that trait, or its rule, to a player of the experiment."
            )

    def census(self) -> dict[str, Any]:
        """Return the state of the whole population. These describe it, and estimate nothing."""
        agents = list(self.model.agents)
        bankrolls = np.array([agent.bankroll for agent in agents] or [math.nan], float)
        figures = {
            "round": self.model.round,
            "bankroll_mean": float(bankrolls.mean()),
            "bankroll_sd": float(bankrolls.std()),
            "gini": gini(bankrolls),
            "turnover": self.turnover,
            "births": self.model.lineage.births,
        }
        all_traits = [agent.traits for agent in agents]
        for trait in self.traits:
            values = np.array([held[trait] for held in all_traits if trait in held] or [math.nan])
            figures[f"{trait}_mean"] = float(values.mean())
            figures[f"{trait}_sd"] = float(values.std())
        members = Counter(agent.player.type for agent in (agents if self.types else ()))
        return figures | {SHARE + name: members[name] / max(len(agents), 1) for name in self.types}

    def observed(self) -> dict[str, Any]:
        """Return the `census`, and what the user's model reporters say."""
        own = self.model.model_reporters
        with seeded(self.model, Phase.REPORT):
            return self.census() | {n: _reported(n, own[n], self.model, self.model) for n in own}

    def collect(self) -> None:
        model, ours = self.model, self.records.collector
        if self._declared != ([*model.model_reporters], [*model.agent_reporters]):
            raise InputError(
                "Reporters cannot come or go once the model is made. Declare them all."
            )
        self.figures = self.observed()
        with seeded(model, Phase.COLLECT):
            ours.collect(model)
            if not self.streaming and model.datacollector is not ours:
                model.datacollector.collect(model)

    def stream(self) -> None:
        """Keep every birth and match from now on, until `drain` takes them."""
        found, usual = self.model.datacollector, self._new_collector(self.model.agent_reporters)
        if found is not self.records.collector or any(
            getattr(found, option).keys() != getattr(usual, option).keys() for option in _OPTIONS
        ):
            raise InputError(
                f"This model replaces `datacollector`, or adds to it in vain. {_INSTEAD}"
            )
        self.streaming, self.model.datacollector = True, _Elsewhere()

    def drain(self) -> Records:
        """Return the records since the last call, and forget them, so that memory stays level."""
        records = self.records
        self.records = Records(self._new_collector(self.model.agent_reporters), [], [])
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
    return _reported(name, agent.model.agent_reporters[name], agent, agent.model)


def _reported(name: str, reporter: Any, subject: Any, model: mesa.Model) -> Any:
    with blamed(reporter, model.round, f"The reporter {name!r}"):
        if isinstance(reporter, str):
            return operator.attrgetter(reporter)(subject)
        return reporter() if inspect.ismethod(reporter) and subject is model else reporter(subject)


def _figure(name: str, model: mesa.Model) -> Any:
    return model.observer.figures[name]


def _trait(name: str, agent: PokerAgent) -> float:
    player = agent.player
    return player.traits[name] if name in player.traits else player.value(name)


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
