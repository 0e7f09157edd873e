"""Explicit tables of probabilities, for players of the small games."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError, located, shown, unknown
from ...agents.traits import Trait
from ...agents.view import kind_of
from ..solvers.tree import Information, Tree
from .sheets import number_text, read_sheet

#: Enough for 0.333 three times, but not for a slip of the pen.
SUM_TOLERANCE = 1.001e-3
_PROBABILITY = Trait(0, 0, 1)
# Either word for an action will do, wherever it stands.
_KINDS = {"fold": 0, "check": 1, "call": 1, "bet": 2, "raise": 2}

#: Where it stands (for messages), the state, the action and its probability.
Entry = tuple[str, str, str, object]


def policy_from_file(tree: Tree, data: bytes, name: str) -> NDArray[np.float64]:
    """Read `state, action, probability` rows, or a row a state with a column for each action."""
    sheet = read_sheet(data, name, ["state", "action", "probability", *_KINDS], least=2)
    by_row = "action" in sheet.columns
    for column in ("state", "probability") if by_row else ("state",):
        if column not in sheet.columns:
            raise InputError(f"{name} has no {column} column. It needs state, action, probability.")

    def entries() -> Iterator[Entry]:
        for number, row in sheet.rows:
            cells = {word: row[word] for word in _KINDS if row.get(word)}
            for word, cell in ({row["action"]: row["probability"]} if by_row else cells).items():
                yield f"{name}, row {number}", row["state"], word, cell

    return _policy(tree, entries(), name)


def policy_from_mapping(tree: Tree, table: Mapping[Any, Any]) -> NDArray[np.float64]:
    """Read `{state: {action: probability}}`."""
    for state, chances in table.items():
        if not isinstance(chances, Mapping):
            raise InputError(
                f"table: {shown(state)} needs its actions' chances, such as {{ bet = 1 }}."
            )
    entries = (("table", str(s), str(a), p) for s, row in table.items() for a, p in row.items())
    return _policy(tree, entries, "table")


def state_finder(tree: Tree) -> Callable[[str], int]:
    """Return a function from a state's label, in any case or punctuation, to its place."""
    places = {state_key(state.label): index for index, state in enumerate(tree.states)}

    def index_of(label: str) -> int:
        if (key := state_key(label)) not in places:
            raise unknown(f"state of {tree.game.label}:", label, (s.label for s in tree.states))
        return places[key]

    return index_of


def state_key(label: str) -> str:
    """Return a state's label as plain words."""
    return " ".join(re.sub("[:,;-]", " ", label.casefold()).replace("/", " / ").split())


def _policy(tree: Tree, entries: Iterable[Entry], name: str) -> NDArray[np.float64]:
    index_of, policy = state_finder(tree), np.full((len(tree.states), 3), np.nan)
    for where, label, word, value in entries:
        with located(where):
            index = index_of(label)
            _enter(policy[index], tree.states[index], word.casefold(), value)

    for row, state in zip(policy, tree.states, strict=True):
        if np.isnan(row).all() and len(state.sequences) == 1:
            row[kind_of(*state.sequences)] = 1
    missing = [s.label for s, row in zip(tree.states, policy, strict=True) if np.isnan(row).all()]
    if missing:
        raise InputError(
            f"{name} misses {len(missing)} of the {len(policy)} states of {tree.game.label}, such "
            f"as {', '.join(map(repr, missing[:3]))}. For a whole table to edit, run: "
            f"blufflab solve {' '.join([tree.game.name, *tree.game.options])} --to policy.csv"
        )
    totals = np.nansum(policy, axis=1)
    for total, state in zip(totals, tree.states, strict=True):
        if abs(total - 1) > SUM_TOLERANCE:
            raise InputError(
                f"{name}: the probabilities of state {state.label!r} sum to {total:g}, not to 1. "
                f"Its actions are {', '.join(state.actions)}, and a third is written 1/3."
            )
    return np.asarray(np.nan_to_num(policy) / totals[:, None])


def _enter(row: NDArray[np.float64], state: Information, word: str, value: object) -> None:
    text = number_text("probability", value) if isinstance(value, str) else value
    probability = _PROBABILITY.checked("probability", text)
    if word in _KINDS and probability == 0 and word not in state.actions:
        return
    if _KINDS.get(word) not in set(map(kind_of, state.sequences)):
        raise unknown(f"action in state {state.label!r}:", word, state.actions)
    if not np.isnan(row[_KINDS[word]]):
        raise InputError(f"{word} in state {state.label!r} is given twice.")
    row[_KINDS[word]] = probability
