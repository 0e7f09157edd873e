"""Trying a user's model twice before a run, to refuse one that its seed does not decide."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ...agents.errors import InputError, quietly
from ...model import checkpoint
from ...model.progress import PLAYING, part_of
from ...model.settings.run import Settings
from .pieces import Run, checked_step

ROUNDS, HANDS = 3, 2


def rehearse(runs: list[Run]) -> None:
    """For each class with hooks, compare a few short rounds with the same, resumed after each."""
    for kind, settings in {run.settings.own_model: run.settings for run in runs}.items():
        if not (kind and settings.hooks):
            continue
        with quietly(), part_of(PLAYING, 0, 0):
            short = settings.replace({"hands": HANDS})
            # The two take turns, so that any state which they share shows.
            rounds = zip_longest(_course(short, resumed=False), _course(short, resumed=True))
            if any(unbroken != resumed for unbroken, resumed in rounds):
                raise InputError(
                    f"{kind.__name__} played differently twice from one seed, so its results "
                    "could not be repeated. Draw from `self.random` or `self.rng`, not from a "
                    "generator without a seed. Keep state in attributes of the model or its "
                    "agents, not in a global or in the class. Sort a set before looping over it."
                )


def _course(settings: Settings, resumed: bool) -> Iterator[Any]:
    """Yield each round's pairs, and each agent's player and bankroll after it."""
    model = None
    for _ in range(min(ROUNDS, settings.rounds)):
        if model and resumed:
            model = checkpoint.restore(settings, 0, 1, checkpoint.save(model))
        try:
            checked_step(model := model or checkpoint.begin(settings, 0, workers=1))
        except InputError:  # Matches this short may upset a hook. If real ones do, the run says so.
            return
        model.observer.drain()
        agents = [(a.line, dict(a.traits), repr(a.bankroll)) for a in model.in_order()]
        yield model.dealer.pairs.tobytes(), agents
        if not model.running:
            return
