"""Cards and holdings, as a poker player says them."""

from ...model.cards import evaluator
from ...model.cards.deck import card_set
from ...model.cards.notation import format_cards
from ...model.games.game import Game

_SUITS = str.maketrans({"T": "10", **dict(zip("cdhs", "♣♦♥♠", strict=True))})
_RANKS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
_CATEGORIES = {
    evaluator.HIGH_CARD: "{0} high",
    evaluator.PAIR: "a pair of {0}s",
    evaluator.TWO_PAIR: "two pair, {0}s and {1}s",
    evaluator.TRIPS: "three {0}s",
    evaluator.STRAIGHT: "a straight, {0} high",
    evaluator.FLUSH: "a flush, {0} high",
    evaluator.FULL_HOUSE: "a full house, {0}s full of {1}s",
    evaluator.QUADS: "four {0}s",
    evaluator.STRAIGHT_FLUSH: "a straight flush, {0} high",
}


def faces(game: Game, cards: list[int]) -> list[str]:
    """Return what is printed on each card. Suits play no part in a small game."""
    if game.is_small:
        return [game.rank_names[card // game.suits] for card in cards]
    return [format_cards([card]).translate(_SUITS) for card in cards]


def holding(game: Game, hole: list[int], board: list[int]) -> str:
    """Return the name of the best hand among a seat's cards and a whole board."""
    if game.second_unseen:
        return f"the {faces(game, hole)[0]} card"
    if game.is_small:
        own, *others = (_RANKS[-1 - game.ranks + card // game.suits] for card in hole + board)
        return f"a pair of {own}s" if own in others else f"a {own}"
    value = evaluator.evaluate(card_set(hole + board))
    category = evaluator.category_of(value)
    # The leading ranks and then the kickers, each from the top.
    ranks = [bit % 13 for bit in reversed(range(evaluator.CATEGORY_SHIFT)) if value >> bit & 1]
    if category in (evaluator.STRAIGHT, evaluator.STRAIGHT_FLUSH):
        ranks = [ranks[0] + 3]  # Straights are counted from the one that ends in a five.
    return _CATEGORIES[category].format(*(_RANKS[rank] for rank in ranks)).replace("sixs", "sixes")
