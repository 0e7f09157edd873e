"""A hand of the last round, told decision by decision."""

import bisect
from collections.abc import Callable
from typing import Any

import numpy as np

from ...agents.jit import Record
from ...model.games.game import Game
from ...model.play.transcript import Decision, Hand, Mood
from ...model.queries.solver_play import solver_chances
from ...model.solvers.strategies import name_of
from .live import Live
from .poker_table import likeliest, scenes, words_for

MAX_OPPONENTS = 500  # to choose from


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
    rows = np.flatnonzero((pairs == index).any(axis=1))[-MAX_OPPONENTS:]
    pairings = dict(zip((pairs[rows].sum(axis=1) - index).tolist(), rows.tolist(), strict=True))
    if not pairings:
        return {"missing": "This player sat the last round out."}
    opponent = opponent if opponent in pairings else next(iter(pairings))
    hands = model.settings.hands

    def played(first: int) -> Hand | None:
        """Return the first hand from there on. With carried stacks, a session may end early."""
        return next(dealer.transcribe(pairings[opponent], first, chances=True), None)

    hand = played(min(max(number, 1), hands) - 1) or played(0)
    assert hand is not None
    steps = {"before": 0, "hands": hands, "previous": hand.number}
    if model.settings.carry_stacks:
        steps = _within_session(hand, played, hands)
    game, names = dealer.lineup.game, [name_at(live, player) for player in hand.players]
    solver = solver_chances(game, hand.decisions)
    session = "Hand {1:,} of session {0:,}".format(*np.add(hand.session, 1)) if hand.session else ""
    return steps | {
        "next": (hand.number + 1) % hands + 1,
        "opponents": [{"place": other, "name": name_at(live, other)} for other in pairings],
        "opponent": opponent,
        "number": hand.number + 1,
        "session": session,
        "scenes": scenes(game, hand, names, hand.players.index(index)),
        "moods": list(map(_mind, hand.moods, hand.beliefs)),
        "decisions": [
            _told(game, decision, None if solver is None else solver[place].tolist())
            for place, decision in enumerate(hand.decisions)
        ],
        "solver": "The equilibrium" if game.is_small else "solver",
        "unsolved": name_of(game) if solver is None else "",
    }


def _within_session(hand: Hand, played: Callable[[int], Hand | None], hands: int) -> dict[str, Any]:
    """Return how many hands of the round come before its session, how many that had, and the number
    of the last hand that was played before this one, or 0.
    """

    def place(number: int) -> tuple[int, int]:
        found = played(number)
        return found.session if found and found.session else (hands, 0)

    session, within = place(hand.number)
    before = hand.number - within
    length = bisect.bisect_left(range(before, hands), (session + 1, 0), key=place)
    previous = bisect.bisect_left(range(hand.number), (session, within), key=place)
    return {"before": before, "hands": length, "previous": previous, "session_number": session + 1}


def name_at(live: Live, index: int) -> str:
    """Return a player's name. Under evolution it is that of the line, and the place it holds."""
    if index >= len(live.players):
        return live.model.dealer.lineup.players[index].name
    line, place = int(live.lines[index]), live.agents[index].place
    if line == place or place >= live.model.schedule.size:
        return live.founders[line].name
    return f"{live.founders[line].name} (in the place of {live.founders[place].name})"


def _mind(mood: Mood | None, belief: dict[str, float]) -> str:
    if mood is None:
        return f"takes its opponent for {likeliest(belief)}" if belief else ""
    return (
        f"mood {mood.feeling:+.2f}, so confidence {mood.confidence:.2f} "
        f"and risk appetite {mood.risk_appetite:.2f}"
    )


def _told(game: Game, decision: Decision, solver: list[float] | None) -> dict[str, Any]:
    seen = decision.seen
    blind = game.second_unseen and seen["seat"] == 1
    return {
        "strength": "" if blind else f"{seen['strength']:.2f}",
        "believed": "" if blind else f"{decision.believed:.2f}",
        "bluff": bool(decision.believed != seen["strength"]),
        "chances": _in_words(game, seen, decision.chances_as_believed or []),
        "solver": "" if solver is None else _in_words(game, seen, solver) or "never gets here",
    }


def _in_words(game: Game, seen: Record, chances: list[float]) -> str:
    said = zip(words_for(game, seen), chances, strict=True)
    return ", ".join(
        f"{word} {chance:.0%}" if chance > 0.005 else f"{word} <1%"
        for word, chance in said
        if chance > 0
    )
