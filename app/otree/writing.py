"""The folder of an oTree project: the files in `project/`, with one game's data."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...model.games import require_small
from ...model.inputs.players import PlayerLike
from ...model.settings.play import OF_MATCHES, PlaySettings
from ...runs.storage.writing import CLUTTER, write_whole, writing_to
from . import DEFAULT_GAME, DEFAULT_HANDS
from .game_data import game_data

PROJECT = Path(__file__).with_name("project")
_IGNORED = "__pycache__/\ndb.sqlite3\nsecret_key.env\nvenv/\n"


def write_otree(
    folder: str | os.PathLike[str],
    *,
    game: str = DEFAULT_GAME,
    hands: int | str = DEFAULT_HANDS,
    against: PlayerLike | None = None,
    **keys: Any,
) -> Path:
    """Write an oTree project in which people play a small game. It runs without blufflab.

    Parameters
    ----------
    folder
        A new or empty folder.
    game
        The name of a small game.
    hands
        How many hands each participant plays.
    against
        A player with no memory or mood, as in `match`, whom everyone plays. By default the
        participants play each other, and `nash` plays whoever is left without a partner.
    **keys
        The keys of play that bear on a single hand, such as `bet`.

    Returns
    -------
    The folder. Its README says how to run the project.
    """
    folder, count = Path(folder), PlaySettings(hands=hands, duplicate=False).hands
    settings = PlaySettings.without([*OF_MATCHES, "stack"], game=game, **keys)
    require_small(settings.played_game, "An oTree project", "people can play with blufflab serve")
    _check_empty(folder)
    computer = settings.reader.read("nash" if against is None else against)
    if computer.remembers:
        raise InputError(
            f"{computer.name!r} has a {'mood' if computer.mood else 'memory'}, and the project's "
            "computer plays every hand from one table of probabilities. Give a player without one."
        )

    name = "-".join(re.findall(r"\w+", settings.played_game.label))  # such as kuhn-bet-2
    files = {
        path.relative_to(PROJECT).as_posix(): path.read_text("utf-8")
        for path in PROJECT.rglob("[!.]*.*")
        if "__pycache__" not in path.parts
    }
    chosen = {"GAME": name, "HANDS": count, "GROUP_SIZE": 2 if against is None else 1}
    for constant, value in chosen.items():
        line = f"{constant} = {json.dumps(value)}"
        files["settings.py"] = re.sub(f"(?m)^{constant} = .*", line, files["settings.py"])
    data = game_data(settings.played_game, computer)
    files |= {f"games/{name}.json": _as_json(data), ".gitignore": _IGNORED}
    with writing_to(folder):
        for file, text in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / file, text.encode())
    return folder


def _check_empty(folder: Path) -> None:
    with writing_to(folder):
        names = {entry.name for entry in folder.iterdir()} if folder.exists() else set()
    if others := names - CLUTTER:
        raise InputError(
            f"{folder} holds other files, such as {min(others)}, and is left as it is. "
            "Choose a new or empty folder."
        )


def _as_json(value: Any, depth: int = 0) -> str:
    """Return JSON with a line for each node, where `indent` would give one to each number."""
    if depth == 2 or not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    margin = "\n" + "  " * depth
    lines = (f'{margin}  "{key}": {_as_json(item, depth + 1)}' for key, item in value.items())
    return "{" + ",".join(lines) + margin + "}"
