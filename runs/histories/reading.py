"""From files of hands to one table of decisions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...agents.view import CALL, FOLD
from .formats import File as File
from .formats import read_files
from .hand import RAISE, REPEATED, UNNAMED, RecordedHand, Skipped
from .names import with_anonymous_named, with_one_spelling
from .phh import LABELS
from .repeats import without_repeats
from .replay import Replay, replay
from .tree_columns import settings_and_betting

ACTIONS = ("fold", "call", "raise")
AMOUNTS = ("pot", "to_call", "min_raise", "max_raise")
LONGEST_PAUSE = 3600  # seconds


def read_hands(files: File | Iterable[File]) -> pd.DataFrame:
    """Read heads-up hold'em hand histories.

    Parameters
    ----------
    files
        Files and folders of PHH, ACPC logs and poker sites' files.

    Returns
    -------
    A row for each decision, with amounts in big blinds. `attrs["hands"]` counts the hands used,
    `attrs["skipped"]` the others by reason, and `attrs["notes"]` says where they are.
    """
    hands: list[RecordedHand] = []
    sources: list[str] = []
    skipped: list[tuple[str, Skipped]] = []
    remarks: list[str] = []
    for source, found in read_files(files, remarks):
        for hand in found:
            if isinstance(hand, Skipped):
                skipped.append((source, hand))
            else:
                hands.append(hand)
                sources.append(source)

    kept = without_repeats(with_one_spelling(hands, remarks), sources)
    repeats = (place for place in range(len(hands)) if place not in kept)
    skipped += [(sources[place], Skipped(hands[place].line, REPEATED)) for place in repeats]
    hands = with_anonymous_named([hand for hand, _ in kept.values()])
    sources = [sources[place] for place in kept]
    order = in_order_of_play(sessions_of(hands, sources, [origin for _, origin in kept.values()]))
    hands, sources = [hands[place] for place, _ in order], [sources[place] for place, _ in order]
    played = replay(hands)
    for source, hand, reason in zip(sources, hands, played.reasons, strict=True):
        if reason:
            skipped.append((source, Skipped(hand.line, reason)))
    used = played.reasons.count(None)
    counts = Counter(skip.reason for _, skip in skipped)
    firsts = {
        skip.reason: f"{source}, line {skip.line}" + f": {skip.detail}" * bool(skip.detail)
        for source, skip in reversed(skipped)
    }
    why = "; ".join(
        f"{count:,} {reason} ({'first at ' * (count > 1)}{firsts[reason]})"
        for reason, count in counts.most_common()
    )
    if not used:
        opening = f"No hand can be used: {why}." if why else "No hand was found."
        raise InputError(" ".join([opening, *remarks]))
    table = _decisions(hands, sources, [session for _, session in order], played)
    notes = [f"Skipped {len(skipped):,} of {used + len(skipped):,} hands: {why}."] if why else []
    seated = {hand.players for hand in hands}
    if LABELS in seated and LABELS[::-1] not in seated:
        remarks.append("Hands without names have p1 for any big blind and p2 for any button.")
    if any(UNNAMED in players for players in seated):
        remarks.append(f"All players without a name are {UNNAMED!r}, who may be several people.")
    if any(any(hand.anonymous) for hand in hands):
        remarks.append(
            "An anonymous player is followed by the stack, and named after their first hand. "
            "One person may have several names. [ME] or Hero is whoever saved the file."
        )
    table.attrs = {"hands": used, "skipped": dict(counts), "notes": [*notes, *remarks]}
    return table


def _decisions(
    hands: list[RecordedHand], sources: list[str], sessions: list[int], played: Replay
) -> pd.DataFrame:
    owner = np.repeat(np.arange(len(hands)), [len(hand.moves) for hand in hands])
    keep = np.array([reason is None for reason in played.reasons])[owner] & played.chosen
    owner, views, actions = owner[keep], played.views[keep], played.actions[keep]
    seat = views["seat"]
    blind = np.array([hand.big_blind for hand in hands])[owner]
    known = np.array([[*map(bool, hand.holes)] for hand in hands])[owner, seat]
    known &= ~np.array([hand.simulated for hand in hands])[owner, seat]
    shown = known & np.array([hand.shown for hand in hands])[owner, seat]
    # Hands with the same hole cards are taken for one deal played again, as in duplicate play.
    deals: dict[Hashable, int] = {}
    keys = (tuple(map(frozenset, h.holes)) if all(h.holes) else n for n, h in enumerate(hands))
    return pd.DataFrame(
        {
            "file": pd.Categorical(sources)[owner],
            "line": np.array([hand.line for hand in hands])[owner],
            "hand": np.unique(owner, return_inverse=True)[1],
            "deal": np.array([deals.setdefault(key, len(deals)) for key in keys])[owner],
            "name": np.array([hand.players for hand in hands], object)[owner, seat],
            "seat": seat,
            "street": views["street"],
            "cards": np.array(["unknown", "dealt", "shown"], object)[known.astype(int) + shown],
            **{name: np.where(known, views[name], np.nan) for name in ("strength", "potential")},
            "pressure": views["pressure"],
            **{name: views[name] / blind for name in AMOUNTS},
            "action": np.array(ACTIONS, object)[np.minimum(actions, RAISE) - FOLD],
            "amount": np.maximum(actions, CALL) / blind,
            "profit": played.payoffs[owner] * (1 - 2 * seat) / blind + 0.0,
            "session": np.unique(np.array(sessions)[owner], return_inverse=True)[1],
            **settings_and_betting(hands, owner, views["street"], actions / blind),
        }
    )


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
