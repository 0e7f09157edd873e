"""Which recorded hands belong to one session, and their order in time."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from .hand import RecordedHand

LONGEST_PAUSE = 3600  # seconds


def sessions_of(hands: Sequence[RecordedHand], sources: Sequence[str]) -> list[list[int]]:
    """Return the places of each session's hands, in the order of play.

    A session is two players at one table. Hands with times belong to it until a long pause,
    whichever files hold them. Hands without must follow each other in one file.
    """
    sessions: list[list[int]] = []
    timed: dict[Hashable, list[int]] = defaultdict(list)
    last: Hashable = None
    for place, (hand, source) in enumerate(zip(hands, sources, strict=True)):
        table = hand.table, frozenset(hand.players)
        if hand.time is not None:
            timed[table].append(place)
        elif (source, table) == last:
            sessions[-1].append(place)
        else:
            sessions.append([place])
        last = (source, table) if hand.time is None else None
    for places in timed.values():
        before = -float("inf")
        for (time, *_), place in sorted((hands[place].moment, place) for place in places):
            if time - before > LONGEST_PAUSE:
                sessions.append([])
            sessions[-1].append(place)
            before = time
    return sorted(sessions, key=min)


def in_order_of_play(
    hands: Sequence[RecordedHand], sources: Sequence[str]
) -> tuple[list[RecordedHand], list[str], list[int]]:
    """Return hands, sources and session numbers. Hands only swap places within their session."""
    order, numbers = [0] * len(hands), [0] * len(hands)
    for number, session in enumerate(sessions_of(hands, sources)):
        for slot, place in zip(sorted(session), session, strict=True):
            order[slot], numbers[slot] = place, number
    return [hands[place] for place in order], [sources[place] for place in order], numbers
