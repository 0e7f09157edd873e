"""All that a participant's browser is told. No card is sent unless its owner may see it."""

import time
from typing import Any

from otree.api import cu

from .dealer import move_deadline
from .game import read_game
from .models import COMPUTER, Hand, Player, hand_of, has_finished


def instructions(player: Player) -> dict[str, Any]:
    """Return the facts from which Rules.html and Instructions.html are written."""
    game = read_game(player.session.config["game"])
    opening = game["nodes"][""]
    return {
        "ranks": game["ranks"],
        "highest": game["ranks"][-1],
        "suits": game["suits"],
        "deck": len(game["ranks"]) * game["suits"],
        "has_board": bool(game["board_cards"]),
        "second_looks": game["second_looks"],
        "ante": _chips(game["ante"]),
        "bets": [_chips(each["bet"]) for each in game["rounds"]],
        "raises": game["rounds"][0]["raises"] - 1,  # The bet counts as one.
        "may_check": "check" in opening["moves"],
        "must_bet": " or ".join(opening["only"]),
        "group_size": len(player.group.get_players()),
        "worth_of_100": cu(100).to_real_world_currency(player.session),
    }


def table(player: Player, hands: list[Hand]) -> dict[str, Any]:
    """Return what Play.html draws. `hands` are those that the player's group is playing."""
    group, hand = player.group, hand_of(player, hands)
    deadline = move_deadline(hand) if hand and not hand.is_over else group.deadline
    return {
        "number": group.hands_dealt,
        "total": int(player.payoff),
        "ready": player.ready,
        "away": player.away,
        "finished": has_finished(player, hand),
        "seconds_left": max(0, round(deadline - time.time())) if deadline else None,
        "hand": hand and _from_seat(hand, hand.seats.index(player.id_in_group)),
    }


def _from_seat(hand: Hand, seat: int) -> dict[str, Any]:
    position = hand.position
    public = ("seat", "action", "cost", "board", "decided_by")  # A decision's state names a card.
    return {
        "turn": hand.turn,
        "seat": seat,
        "against_computer": hand.seats[1 - seat] == COMPUTER,
        "cards": position.seen_by(seat),
        "put": [position.node["put"][seat], position.node["put"][1 - seat]],
        "decisions": [{key: decision[key] for key in public} for decision in hand.decisions],
        "moves": position.moves if position.seat == seat else None,
        "won": position.winnings[seat] if hand.is_over else None,
    }


def _chips(count: int) -> str:
    return "1 chip" if count == 1 else f"{count} chips"
