"""What a model holds, and how it is made, copied and shown. `model.py` has the round."""

import abc
import copy
import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import mesa
import numpy as np
from numpy.typing import NDArray

from ..agents.agent import PokerAgent
from ..agents.agent_table import AgentTable
from ..agents.errors import InputError
from ..agents.generators import lent
from ..agents.player_array import Catalogue
from . import mesa_tools
from .engine.rng import Stream, generator
from .hooks import Phase, between, blamed, is_own, seeded
from .lineage import Lineage
from .observer import Observer
from .pairing.schedule import Schedule
from .pickling import packed, unpacked
from .play.batches import worker_count
from .play.dealer import Dealer
from .settings.keywords import settings_for
from .settings.own_model import checked_parameters, hooks_of
from .settings.run import Settings

#: Attributes that are set once. A subclass that used such a name would break the model quietly.
_PARTS = frozenset({"settings", "replicate", "schedule", "lineage", "dealer", "observer"})


class Entrants(NamedTuple):
    """The agents of a round, with their rows as they were when it began."""

    agents: list[PokerAgent]
    rows: NDArray[Any]


class _ModelType(abc.ABCMeta):
    """Makes the class that `model` names, and collects round 0 after a subclass's `__init__`."""

    def __call__(cls, *arguments: Any, **keys: Any) -> Any:
        caller = sys._getframe(1)
        keys = mesa_tools.keywords_from(caller, cls, keys)
        model = cls.unstarted(*arguments, **keys)
        model._start(keys)
        mesa_tools.prepare_for(caller, model)
        return model

    def unstarted(cls, *arguments: Any, **keys: Any) -> Any:
        """Return a model that has not yet collected round 0."""
        if is_own(cls):
            return _made(cls, arguments, keys)
        given = inspect.signature(cls).bind(*arguments, **keys).arguments
        others = given.pop("experiment", None), given.pop("rng", None), given.pop("kwargs", {})
        settings = settings_for(cls, *others)
        kind: Any = settings.own_model or cls
        with blamed(kind, 0, f"{kind.__name__}.__init__"):
            model = _made(kind, (settings,), given)
            _check_obedience(model, settings, given.get("replicate", 0))
        return model

    @property
    def __signature__(cls) -> inspect.Signature:
        return inspect.signature(cls.__init__.__get__(cls))  # type: ignore[misc]


def _made(kind: type, arguments: tuple[Any, ...], keys: dict[str, Any]) -> Any:
    """Call a class. What it draws before `super().__init__` follows any seed that it is given."""
    if not is_own(kind):
        return type.__call__(kind, *arguments, **keys)
    experiments = (getattr(given, "seed", None) for given in (*arguments, keys.get("experiment")))
    seeds = keys.get("rng"), keys.get("seed"), *experiments
    seed: Any = next((abs(s) for s in seeds if isinstance(s, int | np.integer)), None)
    source = generator(seed, Stream.MODEL, keys.get("replicate", 0), 0, Phase.BEFORE_INIT)
    with lent(source, (kind, Phase.BEFORE_INIT)):
        return type.__call__(kind, *arguments, **keys)


class BaseModel(mesa.Model, metaclass=_ModelType):  # type: ignore[misc]
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        mesa_tools.declare_keywords(cls.__init__)

    def __init__(
        self,
        experiment: Settings | None = None,
        *,
        rng: Any = None,
        replicate: int = 0,
        workers: int | None = None,
        **kwargs: Any,
    ) -> None:
        kind = type(self)
        self.settings = settings = settings_for(kind, experiment, rng, kwargs)
        own_seed = int(generator(settings.seed, Stream.MODEL, replicate).integers(2**63))
        super().__init__(rng=own_seed if replicate else settings.seed)
        self.__dict__["step"] = functools.partial(self._seeded_step, self.step)  # Mesa's wrapper
        self.replicate, self.workers = replicate, worker_count(workers)
        #: How many rounds have been played and paid.
        self.round = 0
        self.__dict__.update(checked_parameters(kind, settings.parameters or {}))
        with between(self, Phase.BEFORE_INIT, Phase.AFTER_INIT):
            self._populate(settings, replicate)
        self._started = False

    def _populate(self, settings: Settings, replicate: int) -> None:
        population = settings.initial_population
        size, links = population.size, settings.links(replicate)
        benchmarks = [mark or settings.reader.read(name) for name, mark in settings.marks.items()]
        design = settings.design_with(hooks_of(type(self)))
        self.schedule = Schedule(settings.pairing, settings.seed, replicate, size, links)
        self.dealer = Dealer(settings, design, replicate, size, benchmarks)
        self.lineage = Lineage(AgentTable(Catalogue()))
        with seeded(self, Phase.AGENTS):
            for id, player in enumerate(population.players(replicate)):
                self.agent_class(self, player, id, settings.bankroll)
        self.benchmark_births = self.lineage.reserve(benchmarks)
        self.last_played = Entrants([], self.lineage.table.rows[:0])
        self.observer = Observer(self, population.traits, population.types)
        self.datacollector = self.observer.collector

    def _seeded_step(self, step: Callable[..., None], *arguments: Any, **keys: Any) -> None:
        with seeded(self, Phase.BEFORE_STEP):
            step(*arguments, **keys)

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
        return list(self.lineage.table.agents)

    def register_agent(self, agent: Any) -> None:
        if not isinstance(agent, PokerAgent):
            raise InputError(
                f"Every agent plays, so {type(agent).__name__} must be a subclass of PokerAgent. "
                "Keep anything else in an attribute of the model."
            )
        super().register_agent(agent)

    def deregister_agent(self, agent: PokerAgent) -> None:
        super().deregister_agent(agent)
        self.lineage.remove(agent)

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
        # The settings come first, since making them runs the file that the class may be from.
        return unpacked, packed(self, [self.settings], share_code=True)

    def __copy__(self) -> Self:
        """A copy that shared its agents would play with the original's bankrolls."""
        return copy.deepcopy(self)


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
