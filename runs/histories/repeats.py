"""Hands that were read before: from overlapping exports, or from each player's own file."""

import dataclasses
from collections import defaultdict
from collections.abc import Hashable

from .hand import RecordedHand, Unusable


class Met:
    """The hands read so far, each once, with all the cards that any copy of it gives."""

    def __init__(self) -> None:
        self.hands: list[RecordedHand] = []
        self._places: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, hand: RecordedHand) -> bool:
        """Keep a hand, and return whether it is new. One without a number always is."""
        if hand.number is not None:
            # Matches from one seed share numbers and cards, so the game tells them apart too.
            stakes = hand.game.blind, hand.game.fixed_raise
            places = self._places[hand.number, stakes, hand.players, hand.board, hand.moves]
            for place in places:
                if both := _joined(self.hands[place], hand):
                    self.hands[place] = both
                    return False
            places.append(len(self.hands))
        self.hands.append(hand)
        return True


def _joined(one: RecordedHand, other: RecordedHand) -> RecordedHand | None:
    """Return one hand for two copies, or None if their cards show them to be two hands."""
    pairs = [(set(a), set(b)) for a, b in zip(one.holes, other.holes, strict=True)]
    # Numbers without times may start again in each file, so those hands must agree in full.
    timed = one.time is not None and other.time is not None
    if any(a != b and (not timed or (a and b)) for a, b in pairs):
        return None
    button, big_blind = (
        max(one, other, key=lambda hand: (bool(hand.holes[seat]), not hand.shown[seat]))
        for seat in range(2)
    )
    holes, shown = (button.holes[0], big_blind.holes[1]), (button.shown[0], big_blind.shown[1])
    try:
        return dataclasses.replace(one, holes=holes, shown=shown)
    except Unusable:  # The two holdings share a card.
        return None
