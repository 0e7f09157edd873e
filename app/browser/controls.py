"""The controls of the sidebar: which matter under the present choices, and how each is read."""

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...agents.errors import InputError, quietly
from ...agents.mood import MOOD_TRAITS, REACTIONS
from ...agents.rules import RULES
from ...agents.traits import Trait, format_number, parse_number
from ...analysis.tables.layout import header
from ...model.evolution import UPDATES
from ...model.games import GAMES
from ...model.games.game import Game
from ...model.pairing.networks import NETWORKS
from ...model.pairing.schedule import PAIRINGS
from ...model.settings.distributions import Distribution
from ...model.settings.own_model import parameters_of
from ...model.settings.run import Evolution
from ...model.settings.types import MAX_PLAYERS
from ...runs import Experiment

NO_EVOLUTION = "none"
# More can be typed in.
SLIDER_PLAYERS = 300
SLIDER_SCALE = 200  # of a mood's half-life and swing

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")

GAME_GROUP, MOOD_GROUP = "Bets and deck", "Moods and tilt"
#: The groups that fold away, each with a sentence on what it holds.
GROUPS = {
    "Rule and traits": "How players decide. A learner learns within a session, and equilibrium "
    "follows the solver, bent by its traits. qre and level-k play only the small games.",
    GAME_GROUP: "The stakes, in chips, and the deck. Profit stays in antes.",
    MOOD_GROUP: "How far recent wins and losses move a player's traits. At 0 it has no mood. "
    "For tilt, raise Risk after loss.",
    "Sessions and stacks": "Moods, memories and carried stacks last for a session, "
    "which is at most half of a round.",
    "Benchmarks": "Outsiders whom everyone also plays. In a small game, nash joins them.",
}


@dataclass(frozen=True)
class Control:
    key: str
    label: str
    given: Any  # by the experiment. Its type says what may be typed.
    choices: list[str] | None = None
    slider: tuple[float, float, float] | None = None  # from, to, step
    group: str = ""

    def text(self) -> str:
        return format_number(self.given) if isinstance(self.given, float) else str(self.given)

    def read(self, text: str) -> Any:
        """Return the value that was typed, or raise an error that fits under the box."""
        if text == self.text():  # which may be rounded
            return self.given
        if isinstance(self.given, bool):
            return text == "True"
        if not isinstance(self.given, int | float):
            return text
        text = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
        with contextlib.suppress(ValueError):
            return int(text)  # A seed has more digits than a float.
        # A parameter of a user's model is judged by the model.
        whole = isinstance(self.given, int) and not self.key.startswith("parameters.")
        with contextlib.suppress(InputError):
            if (number := parse_number(self.key, text)).is_integer() or not whole:
                return int(number) if whole else number
        example = "a whole number, such as 100" if whole else "a number, such as 0.25 or 1/4"
        raise InputError(f"Type {example}.")

    def position(self, text: str) -> Any:
        """Return where the slider stands beside this text."""
        try:
            return self.read(text)
        except InputError:
            return self.given


class Controls:
    """`edits` holds the text of those that were changed."""

    def __init__(self, base: Experiment, edits: Mapping[str, str]) -> None:
        self.base, self.edits = base, edits
        population = base.initial_population
        size = edits.get("population.size", str(population.drawn))
        #: Whether any players are drawn.
        self.draws = not population.listed or size != "0"
        own = (base.population or {}).get("rule")
        rule = (None if own else RULES.get(edits.get("rule", ""))) or base.reader.rule_for(own)
        #: Their traits, with the optional ones.
        self.traits, self._moods = rule.possible_traits, rule.mood_traits
        self.game: Game = GAMES[edits.get("game", base.game)]

    def __iter__(self) -> Iterator[Control]:
        base = self.base
        yield _choice("game", "Game", base.game, GAMES)
        yield from (self._size(), *self._meetings(), *self._evolution(), *self._parameters())
        yield Control("hands", "Hands a round", base.hands)
        yield Control("rounds", "Rounds", base.rounds)
        yield Control("seed", "Seed", base.seed)
        steady = [name for name in self.traits if name not in self._moods]
        grouped = (
            [_choice("rule", "Rule", base.rule, RULES), *self._distributions(steady)],
            [Control(k, header(k), getattr(base, k) or usual) for k, usual in self.game.keys],
            self._distributions(self._moods),
            self._sessions(),
            self._benchmarks(),
        )
        for group, controls in zip(GROUPS, grouped, strict=True):
            yield from (dataclasses.replace(control, group=group) for control in controls)

    @property
    def groups(self) -> list[str]:
        """The groups that this game and rule have any use for."""
        idle = {GAME_GROUP: not self.game.keys, MOOD_GROUP: not self._moods}
        return [name for name in GROUPS if not idle.get(name)]

    def shape(self, name: str) -> dict[str, float]:
        """Return the base's mean and spread of a trait, or its ends if it is uniform."""
        trait = self.traits[name]
        given = (self.base.population or {}).get(name, trait.default)
        try:
            with quietly():
                drawn = Distribution(name, trait, given)
        except InputError:  # It is beyond the range of a rule that has been chosen since.
            drawn = Distribution(name, trait, trait.default)
        if drawn.sd:
            return {"mean": drawn.mean, "sd": drawn.sd}
        if drawn.varies:
            return {"low": drawn.low, "high": drawn.high}
        return {"mean": drawn.low, "sd": 0.0}

    def _size(self) -> Control:
        population = self.base.initial_population
        label = f"Players added to {len(population.listed):,}" if population.listed else "Players"
        most = min(max(SLIDER_PLAYERS, 2 * population.drawn), MAX_PLAYERS)
        ends = 0 if population.listed else 2, most, 1
        return Control("population.size", label, population.drawn, slider=ends)

    def _distributions(self, names: Iterable[str]) -> Iterator[Control]:
        for name in names if self.draws else ():
            if self.base.types and all(name in own for own in self.base.types.values()):
                continue  # Every type has its own.
            trait, shape = self.traits[name], self.shape(name)
            if name in MOOD_TRAITS and name in self._moods and name not in REACTIONS:
                trait = Trait(trait.default, 1, SLIDER_SCALE)
            width = trait.high - trait.low
            for key, value in shape.items():
                low, high = (0, width / 2) if key == "sd" else (trait.low, trait.high)
                label = f"{header(name)} {'spread' if key == 'sd' else key}"
                ends = low, high, min(width / 100, 0.01)
                yield Control(f"population.{name}.{key}", label, float(value), slider=ends)

    def _meetings(self) -> Iterator[Control]:
        base, network = self.base, self.base.used_network
        if "pair" not in base.hooks:
            yield _choice("pairing", "Pairing", base.pairing, PAIRINGS)
        if self.edits.get("pairing", base.pairing) == "network" and network.file is None:
            yield _choice("network.kind", "Network", network.kind, NETWORKS)
            yield Control("network.degree", "Degree", network.degree, slider=(2, 20, 2))
            if self.edits.get("network.kind", network.kind) == "small-world":
                yield Control("network.rewiring", "Rewiring", network.rewiring, slider=(0, 1, 0.01))

    def _evolution(self) -> Iterator[Control]:
        base, evolution = self.base, self.base.evolution or Evolution()
        if "evolve" in base.hooks and not base.evolution:
            return
        update = evolution.update if base.evolution else NO_EVOLUTION
        yield _choice("evolution.update", "Evolution", update, [NO_EVOLUTION, *UPDATES])
        if (update := self.edits.get("evolution.update", update)) == NO_EVOLUTION:
            return
        if update == "ruin":
            yield Control("bankroll", "Bankroll", float(base.bankroll))
        else:
            strength = float(evolution.selection)
            yield Control("evolution.selection", "Selection", strength, slider=(0, 10, 0.1))
        for trait in evolution.by_trait or [""]:
            key, label = f"evolution.mutation.{trait}", f"{trait}_mutation".lstrip("_")
            sd = evolution.mutation_of(trait)
            yield Control(key.rstrip("."), header(label), sd, slider=(0, 0.2, 0.005))

    def _parameters(self) -> Iterator[Control]:
        values = parameters_of(self.base.own_model) | (self.base.parameters or {})
        for name, value in values.items():
            yield Control(f"parameters.{name}", header(name), value)

    def _sessions(self) -> Iterator[Control]:
        yield Control("session", "Hands a session", self.base.session)
        if self.game.has_stacks or self.base.carry_stacks:
            yield Control("carry_stacks", "Carry stacks", self.base.carry_stacks)
        if self.game.has_stacks:
            yield Control("stack", "Stack (big blinds)", self.base.stack)

    def _benchmarks(self) -> Iterator[Control]:
        for name in ("ideal", "learner", "bayesian", *([] if self.game.is_small else ["solver"])):
            yield Control(f"benchmarks.{name}", f"Play {name}", name in self.base.benchmarks)


def _choice(key: str, label: str, given: Any, choices: Iterable[str]) -> Control:
    return Control(key, label, str(given), [*dict.fromkeys([*choices, str(given)])])
