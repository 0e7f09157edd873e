"""From files of hands to one table of decisions."""

import dataclasses
import functools
import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...agents.view import CALL, FOLD
from ...model.games.holdem import LIMIT
from ...model.inputs.files import decode, read_bytes
from . import acpc, phh, sites
from .betting import settings_and_betting
from .hand import RAISE, REPEATED, RecordedHand, Skipped
from .replay import Replay, replay
from .sessions import in_order_of_play

MAX_FILE_BYTES = 200_000_000
#: A pattern that gives a format away, and its reader.
FORMATS = ((acpc.SIGN, acpc.read_acpc), (phh.SIGN, phh.read_phh), (sites.SIGN, sites.read_site))
EXTENSIONS = (".phh", ".phhs", ".log", ".txt", ".xml")  # of the files taken from a folder
ACTIONS = ("fold", "call", "raise")
AMOUNTS = ("pot", "to_call", "min_raise", "max_raise")

File = str | os.PathLike[str]


def read_hands(files: File | Iterable[File]) -> pd.DataFrame:
    """Return a row for each decision in heads-up hold'em histories, with amounts in big blinds.

    Takes files and folders of PHH, ACPC logs and poker sites' text. `attrs["hands"]` counts the
    hands used, `attrs["skipped"]` the others by reason, and `attrs["notes"]` says where they are.
    """
    hands: list[RecordedHand] = []
    sources: list[str] = []
    skipped: list[tuple[str, Skipped]] = []
    met: set[Hashable] = set()
    for path in _paths([files] if isinstance(files, str | os.PathLike) else files):
        source, found = str(path), []
        for hand in _read(path):
            if isinstance(hand, Skipped):
                skipped.append((source, hand))
            elif (key := _identity(hand)) in met:
                skipped.append((source, Skipped(hand.line, REPEATED)))
            else:
                found.append(hand)
                if hand.number is not None:
                    met.add(key)
        hands += _with_their_cap(found)
        sources += [source] * len(found)

    hands, sources, sessions = in_order_of_play(hands, sources)
    played = replay(hands)
    for source, hand, reason in zip(sources, hands, played.reasons, strict=True):
        if reason:
            skipped.append((source, Skipped(hand.line, reason)))
    used = played.reasons.count(None)
    counts = Counter(skip.reason for _, skip in skipped)
    firsts = {skip.reason: f"{source}, line {skip.line}" for source, skip in reversed(skipped)}
    why = "; ".join(
        f"{count:,} {reason} ({'first at ' * (count > 1)}{firsts[reason]})"
        for reason, count in counts.most_common()
    )
    if not used:
        raise InputError(f"No hand can be used: {why or 'no file was given'}.")
    table = _decisions(hands, sources, sessions, played)
    notes = [f"Skipped {len(skipped):,} of {used + len(skipped):,} hands: {why}."] if why else []
    table.attrs = {"hands": used, "skipped": dict(counts), "notes": notes}
    return table


def _paths(files: Iterable[File]) -> Iterator[Path]:
    for path in map(Path, files):
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for too long a name.)
            yield path
        elif inside := sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in EXTENSIONS):
            yield from filter(Path.is_file, inside)
        else:
            raise InputError(f"The folder {path} has no file ending in {', '.join(EXTENSIONS)}.")


def _read(path: Path) -> Iterator[RecordedHand | Skipped]:
    text = decode(read_bytes(path, MAX_FILE_BYTES), str(path))
    text = text.replace("\xa0", " ")  # as in text copied from a web page
    for sign, reader in FORMATS:
        if sign.search(text):
            return reader(text)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    raise InputError(
        f"{path} holds no hands in a known format. Give PHH, an ACPC dealer's log, or the "
        f"English text of {', '.join(site.name for site in sites.SITES)}."
    )


def _with_their_cap(hands: list[RecordedHand]) -> list[RecordedHand]:
    """Allow in a file's limit hands as many raises as any has: some tables allow more than four."""
    cap = list(LIMIT.max_raises)
    for hand in hands:
        if hand.game.name == LIMIT.name:
            for street, count in Counter(m.street for m in hand.moves if m.kind == RAISE).items():
                cap[street] = max(cap[street], count)
    if tuple(cap) == LIMIT.max_raises:
        return hands
    widened = functools.cache(lambda game: dataclasses.replace(game, max_raises=tuple(cap)))
    return [
        dataclasses.replace(hand, game=widened(hand.game)) if hand.game.name == LIMIT.name else hand
        for hand in hands
    ]


def _decisions(
    hands: list[RecordedHand], sources: list[str], sessions: list[int], played: Replay
) -> pd.DataFrame:
    owner = np.repeat(np.arange(len(hands)), [len(hand.moves) for hand in hands])
    keep = np.array([reason is None for reason in played.reasons])[owner]
    owner, views, actions = owner[keep], played.views[keep], played.actions[keep]
    seat = views["seat"]
    blind = np.array([hand.big_blind for hand in hands])[owner]
    known = np.array([[*map(bool, hand.holes)] for hand in hands])[owner, seat]
    shown = np.array([hand.shown for hand in hands])[owner, seat]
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


def _identity(hand: RecordedHand) -> Hashable:
    """Matches from one seed share numbers and cards, so the game tells their hands apart too."""
    stakes = hand.game.blind, hand.game.fixed_raise
    return hand.number, stakes, hand.players, hand.holes, hand.board, hand.moves
