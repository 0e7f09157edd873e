"""A hand of the last round, told decision by decision."""

import itertools
from typing import Any

import numpy as np

from ...model.cards.notation import format_cards
from ...model.games.betting import action_name
from ...model.games.game import Game
from ...model.play.transcript import Decision, Hand
from .leaderboard import MAX_ROWS
from .live import Live

_SUITS = str.maketrans("cdhs", "♣♦♥♠")


def hand_of(live: Live, index: int | None, opponent: int | None, number: int) -> dict[str, Any]:
    """Return what `hand.vue` draws: hand `number`, from 1, against `opponent` if they met.

    If there is no hand to show, it holds only the reason, under `missing`.
    """
    model = live.model
    if live.fault or model.round == 0:
        return {"missing": "After a round, its hands can be stepped through here."}
    if model.settings.exact:
        return {"missing": "This experiment computes exact values, so no hands are dealt."}
    if index is None:
        return {"missing": "This founder has no descendant left."}
    dealer, pairs = model.dealer, model.dealer.pairs
    rows = np.flatnonzero((pairs == index).any(axis=1))[-MAX_ROWS:]
    pairings = dict(zip((pairs[rows].sum(axis=1) - index).tolist(), rows.tolist(), strict=True))
    if not pairings:
        return {"missing": "This player sat the last round out."}
    opponent = opponent if opponent in pairings else next(iter(pairings))
    number = min(max(number, 1), model.settings.hands)
    # A session with carried stacks may have ended before that hand. Then the next one is shown.
    found = (
        dealer.transcribe(pairings[opponent], first, chances=True) for first in (number - 1, 0)
    )
    hand = next(itertools.chain(*found))
    game, names = dealer.lineup.game, [name_at(live, player) for player in hand.players]
    won = (hand.payoff if hand.players[0] == index else -hand.payoff) / game.big_blind
    money = game.profit_unit[: -1 if abs(won) == 1 else None]
    result = f"{'wins' if won > 0 else 'loses'} {abs(won):,g} {money}" if won else "splits the pot"
    roles = ("first", "second") if game.is_small else ("button", "big blind")
    return {
        "opponents": [{"place": other, "name": name_at(live, other)} for other in pairings],
        "opponent": opponent,
        "number": hand.number + 1,
        "session": "Hand {1:,} of session {0:,}".format(*np.add(hand.session, 1))
        if hand.session
        else "",
        "hands": model.settings.hands,
        "seats": [
            {"name": names[seat], "role": roles[seat], "own": hand.players[seat] == index}
            | {"cards": _cards(game, hand.holes[seat])}
            | {"standing": _standing(hand, seat, model.settings.carry_stacks)}
            for seat in range(2)
        ],
        "decisions": [_told(game, hand, decision) for decision in hand.decisions],
        "board": _cards(game, hand.board),
        "result": f"{'Showdown: ' if hand.showdown else ''}{name_at(live, index)} {result}.",
    }


def name_at(live: Live, index: int) -> str:
    """Return a player's name. Under evolution it is that of the line, and the place it holds."""
    if index >= len(live.players):
        return live.model.dealer.lineup.players[index].name
    line, place = int(live.lines[index]), live.agents[index].place
    if line == place or place >= live.model.schedule.size:
        return live.founders[line].name
    return f"{live.founders[line].name} (in the place of {live.founders[place].name})"


def _standing(hand: Hand, seat: int, carried: bool) -> str:
    """Return what a seat brings to a hand from earlier ones."""
    parts = [f"Stack {hand.stacks[seat]:,} chips."] if carried else []
    if mood := hand.moods[seat]:
        parts.append(
            f"Mood {mood.feeling:+.2f}: confidence {mood.confidence:.2f}, "
            f"risk appetite {mood.risk_appetite:.2f}."
        )
    return " ".join(parts)


def _told(game: Game, hand: Hand, decision: Decision) -> dict[str, Any]:
    seen, action, chances = decision.seen, decision.action, decision.chances or []
    word = action_name(seen, action)
    amount = {"call": f" {seen['to_call']:,}", "bet": f" {action:,}", "raise": f" by {action:,}"}
    facing = bool(seen["to_call"])
    options = "fold", "call" if facing else "check", "raise" if facing else "bet"
    return {
        "seat": int(seen["seat"]),
        "board": _cards(game, hand.board[: game.board_cards[seen["street"]]]),
        "pot": int(seen["pot"]),
        "strength": f"{seen['strength']:.2f}",
        "believed": f"{decision.believed:.2f}",
        "bluff": bool(decision.believed != seen["strength"]),
        "chances": ", ".join(f"{o} {p:.0%}" for o, p in zip(options, chances, strict=True) if p),
        "action": f"{word}s{amount.get(word, '')}",
    }


def _cards(game: Game, cards: list[int]) -> list[str]:
    if game.is_small:
        return [game.rank_names[card // game.suits] for card in cards]
    return [format_cards([card]).translate(_SUITS) for card in cards]
