"""One match between two players."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...agents.player import Player
from ...agents.rules import BAYESIAN
from ..defaults import DEFAULT_OPPONENT, MATCH_HANDS
from ..inputs.players import PlayerLike, approximations, rule_of_ideal
from ..measures import LAST_TENTH, MEASURES, OF_CARRIED_STACKS, SESSION_MEASURES, estimate, units_of
from ..notes import cautions, in_sessions, withheld
from ..play.batches import worker_count
from ..play.dealer import Dealer
from ..play.ledger import FIELD_GROUP
from ..play.transcript import Hand
from ..progress import PLAYING, report
from ..settings.design import Design
from ..settings.play import PlaySettings
from ..solvers.values import behaviours
from ..table import Table


class Match:
    """Two players and their settings, checked and ready to play. `keys` are those of `match`."""

    def __init__(self, player: PlayerLike, opponent: PlayerLike, **keys: Any) -> None:
        self.settings = PlaySettings(**{"hands": MATCH_HANDS} | keys)
        reader = self.settings.reader
        reader.read_contestant(opponent)  # Either side may be `ideal`, or `bayesian`.
        self.players = [reader.read_contestant(player), reader.read(opponent)]
        self.design = Design.of(self.settings).with_players(self.players)

    def hands(self) -> Iterator[Hand]:
        """Yield every hand that `results` sums up. The player is number 0 in them."""
        return self._dealer().transcribe(0)

    def results(self, workers: int | None = None) -> pd.DataFrame:
        """Play the match, and return its one row."""
        settings, threads, dealer, done = self.settings, worker_count(workers), self._dealer(), 0
        for hands in dealer.play(threads):
            done += hands
            report(PLAYING, done / settings.hands)
        scores = dealer.ledger.sums(settings.session_length)
        sums = {name: values[None, :, 0, FIELD_GROUP] for name, values in scores.items()}
        measures, session = MEASURES, 0
        if self.design.sessions:
            measures, session = [*MEASURES, *SESSION_MEASURES], settings.session_length
        hands = dealer.hands if settings.carry_stacks else settings.hands
        player, opponent = self.players
        # Only a result of exactly 0 raises the question, and the answer may take a game's tree.
        copies = not sums["winnings"].any() and (
            len(set(behaviours(settings.played_game, self.players)[0])) == 1
        )
        found = (estimate(sums, measure, settings.exact, copies=copies) for measure in measures)
        table = pd.DataFrame(
            {"player": [player.name], "opponent": opponent.name}
            | {"game": settings.game, "hands": hands}
            | {name: values for columns in found for name, values in columns.items()}
            | {"profit_unit": settings.played_game.profit_unit}
            | {"independent_unit": self.design.unit, "n_units": units_of(sums)}
            | {"seed": settings.seed}
            | rule_of_ideal(self.players)
        )
        deals = hands / (2 if settings.duplicate else 1)
        played = "exact values" if settings.exact else f"{hands:,} hands"
        played += " " + in_sessions(f"{session:,}", settings.carry_stacks) if session else ""
        rest = [*MEASURES[1:], *(OF_CARRIED_STACKS[1:] if settings.carry_stacks else ())]
        title = f"{player.name} against {opponent.name} in {settings.played_game.label}"
        show = [*profits_shown(settings, self.players), *rest]
        notes = cautions(self.design.unit, int(units_of(sums)[0]), deals, session)
        notes += approximations(settings.played_game, self.players)
        if settings.candidates is None and BAYESIAN in (player.rule, opponent.rule):
            rule = settings.reader.ideal_rule.name
            notes += [f"The candidates of bayesian are the default ones, under the rule {rule}."]
        whole = Table(table, title, show, notes, played, settings.seed)
        return whole.noting(*withheld(whole)).frame()

    def _dealer(self) -> Dealer:
        dealer = Dealer(self.settings, self.design, replicate=0, size=2)
        dealer.open(0, self.players, np.array([[0, 1]]), np.arange(2))
        return dealer


def profits_shown(settings: PlaySettings, players: Iterable[Player]) -> list[str]:
    """Return the measures of profit that a reader needs, the one that decides first."""
    shown = ["session_profit", "profit"] if settings.carry_stacks else ["profit"]
    return [*shown, LAST_TENTH] if any(player.rule.memory for player in players) else shown


def match(
    player: PlayerLike,
    opponent: PlayerLike = DEFAULT_OPPONENT,
    *,
    workers: int | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Play one match.

    Parameters
    ----------
    player, opponent
        A name such as `"caller"`, text such as `"confidence=0.1,bluff=1/3"`, or a dict such as
        `{"confidence": 0.1, "rule": "utility"}`. Against a `utility` or `equilibrium` player,
        `ideal` is that rule's unbiased player.
    workers
        Cores to use, by default all. They never change the result.
    **keys
        Keys of play, as in an experiment: `game`, `hands` (100,000), `seed`, `duplicate`, `exact`,
        `stack`, `session`, `carry_stacks`, `bluff_calls`, and a small game's own, such as `bet`.

    Returns
    -------
    One row with the player's measures and their intervals.
    """
    return Match(player, opponent, **keys).results(workers)
