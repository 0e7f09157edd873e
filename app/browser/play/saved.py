"""Each browser's visitor, kept in a file so that their hands outlast the tab and the server.

The file holds the seeds, so it stays with the server. A browser only says which is its own.
"""

import contextlib
import hashlib
import json
import threading
from pathlib import Path
from typing import Any

import cachetools
import platformdirs

from ....agents.errors import InputError
from ....agents.player import Player
from ....agents.rules import NAMED_RULES
from ....model.settings.play import PlaySettings
from ....runs.storage.writing import write_whole
from .opponents import LEADER, checked_choice
from .sitting import Sitting
from .visitors import Visitor

#: By file, those who came last, each with what the file held when it was last read or written.
_known = cachetools.LRUCache[Path, tuple[Visitor, bytes]](50)
_LOCK = threading.Lock()


def visitor_at(browser: str) -> Visitor:
    """Return a browser's visitor, who is read again if another server has written since."""
    with _LOCK:
        path, stored = _path(browser), b""
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
        if path not in _known or _known[path][1] != stored:
            try:
                _known[path] = _restored(json.loads(stored)) if stored else Visitor(), stored
            except (ValueError, LookupError, TypeError):
                _known[path] = (visitor := Visitor()), stored
                visitor.notice = _set_aside(path, stored)
        return _known[path][0]


def save(browser: str, visitor: Visitor) -> None:
    """Make this the browser's visitor. If the file cannot be written, they last while we run."""
    with _LOCK:
        path, stored = _path(browser), json.dumps(_record(visitor)).encode()
        _known[path] = visitor, _known[path][1] if path in _known else b""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(path, stored)
            _known[path] = visitor, stored
        except OSError as error:
            visitor.notice = (
                f"Your hands cannot be kept in {path.parent}: {error.strerror}. "
                "Download them before you stop the server."
            )


def _path(browser: str) -> Path:
    """A hash, since the browser may send anything."""
    name = hashlib.sha256(browser.encode(errors="replace")).hexdigest()[:32]
    return platformdirs.user_state_path("blufflab") / "hands" / f"{name}.json"


def _set_aside(path: Path, stored: bytes) -> str:
    """Keep a file that cannot be used from being written over, and return what to say of it."""
    aside = path.with_suffix(f".{hashlib.sha256(stored).hexdigest()[:8]}.unread")
    with contextlib.suppress(OSError):
        write_whole(aside, stored)
    return f"Your earlier hands are damaged, or from a release that deals otherwise. See {aside}."


def _record(visitor: Visitor) -> dict[str, Any]:
    sittings = [
        {"game": {"game": sitting.game.name, **dict(sitting.game.changes)}}
        | {"opponent": sitting.opponent.name, "against": sitting.against}
        | {"seed": sitting.seed, "deals": sitting.deals, "check": _check(sitting)}
        for sitting in visitor.sittings
    ]
    return {"name": visitor.name, "choice": visitor.choice, "sittings": sittings}


def _restored(record: dict[str, Any]) -> Visitor:
    """Each opponent has a stand-in, until the person sits down against it again."""
    visitor = Visitor()
    visitor.name, visitor.choice = record["name"], checked_choice(record["choice"])
    if visitor.choice["opponent"] == LEADER:  # Its population has gone.
        visitor.choice["opponent"] = "solver"
    for kept in record["sittings"]:
        game = PlaySettings(**kept["game"]).played_game
        stand_in = Player(kept["opponent"], NAMED_RULES["caller"])
        sitting = Sitting(game, stand_in, kept["seed"], kept["deals"])
        if _check(sitting) != kept["check"]:
            raise InputError("The seed gives other hands.")
        sitting.against = kept["against"]
        visitor.sittings.append(sitting)
    return visitor


def _check(sitting: Sitting) -> str:
    """Return a digest of the finished hands, so that other cards are never taken for them."""
    hands = [(hand.holes, hand.payoff) for hand in sitting.hands]
    return hashlib.sha256(repr(hands).encode()).hexdigest()[:16]
