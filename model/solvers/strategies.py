"""The solver's strategies: shipped, cached, or solved on first use.

`python -m blufflab.model.solvers.strategies` solves the shipped ones again.
"""

import contextlib
import functools
import lzma
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from ...agents.errors import log, quietly
from ...agents.jit import Record
from ...agents.strategy import HEADER, LEVELS, assembled
from ..games.game import Game
from ..games.holdem import LIMIT, NO_LIMIT
from ..progress import SOLVING, report

#: Raised whenever solving would give another strategy.
METHOD = 1
BANDS = 72
ITERATIONS = 200
MAX_NODES = 125_000
#: Sizes before the flop and after it, from fine to coarse. The first whose tree fits is used. They
#: span a wide range, because the solver loses most to bets far from any that it knows.
MENUS = (
    ([(0.5, 1.2, 3.5), (0.7, 2), (0.6,)], [(0.15, 0.6, 2), (0.35, 1.3)]),
    ([(0.5, 1.2, 3.5), (0.7, 2), (0.6,)], [(0.25, 0.7, 2), (0.5,)]),
    ([(0.5, 1.2, 3.5), (1,), (0.6,)], [(0.35, 1.2), (0.6,)]),
    ([(0.5, 2), (1,)], [(0.35, 1.2)]),
)
SHIPPED = Path(__file__).with_name("shipped")
_SOLVING = threading.Lock()


def name_of(game: Game) -> str:
    """Return what a game's strategy is called in files and manifests."""
    return f"{game.name}-{game.stack[0] // game.big_blind}" if game.has_stacks else game.name


@functools.lru_cache(maxsize=8)
def unpacked(packed: bytes) -> NDArray[np.uint8]:
    """Return the array that a player carries. The format's checksum catches any damage."""
    return np.frombuffer(lzma.decompress(packed, lzma.FORMAT_XZ), np.uint8)


def header_in(strategy: NDArray[np.uint8]) -> Record:
    return np.frombuffer(strategy, HEADER, 1)[0]


@functools.lru_cache(maxsize=64)
def packed_strategy(game: Game) -> bytes:
    """Return a hold'em game's strategy, compressed."""
    return kept(name_of(game), f"Solving {name_of(game)} for the solver", lambda: solved(game))


def kept(name: str, doing: str, make: Callable[[], NDArray[np.uint8]], preset: int = 6) -> bytes:
    """Return an array by its name, compressed. If no file has it, it is made and cached."""
    if packed := _stored(name):
        return packed
    report(SOLVING, 0)
    with _SOLVING:
        with quietly():
            if packed := _stored(name):  # Another thread has just made it.
                return packed
        log.warning("%s. That is done once, and takes up to a minute.", doing)
        packed = lzma.compress(make().data, preset=preset)
        for path in _paths(name)[1:]:
            with contextlib.suppress(OSError):  # Without a cache, each start solves.
                path.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                    file.write(packed)
                Path(file.name).replace(path)
        return packed


def _paths(name: str) -> list[Path]:
    """Return where a strategy would be shipped, and then where it is cached."""
    name = f"{name}.{METHOD}.xz"
    cached = [platformdirs.user_cache_path("blufflab") / "strategies" / name]
    return [SHIPPED / name, *filter(Path.is_absolute, cached)]


def stored_strategy(game: Game) -> bytes | None:
    """Return a hold'em game's strategy, compressed, if that takes no solving."""
    return _stored(name_of(game))


def _stored(name: str) -> bytes | None:
    for path in _paths(name):
        try:
            unpacked(packed := path.read_bytes())
            return packed
        except (lzma.LZMAError, EOFError):
            log.warning("%s is damaged, so it is solved again.", path)
        except OSError:
            continue
    return None


def _iterations() -> Iterator[int]:
    for done in range(ITERATIONS):
        report(SOLVING, done / ITERATIONS)
        yield done + 1


def solved(game: Game) -> NDArray[np.uint8]:
    """Solve a hold'em game's banded form, and return its strategy."""
    from .bands import holdem_bands
    from .betting_tree import betting_tree, menu_of
    from .cfr import best_value, cfr_plus

    trees = (betting_tree(game, menu_of(*menu), MAX_NODES) for menu in MENUS)
    coarseness, nodes = next((k, tree) for k, tree in enumerate(trees) if tree is not None)
    bands = holdem_bands(BANDS)
    policy = cfr_plus(nodes, bands.chances, _iterations())
    header = bands.header.copy()
    header["has_stacks"], header["overlooks"], header["coarse"] = game.has_stacks, 1, coarseness > 0
    most, least = (best_value(nodes, bands.chances, policy, seat) for seat in range(2))
    header["value"] = round((most - least) / 2, 4)
    return assembled(header, nodes, _in_levels(nodes, policy))


def _in_levels(nodes: NDArray[Any], policy: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Round chances to whole levels that still sum to 1. The rarest actions are dropped."""
    levels = np.zeros(policy.shape, np.uint8)
    for count in np.unique(nodes["children"][nodes["children"] > 0]):
        rows = nodes["first"][nodes["children"] == count, None] + np.arange(count)
        tops = np.cumsum(np.where(policy[rows] < 0.5 / LEVELS, 0, policy[rows]), axis=1)
        levels[rows] = np.diff(np.rint(LEVELS * tops / tops[:, -1:]), axis=1, prepend=0)
    return levels


if __name__ == "__main__":
    SHIPPED.mkdir(exist_ok=True)
    for shipped in (LIMIT, NO_LIMIT):
        (SHIPPED / f"{name_of(shipped)}.{METHOD}.xz").write_bytes(
            lzma.compress(solved(shipped).data)
        )
