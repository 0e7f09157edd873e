"""A hand as a file tells it, whatever the format, and the reasons why one cannot be used."""

import functools
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from ...agents.errors import InputError
from ...model.cards.deck import parse_cards
from ...model.games.betting import UNLIMITED
from ...model.games.game import Game
from ...model.games.holdem import LIMIT, NO_LIMIT
from ...model.inputs.players import checked_name

RAISE = 1  # beside FOLD and CALL
UNSTATED = -1  # in place of a seat or a total that the format leaves to the rules

# Each reason follows a count of hands, as in "3 with more than two players".
NOT_HEADS_UP = "with other than two players"
OTHER_GAME = "of a game other than limit or no-limit hold'em"
ODD_BLINDS = "with unusual blinds or antes"
CUT_OFF = "cut off before the betting ended"
DAMAGED = "damaged or cut off"
BAD_CARDS = "with impossible cards"
BAD_NAMES = "without two different, printable names"
ILLEGAL = "with an action out of turn or of an illegal size"
WRONG_PAYOFF = "whose logged payoffs do not follow from the play"
WRONG_TOTALS = "whose bets do not add up to the stated amounts"
REPEATED = "already read"

UNNAMED = "unnamed"  # for every player whose name a file leaves empty

Cards = tuple[int, ...]


class Unusable(Exception):
    """A hand cannot be used. The arguments are the reason, and perhaps a detail."""


class Skipped(NamedTuple):
    line: int
    reason: str
    detail: str = ""


class Move(NamedTuple):
    street: int
    seat: int
    kind: int  # FOLD, CALL or RAISE
    total: int = UNSTATED  # chips that a raiser then has in on this street


class Anonymous(NamedTuple):
    """An anonymous player: what it may have had after its last hand, and may have at its next."""

    brings: set[Decimal]
    leaves: set[Decimal]


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedHand:
    """What comes in twos is by seat, the button first. Amounts are whole chips."""

    line: int
    number: str | None  # as the file has it
    players: tuple[str, str]
    game: Game
    big_blind: int
    holes: tuple[Cards, Cards]  # empty if unknown
    shown: tuple[bool, bool] = (False, False)  # known only because they were shown
    #: A program that a person played. Its cards settle the pot, but it is nobody to fit.
    simulated: tuple[bool, bool] = (False, False)
    board: Cards
    moves: tuple[Move, ...]
    mucked: int = UNSTATED  # the seat that gave up the pot at the showdown
    logged: tuple[float, float] | None = None  # payoffs, after any rake
    collected: tuple[int, int] | None = None  # from the pot, with or without an uncalled bet
    guessed: bool = False  # The file does not state its blinds and stacks.
    from_site: bool = False  # Its number never comes again, and its names are accounts.
    table: str = ""  # anything that tells tables, logs or stated sessions apart
    time: float | None = None  # in seconds, on the file's own clock
    anonymous: tuple[Anonymous | None, Anonymous | None] = (None, None)
    #: The game has equal antes. This is what the button gains because they were not.
    ante_credit: float = 0

    @property
    def moment(self) -> tuple[float, int, str]:
        """What sorts hands in time. Numbers order those that start within one tick of the clock."""
        return self.time or 0, len(self.number or ""), self.number or ""

    def __post_init__(self) -> None:
        cards = [*self.holes[0], *self.holes[1], *self.board]
        sizes_fit = {*map(len, self.holes)} <= {0, 2} and len(self.board) in self.game.board_cards
        if not sizes_fit or len(set(cards)) < len(cards):
            raise Unusable(BAD_CARDS)
        if self.players[0] == self.players[1]:
            raise Unusable(BAD_NAMES)
        if not all(UNSTATED <= move.total <= UNLIMITED for move in self.moves):
            raise Unusable(ILLEGAL)
        if self.moves and self.moves[-1].street >= self.game.streets:
            raise Unusable(ILLEGAL)
        if self.moves and len(self.board) < self.game.board_cards[self.moves[-1].street]:
            raise Unusable(BAD_CARDS)


@functools.lru_cache(maxsize=256)
def holdem(
    blinds: tuple[int, int], stacks: tuple[int, int], bets: tuple[int, ...], ante: int = 0
) -> Game:
    """Return the game of a hand. `bets` is no-limit's smallest bet, or limit's small and big."""
    sizes = (blinds[0], *bets, *stacks)
    if min(sizes) <= 0 or not 0 <= ante <= UNLIMITED or max(*sizes, blinds[1]) > UNLIMITED:
        raise Unusable(DAMAGED)
    if blinds[0] > blinds[1]:
        raise Unusable(ODD_BLINDS)
    game = NO_LIMIT
    if len(bets) == 2:
        game = replace(LIMIT, fixed_raise=(bets[0], bets[0], bets[1], bets[1]))
    return replace(
        game, big_blind=bets[0], blind=(blinds[0] + ante, blinds[1] + ante), stack=stacks
    )


@functools.lru_cache(maxsize=4096)
def cards_in(text: str) -> Cards:
    """Return the cards that text names, or none if any is hidden behind a question mark."""
    try:
        return () if "?" in text else tuple(parse_cards(text))
    except InputError:
        raise Unusable(BAD_CARDS) from None


def names_of(button: object, big_blind: object) -> tuple[str, str]:
    """Return the players' names by seat, in the form that a roster takes."""
    try:
        return checked_name(button), checked_name(big_blind)
    except InputError:
        raise Unusable(BAD_NAMES) from None
