"""Finding the files of hands, and the reader for each."""

import dataclasses
import functools
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...agents.errors import InputError, located
from ...model.games.holdem import LIMIT
from ...model.inputs.files import decode, read_bytes
from . import acpc, phh
from .hand import RAISE, RecordedHand, Skipped
from .sites import ipoker, ohh, pokernow, text, wording

MAX_FILE_BYTES = 200_000_000
#: A pattern that gives a format away, and its reader, which yields hands, skips and notes.
FORMATS = (
    (acpc.SIGN, acpc.read_acpc),
    (phh.SIGN, phh.read_phh),
    (text.SIGN, text.read_site),
    (ipoker.SIGN, ipoker.read_ipoker),
    (ohh.SIGN, ohh.read_ohh),
    (pokernow.SIGN, pokernow.read_pokernow),
)
EXTENSIONS = (".phh", ".phhs", ".log", ".txt", ".xml", ".csv", ".ohh", ".json")  # from a folder

File = str | os.PathLike[str]


class _NoHands(InputError):
    """A file is not one of hands, as far as its contents show."""


def read_files(
    files: File | Iterable[File], notes: list[str]
) -> Iterator[tuple[str, list[RecordedHand | Skipped]]]:
    """Yield each file's name and hands, adding to `notes`.

    A file with no hands in a known format is passed over if only its folder was named.
    """
    passed: dict[str, str] = {}
    for given in map(Path, [files] if isinstance(files, str | os.PathLike) else files):
        for path in _inside(given):
            try:
                found = _read(path)
            except _NoHands as error:
                if path == given:
                    raise
                passed[str(path)] = str(error)
                continue
            notes += [f"{path}: {note}." for note in found if isinstance(note, str)]
            hands = _with_their_cap([hand for hand in found if isinstance(hand, RecordedHand)])
            yield str(path), [*(skip for skip in found if isinstance(skip, Skipped)), *hands]
    if passed:
        names = ", ".join(list(passed)[:5]) + ", ..." * (len(passed) > 5)
        which = f"{len(passed):,} files ({names})" if len(passed) > 1 else "1 file"
        notes.append(f"Passed over {which}: {next(iter(passed.values()))}")


def _inside(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for too long a name.)
        return [path]
    if inside := sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in EXTENSIONS):
        return [*filter(Path.is_file, inside)]
    raise InputError(f"The folder {path} has no file ending in {', '.join(EXTENSIONS)}.")


def _read(path: Path) -> list[RecordedHand | Skipped | str]:
    content = decode(read_bytes(path, MAX_FILE_BYTES))
    # As in text that went through a web page or a word processor.
    content = unicodedata.normalize("NFC", content).replace("\xa0", " ").replace(" – ", " - ")
    for sign, reader in FORMATS:
        if sign.search(content):
            with located(str(path)):
                if found := list[RecordedHand | Skipped | str](reader(content)):
                    return found
    if not content.strip():
        raise _NoHands(f"{path} is empty.")
    if pokernow.JSON_SIGN.search(content):
        raise _NoHands(f"{path} is PokerNow's JSON export. Download the game's full log, as CSV.")
    sites = dict.fromkeys(site.name for site in wording.SITES)
    raise _NoHands(
        f"{path} holds no hands in a known format. Give PHH, Open Hand History, an ACPC dealer's "
        f"log, PokerNow's CSV log, or a file in English from {', '.join(sites)} or iPoker. If it "
        "is one, save it as plain text, in UTF-8."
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
