"""Whom a person can play, and the rules of each game in two lines."""

import dataclasses

from ....agents.errors import InputError, quietly
from ....agents.player import Player
from ....agents.rules import NASH, RULES, SOLVER, TABLE
from ....model.games.game import Game
from ....model.inputs.players import PlayerReader, parse_player
from ..live import Live
from ..poker_table import faces, money

LEADER, PERSONALITY = "leader", "personality"
OPPONENTS = {
    "solver": "solver, which is hard to beat",
    "learner": "learner, which adapts to you",
    "bayesian": "bayesian, which works out your type",
    LEADER: "The population's leader",
    PERSONALITY: "A personality",
}

_HOLDEM = (
    "You each get two cards, and share five that come in three steps. "
    "The best five of your seven win the pot, unless someone folds."
)
_RULES_OF = {
    "holdem": (_HOLDEM, "The blinds are 0.5 and 1. Bet up to your stack, which is 100 each hand."),
    "holdem-limit": (
        _HOLDEM,
        "The blinds are 0.5 and 1. Bets are 1, and 2 from the turn, and at most four a round.",
    ),
    "holdem-capped": (
        _HOLDEM,
        "The button always acts first. Put in up to 200 before the flop, and 2,500 a round after.",
    ),
}


def rules_of(game: Game) -> tuple[str, str]:
    """Return a game's rules in two lines. Amounts are in antes or big blinds, as at the table."""
    if not game.is_small:
        return _RULES_OF[game.name]
    bets = [money(game, chips) for chips in game.fixed_raise]
    if game.second_unseen:
        choice = f"bets {bets[0]} or gives up"
        if game.high_must_bet:
            choice = f"must bet {bets[0]} with high, and with low bets or gives up"
        return (
            "Each puts 1 in the pot. The first player draws a high or a low card, at even odds.",
            f"The first {choice}. The second folds or calls, and then high wins and low loses.",
        )
    deck = ", ".join(faces(game, [rank * game.suits for rank in range(game.ranks)]))
    cards = f"From low to high the cards are {deck}, with {game.suits} of each. "
    cards += "Each player puts 1 in the pot and gets one card."
    most = f", up to {game.max_raises[0]} times a round" if game.max_raises[0] > 1 else ""
    if game.streets == 1:
        return cards, f"A bet is {bets[0]}{most}. Unless someone folds, the higher card wins."
    return (
        f"{cards} One more is shared after the first round.",
        f"A bet is {bets[0]} before that and {bets[1]} after{most}. Unless someone folds, a pair "
        "with the shared card wins, or else the higher card.",
    )


def opponent_for(game: Game, kind: str, traits: str, live: Live) -> Player:
    """Return one of `OPPONENTS`. This may take solving."""
    given = live.experiment
    reader = PlayerReader(game, given.files, given.reader.rule, given.candidates)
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
    if reader.game.label != (own := live.experiment.played_game.label):
        raise InputError(f"The leader, {player.name}, can only play {own}.")
    return player
