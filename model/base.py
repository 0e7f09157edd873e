"""What a model holds, and how it is made, copied and shown. `model.py` has the round."""

import abc
import copy
import inspect
import operator
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import mesa

from ..agents.agent import PokerAgent
from ..agents.errors import InputError
from .engine.rng import Stream, generator
from .hooks import blamed, is_own
from .lineage import Lineage
from .observer import Observer
from .pairing.schedule import Schedule
from .play.dealer import Dealer
from .play.threads import worker_count
from .settings.keywords import settings_for
from .settings.own_model import checked_parameters, hooks_of
from .settings.run import Settings

#: Attributes that are set once. A subclass that used such a name would break the model quietly.
_PARTS = frozenset({"settings", "replicate", "schedule", "lineage", "dealer", "observer"})


class Entrants(NamedTuple):
    """The agents of a round, with the ids and lines that they had in it."""

    agents: list[PokerAgent]
    ids: list[int]
    lines: list[int]


class _ModelType(abc.ABCMeta):
    """Makes the class that `model` names, and collects round 0 after a subclass's `__init__`."""

    def __call__(cls, *arguments: Any, **keys: Any) -> Any:
        if is_own(cls):
            model = super().__call__(*arguments, **keys)
        else:
            given = inspect.signature(cls).bind(*arguments, **keys).arguments
            others = given.pop("experiment", None), given.pop("rng", None), given.pop("keys", {})
            settings = settings_for(cls, *others)
            kind: Any = settings.own_model or cls
            with blamed(kind, 0, f"{kind.__name__}.__init__"):
                model = type.__call__(kind, settings, **given)
                _check_obedience(model, settings, given.get("replicate", 0))
        if sys._getframe(1).f_globals.get("__name__") == "mesa.batchrunner":
            _check_batch_run(model)
        model._start(keys)
        return model

    @property
    def __signature__(cls) -> inspect.Signature:
        return inspect.signature(cls.__init__.__get__(cls))  # type: ignore[misc]


class BaseModel(mesa.Model, metaclass=_ModelType):  # type: ignore[misc]
    def __init__(
        self,
        experiment: Settings | None = None,
        *,
        rng: Any = None,
        replicate: int = 0,
        workers: int | None = None,
        **keys: Any,
    ) -> None:
        kind = type(self)
        self.settings = settings = settings_for(kind, experiment, rng, keys)
        own_seed = int(generator(settings.seed, Stream.MODEL, replicate).integers(2**63))
        super().__init__(rng=own_seed if replicate else settings.seed)
        self.replicate, self.workers = replicate, worker_count(workers)
        #: How many rounds have been played and paid.
        self.round = 0
        self.__dict__.update(checked_parameters(kind, settings.parameters or {}))

        population = settings.initial_population
        size, links = population.size, settings.links(replicate)
        benchmarks = [mark or settings.reader.read(name) for name, mark in settings.marks.items()]
        design = settings.design_with(hooks_of(kind))
        self.schedule = Schedule(settings.pairing, settings.seed, replicate, size, links)
        self.dealer = Dealer(settings, design, replicate, size, benchmarks)
        self.lineage = Lineage()
        for id, player in enumerate(population.players(replicate)):
            self.agent_class(self, player, id, settings.bankroll)
        self.benchmark_ids = self.lineage.reserve(len(benchmarks))
        self.last_played = Entrants([], [], [])
        self.observer = Observer(self, population.traits, population.types)
        self.datacollector = self.observer.records.collector
        self._started = False

    def _start(self, keywords: Mapping[str, Any]) -> None:
        if not hasattr(self, "_started"):
            raise InputError(
                f"{type(self).__name__}.__init__ must call super().__init__(*args, **kwargs)."
            )
        if not self._started:
            self._started = True
            self.observer.start(keywords)

    @property
    def within_round(self) -> bool:
        """Whether a round has been paired, but not yet paid."""
        return self.dealer.round == self.round

    def in_order(self) -> list[PokerAgent]:
        """Return the agents in the order in which they were made."""
        return sorted(self.agents, key=operator.attrgetter("unique_id"))

    def register_agent(self, agent: Any) -> None:
        if not isinstance(agent, PokerAgent):
            raise InputError(
                f"Every agent plays, so {type(agent).__name__} must be a subclass of PokerAgent. "
                "Keep anything else in an attribute of the model."
            )
        super().register_agent(agent)

    def deregister_agent(self, agent: PokerAgent) -> None:
        super().deregister_agent(agent)
        self.lineage.removed[agent] = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PARTS and name in self.__dict__:
            raise InputError(f"The model uses `{name}` itself. Give your attribute another name.")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        settings = self.settings
        evolving = f", {settings.evolution.update}" if settings.evolution else ""
        pairing = "own" if is_own(self.pair) else settings.pairing
        return (
            f"<{type(self).__name__}: {len(self.agents):,} agents at {settings.game}, "
            f"{pairing} pairing{evolving}, round {self.round:,} of {settings.rounds:,}, "
            f"seed {settings.seed}>"
        )

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        agents = [(agent, vars(agent)) for agent in (*self.agents, *self.lineage.removed)]
        # The settings come first, since making them runs the file that the class may be from.
        return _blank, (self.settings, type(self)), (vars(self), agents)

    def __setstate__(self, state: tuple[dict[str, Any], list[tuple[Any, dict[str, Any]]]]) -> None:
        for owner, attributes in ((self, state[0]), *state[1]):
            owner.__dict__.update(attributes)

    def __copy__(self) -> Self:
        """A copy that shared its agents would play with the original's bankrolls."""
        return copy.deepcopy(self)


def _blank(settings: Settings, kind: type[BaseModel]) -> BaseModel:
    return object.__new__(kind)


def _check_obedience(model: BaseModel, settings: Settings, replicate: int) -> None:
    """Refuse a model whose results would be stored under settings that it did not play."""
    if (getattr(model, "settings", None), getattr(model, "replicate", None)) != (
        settings,
        replicate,
    ):
        raise InputError(
            "it must pass on just what it is given, as in `def __init__(self, *args, **kwargs):` "
            "and then `super().__init__(*args, **kwargs)`. Put settings in the experiment"
        )
    for name, value in checked_parameters(type(model), settings.parameters or {}).items():
        if getattr(model, name) != value:
            raise InputError(f"it overwrote the parameter {name}, which the model sets by itself")


def _check_batch_run(model: BaseModel) -> None:
    if model.settings.collect_every > 1 and mesa.__version__.startswith("3.3."):
        raise InputError(
            "In Mesa 3.3, batch_run looks rows up by their step, so it needs collect_every = 1. "
            "Give it data_collection_period instead, or use `run`."
        )
