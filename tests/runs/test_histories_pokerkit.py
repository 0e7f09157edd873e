"""The corners of PHH: hands that PokerKit plays and writes must come back with its payoffs."""

import random
import warnings
from itertools import chain

import numpy as np
import pokerkit
import pytest

from blufflab.runs import read_hands

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
BY_HAND = ("DEALING", "BURN", "SHOWING")
AUTOMATIC = tuple(a for a in pokerkit.Automation if not any(word in a.name for word in BY_HAND))


def play(rng, limit):
    """Return a history, its payoffs, and the seat and price of each real choice."""
    antes = rng.choice([(0, 0), (0, 0), (1, 1), (0, 5), (3, 0)])
    blinds = rng.choice([(2, 4), (3, 4)])
    if limit:
        game = pokerkit.FixedLimitTexasHoldem(
            AUTOMATIC, False, antes, blinds, 4, 8, mode="Cash-game"
        )
    else:
        game = pokerkit.NoLimitTexasHoldem(AUTOMATIC, False, antes, blinds, 4, mode="Cash-game")
    state = game([rng.randint(6, rng.choice([12, 60, 400])) for _ in range(2)], 2)
    deck, choices = rng.sample(DECK, 9), []
    for card in range(4):
        state.deal_hole(deck[card])
    while state.status:
        if state.can_burn_card("??"):
            state.burn_card("??")
            state.deal_board("".join(deck.pop() for _ in range(state.board_dealing_count)))
        elif state.actor_index is None:
            may_muck = len(state.board_cards) == 5 and all(state.statuses)  # or PokerKit fails
            state.show_or_muck_hole_cards(not may_muck or rng.random() < 0.75)
        else:
            price, draw = state.checking_or_calling_amount, rng.random()
            if price or all(state.stacks):
                choices.append((1 - state.actor_index, price / 4))
            if draw < 0.1 and price:
                state.fold()
            elif draw < 0.5 and state.can_complete_bet_or_raise_to():
                least = state.min_completion_betting_or_raising_to_amount
                most = state.max_completion_betting_or_raising_to_amount
                state.complete_bet_or_raise_to(rng.choice([least, least, rng.randint(least, most)]))
            else:
                state.check_or_call()
    history = pokerkit.HandHistory.from_game_state(game, state, players=["Big", "Button"])
    history.finishing_stacks = list(state.stacks)
    pushes = [o.amounts for o in state.operations if isinstance(o, pokerkit.ChipsPushing)]
    history.winnings = [sum(amounts) for amounts in zip(*pushes, strict=True)]
    return history, state.payoffs[1] / 4, choices


@pytest.mark.parametrize("limit", [False, True])
@pytest.mark.parametrize("told_by", ["cards", "finishing_stacks", "winnings", "all"])
def test_pokerkits_hands_have_its_choices_and_payoffs(tmp_path, limit, told_by):
    rng = random.Random(f"{limit} {told_by}")
    with warnings.catch_warnings(action="ignore"):
        histories, payoffs, choices = zip(*(play(rng, limit) for _ in range(120)), strict=True)
    for history in histories:
        for field in {"finishing_stacks", "winnings"} - {told_by} if told_by != "all" else ():
            setattr(history, field, None)
        if told_by in ("finishing_stacks", "winnings"):
            history.actions = [a for a in history.actions if " dh " not in a and " sm" not in a]
    (tmp_path / "a.phhs").write_text(pokerkit.HandHistory.dumps_all(histories))
    table = read_hands(tmp_path)
    assert table.attrs["skipped"] == {}
    assert list(zip(table["seat"], table["to_call"], strict=True)) == [*chain(*choices)]
    buttons = [payoff for payoff, made in zip(payoffs, choices, strict=True) for _ in made]
    # An odd chip cannot be split.
    np.testing.assert_allclose(table["profit"] * (1 - 2 * table["seat"]), buttons, atol=0.5 / 4)
