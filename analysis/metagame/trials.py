"""Variants of one player, tried against the same opponents on the same deals."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...agents.errors import InputError, unknown
from ...agents.mood import REACTIONS
from ...agents.player import Player
from ...agents.traits import Trait
from ...model.inputs.players import PlayerLike
from ...model.measures import Array, Sums
from ...model.play.dealer import Dealer
from ...model.settings.benchmarks import FIELD
from ...model.settings.design import Design
from ...model.settings.play import PlaySettings
from ...model.settings.population import Population
from ...model.settings.run import DEFAULT_GRID

MAX_OPPONENTS = 500
#: A range so many times its default, such as a half-life's, is searched by ratios.
_WIDE = 50

Opponents = PlayerLike | os.PathLike[str] | Sequence[PlayerLike]


def read_opponents(given: Opponents, settings: PlaySettings) -> tuple[list[Player], str]:
    """Return the default field, a roster's players, a list of players or one, with a name."""
    if given == FIELD:
        field, name = Population(settings, grid=DEFAULT_GRID), "the default field"
    elif isinstance(given, os.PathLike) or (isinstance(given, str) and _is_file(given)):
        field, name = Population(settings, roster=os.fspath(given)), Path(given).name
    elif isinstance(given, str | Mapping):
        return [player := settings.reader.read(given)], player.name
    else:
        field, name = Population(settings, players=given), f"{len(given)} players"
    if not 0 < field.size <= MAX_OPPONENTS:
        raise InputError(f"There are {field.size:,} opponents. Give from 1 to {MAX_OPPONENTS}.")
    return field.listed, name


def _is_file(text: str) -> bool:
    return os.path.isfile(text) or ("=" not in text and "." in text)  # noqa: PTH113 (any text)


class Trials:
    """A point gives each trait in `over` as a place in its range, from 0 to 1."""

    def __init__(
        self,
        start: Player,
        over: Sequence[str],
        opponents: Sequence[Player],
        workers: int,
        played: Callable[[int], None],
    ) -> None:
        known = start.rule.possible_traits
        if not start.rule.traits:
            raise InputError(
                f"{start.name!r} has no traits to optimise. Start from another player."
            )
        if not over or len(set(over)) < len(over):
            raise InputError("Name each trait to optimise once, as in confidence,bluff.")
        for name in over:
            if name not in known:
                raise unknown(f"trait of the rule {start.rule.name!r}:", name, known)
        reacts = any(name in over or start.traits.get(name) for name in REACTIONS)
        for name in over:
            if name in start.rule.mood_traits and not reacts:
                raise InputError(
                    f"{name} does nothing alone. Also give or optimise any of: "
                    f"{', '.join(REACTIONS)}."
                )
        self.start, self.opponents, self.workers, self.played = start, opponents, workers, played
        self.over = {name: known[name] for name in over}

    def traits(self, point: Array) -> dict[str, float]:
        return {
            n: _value(t, u) for (n, t), u in zip(self.over.items(), point.tolist(), strict=True)
        }

    def player(self, point: Array) -> Player:
        return dataclasses.replace(self.start, traits={**self.start.traits, **self.traits(point)})

    def design(self, settings: PlaySettings) -> Design:
        """Return one design for all points, so that all get the same deals."""
        return Design.of(settings).with_players(
            [self.player(np.ones(len(self.over))), *self.opponents]
        )

    def sums(self, points: Array, settings: PlaySettings, replicate: int) -> Sums:
        """Return `[point, unit]`, over all opponents. Each replicate has deals of its own."""
        dealer = Dealer(settings, self.design(settings), replicate, len(points), self.opponents)
        nobody = np.zeros((0, 2), np.int64)
        dealer.open(0, list(map(self.player, points)), nobody, np.arange(len(points)))
        for hands in dealer.play(self.workers):
            self.played(hands)
        scores = dealer.ledger.sums(settings.session_length)
        return {name: values.sum(axis=2).T for name, values in scores.items()}


def _value(trait: Trait, place: float) -> float:
    width = trait.high - trait.low
    if trait.low >= 0 and width > _WIDE * trait.default > 0:
        step = trait.default / 10
        return min(trait.low + step * float((1 + width / step) ** place - 1), trait.high)
    return min(trait.low + place * width, trait.high)
