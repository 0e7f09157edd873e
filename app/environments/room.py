"""The tables behind every environment: their spaces, their seed, and the call into the engine."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ...agents.errors import InputError, quietly, shown
from ...agents.jit import new_record
from ...model.engine.deals import tables_for
from ...model.engine.lineup import Lineup
from ...model.engine.observations import Layout
from ...model.engine.rng import hand_keys
from ...model.engine.waiting import EITHER_SEAT, LOOK, NEXT_HAND, PRACTICE, SITTING, advance
from ...model.inputs.files import Files
from ...model.solvers.tree import tree_of
from .options import Options

Observation = dict[str, NDArray[Any]]


class Room:
    """Some tables of one game. Without `opposed`, learners take both seats."""

    def __init__(
        self, options: Options, size: int, opposed: bool = True, files: Files | None = None
    ) -> None:
        self.options, self.opposed, self.files = options, opposed, files or Files()
        settings = options.settings(self.files)
        self.game = game = settings.played_game
        self.lineup = Lineup(game, options.opponents(settings))
        self.layout = Layout(game)
        menu = options.menu(game)
        self.action_names = ("fold", "call", *menu)
        self.sizes = np.array(list(menu.values()))
        self.practice = new_record(PRACTICE)
        self.practice["seat"] = EITHER_SEAT if options.seat is None else options.seat
        self.practice["opposed"], self.practice["layout"] = opposed, self.layout.record
        self.sittings = np.zeros(size, SITTING)
        self.seeded = self.ready = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy seats its opponents anew, because a lineup holds addresses in memory."""
        made_from = self.options, len(self.sittings), self.opposed, self.files
        kept = ("practice", "sittings", "seeded", "ready")
        return _rebuilt, made_from, {name: getattr(self, name) for name in kept}

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """Return new spaces for one learner's observations and actions."""
        row = spaces.Box(np.zeros_like(self.layout.high), self.layout.high)
        count = len(self.action_names)
        mask = spaces.Box(0, 1, (count,), np.int8)
        return spaces.Dict(observation=row, action_mask=mask), spaces.Discrete(count)

    def deal(
        self, seed: int | None, rng: np.random.Generator | None = None, where: Any = True
    ) -> Observation:
        """Deal the next hand at the tables `where`, or the first of a new seed.

        If no seed was ever given, `rng` or else the system provides one.
        """
        where = where if self.ready else True
        if seed is None and not self.seeded:
            seed = int(np.random.default_rng(rng).integers(2**63))
        if seed is not None:
            self.practice["cards_key"], self.practice["decisions_key"] = hand_keys(seed, 0)
            self.sittings["dealt"] = 0
        self.seeded = self.ready = True
        return self._advance(np.where(where, NEXT_HAND, np.full(len(self.sittings), LOOK)))

    def play(self, actions: Any, shape: tuple[int, ...] = ()) -> Observation:
        """Play an action at each table. A table whose hand has ended deals the next instead."""
        self.require_ready()
        count = len(self.action_names)
        try:
            choices = np.asarray(actions)
        except ValueError:  # a ragged list
            choices = np.asarray(None)
        if choices.dtype.kind not in "iu" or choices.shape != shape:
            wanted = f"{shape[0]} whole numbers, one a table" if shape else "a whole number"
            raise InputError(f"step takes {wanted}, and was given {shown(actions)}.")
        if choices.min() < 0 or choices.max() >= count:
            menu = ", ".join(f"{index} ({name})" for index, name in enumerate(self.action_names))
            wrong = choices[(choices < 0) | (choices >= count)][0]
            raise InputError(f"There is no action {wrong} in {self.game.name}. Choose: {menu}.")
        return self._advance(np.where(self.sittings["ended"], NEXT_HAND, choices.astype(np.int64)))

    def look(self) -> Observation:
        """Return what each table's learner sees, and change nothing."""
        self.require_ready()
        return self._advance(np.full(len(self.sittings), LOOK))

    def require_ready(self) -> None:
        if not self.ready:
            raise ResetNeeded("No hand is being played. Call reset() first.")

    def _advance(self, choices: NDArray[np.int64]) -> Observation:
        rows = np.zeros((len(choices), len(self.layout.high)), np.float32)
        masks = np.zeros((len(choices), len(self.action_names)), np.int8)
        shared = tables_for(self.game), self.practice, self.sizes
        self.ready = False  # It stays so if a rule fails, and leaves the tables half played.
        self.lineup.call(advance, *shared, self.sittings, choices, rows, masks)
        self.ready = True
        return {"observation": rows, "action_mask": masks}

    def infos(self) -> dict[str, NDArray[Any]]:
        """Return, for each key of `info`, its value at every table."""
        keys = ("seat", "opponent", "illegal") if self.opposed else ()
        infos = {key: self.sittings[key].copy() for key in keys}
        if self.game.is_small:
            numbers, places = self._state_index
            infos["state"] = places[np.searchsorted(numbers, self.sittings["information"])]
        return infos

    @functools.cached_property
    def _state_index(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The engine's numbers for no decision and for each state, sorted, and their places."""
        numbers = np.append(-1, tree_of(self.game).views["information"])
        return np.sort(numbers), np.argsort(numbers) - 1


def _rebuilt(*made_from: Any) -> Room:
    with quietly():
        return Room(*made_from)


def checked_seed(seed: object) -> int | None:
    """Return the seed of a reset as Gymnasium takes it."""
    if seed is None:
        return None
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed = {shown(seed)} must be one whole number, 0 or more.")
    return int(seed)


def only(batch: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Return the observation or the info of a room's one table."""
    return {key: value[0] if value.ndim > 1 else value.item() for key, value in batch.items()}
