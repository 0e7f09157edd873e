"""Hands that were read before: from overlapping exports, or from each player's own file.

A site's number or a time identifies a hand. Other numbers start again in each file, and two matches
from one seed share their cards and many whole hands. So such hands are compared a run at a time,
and two runs are copies only if they agree on every number that they share.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from scipy.cluster.hierarchy import DisjointSet

from .hand import RecordedHand, Unusable

TIME_ZONES = 26 * 3600  # the most seconds by which two clocks differ
ENOUGH_CARDS = 4  # to identify a hand that has neither number nor time

Run = dict[str | None, int]  # the places of some hands of one pair in one file, by number


def without_repeats(
    read: Sequence[RecordedHand], files: Sequence[str]
) -> dict[int, tuple[RecordedHand, str]]:
    """Return by place each hand once, with the cards of all its copies, and its origin.

    The origin is the same file for all the files that overlap in the hands of these two players.
    """
    hands, repeats = list(read), set()
    parts = [(file, frozenset(_players(hand))) for file, hand in zip(files, hands, strict=True)]
    origins = DisjointSet(parts)
    runs: list[Run] = []
    having: dict[Hashable, list[int]] = defaultdict(list)  # the runs with each clue
    sizes = Counter(files)  # A later download is longer, and has the name that its player chose.
    for run in sorted(_runs(hands, parts), key=lambda run: -sizes[files[min(run.values())]]):
        clues = {(_players(hands[p]), clue) for p in run.values() for clue in _clues(hands[p])}
        new = set(run)
        for earlier in sorted({index for clue in clues for index in having[clue]}):
            other = runs[earlier]
            shared = other.keys() & run.keys()
            if all(_joined(hands[other[number]], hands[run[number]]) for number in shared):
                for number in shared & new:
                    first, copy = other[number], run[number]
                    hands[first] = _joined(hands[first], hands[copy]) or hands[first]
                    origins.merge(parts[first], parts[copy])
                    repeats.add(copy)
                    run[number] = first
                new -= shared
        if new:
            for clue in clues:
                having[clue].append(len(runs))
            runs.append(run)
    return {p: (hand, origins[parts[p]][0]) for p, hand in enumerate(hands) if p not in repeats}


def _runs(hands: Sequence[RecordedHand], parts: Sequence[Hashable]) -> list[Run]:
    """A run ends when a number comes again. A hand that needs no others is a run by itself."""
    runs: list[Run] = []
    latest: dict[Hashable, Run] = {}
    for place, (hand, part) in enumerate(zip(hands, parts, strict=True)):
        if hand.from_site or hand.time is not None or hand.number is None:
            runs.append({None: place})
            continue
        if part not in latest or hand.number in latest[part]:
            latest[part] = {}
            runs.append(latest[part])
        latest[part][hand.number] = place
    return runs


def _players(hand: RecordedHand) -> tuple[str, ...]:
    """A person in the browser may change their name between two downloads."""
    if not any(hand.simulated):
        return hand.players
    return tuple(name * program for name, program in zip(hand.players, hand.simulated, strict=True))


def _clues(hand: RecordedHand) -> list[Hashable]:
    """Return marks of which a copy has at least one, and that other hands seldom have."""
    if hand.from_site and hand.number is not None:
        return [hand.number]
    when = hand.number if hand.time is None else hand.time
    cards = [tuple(sorted(part)) for part in (*hand.holes, hand.board)]
    if when is None:
        return [tuple(cards)] if sum(map(len, cards)) >= ENOUGH_CARDS else []
    stamped = hand.time is not None and hand.number is not None
    return [(when, part) for part in cards if part] + [(when, hand.number)] * stamped


def _play(hand: RecordedHand) -> Hashable:
    """A short log may betray less of its game than a long one."""
    game = None if hand.guessed else (hand.game.blind, hand.game.stack, hand.game.fixed_raise)
    return _players(hand), game, hand.board, hand.moves


def _joined(one: RecordedHand, other: RecordedHand) -> RecordedHand | None:
    """Return one hand for two copies, or None if they are two hands."""
    apart = one.time and other.time and abs(one.time - other.time) > TIME_ZONES
    if apart or _play(one) != _play(other):
        return None
    if (one.holes, one.shown) == (other.holes, other.shown):
        return one
    if any(a and b and set(a) != set(b) for a, b in zip(one.holes, other.holes, strict=True)):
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
