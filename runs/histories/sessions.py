"""Which recorded hands belong to one session, and their order in time."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import PurePath

from .hand import RecordedHand

LONGEST_PAUSE = 3600  # seconds


def sessions_of(
    hands: Sequence[RecordedHand], files: Sequence[str], origins: Sequence[str]
) -> list[list[int]]:
    """Return the places of each session's hands, in the order of play.

    A session is two players at one table, whoever else plays in between. Hands with times belong
    to it until a long pause, whichever files hold them. Hands without must have one origin.
    """
    tables: dict[Hashable, list[int]] = defaultdict(list)
    for place, (hand, origin) in enumerate(zip(hands, origins, strict=True)):
        # A .phh file holds one hand, so its folder holds the session.
        record = PurePath(origin).parent if origin.lower().endswith(".phh") else origin
        tables[hand.table, frozenset(hand.players), hand.time is None and record].append(place)
    sessions: list[list[int]] = []
    for places in tables.values():
        if hands[places[0]].time is not None or len({files[place] for place in places}) > 1:
            places.sort(key=lambda place: (hands[place].moment, len(files[place])))
        before = -float("inf")
        for place in places:
            if (time := hands[place].time or 0) - before > LONGEST_PAUSE:
                sessions.append([])
            sessions[-1].append(place)
            before = time
    return sorted(sessions, key=min)


def in_order_of_play(sessions: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """Return each hand's place and session. Hands only swap places within their session."""
    slots = [
        (slot, place, number)
        for number, session in enumerate(sessions)
        for slot, place in zip(sorted(session), session, strict=True)
    ]
    return [(place, number) for _, place, number in sorted(slots)]
