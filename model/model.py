"""The Mesa model. A tournament, an evolving population and the browser page are all this model."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from ..agents.agent import PokerAgent
from .base import BaseModel, Entrants
from .engine.rng import Stream, generator
from .evolution import UPDATES
from .evolution.generation import Generation
from .evolution.mutation import offspring
from .hooks import Phase, between, blamed, indexed_pairs, is_own, listed_pairs, seeded
from .observer import Matches
from .progress import PLAYING, report


class PokerModel(BaseModel):
    """A population of poker players. One step is one round of matches.

    Give an `Experiment` without a sweep, its keys, or flat keywords for `mesa.batch_run`: `size`;
    `confidence_mean`, `confidence_sd`, `bluff_low`, `bluff_high` and so on for any trait;
    `update`, `selection` and `mutation`; `kind`, `degree` and `rewiring`; a subclass's parameters.

    `rng` is the seed. With no seed from anywhere, a new one is drawn and kept in `settings.seed`.
    `replicate` says which of that seed's independent runs this is. `running` turns false after
    `rounds` rounds, or when fewer than two agents are left.

    A subclass may set the three attributes below, and override `pair`, `evolve` and `step`.
    """

    agent_class: ClassVar[type[PokerAgent]] = PokerAgent
    #: Columns to collect: by name, a function of the model or of an agent, or an attribute's name.
    model_reporters: ClassVar[Mapping[str, Any]] = {}
    agent_reporters: ClassVar[Mapping[str, Any]] = {}

    def step(self) -> None:
        """Pair the agents, play, pay, let each agent step, evolve, and collect data."""
        with between(self, Phase.BEFORE_STEP, Phase.AFTER_STEP):
            for done in itertools.accumulate(self.play()):
                report(PLAYING, done / max(len(self.dealer.pairs) * self.settings.hands, 1))
            self._pay()
            births = self.lineage.births
            self._react()
            self._collect(self.lineage.births - births)

    def pair(self) -> Iterable[tuple[PokerAgent, PokerAgent]]:
        """Return the coming round's pairs of agents: by default, as `pairing` says.

        An agent may be in any number of pairs. Each also plays the benchmarks.
        """
        agents = self.in_order()
        pairs = self.schedule.pairs(self.round, _places(agents))
        return [(agents[first], agents[second]) for first, second in pairs.tolist()]

    def evolve(self) -> None:
        """Change the population after a round: by default, as `[evolution]` says."""
        evolution, agents = self.settings.evolution, self.in_order()
        if evolution is None or len(agents) < 2:
            return
        rng = generator(self.settings.seed, Stream.EVOLUTION, self.replicate, self.round)
        generation = Generation(
            profit=np.nan_to_num([agent.profit for agent in agents]),
            bankroll=np.array([agent.bankroll for agent in agents]),
            neighbours=self.schedule.neighbours(_places(agents)),
            selection=evolution.selection,
        )
        *chosen, fresh_bankroll = UPDATES[evolution.update](generation, rng)
        replaced, parents = ([agents[index] for index in some.tolist()] for some in chosen)
        children = offspring([parent.player for parent in parents], evolution.mutation_of, rng)
        self.lineage.replace(replaced, parents, children, self.round)
        for agent in replaced if fresh_bankroll else ():
            agent.bankroll = self.settings.bankroll

    def play(self) -> Iterator[int]:
        """Play the coming round's matches in small batches, and yield the hands in each.

        This is for showing progress and for stopping within a round. `step` plays what is left.
        """
        if not self.within_round:
            self._open_round()
        return self.dealer.play(self.workers)

    def _open_round(self) -> None:
        self._start({})
        if is_own(self.pair):
            with seeded(self, Phase.PAIR, self.pair), blamed(self.pair, self.round + 1):
                chosen = listed_pairs(self.pair())
                agents = self.in_order()
                pairs = indexed_pairs(chosen, agents)
            self.dealer.allow_changes(own_pairs=True)
        else:
            agents = self.in_order()
            pairs = self.schedule.pairs(self.round, _places(agents))
        self._record_births()
        players = [agent.player for agent in agents]
        if self.settings.own_model:
            self.observer.check_traits(players)
        self.dealer.open(self.round, players, pairs, self.lineage.rows(agents))
        self.last_played = Entrants(agents, [a.id for a in agents], [a.line for a in agents])

    def _pay(self) -> None:
        self.round += 1
        dealer, (agents, ids, _) = self.dealer, self.last_played
        for agent, (hands, won) in zip(agents, dealer.ledger.gains.tolist(), strict=True):
            agent.bankroll += won
            agent.profit = won / hands if hands else math.nan
        if self.observer.streaming and not dealer.design.repeats_pairings:
            pairs = np.array([*ids, *self.benchmark_ids], np.int64)[dealer.pairs]
            self.observer.records.matches.append(Matches(self.round, pairs, dealer.ledger.pairings))

    def _react(self) -> None:
        stepping = [agent for agent in self.in_order() if is_own(agent.step)]
        with seeded(self, Phase.REACT, self.evolve, *(agent.step for agent in stepping[:1])):
            for agent in stepping:
                if agent in self.agents:  # Another may have removed it.
                    with blamed(agent.step, self.round):
                        agent.step()
            with blamed(self.evolve, self.round):
                self.evolve()

    def _collect(self, births: int) -> None:
        self._record_births()
        self.observer.turnover = births / max(len(self.agents), 1)
        if self.round >= self.settings.rounds or len(self.agents) < 2:
            self.running = False
        last = not self.running and self.round <= self.settings.rounds
        if last or self.round % self.settings.collect_every == 0:
            self.observer.collect()

    def _record_births(self) -> None:
        births = self.lineage.settle()
        if self.observer.streaming:
            self.observer.records.births.extend(births)


def _places(agents: list[PokerAgent]) -> list[int]:
    return [agent.place for agent in agents]
