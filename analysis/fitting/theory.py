"""What is fitted: a rule and its parameters, set up for one table of decisions."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError, unknown
from ...agents.mood import MOOD_TRAITS, REACTIONS
from ...agents.player import Player, Traits
from ...agents.rule import Rule
from ...agents.traits import Trait, parse_names
from ...model.engine.lineup import Lineup
from ...model.inputs.files import Files
from ...model.inputs.players import FOLLOWERS, PlayerReader, RuleLike, read_rule
from ...model.measures import Array
from .decisions import Decisions
from .moods import chances_in_mood, hands_in_order
from .situations import strategies_for

#: Never quite 0, so that no action is impossible.
SLIPS = Trait(default=1e-6, low=1e-6, high=1.0)
#: The range searched for `half_life` and `swing`, whose own ranges are all but endless.
MOOD_SCALES = (1.0, 200.0)
#: Named players that are theories too, with only their slips to fit.
BENCHMARKS = ("nash", "solver")
_COLUMNS = {"decisions", "cards_known", "caveats", "log_loss", "baseline_log_loss", "log_loss_gain"}


def checked_rule(given: RuleLike) -> Rule | str:
    """Return a rule that can be fitted, or one of `BENCHMARKS`."""
    if isinstance(given, str) and given.strip().lower() in BENCHMARKS:
        return given.strip().lower()
    rule = read_rule(given, Files())
    if rule.memory:
        raise InputError(
            f"The rule {rule.name!r} has a memory, and `fit` takes each decision by itself. "
            "Fit a rule that has none, such as utility."
        )
    if taken := sorted(_COLUMNS & {*rule.traits}):
        raise InputError(f"Rule {rule.name!r}: a fit has a column {taken[0]!r}. Rename the trait.")
    return rule


def checked_moods(free: str | Sequence[str]) -> list[str]:
    """Return the mood traits that are named, in their usual order."""
    named = [word.lower().replace("-", "_") for word in parse_names(free)]
    for trait in named:
        if trait not in MOOD_TRAITS:
            raise unknown("mood trait", trait, MOOD_TRAITS)
    if named and REACTIONS.keys().isdisjoint(named):
        raise InputError(
            f"{named[0]} does nothing alone. Also free any of: {', '.join(REACTIONS)}."
        )
    return [trait for trait in MOOD_TRAITS if trait in named]


class Theory:
    """A point holds the rule's traits in its own order, any mood traits, and then the slips.

    `rows` are the usable decisions. Each has its `strategy` and, for moods, its hand's `turn`.
    """

    def __init__(self, rule: Rule | str, decisions: Decisions, free: Sequence[str] = ()) -> None:
        self.game, self.notes = decisions.game, list[str]()
        self.name = rule if isinstance(rule, str) else rule.name
        self.rows = decisions.rows[decisions.rows["usable"]].assign(strategy=0, turn=0)
        self.games, self.off_depth = [self.game], False
        self.follows_solver = not self.game.is_small and (rule == "solver" or rule in FOLLOWERS)
        if self.follows_solver:
            self.games, self.rows["strategy"] = strategies_for(self.rows)
            depths = np.array([game.stack[0] / game.big_blind for game in self.games])
            ratios = self.rows["stack"] / depths[self.rows["strategy"]]
            self.off_depth = bool(((abs(ratios - 1) > 0.1) & (self.rows["game"] == "holdem")).any())
        readers = [PlayerReader(game, Files()) for game in self.games]
        if isinstance(rule, str):
            players = [reader.read(rule) for reader in readers]
            self.rule, self._data = players[0].rule, [player.data for player in players]
        else:
            self.rule, self._data = rule, [reader.data_for(rule) for reader in readers]

        moods = {
            name: self.rule.mood_traits[name] for name in free if name in self.rule.mood_traits
        }
        moods |= {n: Trait(t.default, *MOOD_SCALES) for n, t in moods.items() if n not in REACTIONS}
        self.traits = self.rule.traits | moods
        self.parameters = {**self.traits, "slips": SLIPS}
        self._played = None
        if moods:
            self._played, turns, self.notes = hands_in_order(decisions)
            self.rows["turn"] = turns[decisions.rows["usable"]]

    def chances(
        self, name: str, traits: Array, strategy: int, views: NDArray[Any], turns: NDArray[np.int64]
    ) -> Array:
        """Return `[row of traits, view, kind of action]`, without slips."""
        players = []
        for values in traits.tolist():
            own = Traits(zip(self.traits, values, strict=True))
            players.append(Player(name, self.rule, own, self._data[strategy]))
        lineup = _Trial(self.game, players)
        if self._played is None:
            return lineup.chances(views)
        return chances_in_mood(lineup, views, self._played, turns)


class _Trial(Lineup):
    """If a rule fails, the error says at which traits."""

    def error(self, index: int, seen: Any) -> InputError:
        player = self.players[index]
        tried = ", ".join(f"{trait}={value:.4g}" for trait, value in player.traits.items())
        self.players[index] = dataclasses.replace(player, name=f"{player.name} ({tried})")
        return super().error(index, seen)
