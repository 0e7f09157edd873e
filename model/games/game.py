"""A game: the parameters of its betting and of its deck."""

import dataclasses
import functools
from dataclasses import dataclass

from ...agents.jit import Record, new_record
from .betting import GAME, MAX_STREETS, UNLIMITED


@dataclass(frozen=True, kw_only=True)
class Game:
    """The fields of `betting.GAME`, which describes them, with a name and words for the ranks.

    `bluff_calls` is the key of play, which `agents/bluff.py` describes. A small game has `keys` of
    its own, with their values, and `changes` are those that differ from the standard game's.
    """

    name: str
    rank_names: tuple[str, ...]
    suits: int = 1
    hole_cards: int = 1
    board_cards: tuple[int, ...] = (0,)
    big_blind: int = 1
    blind: tuple[int, int] = (1, 1)
    stack: tuple[int, int] = (UNLIMITED, UNLIMITED)
    opener: tuple[int, ...] = (0,) * MAX_STREETS
    fixed_raise: tuple[int, ...] = (0,) * MAX_STREETS
    max_raises: tuple[int, ...] = (UNLIMITED,) * MAX_STREETS
    cap: tuple[int, ...] = (UNLIMITED,) * MAX_STREETS
    rising_minimum: bool = False
    bet_or_quit: bool = False
    high_must_bet: bool = False
    second_unseen: bool = False
    bluff_calls: bool = False
    keys: tuple[tuple[str, int], ...] = ()
    changes: tuple[tuple[str, int], ...] = ()

    @property
    def label(self) -> str:
        """Its name for a reader, such as "kuhn (bet=2, ranks=5)"."""
        changes = ", ".join(f"{key}={value}" for key, value in self.changes)
        return f"{self.name} ({changes})" if changes else self.name

    @property
    def options(self) -> list[str]:
        """The words of a command that make its changes."""
        return [word for key, value in self.changes for word in ("--set", f"{key}={value}")]

    @property
    def streets(self) -> int:
        return len(self.board_cards)

    @property
    def ranks(self) -> int:
        return len(self.rank_names)

    @property
    def is_small(self) -> bool:
        """Whether the whole game tree can be walked."""
        return self.hole_cards == 1

    @property
    def has_stacks(self) -> bool:
        return self.stack[0] != UNLIMITED

    @property
    def most_at_stake(self) -> int:
        """A bound on the chips that one seat can put in."""
        streets = zip(self.board_cards, self.fixed_raise, self.max_raises, self.cap, strict=False)
        raised = sum(size * raises if size else cap for _, size, raises, cap in streets)
        return min(max(self.stack), max(self.blind) + raised)

    @property
    def most_decisions(self) -> int:
        """A bound on the length of a hand: each raise, and two other actions on each street."""
        least = min(size or self.big_blind for size in self.fixed_raise)
        return self.most_at_stake // least + 1 + 2 * self.streets

    @property
    def profit_unit(self) -> str:
        return "antes" if self.is_small else "big blinds"

    def with_stack(self, big_blinds: int) -> "Game":
        """Return this game with other stacks. A game without stacks stays as it is."""
        if not self.has_stacks:
            return self
        return dataclasses.replace(self, stack=(big_blinds * self.big_blind,) * 2)

    @property
    def record(self) -> Record:
        """The record that the compiled steps take. It is shared, so do not change it."""
        return _record(self)


@functools.lru_cache(maxsize=256)
def _record(game: Game) -> Record:
    record = new_record(GAME)
    for name in GAME.names or ():
        value = getattr(game, name)
        if isinstance(value, tuple):
            record[name][: len(value)] = value
        else:
            record[name] = value
    return record
