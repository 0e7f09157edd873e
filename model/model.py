"""The Mesa model. A tournament, an evolving population and the browser page are all this model."""

import math
import secrets
from collections.abc import Iterator
from typing import Any, NamedTuple

import mesa
import numpy as np

from ..agents.agent import PokerAgent
from ..agents.errors import InputError
from ..agents.player import Player
from .collection import census, new_collector
from .engine.rng import Stream, generator
from .evolution import UPDATES
from .evolution.generation import Generation, neighbours_of
from .evolution.mutation import offspring
from .play.dealer import Dealer
from .play.threads import worker_count
from .settings.keys import with_keys
from .settings.run import MAX_SEED, Settings, nested


class Birth(NamedTuple):
    id: int
    parent: int
    line: int
    born: int  # the round after which it took its place
    player: Player


class PokerModel(mesa.Model):  # type: ignore[misc]
    """A population of poker players. One step is one round of matches.

    Give an `Experiment`, any of its keys, or flat keywords for sliders and `mesa.batch_run`:
    `size`; `confidence_mean`, `confidence_sd`, `bluff_low`, `bluff_high` and so on for any trait;
    `update`, `selection` and `mutation`; `kind`, `degree` and `rewiring`.

    `rng` is the seed. With no seed from anywhere, a new one is drawn and kept in `settings.seed`.
    `running` turns false after `rounds` rounds.
    """

    def __init__(
        self,
        experiment: Settings | None = None,
        *,
        rng: Any = None,
        replicate: int = 0,
        workers: int | None = None,
        **keys: Any,
    ) -> None:
        self.settings = settings = _settings(experiment, rng, keys)
        super().__init__(rng=settings.seed)
        self.replicate, self.workers = replicate, worker_count(workers)
        self.round = 0
        self.births = 0
        self.turnover = 0.0  # the share of agents that got a new player after the last round
        self.traits = settings.initial_population.traits

        self.founders = settings.initial_population.players(replicate)
        #: The agents, each at its place in the pairings and on the network.
        self.field = [
            PokerAgent(self, player, id, settings.bankroll)
            for id, player in enumerate(self.founders)
        ]
        # Mesa 3.3 numbers agents in a table of its own, which would keep every model alive.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        self.links = (
            settings.initial_population.links(replicate) if settings.pairing == "network" else None
        )
        self._neighbours = (
            None if self.links is None else neighbours_of(self.links, len(self.field))
        )
        self.dealer = Dealer(settings, replicate, self.founders, self.links)
        #: Who was born after the last round.
        self.newborn: list[Birth] = []

        self.census = census(self, self.traits)
        self.datacollector = new_collector(self)
        self.datacollector.collect(self)

    def step(self) -> None:
        """Play a round, pay the agents, let the population evolve, and collect data."""
        for _ in self.play():
            pass
        self.round += 1
        self.dealer.batches_done = 0
        self._pay()
        self._evolve()
        self.running = self.round < self.settings.rounds
        if self.round % self.settings.collect_every == 0 or self.round == self.settings.rounds:
            self.census = census(self, self.traits)
            self.datacollector.collect(self)

    def play(self) -> Iterator[int]:
        """Play the coming round's matches in small batches, and yield the hands in each.

        This is for showing progress and for stopping within a round. `step` plays what is left.
        """
        dealer = self.dealer
        if dealer.batches_done == 0:
            dealer.ledger.gains[:] = 0
            if not self.repeats_pairings:
                dealer.ledger.pairings[:] = 0
        dealer.seat(agent.player for agent in self.field)
        lines = np.array([agent.line for agent in self.field], np.int64)
        return dealer.play(self.round, lines, self.workers)

    @property
    def repeats_pairings(self) -> bool:
        """Whether the same players meet in every round."""
        return self.settings.independent_unit in ("block", "exact")

    def _pay(self) -> None:
        for agent, (hands, won) in zip(self.field, self.dealer.ledger.gains.tolist(), strict=True):
            agent.bankroll += won
            agent.profit = won / hands if hands else math.nan

    def _evolve(self) -> None:
        evolution, field = self.settings.evolution, self.field
        if evolution is None:
            return
        rng = generator(self.settings.seed, Stream.EVOLUTION, self.replicate, self.round)
        profit = np.nan_to_num([agent.profit for agent in field])
        bankroll = np.array([agent.bankroll for agent in field])
        generation = Generation(profit, bankroll, self._neighbours, evolution.selection)
        replaced, chosen, fresh_bankroll = UPDATES[evolution.update](generation, rng)

        parents = [field[index] for index in chosen.tolist()]
        children = offspring([parent.player for parent in parents], evolution.mutation, rng)
        first_id = len(field) + len(self.dealer.benchmarks) + self.births
        self.newborn = [
            Birth(id, parent.id, parent.line, self.round, child)
            for id, (parent, child) in enumerate(zip(parents, children, strict=True), first_id)
        ]
        for index, birth in zip(replaced.tolist(), self.newborn, strict=True):
            agent = field[index]
            agent.player, agent.id, agent.line = birth.player, birth.id, birth.line
            if fresh_bankroll:
                agent.bankroll = self.settings.bankroll
        self.births += len(replaced)
        self.turnover = len(replaced) / len(field)


def _settings(experiment: Settings | None, rng: Any, keys: dict[str, Any]) -> Settings:
    if rng is not None:
        if keys.get("seed") is not None:
            raise InputError("Give rng or seed, not both.")
        drawn = isinstance(
            rng, np.random.Generator | np.random.SeedSequence | np.random.BitGenerator
        )
        keys["seed"] = int(np.random.default_rng(rng).integers(MAX_SEED)) if drawn else rng
    elif keys.get("seed") is None:
        keys.pop("seed", None)
        if experiment is None:
            keys["seed"] = secrets.randbelow(2**32)
    if experiment is None:
        return Settings(**with_keys({}, nested(keys)))
    if not isinstance(experiment, Settings):
        raise InputError("The first argument of PokerModel is an Experiment. Name any others.")
    return (experiment.replace(nested(keys)) if keys else experiment).for_model()
