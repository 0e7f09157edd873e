"""Bayesian policy reuse (Rosman, Hawasly and Ramamoorthy, 2016): work out whom it faces.

It has a response to each of some candidates, and knows what each response wins from each candidate
and what it would see. After a hand it updates its belief by Bayes' rule, and takes the response
with the highest expected profit. The last candidate is the solver, whose response is the safe one.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..jit import Record, array_reader, inlined, kernel, local_record
from ..memory import Memory
from ..view import FOLD, MAX_BETTING, kind_of
from .equilibrium import equilibrium

MAX_CANDIDATES = 30
MAX_CHANCES = 25_000_000  # responses × candidates × signals
#: The hypothesis that the opponent is none of the candidates: its name and its prior, and how many
#: hands of the candidates' mean it starts from, before it has counted signals of its own.
NONE_OF_THESE, DOUBT, PRIOR_HANDS = "none of these", 0.1, 50
#: The share of the uniform distribution in each candidate's signals, so that none is impossible.
SMOOTHING = 0.01
FOLDED, OPPONENT_FOLDED, SHOWDOWN = range(3)
HOLDEM_SIGNALS = 2 * 4 * 6 * 3

_MOST = MAX_CANDIDATES + 1
#: The player carries one array of bytes, which starts with this. Places are offsets in it.
LIBRARY = np.dtype(
    [
        ("candidates", "i8"),
        ("signals", "i8"),
        ("signals_at", "i8"),  # their numbers, ascending
        ("chances_at", "i8"),  # [response, signal, candidate]
        ("names_at", "i8"),  # as JSON, to the end
        ("responses_at", "i8", _MOST),  # each as the `equilibrium` rule carries a strategy
        ("lengths", "i8", _MOST),
        ("profits", "f8", (_MOST, _MOST + 1)),  # [response, candidate or none of these]
    ],
    align=True,
)
MIND = np.dtype(
    [
        ("response", "i8"),
        ("log_belief", "f8", _MOST + 1),  # in each candidate, and then in none of them
        ("hands", "f8", _MOST),  # that were played with each response
        ("counts", "f8", MAX_CHANCES // 2),  # [response, signal], as far as they go
    ],
    align=True,
)
_BEFORE_COUNTS = np.dtype([(name, MIND[name]) for name in ("response", "log_belief", "hands")])
_new_weights = local_record(np.dtype([("of", "f8", _MOST + 1)]))
_libraries_at, _integers_at, _floats_at = (array_reader(np.dtype(t)) for t in (LIBRARY, "i8", "f8"))


@kernel
def bayesian(view: Record, traits: Record, memory: Record, actions: Record) -> None:
    library = _libraries_at(traits.data, 1)[0]
    traits.data += library.responses_at[memory.response]  # A rule's traits are a copy.
    traits.data_length = library.lengths[memory.response]
    equilibrium(view, traits, actions)


@kernel
def update(hand: Record, traits: Record, memory: Record) -> None:
    library = _libraries_at(traits.data, 1)[0]
    count, signals, response = library.candidates, library.signals, memory.response
    numbers = _integers_at(traits.data + library.signals_at, signals)
    cell = response * signals + np.searchsorted(numbers, signal_of(hand))
    chances, mean = _floats_at(traits.data + library.chances_at + 8 * cell * count, count), 0.0
    for candidate in range(count):
        memory.log_belief[candidate] += math.log(chances[candidate])
        mean += chances[candidate] / count
    counted = (memory.counts[cell] + PRIOR_HANDS * mean) / (memory.hands[response] + PRIOR_HANDS)
    memory.log_belief[count] += math.log(counted)
    memory.counts[cell] += 1
    memory.hands[response] += 1
    choose(library, memory)


@inlined
def choose(library: Record, memory: Record) -> None:
    """Take the response with the highest expected profit. A tie goes to the later one."""
    count, top, best = library.candidates, -math.inf, -math.inf
    for hypothesis in range(count + 1):
        top = max(top, memory.log_belief[hypothesis])
    weights = _new_weights().of
    for hypothesis in range(count + 1):
        weights[hypothesis] = math.exp(memory.log_belief[hypothesis] - top)
    for response in range(count):
        expected = 0.0
        for hypothesis in range(count + 1):
            expected += weights[hypothesis] * library.profits[response, hypothesis]
        if expected >= best:
            memory.response, best = response, expected


@inlined
def signal_of(hand: Record) -> int:
    """Return a number for what a seat saw of a hand. In a small game that is all that it saw."""
    ending = SHOWDOWN if hand.showdown else OPPONENT_FOLDED if hand.opponent_folds else FOLDED
    shown = hand.opponent_strength if hand.showdown else 0.0
    if hand.ranks[1] >= 0:  # It has two cards, so this is hold'em.
        ending += min(int(4 * shown), 3)
        return int(((hand.seat * 4 + hand.street) * 6 + ending) * 3 + min(hand.opponent_bets, 2))
    information, action = -1, FOLD
    for k in range(min(hand.decisions, MAX_BETTING)):
        if hand.own[k]:
            information, action = hand.information[k], hand.action[k]
    return int(small_signal(information, action, ending, shown))


@inlined
def small_signal(information: Any, action: int, ending: int, shown: Any) -> Any:
    """The seat's last state and action, the ending and any shown strength tell the whole hand."""
    betting = (3 * (information + 1) + kind_of(action)) * 3 + ending
    return 1024 * betting + np.int64(1000 * shown + 0.5)


def library_of(
    names: Sequence[str],
    responses: Sequence[NDArray[Any]],
    profits: NDArray[np.float64],
    signals: NDArray[np.int64],
    chances: NDArray[np.float64],
) -> NDArray[np.uint8]:
    """Return the bytes that a player carries. `chances` is `[response, signal, candidate]`."""
    header, count = np.zeros(1, LIBRARY), len(names)
    header["candidates"], header["signals"] = count, len(signals)
    header["lengths"][0, :count] = [len(response) for response in responses]
    header["profits"][0, :count, :count] = profits
    header["profits"][0, : count - 1, count] = profits.min()
    smoothed = (1 - SMOOTHING) * chances + SMOOTHING / len(signals)
    parts = [header, signals, smoothed, *responses, np.frombuffer(json.dumps(names).encode(), "u1")]
    places = np.cumsum([0, *(-(-part.nbytes // 8) * 8 for part in parts)])
    _, header["signals_at"], header["chances_at"], *starts, header["names_at"], size = places
    header["responses_at"][0, :count] = starts
    library = np.full(size, ord(" "), np.uint8)
    for part, place in zip(parts, places, strict=False):
        library[place : place + part.nbytes] = np.ascontiguousarray(part).ravel().view("u1")
    return library


def _at_start(data: NDArray[np.uint8]) -> NDArray[np.float64]:
    library = np.frombuffer(data, LIBRARY, 1).copy()[0]
    count = int(library["candidates"])
    words = np.zeros(_BEFORE_COUNTS.itemsize // 8 + count * library["signals"])
    mind = np.frombuffer(words, _BEFORE_COUNTS, 1).view(np.recarray)[0]
    mind["log_belief"][: count + 1] = np.log([*[(1 - DOUBT) / count] * count, DOUBT])
    choose(library, mind)
    return words


def belief_of(data: NDArray[np.uint8], memory: NDArray[Any]) -> dict[str, float]:
    """Return the chance that a player with this memory gives to each hypothesis, by its name."""
    names = [*json.loads(data[np.frombuffer(data, LIBRARY, 1)["names_at"][0] :].tobytes())]
    logs = np.frombuffer(memory, _BEFORE_COUNTS, 1)["log_belief"][0, : len(names) + 1]
    weights = np.exp(logs - logs.max())
    return dict(zip([*names, NONE_OF_THESE], (weights / weights.sum()).tolist(), strict=True))


MEMORY = Memory(np.zeros(0, MIND), update, _at_start)
