"""A hand as `poker_table.vue` draws it. Amounts are in big blinds, or a small game's chips."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import ipyvue

from ...agents.jit import Record, new_record
from ...agents.rules.bayesian import NONE_OF_THESE
from ...agents.view import CALL, FOLD, VIEW
from ...model.cards import evaluator
from ...model.cards.deck import RANKS, card_set, format_cards
from ...model.games.betting import PLAYING, STATE, action_name, apply, start, view
from ...model.games.game import Game
from ...model.play.transcript import Hand

Scene = dict[str, Any]
FACE_DOWN = ""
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


def register() -> None:
    """Let this tab's templates use `<poker-table>`."""
    ipyvue.register_component_from_file("poker-table", "poker_table.vue", __file__)


def street_names(game: Game) -> tuple[str, ...]:
    if not game.is_small:
        return "Pre-flop", "Flop", "Turn", "River"
    return ("First round", "Second round") if game.streets > 1 else ("",)


def word_for(game: Game, seen: Record, action: int) -> str:
    """Return what players call an action. The big blind is a bet, so a bet over it is a raise."""
    if action == FOLD and not seen["to_call"]:
        return "give up"
    if action > CALL and not game.is_small and seen["street"] == 0:
        return "raise"
    return action_name(seen, action)


def words_for(game: Game, seen: Record) -> list[str]:
    """Return the words for a fold, a check or call, and a bet or raise."""
    return [word_for(game, seen, action) for action in (FOLD, CALL, CALL + 1)]


def likeliest(belief: Mapping[str, float]) -> str:
    """Return the three hypotheses that `bayesian` believes most, in words."""
    first = sorted(belief.items(), key=lambda item: -item[1])[:3]
    said = "; ".join(f"{name}, {chance:.0%}" for name, chance in first if chance >= 0.005)
    return said.replace(NONE_OF_THESE, "no type that it knows")


def unit_of(game: Game) -> int:
    """Return the chips in one unit on the table. In antes, a bet could be an endless fraction."""
    return 1 if game.is_small else game.big_blind


def unit_name(game: Game) -> str:
    return "chips" if game.is_small else game.profit_unit


def money(game: Game, chips: int) -> str:
    return f"{chips / unit_of(game):,g}"


def scenes(game: Game, hand: Hand, names: Sequence[str], own: int) -> list[Scene]:
    """Return the table before the first action, after each, and then with any result.

    `own` is the seat nearest the viewer. A seat with no cards in `hand` has them face down.
    """
    game = dataclasses.replace(game, stack=(hand.stacks[0], hand.stacks[1]))
    state, seen, said = new_record(STATE), new_record(VIEW), ["", ""]
    start(game.record, state)
    if not game.is_small:
        said = [f"posts {money(game, put)}" for put in state["put"]]
    table = _Table(game, hand, names, own)
    shown = [table.scene(state, state, said)]
    for decision in hand.decisions:
        before, seat = state.copy(), int(state["seat"])
        view(game.record, state, seen)
        apply(game.record, state, decision.action)
        said = ["", ""] if before["index"] == 0 and before["street"] else said
        said[seat] = _said(game, seen, decision.action, before, state)
        line = {"seat": seat, "street": street_names(game)[before["street"]], "said": said[seat]}
        shown.append(table.scene(before, state, said) | {"action": line})
    if state["status"] != PLAYING:
        return [*shown, table.result(state, said)]
    new_street = state["street"] and state["index"] == 0
    return [*shown, table.scene(state, state, ["", ""] if new_street else said)]


def _said(game: Game, seen: Record, action: int, before: Record, after: Record) -> str:
    word, seat = word_for(game, seen, action), seen["seat"]
    amount = money(game, after["put"][seat] - street_start(game, before))
    text = {
        "give up": "gives up",
        "call": f"calls {money(game, seen['to_call'])}",
        "bet": f"bets {amount}",
        "raise": f"raises to {amount}",
    }.get(word, f"{word}s")
    return f"{text}, all-in" if after["put"][seat] == after["stack"][seat] else text


def street_start(game: Game, state: Record) -> int:
    """Return what each seat had in before this street's bets. An ante is no bet, but a blind is."""
    return int(max(state["carried"], game.blind[0] if game.is_small else 0))


@dataclasses.dataclass
class _Table:
    game: Game
    hand: Hand
    names: Sequence[str]
    own: int

    def scene(self, street: Record, state: Record, said: list[str]) -> Scene:
        """`street` is the state whose betting round is shown, which `state` may have ended."""
        game, roles = (
            self.game,
            ("first", "second") if self.game.is_small else ("button", "big blind"),
        )
        acting = state["status"] == PLAYING and state["street"] == street["street"]
        seats = []
        for seat, put in enumerate(state["put"].tolist()):
            cards = faces(game, self.hand.holes[seat]) or [FACE_DOWN] * game.hole_cards
            behind = (game.stack[seat] - put) / unit_of(game)
            seats.append(
                {"name": self.names[seat], "role": roles[seat], "said": said[seat]}
                | {"cards": [] if game.second_unseen and seat else cards}
                | {"stack": behind if game.has_stacks else None, "all_in": behind == 0}
                | {"bet": (put - street_start(game, street)) / unit_of(game)}
                | {"turn": bool(acting and state["seat"] == seat)}
            )
        return {
            "seats": seats,
            "own": self.own,
            "street": street_names(game)[street["street"]],
            "board": faces(game, self.hand.board[: game.board_cards[street["street"]]]),
            "places": game.board_cards[-1],
            "pot": int(state["put"].sum()) / unit_of(game),
            "unit": unit_name(game),
        }

    def result(self, state: Record, said: list[str]) -> Scene:
        """The stacks are those after the pot was paid. A bet that was not called is not in it."""
        game, hand, scene = self.game, self.hand, self.scene(state, state, said)
        held, pot = ["", ""], 2 * int(state["put"].min())
        if hand.showdown:
            held = [
                holding(game, hand.holes[s], hand.board) if seat["cards"] else ""
                for s, seat in enumerate(scene["seats"])
            ]
        for seat, shown in enumerate(scene["seats"]):
            won = hand.payoff * (1 - 2 * seat)
            shown |= {"bet": 0, "all_in": False, "won": won / unit_of(game), "holding": held[seat]}
            if game.has_stacks:
                shown["stack"] = (game.stack[seat] + won) / unit_of(game)
        winner = int(hand.payoff < 0)
        how = f" with {held[winner]}" if held[winner] else ""
        if hand.showdown and not held[winner]:
            how = f" against {held[0]}"
        elif how and held[0] == held[1]:
            how += ", on the kicker"
        result = f"{self.names[winner]} wins the pot{how}."
        return scene | {
            "street": "Showdown" if hand.showdown else scene["street"],
            "board": faces(game, hand.board),
            "pot": pot / unit_of(game),
            "result": result if hand.payoff else f"The pot is split: both have {held[0]}.",
        }


def faces(game: Game, cards: list[int]) -> list[str]:
    """Return what is printed on each card. Suits play no part in a small game."""
    if game.is_small:
        return [face.translate({ord("T"): "10"}) for face in _letters(game, cards)]
    return [format_cards([card]).translate(_SUITS) for card in cards]


def _letters(game: Game, cards: list[int]) -> list[str]:
    return [game.rank_names[card // game.suits] for card in cards]


def holding(game: Game, hole: list[int], board: list[int]) -> str:
    """Return the name of the best hand among a seat's cards and a whole board."""
    if game.second_unseen:
        return f"the {faces(game, hole)[0]} card"
    if game.is_small:
        own, *others = (_RANKS[RANKS.index(face)] for face in _letters(game, hole + board))
        one = f"an {own}" if own in ("eight", "ace") else f"a {own}"
        return f"a pair of {own}s".replace("sixs", "sixes") if own in others else one
    value = evaluator.evaluate(card_set(hole + board))
    category = evaluator.category_of(value)
    # The leading ranks and then the kickers, each from the top.
    ranks = [bit % 13 for bit in reversed(range(evaluator.CATEGORY_SHIFT)) if value >> bit & 1]
    if category in (evaluator.STRAIGHT, evaluator.STRAIGHT_FLUSH):
        ranks = [ranks[0] + 3]  # Straights are counted from the one that ends in a five.
    return _CATEGORIES[category].format(*(_RANKS[rank] for rank in ranks)).replace("sixs", "sixes")
