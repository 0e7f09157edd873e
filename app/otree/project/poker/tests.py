"""oTree's bots, for `otree test poker`. Each of them plays as the computer would."""

from collections.abc import Iterator
from typing import Any

from otree.api import Bot

from . import Instructions, Play
from .models import Group, current_hands, hand_of


class PlayerBot(Bot):
    def play_round(self) -> Iterator[Any]:
        yield Instructions
        yield Play


def call_live_method(group: Group, **_: Any) -> None:
    """Play all of a matching group's hands. oTree 6's `method` would have to be awaited."""
    players = group.get_players()
    for _number in range(group.session.config["hands"]):
        for player in players:
            hand = hand_of(player, current_hands(group))
            if hand is None or hand.is_over:
                Play.live_method(player, {"move": "next", "turn": hand and hand.turn})
        for hand in current_hands(group):
            while (seat := hand.position.seat) is not None:
                click = {"move": hand.position.computer_move(), "turn": hand.turn}
                Play.live_method(group.get_player_by_id(hand.seats[seat]), click)
