"""What is fitted: a rule and its parameters, set up for one table of decisions."""

import contextlib
import copy
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError, unknown
from ...agents.mood import REACTIONS
from ...agents.player import Player, Policy, Traits, refuse_mood
from ...agents.player_array import PlayerArray
from ...agents.rule import Rule
from ...agents.rules import RULES, THEORIES
from ...agents.traits import Trait, parse_names
from ...model.engine.faults import rule_error
from ...model.engine.lineup import Lineup
from ...model.inputs.files import Files
from ...model.inputs.players import FOLLOWERS, PlayerReader, RuleLike, read_rule
from ...model.measures import Array
from ...model.notes import Note
from .decisions import Decisions
from .moods import chances_in_mood, hands_in_order
from .situations import strategies_for

#: Never quite 0, so that no action is impossible.
SLIPS = Trait(default=1e-6, low=1e-6, high=1.0)
#: The range searched for `half_life` and `swing`, whose own ranges are all but endless.
MOOD_SCALES = (1.0, 200.0)
#: The range searched in Leduc for a `qre` player with a free bias. Beyond it, solving is slow.
BIASED_PRECISION = Trait(default=3.0, low=0.0, high=10.0)
_SOUGHT_TO = Note(
    "With a free bias, precision is sought only up to 10 in this game. An interval that gets there "
    "is open above, and gives no interval for a contrast.",
    advice="To go higher, hold it with --fix.",
)
#: In a small game, each trait of `equilibrium` has a kink at 0, and twice the log likelihood ratio
#: exceeds χ²'s 3.84 too often. 5.14 is the 95% point of an even mix of 1 and 2 degrees of freedom.
AT_KINKS = 5.14 / 3.84
#: Named players that are theories too, with only their slips to fit.
BENCHMARKS = ("nash", "solver")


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
    return rule


def freed_and_fixed(
    rules: Sequence[Rule | str], free: str | Sequence[str], fix: Mapping[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """Return the traits to free and to hold. Each must belong to one of the rules at least."""
    freed, fixed = list(map(_spelt, parse_names(free))), {_spelt(t): v for t, v in fix.items()}
    known = {t: None for rule in rules if isinstance(rule, Rule) for t in rule.possible_traits}
    for trait in (*freed, *fixed):
        if not known:
            raise InputError(f"{rules[0]} has no traits to free or fix. Fit equilibrium.")
        if trait not in known:
            refuse_mood(next(rule for rule in rules if isinstance(rule, Rule)), trait)
            raise unknown("trait to free or fix:", trait, known)
        if trait in freed and trait in fixed:
            raise InputError(f"{trait} cannot be both free and fixed.")
    moods = moods_among(rules, [*freed, *fixed])
    if moods and REACTIONS.keys().isdisjoint(moods):
        raise InputError(
            f"{moods[0]} does nothing alone. Also free any of: {', '.join(REACTIONS)}."
        )
    return freed, fixed


def _spelt(trait: str) -> str:
    return trait.strip().lower().replace("-", "_")


def moods_among(rules: Sequence[Rule | str], traits: Sequence[str]) -> list[str]:
    return [t for t in traits if any(isinstance(r, Rule) and t in r.mood_traits for r in rules)]


class Theory:
    """A point holds the free `traits`, and then the slips. Others are `fixed`, or at default.

    `rows` are the usable decisions. Each has its `strategy` and, for moods, its hand's `turn`.
    `off_depth` is how far its stack is from the strategy's, in 1 / √(big blinds).
    """

    def __init__(
        self,
        rule: Rule | str,
        decisions: Decisions,
        free: Sequence[str] = (),
        fix: Mapping[str, Any] | None = None,
    ) -> None:
        self.game, self.notes = decisions.game, list[str]()
        self.name = rule if isinstance(rule, str) else rule.name
        self.rows = decisions.rows[decisions.rows["usable"]]
        self.rows = self.rows.assign(strategy=0, turn=0, off_depth=0.0)
        self.games = [self.game]
        self.follows_solver = not self.game.is_small and (rule == "solver" or rule in FOLLOWERS)
        if self.follows_solver:
            self.games, self.rows["strategy"] = strategies_for(self.rows)
            depths = np.array([game.stack[0] / game.big_blind for game in self.games])
            stacks = self.rows["stack"].where(self.rows["game"] == "holdem").clip(lower=1)
            gaps = stacks**-0.5 - depths[self.rows["strategy"]] ** -0.5
            self.rows["off_depth"] = gaps.abs().fillna(0)
        if isinstance(rule, str):
            rule = PlayerReader(self.game, Files()).read(rule).rule
        self.rule = rule
        #: What multiplies the variances.
        self.widening = AT_KINKS if self.game.is_small and rule in FOLLOWERS else 1.0
        #: What a player carries to follow one of the `games`. The first call may take solving.
        self.policy_for = functools.cache(self._policy)
        self._lineup = functools.lru_cache(maxsize=64)(self._new_lineup)
        if rule in THEORIES:  # It refuses hold'em.
            self.policy_for(0)

        known = rule.possible_traits
        self.fixed = {t: known[t].checked(t, v) for t, v in (fix or {}).items() if t in known}
        freed = {*rule.fitted, *free} - {*self.fixed}
        self.traits = {name: trait for name, trait in known.items() if name in freed}
        for name in self.traits.keys() & rule.mood_traits.keys() - REACTIONS.keys():
            self.traits[name] = Trait(known[name].default, *MOOD_SCALES)
        #: The true upper end of each trait whose search stops short of it.
        self.cut_short: dict[str, float] = {}
        if rule is RULES["qre"] and self.game.streets > 1 and freed - {"bluff"} > {"precision"}:
            self.traits["precision"] = BIASED_PRECISION
            self.cut_short["precision"], self.notes = known["precision"].high, [_SOUGHT_TO]
        named = {*rule.traits, *self.traits, *self.fixed}
        self._defaults = {n: self.fixed.get(n, t.default) for n, t in known.items() if n in named}
        self.has_moods, self._played = bool(named & rule.mood_traits.keys()), None
        if self.has_moods:
            self._played, turns, self.notes = hands_in_order(decisions)
            self.rows["turn"] = turns[decisions.rows["usable"]]

    @property
    def parameters(self) -> dict[str, Trait]:
        return {**self.traits, "slips": SLIPS}

    def with_only(self, traits: Sequence[str]) -> Self:
        """Return this theory with its other traits held where they are by default."""
        theory = copy.copy(self)
        theory.traits = {name: self.traits[name] for name in traits}
        return theory

    def _policy(self, strategy: int) -> Policy | None:
        return PlayerReader(self.games[strategy], Files()).policy_for(self.rule)

    def _new_lineup(self, strategy: int, size: int) -> Lineup:
        player = Player("", self.rule, policy=self.policy_for(strategy))
        return Lineup(self.game, PlayerArray.of([player])[np.zeros(size, int)])

    def chances(
        self, name: str, traits: Array, strategy: int, views: NDArray[Any], turns: NDArray[np.int64]
    ) -> Array:
        """Return `[row of traits, view, kind of action]`, without slips."""
        policy = self.policy_for(strategy)
        if self._played is None and not (policy and policy.reads):
            # A search tries thousands of points, so one lineup is given each in turn.
            lineup = self._lineup(strategy, len(traits))
            lineup.overwrite(self._defaults | dict(zip(self.traits, traits.T, strict=True)))
            with contextlib.suppress(InputError):  # It is tried again below, to name the traits.
                return lineup.chances(views)
        players = []
        for values in traits.tolist():
            own = Traits(self._defaults | dict(zip(self.traits, values, strict=True)))
            players.append(Player(name, self.rule, own, policy))
        lineup = _Trial(self.game, players)
        if self._played is None:
            return lineup.chances(views)
        return chances_in_mood(lineup, views, self._played, turns)


class _Trial(Lineup):
    """If a rule fails, the error says at which traits."""

    def error(self, index: int, seen: Any) -> InputError:
        player = self.players[index]
        tried = ", ".join(f"{trait}={value:.4g}" for trait, value in player.traits.items())
        named = dataclasses.replace(player, name=f"{player.name} ({tried})")
        return rule_error(self.game, named, seen, self.records[index])
