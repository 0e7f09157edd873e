"""A small game as plain data, from which an oTree project plays it without knowing poker.

Betting does not depend on the cards, so the data has a node for each line of betting, and apart
from those, the winner of each deal. The project's README describes the fields.
"""

import collections
import re
from collections.abc import Iterator
from typing import Any

from ...agents.jit import Record, new_record
from ...agents.player import Player
from ...agents.view import kind_of
from ...model.engine.lineup import Lineup
from ...model.games.betting import PLAYING, SHOWDOWN, SPLIT, STATE, apply, payoff, start
from ...model.games.game import Game
from ...model.solvers.tree import Information, tree_of
from ...model.solvers.values import policies_of

_WINNERS = {0: "first", 1: "second", SPLIT: "neither"}
_DIGITS = 6  # of the computer's chances

#: For each line of betting, such as "check bet", its states and the computer's chances in each.
_Lines = dict[str, list[tuple[Information, list[float]]]]


def game_data(game: Game, computer: Player) -> dict[str, Any]:
    """Return the rules of a small game, and how the computer plays it."""
    lines: _Lines = collections.defaultdict(list)
    policy = policies_of(Lineup(game, [computer]))[0].round(_DIGITS).tolist()
    for known, chances in zip(tree_of(game).states, policy, strict=True):
        words = re.findall("fold|check|call|bet|raise", known.label)
        lines[" ".join(words)].append((known, chances))
    state = new_record(STATE)
    start(game.record, state)
    rounds = zip(game.board_cards, game.fixed_raise, game.max_raises, strict=False)
    return {
        "game": game.label,
        "computer": computer.name,
        "ante": game.big_blind,
        "ranks": game.rank_names,
        "suits": game.suits,
        "board_cards": game.board_cards[-1],
        "second_looks": not game.second_unseen,
        "rounds": [{"bet": bet, "raises": raises} for _, bet, raises in rounds],
        "nodes": dict(_nodes(game, lines, state, "")),
        "winners": dict(_winners(game)),
    }


def _nodes(
    game: Game, lines: _Lines, state: Record, betting: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the node that some betting leads to, and every node after it."""
    node = {"put": state["put"].tolist(), "board": game.board_cards[state["street"]]}
    if state["status"] != PLAYING:
        wins = {winner: payoff(state, seat) for seat, winner in _WINNERS.items()}
        yield betting, node | {"showdown": bool(state["status"] == SHOWDOWN), "first_wins": wins}
        return
    seat, here = int(state["seat"]), lines[betting]
    actions = max((known.actions for known, _ in here), key=len)  # A card can only forbid some.
    after = {word: state.copy() for word in actions}
    for word, action in actions.items():
        apply(game.record, after[word], action)
    node |= {
        "seat": seat,
        "state": _template(here[0][0]),
        "moves": {word: int(after[word]["put"][seat] - state["put"][seat]) for word in actions},
        "only": {_cards(known): [*known.actions] for known, _ in here if known.actions != actions},
        "chances": {_cards(known): [p[kind_of(a)] for a in actions.values()] for known, p in here},
    }
    yield betting, node
    for word in actions:
        yield from _nodes(game, lines, after[word], f"{betting} {word}".strip())


def _cards(known: Information) -> str:
    return f"{known.card} {known.board}".strip()


def _template(known: Information) -> str:
    """Return a state's label with places for its cards, as in "{0}: bet call / {1}: check"."""
    return "{0}" + known.label.removeprefix(known.card).replace(f"/ {known.board}", "/ {1}")


def _winners(game: Game) -> Iterator[tuple[str, str]]:
    """Yield the ranks of each deal, such as "K J Q" with the board last, and who has the better."""
    deals, dealt = tree_of(game).deals, 2 + game.board_cards[-1]
    for deal, best in zip(deals.records, deals.best.tolist(), strict=True):
        ranks = (game.rank_names[card // game.suits] for card in deal["cards"][:dealt])
        yield " ".join(ranks), _WINNERS[best]
