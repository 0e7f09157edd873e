"""Who plays whom, and when. The pairs of a matching group start each hand together.

Every browser in the group calls every few seconds, and any call plays whatever is overdue. So a
timeout does not depend on the browser of the person who is absent.
"""

import itertools
import json
import time
from typing import Any

from .game import CHANCE, deal, read_game
from .models import COMPUTER, Group, Hand, Player, current_hands, hand_of


def matching_groups(people: int, size: int) -> list[list[int]]:
    """Return participants' numbers in groups. Those who come first are put together."""
    groups = [[*range(1, people + 1)][start : start + size] for start in range(0, people, size)]
    # A remainder would always meet each other, so under random pairs it joins the last group.
    if size > 2 and len(groups) > 1 and len(groups[-1]) < size:
        groups[-2:] = [groups[-2] + groups[-1]]
    return groups


def take_click(player: Player, message: dict[str, Any]) -> bool:
    """Act on a click, and return whether it counted. One that is late or illegal does not."""
    hand, move = hand_of(player, current_hands(player.group)), str(message.get("move"))
    on_time = hand is None or message.get("turn") == hand.turn
    if move == "next" and (on_time or player.away):
        player.away, player.ready = False, hand is None or hand.is_over
        return True
    if hand is None or hand.position.seat != hand.seats.index(player.id_in_group):
        return False
    if counts := on_time and move in hand.position.moves:
        _play(hand, move, "person")
    return counts


def play_on(group: Group) -> bool:
    """Make the moves and the deal that are due, and return whether there were any."""
    moved = [_play_unattended(hand) for hand in current_hands(group)]
    if not _is_time_to_deal(group):
        return any(moved)
    for hand in _deal(group):
        _play_unattended(hand)
    return True


def move_deadline(hand: Hand) -> float:
    return float(hand.turn_began + hand.group.session.config["timeout_seconds"])


def _is_time_to_deal(group: Group) -> bool:
    players, config = group.get_players(), group.session.config
    playing = any(not hand.is_over for hand in current_hands(group))
    if playing or group.hands_dealt == config["hands"] or not any(p.ready for p in players):
        return False
    if not group.deadline:
        wait = config["timeout_seconds" if group.hands_dealt else "start_seconds"]
        group.deadline = time.time() + wait
    return all(p.ready or p.away for p in players) or time.time() >= group.deadline


def _deal(group: Group) -> list[Hand]:
    """Pair odd numbers with even ones, at random. The two sides take turns to go first."""
    group.hands_dealt, group.deadline = group.hands_dealt + 1, 0
    sides: list[list[int]] = [[], []]
    for player in CHANCE.sample(players := group.get_players(), len(players)):
        if player.ready:
            sides[(player.id_in_group + group.hands_dealt) % 2].append(player.id_in_group)
        player.away, player.ready = not player.ready, False
    game = read_game(group.session.config["game"])
    common = {"group": group, "number": group.hands_dealt, "turn_began": time.time()}
    return [
        Hand.create(first=first, second=second, cards=" ".join(deal(game)), **common)
        for first, second in itertools.zip_longest(*sides, fillvalue=COMPUTER)
    ]


def _play_unattended(hand: Hand) -> bool:
    """Move for the computer, and for anyone who is out of time. Return whether there was need."""
    before = hand.turn
    while (seat := hand.position.seat) is not None:
        if hand.seats[seat] == COMPUTER:
            _play(hand, hand.position.computer_move(), "bot")
            continue
        player = hand.group.get_player_by_id(hand.seats[seat])
        if not player.away and time.time() < move_deadline(hand):
            break
        player.away = True
        _play(hand, hand.position.timeout_move(), "timeout")
    return hand.turn != before


def _play(hand: Hand, move: str, decided_by: str) -> None:
    before, now = hand.position, time.time()
    decision = {"seat": before.seat, "state": before.state, "action": move}
    decision |= {"cost": before.moves[move], "board": before.node["board"]}
    decision |= {"decided_by": decided_by, "seconds": round(now - hand.turn_began, 2)}
    hand.log, hand.turn_began = json.dumps([*hand.decisions, decision]), now
    if (after := hand.position).seat is None:
        hand.profit = after.winnings[0] / after.game["ante"]
        for who, chips in zip(hand.seats, after.winnings, strict=True):
            if who != COMPUTER:
                hand.group.get_player_by_id(who).payoff += chips
