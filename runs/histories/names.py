"""One name for each person: however it is spelt, and at tables that name nobody."""

import dataclasses
import re
import unicodedata
from collections.abc import Sequence

from .hand import Anonymous, RecordedHand


def with_one_spelling(hands: Sequence[RecordedHand], notes: list[str]) -> list[RecordedHand]:
    """Return the hands with each person's name as it first appears, adding to `notes`."""
    seated = dict.fromkeys((hand.players, hand.from_site) for hand in hands)
    person = {name: _person(name, from_site) for names, from_site in seated for name in names}
    # Names that face each other are two people, however alike.
    several = {person[one] for (one, other), _ in seated if person[one] == person[other]}
    first = {key: name for name, key in reversed(person.items()) if key not in several}
    spelt = {name: first[key] for name, key in person.items() if first.get(key, name) != name}
    if spelt:
        examples = ", ".join(f"{name!r} as {spelt[name]!r}" for name in list(spelt)[:3])
        notes.append(f"Other names for the same person: {len(spelt):,}. Read {examples}.")
    return [
        dataclasses.replace(hand, players=(spelt.get(one, one), spelt.get(other, other)))
        if one in spelt or other in spelt
        else hand
        for hand in hands
        for one, other in [hand.players]
    ]


def _person(name: str, from_site: bool) -> str:
    """Spaces tell a site's accounts apart. On PokerNow only the id after the @ does."""
    if from_site and (account := re.search(r" @ \S+$", name)):
        return account[0]
    plain = unicodedata.normalize("NFKC", name).casefold()
    return plain if from_site else plain.replace(" ", "")


def with_anonymous_named(hands: Sequence[RecordedHand]) -> list[RecordedHand]:
    """Return the hands with each anonymous player named after the first hand that they played.

    A player is the one from the table's last hand only if the stack is the one that it left.
    """
    named = list(hands)
    last: dict[str, dict[str, Anonymous]] = {}  # by table and name
    taken: set[str] = set()
    places = (place for place, hand in enumerate(hands) if any(hand.anonymous))
    for place in sorted(places, key=lambda place: hands[place].moment):
        hand, seated = hands[place], {}
        players = list(hand.players)
        for seat, unnamed in enumerate(hand.anonymous):
            if unnamed:
                earlier = last.get(hand.table, {}).items()
                same = [name for name, other in earlier if other.leaves & unnamed.brings]
                if len(same) != 1 or same[0] in seated:
                    name = f"anonymous {(hand.number or str(place))[:100]}"
                    while name in taken:
                        name += "+"
                    taken.add(name)
                    same = [name]
                players[seat], seated[same[0]] = same[0], unnamed
        last[hand.table] = seated
        named[place] = dataclasses.replace(hand, players=(players[0], players[1]))
    return named
