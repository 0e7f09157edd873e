"""People play a small game of poker. These are the pages, and dealer.py runs the play."""

from typing import Any

from otree.api import Page

from . import dealer, shown
from .export import custom_export
from .game import read_game
from .models import C, Group, Player, Subsession, current_hands, hand_of, has_finished

__all__ = ["C", "Group", "Player", "Subsession", "custom_export"]  # oTree looks for them here.


def creating_session(subsession: Subsession) -> None:
    config = subsession.session.config
    for key in ("hands", "group_size", "timeout_seconds", "start_seconds"):
        if not isinstance(config[key], int) or config[key] < 1:
            raise ValueError(f"{key} must be a whole number from 1, and is {config[key]!r}.")
    people = len(subsession.get_players())
    subsession.set_group_matrix(dealer.matching_groups(people, config["group_size"]))
    for group in subsession.get_groups():
        group.game = read_game(config["game"])["game"]


class Instructions(Page):
    vars_for_template = staticmethod(shown.instructions)

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        # There is a timeout only if the experimenter moved this participant on.
        player.ready, player.away = not timeout_happened, timeout_happened


class Play(Page):
    vars_for_template = staticmethod(shown.instructions)

    @staticmethod
    def live_method(player: Player, message: Any) -> dict[int, dict[str, Any]]:
        """Take a click, or an empty message that only asks for news."""
        group = player.group
        clicked = isinstance(message, dict) and dealer.take_click(player, message)
        told = group.get_players() if dealer.play_on(group) or clicked else [player]
        hands = current_hands(group)
        return {each.id_in_group: shown.table(each, hands) for each in told}

    @staticmethod
    def error_message(player: Player, values: dict[str, Any]) -> str | None:
        finished = has_finished(player, hand_of(player, current_hands(player.group)))
        return None if finished else "The game is not over yet."

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        if timeout_happened:
            player.ready, player.away = False, True


class Results(Page):
    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        chips, pay = int(player.payoff), player.participant.payoff_plus_participation_fee()
        return {"chips": f"{chips:+}" if chips else "0", "pay": pay}


page_sequence = [Instructions, Play, Results]
