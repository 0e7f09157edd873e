"""Whom a person can play, and the rules of each game in two lines."""

import dataclasses

from ....agents.errors import InputError, quietly
from ....agents.player import Player
from ....agents.rules import NASH, RULES, SOLVER, TABLE
from ....model.games.game import Game
from ....model.inputs.files import Files
from ....model.inputs.players import PlayerReader, parse_player
from ..live import Live

LEADER, PERSONALITY = "leader", "personality"
OPPONENTS = {
    "solver": "solver, which is hard to beat",
    "learner": "learner, which adapts to you",
    LEADER: "The population's leader",
    PERSONALITY: "A personality",
}

_HOLDEM = (
    "You each get two cards, and share five that come in three steps. "
    "The best five of your seven win the pot, unless someone folds."
)
_TOSS = (
    "Each antes 1. The first player draws a high or a low card, at even odds, and the second none."
)
RULES_OF = {
    "holdem": (_HOLDEM, "The blinds are 0.5 and 1. Bet up to your stack, which is 100 each hand."),
    "holdem-limit": (
        _HOLDEM,
        "The blinds are 0.5 and 1. Bets are 1, and 2 from the turn, and at most four a round.",
    ),
    "holdem-capped": (
        _HOLDEM,
        "The button always acts first. Put in up to 200 before the flop, and 2,500 a round after.",
    ),
    "vajda": (
        _TOSS,
        "With high the first must bet 1, with low may give up. If called, high wins and low loses.",
    ),
    "coin-toss": (_TOSS, "The first bets 1 or gives up. If called, high wins and low loses."),
    "kuhn": (
        "There are three cards: J, Q and K. Each antes 1 and gets one.",
        "Check or bet 1, and call or fold to a bet. Unless someone folds, the higher card wins.",
    ),
    "leduc": (
        "There are two each of J, Q and K. Each antes 1 and gets one, and one is shared later.",
        "Bets are 2 before that and 4 after, two a round. A pair wins, or else the higher card.",
    ),
}


def opponent_for(game: Game, kind: str, traits: str, live: Live) -> Player:
    """Return one of `OPPONENTS`. This may take solving."""
    reader = PlayerReader(game, Files(), live.experiment.reader.rule)
    with quietly():
        if kind == LEADER:
            return _leader(live, reader)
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
    if reader.game.name != live.experiment.game:
        raise InputError(f"The leader, {player.name}, can only play {live.experiment.game}.")
    return player
