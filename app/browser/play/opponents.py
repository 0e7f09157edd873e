"""Whom a person can play."""

import dataclasses
from typing import Any

from ....agents.errors import InputError, quietly
from ....agents.player import Player
from ....agents.rules import NASH, RULES, SOLVER, TABLE
from ....model.games import game_named
from ....model.games.game import Game
from ....model.inputs.players import PlayerReader, parse_player
from ..live import Live

LEADER, PERSONALITY = "leader", "personality"
OPPONENTS = {
    "solver": "solver, which is hard to beat",
    "learner": "learner, which adapts to you",
    "bayesian": "bayesian, which works out your type",
    LEADER: "The population's leader",
    PERSONALITY: "A personality",
}
_THEORIES: dict[str, tuple[str, dict[str, Any]]] = {
    "qre": ("qre, which makes cheap mistakes", {"rule": "qre"}),
    "level-1": ("level 1, which thinks you play at random", {"rule": "level-k", "depth": 1}),
    "level-2": ("level 2, which thinks you are level 1", {"rule": "level-k", "depth": 2}),
}


def opponents_in(game: Game) -> dict[str, str]:
    """Return the label of each opponent on offer. The theories need a small game."""
    if not game.is_small:
        return OPPONENTS
    theories = {kind: label for kind, (label, _) in _THEORIES.items()}
    return OPPONENTS | {"solver": "solver, which plays the equilibrium"} | theories


def checked_choice(given: dict[str, Any]) -> dict[str, Any]:
    """Return what the boxes say, without any key or opponent that their game lacks."""
    game = game_named(given["game"])
    keys = {key: str(given["keys"][key]) for key, _ in game.keys if key in given["keys"]}
    opponent = given["opponent"] if given["opponent"] in opponents_in(game) else "solver"
    return {"game": game.name, "keys": keys, "opponent": opponent, "traits": str(given["traits"])}


def opponent_for(game: Game, kind: str, traits: str, live: Live) -> Player:
    """Return one of `opponents_in(game)`. This may take solving."""
    given = live.experiment
    reader = PlayerReader(game, given.files, given.reader.rule, given.candidates)
    with quietly():
        if kind == LEADER:
            return _leader(live, reader)
        if kind in _THEORIES:
            return reader.read({"name": kind, **_THEORIES[kind][1]})
        entry = parse_player(traits if kind == PERSONALITY else kind)
        if "table" in entry or entry.get("rule", "truncnorm").lower() not in RULES:
            raise InputError(f"The page cannot name a file. The rules are: {', '.join(RULES)}.")
        return reader.read(entry)


def _leader(live: Live, reader: PlayerReader) -> Player:
    """Return whoever heads the leaderboard, as a player of the reader's game."""
    if not live.lock.acquire(blocking=False):
        raise InputError("The population is being drawn. Try again.")
    try:
        if (ranking := live.ranking()) is None:
            raise InputError("There is no leader yet. Watch the population play a round first.")
        line = int(ranking["id"].iloc[0])
        player = live.founders[line] if (at := live.index_of(line)) is None else live.players[at]
        player = dataclasses.replace(player, name=live.founders[line].name)
    finally:
        live.lock.release()
    if player.rule in (NASH, SOLVER):
        return dataclasses.replace(reader.read("solver"), name=player.name)
    if player.rule is not TABLE:
        return dataclasses.replace(player, policy=reader.policy_for(player.rule))
    if reader.game.label != (own := live.experiment.played_game.label):
        raise InputError(f"The leader, {player.name}, can only play {own}.")
    return player
