"""Names for the players of anonymous tables, so that different people are never taken for one."""

import dataclasses
from collections.abc import Sequence

from .hand import RecordedHand, Stranger


def with_strangers_named(hands: Sequence[RecordedHand]) -> list[RecordedHand]:
    """Return the hands with each anonymous player named after the first hand that they played.

    A player is the one from the table's last hand only if the stack is the one that it left.
    """
    named = list(hands)
    last: dict[str, dict[str, Stranger]] = {}  # by table and name
    taken: set[str] = set()
    places = (place for place, hand in enumerate(hands) if any(hand.strangers))
    for place in sorted(places, key=lambda place: hands[place].moment):
        hand, seated = hands[place], {}
        players = list(hand.players)
        for seat, stranger in enumerate(hand.strangers):
            if stranger:
                earlier = last.get(hand.table, {}).items()
                same = [name for name, other in earlier if other.leaves & stranger.brings]
                if len(same) != 1 or same[0] in seated:
                    name = f"anonymous {(hand.number or str(place))[:100]}"
                    while name in taken:
                        name += "+"
                    taken.add(name)
                    same = [name]
                players[seat], seated[same[0]] = same[0], stranger
        last[hand.table] = seated
        named[place] = dataclasses.replace(hand, players=(players[0], players[1]))
    return named
