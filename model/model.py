"""The Mesa model. A tournament, an evolving population and the browser page are all this model."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from ..agents.agent import PokerAgent
from ..agents.errors import InputError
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

    `running` turns false after `rounds` rounds, or when fewer than two agents are left. A subclass
    may set the three attributes below, and override `pair`, `evolve` and `step`.

    Parameters
    ----------
    experiment
        An `Experiment` without a sweep.
    rng
        The seed. With none from anywhere, a new one is drawn and kept in `settings.seed`.
    replicate
        Which of that seed's independent runs this is.
    workers
        Cores to use. They never change the result.
    **kwargs
        An experiment's keys, or flat keywords for `mesa.batch_run`: `size`; `confidence_mean`,
        `confidence_sd`, `bluff_low`, `bluff_high` and so on for any trait; `update`, `selection`
        and `mutation`; `kind`, `degree` and `rewiring`; a subclass's parameters.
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
        pairs = self.schedule.pairs(self.round, self.lineage.table.rows["place"])
        return [(agents[first], agents[second]) for first, second in pairs.tolist()]

    def evolve(self) -> None:
        """Change the population after a round: by default, as `[evolution]` says."""
        evolution, table = self.settings.evolution, self.lineage.table
        if evolution is None or len(rows := table.rows) < 2:
            return
        rng = generator(self.settings.seed, Stream.EVOLUTION, self.replicate, self.round)
        generation = Generation(
            profit=np.nan_to_num(rows["profit"]),
            bankroll=rows["bankroll"].copy(),
            neighbours=self.schedule.neighbours(rows["place"]),
            selection=evolution.selection,
        )
        replaced, parents, fresh_bankroll = UPDATES[evolution.update](generation, rng)
        children = offspring(table.players()[parents], evolution.mutation_of, rng)
        self.lineage.replace(replaced, parents, children.rows, self.round)
        if fresh_bankroll:
            rows["bankroll"][replaced] = self.settings.bankroll

    def play(self) -> Iterator[int]:
        """Play the coming round's matches in small batches, and yield the hands in each.

        This is for showing progress and for stopping within a round. `step` plays what is left.
        """
        if not self.within_round:
            self._open_round()
        return self.dealer.play(self.workers)

    def _open_round(self) -> None:
        self._start({})
        table = self.lineage.table
        if is_own(self.pair):
            with seeded(self, Phase.PAIR, self.pair), blamed(self.pair, self.round + 1):
                pairs = indexed_pairs(listed_pairs(self.pair()), table.agents)
            self.dealer.allow_changes(own_pairs=True)
        else:
            pairs = self.schedule.pairs(self.round, table.rows["place"])
        self._record_births()
        if self.settings.own_model:
            kinds = np.unique(table.rows["player"]["kind"])
            self.observer.check_traits(table.catalogue.kinds[kind] for kind in kinds)
        self.dealer.open(self.round, table.players(), pairs, self.lineage.rows())
        self.last_played = Entrants(self.in_order(), table.rows.copy())

    def _pay(self) -> None:
        self.round += 1
        dealer, table, played = self.dealer, self.lineage.table, self.last_played.rows
        there, paid = table.find(played["place"])
        hands, won = (dealer.ledger.gains[name][there] for name in ("hands", "winnings"))
        table.rows["bankroll"][paid] += won
        table.rows["profit"][paid] = won / np.where(hands > 0, hands, np.nan)
        if self.observer.streaming and not dealer.design.repeats_pairings:
            pairs = np.concatenate([played["id"], self.benchmark_births["id"]])[dealer.pairs]
            self.observer.records.matches.append(Matches(self.round, pairs, dealer.ledger.pairings))

    def _react(self) -> None:
        steps = {getattr(step := agent.step, "__func__", step) for agent in self.in_order()}
        steps.discard(PokerAgent.step)
        with seeded(self, Phase.REACT, self.evolve, *steps):
            for agent in self.in_order() if steps else ():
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
        if len(self.agents) != len(self.lineage.table.agents):
            raise InputError(
                "model.agents was edited. Remove an agent with agent.remove(), and add one by "
                "making it."
            )
        births = self.lineage.settle()
        if self.observer.streaming:
            self.observer.records.births.append(births)
