"""Many players as one array, so that a round costs no Python for each of them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from .mood import MOOD_TRAITS
from .player import Player, Traits
from .record import MAX_TRAITS

#: Room for any player's traits. The last place is always 0.
WIDTH = MAX_TRAITS + len(MOOD_TRAITS) + 1
#: A player: where a `Catalogue` has its name and its kind, and its traits in that kind's order.
ROW = np.dtype([("name", "i8"), ("kind", "i8"), ("traits", "f8", WIDTH)])


class Catalogue:
    """The names and kinds that rows refer to. A kind is a player but for its name and numbers."""

    def __init__(self) -> None:
        self.names, self.kinds = list[str](), list[Player]()
        self._names, self._kinds = dict[str, int](), dict[Hashable, int]()

    def row(self, player: Player) -> tuple[int, int, list[float]]:
        """Return the fields of a player's `ROW`."""
        if (name := self._names.setdefault(player.name, len(self.names))) == len(self.names):
            self.names.append(player.name)
        key = player.rule, player.policy, player.type, *player.traits
        if (kind := self._kinds.setdefault(key, len(self.kinds))) == len(self.kinds):
            self.kinds.append(player)
        return name, kind, [*player.traits.values(), *[0.0] * (WIDTH - len(player.traits))]

    def player(self, row: Any) -> Player:
        name, place, values = row.item()
        kind = self.kinds[place]
        traits = Traits(zip(kind.traits, values.tolist(), strict=False))
        return Player(self.names[name], kind.rule, traits, kind.policy, kind.type)


class PlayerArray(Sequence[Player]):
    """An array of `ROW`s. It makes a `Player` only when one is asked for."""

    def __init__(self, catalogue: Catalogue, rows: NDArray[Any]) -> None:
        self.catalogue, self.rows = catalogue, rows

    @classmethod
    def of(cls, players: Iterable[Player]) -> "PlayerArray":
        if isinstance(players, PlayerArray):
            return players
        return cls(Catalogue(), np.zeros(0, ROW)).followed_by(players)

    def followed_by(self, players: Iterable[Player]) -> Self:
        """Return a copy with more players at its end."""
        more = np.array(list(map(self.catalogue.row, players)), ROW)
        return type(self)(self.catalogue, np.concatenate([self.rows, more]))

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Player: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "PlayerArray": ...
    def __getitem__(self, index: Any) -> Any:
        """Return one player, or for a slice, a mask or several places, an array of them."""
        if isinstance(index, int | np.integer):
            return self.catalogue.player(self.rows[index])
        return PlayerArray(self.catalogue, self.rows[index])

    def by_kind(self, fact: Callable[[Player], Any], dtype: Any = None) -> NDArray[Any]:
        """Return for each player a fact that does not depend on its name or its traits' values."""
        return np.array(list(map(fact, self.catalogue.kinds)), dtype).take(
            self.rows["kind"], axis=0
        )

    @property
    def names(self) -> NDArray[np.object_]:
        return np.array(self.catalogue.names, object).take(self.rows["name"])

    def values(self, traits_of: Callable[[Player], Sequence[str | None]]) -> NDArray[np.float64]:
        """Return `[player, k]`: the `Player.value` of the k-th trait named for its kind, or 0."""

        def places(kind: Player) -> list[int]:
            own = list(kind.traits)
            return [own.index(trait) if trait in own else -1 for trait in traits_of(kind)]

        def unnamed(kind: Player) -> list[float]:
            return [kind.value(t) if t and t not in kind.traits else 0 for t in traits_of(kind)]

        own = np.take_along_axis(self.rows["traits"], self.by_kind(places), axis=1)
        return np.asarray(own + self.by_kind(unnamed))

    def has(self, trait: str) -> NDArray[np.bool_]:
        return self.by_kind(lambda kind: trait in kind.traits)

    def column(self, trait: str) -> NDArray[np.float64]:
        """Return each player's `Player.value` of a trait."""
        return self.values(lambda kind: [trait])[:, 0]
