"""A hold'em strategy as a player carries it, and the way from real betting to its tree.

It is one array of bytes: a `HEADER`, the `NODE`s of a betting tree with parents first, and then for
each node a row that gives, by band, the chance of the action that leads there, out of `LEVELS`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .jit import Record, array_reader, inlined
from .view import CALL, MAX_BETTING

LEVELS = 32
#: On the flop and turn, each band of strength is cut into so many by potential.
CLASSES = 3
MAX_BANDS = 96
#: A raise above this share of the largest allowed counts as that.
NEARLY_ALL = 0.67

HEADER = np.dtype(
    [
        ("bands", "i8"),  # on each street
        ("cuts", "f8", (4, MAX_BANDS // CLASSES, CLASSES - 1)),  # of potential, by street, strength
        ("nodes", "i8"),
        ("roots", "i8", 2),  # by the player's seat
        ("has_stacks", "i8"),  # so that the largest raise ends the betting
        ("overlooks", "i8"),  # whether it may take a small raise for a check or call
        ("coarse", "i8"),  # whether sizes were left out to keep the tree small
        ("value", "f8"),  # to the button, in big blinds, in the banded game
    ],
    align=True,
)

DECISION, FOLDED, SHOWDOWN, UNREACHED = range(4)
NODE = np.dtype(
    [
        ("first", "i4"),  # child. They stand together: a fold, a check or call, raises ascending.
        ("share", "f4"),  # of the action that leads here: FOLD, CALL, or a raise in pots
        ("stake", "f4"),  # what the loser loses if the hand ends here, in big blinds
        ("children", "i1"),
        ("kind", "i1"),
        ("seat", "i1"),  # to act, or that has folded
        ("street", "i1"),
        ("most", "?"),  # the action was the largest raise allowed
    ],
    align=True,
)
_HEADER_BYTES, _NODE_BYTES = HEADER.itemsize, NODE.itemsize
_headers_at, _nodes_at, _bytes_at = map(array_reader, (HEADER, NODE, np.dtype("u1")))

#: In place of a node: the betting has left the tree, or the raise to answer is overlooked.
LOST, OVERLOOKED = -1, -2


def assembled(
    header: Record, nodes: NDArray[np.void], policy: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    """Return the bytes of a strategy."""
    header["nodes"], header["bands"] = policy.shape
    return np.concatenate(
        [np.frombuffer(part.tobytes(), np.uint8) for part in (header, nodes, policy)]
    )


@inlined
def header_of(player: Record) -> Record:
    return _headers_at(player.data, 1)[0]


@inlined
def node_of(player: Record, node: int) -> Record:
    return _nodes_at(player.data + _HEADER_BYTES + _NODE_BYTES * node, 1)[0]


@inlined
def chance_of(player: Record, node: int, band: int) -> float:
    header = header_of(player)
    rows = player.data + _HEADER_BYTES + _NODE_BYTES * header.nodes
    return float(_bytes_at(rows + node * header.bands + band, 1)[0] * (1 / LEVELS))


@inlined
def played_alike(player: Record, here: Record, band: int, other: int) -> bool:
    """Return whether two bands give the same chances to fold, to call and to each raise."""
    for child in range(here.first + 1, here.first + here.children):
        if chance_of(player, child, band) != chance_of(player, child, other):
            return False
    return True


@inlined
def grades_on(bands: int, street: int) -> int:
    """Return how many grades of strength a street has."""
    return bands // CLASSES if street == 1 or street == 2 else bands


@inlined
def grade_of(strength: float, grades: int) -> int:
    """Grades are finer toward the top, where the money is."""
    return min(int(grades * (1 - math.sqrt(max(1 - strength, 0.0)))), grades - 1)


@inlined
def top_of(grade: int, grades: int) -> float:
    """Return the strength at which a grade ends."""
    return 1 - (1 - (grade + 1) / grades) ** 2


@inlined
def band_of(header: Record, street: int, grade: int, potential: float) -> int:
    if street != 1 and street != 2:
        return grade
    band = CLASSES * grade
    for cut in range(CLASSES - 1):
        band += potential > header.cuts[street, grade, cut]
    return band


@inlined
def locate(view: Record, player: Record) -> tuple[int, int, float]:
    """Return the two nodes that the betting so far lies between, and the weight of the first.

    Only the raise that is now to be answered is split between two sizes. Earlier ones count as the
    nearer.
    """
    header, betting = header_of(player), view.betting
    node, level, count = header.roots[view.seat], view.unit, betting["count"]
    if count > MAX_BETTING:
        return LOST, LOST, 1.0
    for index in range(count):
        action, street, last = (
            betting["action"][index],
            betting["street"][index],
            index == count - 1,
        )
        share = action / (2 * level)
        level += action
        node = _caught_up(player, node, street)
        if node == LOST:
            return LOST, LOST, 1.0
        if node_of(player, node).street > street:  # An overlooked raise has closed the street.
            continue
        if action == CALL:
            node = _call_of(player, node)
            continue
        answered = not last and betting["action"][index + 1] > CALL
        overlooks, ending = header.overlooks and not answered, header.has_stacks and not last
        lower, upper, weight = _sizes_around(player, node, share, overlooks, not ending)
        if last:
            overlooked = node_of(player, lower).share == CALL
            lower = OVERLOOKED if overlooked and overlooks else _own_turn(view, player, lower)
            return lower, _own_turn(view, player, upper), weight
        node = lower if weight >= 0.5 else upper
    return _own_turn(view, player, _caught_up(player, node, view.street)), LOST, 1.0


@inlined
def _sizes_around(
    player: Record, node: int, share: float, or_call: bool, or_most: bool
) -> tuple[int, int, float]:
    """Split a raise between two children, by Ganzfried and Sandholm's pseudo-harmonic mapping."""
    call, here = _call_of(player, node), node_of(player, node)
    lower = call if or_call else LOST
    for child in range(call + 1, here.first + here.children):
        b = node_of(player, child).share
        if node_of(player, child).most and not or_most:
            break
        if b > share * (1 - 1e-6):
            if lower == LOST or b < share * (1 + 1e-6):
                return child, child, 1.0
            a = node_of(player, lower).share
            return lower, child, (b - share) * (1 + a) / ((b - a) * (1 + share))
        lower = child
    return max(lower, call), max(lower, call), 1.0


@inlined
def _call_of(player: Record, node: int) -> int:
    first = node_of(player, node).first
    return int(first + (node_of(player, first).share < CALL))


@inlined
def _caught_up(player: Record, node: int, street: int) -> int:
    """Return the next decision on a street or later, with checks and calls for any in between."""
    while node_of(player, node).kind == DECISION:
        if node_of(player, node).street >= street:
            return node
        node = _call_of(player, node)
    return LOST


@inlined
def _own_turn(view: Record, player: Record, node: int) -> int:
    if node == LOST:
        return LOST
    here = node_of(player, node)
    fits = here.kind == DECISION and here.seat == view.seat and here.street == view.street
    return (
        node if fits and (view.to_call > 0) == (node_of(player, here.first).share < CALL) else LOST
    )
