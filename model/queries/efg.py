"""A small game as text in Gambit's format for extensive games."""

import bisect
from collections.abc import Iterator
from fractions import Fraction

from ..games.game import Game
from ..solvers.tree import Node, Tree, tree_of


def efg(game: Game) -> str:
    """Return the game with payoffs in antes. Chance moves once, and deals any board card too."""
    tree = tree_of(game)
    cards, total = 2 + game.board_cards[-1], int(tree.deals.ways.sum())
    deals = (
        f'"{" ".join(game.rank_names[card // game.suits] for card in deal["cards"][:cards])}" '
        f"{Fraction(int(ways), total)}"
        for deal, ways in zip(tree.deals.records, tree.deals.ways, strict=True)
    )
    lines = [f'EFG 2 R "{game.label}" {{ "first" "second" }}', '""', ""]
    lines.append(f'c "" 1 "deal" {{ {" ".join(deals)} }} 0')
    outcomes: dict[Fraction, int] = {}
    for deal in range(len(tree.deals.ways)):
        lines += _lines(tree, tree.root, deal, outcomes)
    return "\n".join([*lines, ""])


def _lines(tree: Tree, node: Node, deal: int, outcomes: dict[Fraction, int]) -> Iterator[str]:
    """Yield a node and all below it. `outcomes` numbers the payoffs as they are met."""
    if not node.children:
        won = Fraction(int(node.chips[deal]), tree.game.big_blind)
        yield f't "" {outcomes.setdefault(won, len(outcomes) + 1)} "{won}" {{ {won}, {-won} }}'
        return
    state = tree.states[place := int(tree.places(node.information[deal]))]
    number = 1 + place - bisect.bisect_left(tree.states, state.seat, key=lambda one: one.seat)
    words = " ".join(f'"{word}"' for word in state.actions)
    yield f'p "" {state.seat + 1} {number} "{state.label}" {{ {words} }} 0'
    for action in state.actions.values():
        yield from _lines(tree, node.children[action], deal, outcomes)
