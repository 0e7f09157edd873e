"""The columns that place a decision in the solver's tree: the game, the stack and the betting.

The betting so far is text such as `r2 c / c r4.5`: `c` for a check or call, `r` for a raise by so
many big blinds on top of the call, and a slash before a new street.
"""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError, shown
from ...agents.view import BETTING, CALL, MAX_BETTING
from ...model.games.betting import UNLIMITED
from .hand import RecordedHand

_WORD = re.compile(r"[c/]|r\d+(\.\d+)?(e[+-]\d+)?", re.ASCII)
_LARGEST = np.iinfo(BETTING["action"].base).max


def settings_and_betting(
    hands: Sequence[RecordedHand],
    owner: NDArray[np.int64],
    streets: NDArray[np.int64],
    amounts: NDArray[np.float64],
) -> dict[str, Any]:
    """Return `game`, `stack` and `betting` for moves in a row. `owner` is each move's hand."""
    texts, text, last = [], "", (-1, 0)
    moves = zip(owner.tolist(), streets.tolist(), amounts.tolist(), strict=True)
    for hand, street, amount in moves:
        text = text + " /" * (street - last[1]) if hand == last[0] else ""
        texts.append(text.lstrip())
        text, last = text + (f" r{amount:.8g}" if amount > CALL else " c"), (hand, street)
    stacks = [
        min(hand.game.stack) / hand.big_blind if min(hand.game.stack) < UNLIMITED else math.nan
        for hand in hands
    ]
    games = np.array([hand.game.name for hand in hands], object)
    return {"game": games[owner], "stack": np.array(stacks)[owner], "betting": texts}


def betting_records(texts: Sequence[str], big_blind: int) -> NDArray[Any]:
    """Return each text as a view holds it, where a big blind has so many chips."""
    records = np.zeros(len(texts), BETTING)
    counts, actions, streets = records["count"], records["action"], records["street"]
    for row, text in enumerate(texts):
        count = street = 0
        for word in text.split():
            if not _WORD.fullmatch(word):
                raise InputError(f"betting = {shown(text)} is not as read_hands writes it.")
            if word != "/" and count < MAX_BETTING:
                chips = CALL if word == "c" else min(max(big_blind * float(word[1:]), 1), _LARGEST)
                actions[row, count], streets[row, count] = round(chips), street
            count, street = count + (word != "/"), street + (word == "/")
        counts[row] = count
    return records
