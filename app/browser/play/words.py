"""A game's rules and states, in words for someone who knows no poker."""

from ....model.games.game import Game
from ....model.solvers.tree import Information
from ..poker_table import faces

_HOLDEM = (
    "You each get two cards, and share five that come in three steps. "
    "The best five of your seven win the pot, unless someone folds."
)
_BETTING = {
    "holdem": "The blinds are 0.5 and 1. Bet up to your stack, which is 100 each hand.",
    "holdem-limit": (
        "The blinds are 0.5 and 1. Bets are 1, and 2 from the turn, and at most four a round."
    ),
    "holdem-capped": (
        "The button always acts first. Put in up to 200 before the flop, and 2,500 a round after."
    ),
}
_PAST = {"check": "checked", "bet": "bet", "call": "called", "raise": "raised"}


def deck_of(game: Game) -> list[str]:
    """Return what is printed on each rank of a small game, from the lowest."""
    return faces(game, [rank * game.suits for rank in range(game.ranks)])


def rules_of(game: Game) -> tuple[str, str]:
    """Return a game's rules in two lines, with amounts as they are at the table."""
    if not game.is_small:
        return _HOLDEM, _BETTING[game.name]
    ante, bet, *later = (
        f"{chips:,} chip{'s' * (chips > 1)}" for chips in (game.blind[0], *game.fixed_raise)
    )
    if game.second_unseen:
        choice = f"bets {bet} or gives up"
        if game.high_must_bet:
            choice = f"must bet {bet} with high, and with low bets or gives up"
        return (
            f"You each put {ante} in the pot. The first player draws a hidden card, which is high "
            "or low at even odds.",
            f"The first {choice}. If the second calls, high takes the pot and low loses it.",
        )
    deck = deck_of(game)
    cards = (
        f"The cards are {', '.join(deck)}, with {game.suits} of each, and {deck[-1]} is highest. "
        f"You each put {ante} in the pot, and get one card that the other cannot see."
    )
    raises = game.max_raises[0]
    most = f", with up to {raises} bets and raises a round" if raises > 1 else ""
    tie = " Equal cards split it." if game.suits > 1 else ""
    end = "If one of you folds, the other takes the pot. Otherwise"
    if game.streets == 1:
        return cards, f"A bet is {bet}{most}. {end} the higher card takes it.{tie}"
    return (
        f"{cards} After a round of betting, a shared card is shown and you bet again.",
        f"A bet is {bet}, then {later[0]}{most}. {end} a card that matches the shared one takes "
        f"it, or else the higher card.{tie}",
    )


def state_in_words(game: Game, state: Information) -> str:
    """Return a state as its own seat would tell it, such as "You hold J. You checked, it bet."."""
    face = dict(zip(game.rank_names, deck_of(game), strict=True))
    said = [f"You hold {face[state.card]}."] if state.card in face else []
    for street, part in enumerate(state.label.split(" / ")):
        if street:
            said.append(f"{face[state.board]} is shared.")
        moves = [
            f"{'you' if turn % 2 == state.seat else 'it'} {_PAST[word]}"
            for turn, word in enumerate(part.partition(":")[2].split(), game.opener[street])
        ]
        said.append(f"{', '.join(moves).capitalize() or 'You are first'}.")
    return " ".join(said)
