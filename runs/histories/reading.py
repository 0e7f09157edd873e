"""From files of hands to one table of decisions."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...agents.view import CALL, FOLD
from .betting import settings_and_betting
from .formats import File as File
from .formats import read_files
from .hand import RAISE, REPEATED, UNNAMED, RecordedHand, Skipped
from .names import with_one_spelling, with_strangers_named
from .phh import LABELS
from .repeats import without_repeats
from .replay import Replay, replay
from .sessions import in_order_of_play, sessions_of

ACTIONS = ("fold", "call", "raise")
AMOUNTS = ("pot", "to_call", "min_raise", "max_raise")


def read_hands(files: File | Iterable[File]) -> pd.DataFrame:
    """Return a row for each decision in heads-up hold'em histories, with amounts in big blinds.

    Takes files and folders of PHH, ACPC logs and poker sites' files. `attrs["hands"]` counts the
    hands used, `attrs["skipped"]` the others by reason, and `attrs["notes"]` says where they are.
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
    hands = with_strangers_named([hand for hand, _ in kept.values()])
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
    if any(any(hand.strangers) for hand in hands):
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
