"""What is stored. An oTree group is a matching group, which plays all its hands on one page."""

import json
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, models

from .game import Position, read_game

COMPUTER = 0  # in place of a player's id_in_group


class C(BaseConstants):
    NAME_IN_URL = "poker"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    game = models.StringField()  # such as "kuhn (bet=2)"
    hands_dealt = models.IntegerField(initial=0)
    deadline = models.FloatField(initial=0)  # for the next deal; 0 until someone waits for it


class Player(BasePlayer):
    ready = models.BooleanField(initial=False)  # has asked for the next hand
    away = models.BooleanField(initial=False)  # ran out of time, and is no longer waited for


class Hand(ExtraModel):
    group = models.Link(Group)
    number = models.IntegerField()
    first = models.IntegerField()  # the id_in_group of the first player, or COMPUTER
    second = models.IntegerField()
    cards = models.StringField()
    log = models.LongStringField(initial="[]")  # the decisions, as JSON
    turn_began = models.FloatField()
    profit = models.FloatField()  # the first player's, in antes; None until the hand is over

    @property
    def seats(self) -> tuple[int, int]:
        return self.first, self.second

    @property
    def is_over(self) -> bool:
        return self.profit is not None

    @property
    def decisions(self) -> list[dict[str, Any]]:
        return list(json.loads(self.log))

    @property
    def position(self) -> Position:
        betting = " ".join(decision["action"] for decision in self.decisions)
        return Position(read_game(self.group.session.config["game"]), self.cards.split(), betting)

    @property
    def turn(self) -> str:
        """Names this point of the play. A browser sends it back, so that a click counts once."""
        return f"{self.number}.{len(self.decisions)}"


def hand_of(player: Player, hands: list[Hand]) -> Hand | None:
    """Return the hand that a player is in, among those that its group is playing."""
    return next((hand for hand in hands if player.id_in_group in hand.seats), None)


def current_hands(group: Group) -> list[Hand]:
    return list(Hand.filter(group=group, number=group.hands_dealt))


def has_finished(player: Player, hand: Hand | None) -> bool:
    last = player.group.hands_dealt == player.session.config["hands"]
    return last and (hand is None or hand.is_over)
