import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blufflab.agents.jit import new_record
from blufflab.agents.view import CALL, FOLD, VIEW
from blufflab.model.games import GAMES
from blufflab.model.games import betting as steps
from blufflab.model.games.betting import PLAYING, SHOWDOWN, SPLIT, STATE

HOLDEM = ["holdem", "holdem-limit", "holdem-capped"]
BUTTON, BIG_BLIND = 0, 1


class Hand:
    def __init__(self, game, *actions, **changes):
        self.record = dataclasses.replace(GAMES[game], **changes).record
        self.state = new_record(STATE)
        steps.start(self.record, self.state)
        self.play(*actions)

    @property
    def seen(self):
        seen = new_record(VIEW)
        steps.view(self.record, self.state, seen)
        return seen

    @property
    def raises(self):
        return self.seen.min_raise, self.seen.max_raise

    def play(self, *actions):
        for action in actions:
            assert self.state.status == PLAYING
            assert steps.legal(self.record, self.seen, action) == action
            steps.apply(self.record, self.state, action)
        return self


@pytest.mark.parametrize("game", HOLDEM)
def test_the_button_folding_at_once_loses_half_a_big_blind(game):
    assert steps.payoff(Hand(game, FOLD).state, BUTTON) / GAMES[game].big_blind == -0.5


@pytest.mark.parametrize("game", HOLDEM)
def test_after_a_limp_the_big_blind_may_check_or_raise_to_four(game):
    hand = Hand(game, CALL)
    assert (hand.seen.seat, hand.seen.street, hand.seen.to_call) == (BIG_BLIND, 0, 0)
    assert hand.play(hand.seen.min_raise).state["put"][BIG_BLIND] == 4


@pytest.mark.parametrize(("game", "opener"), list(zip(HOLDEM, [1, 1, 0], strict=True)))
def test_who_opens_after_the_flop(game, opener):
    hand = Hand(game)
    for street in (1, 2, 3):
        assert (hand.play(CALL, CALL).seen.street, hand.seen.seat) == (street, opener)
    assert hand.play(CALL, CALL).state.status == SHOWDOWN


def test_a_short_all_in_is_legal_and_closes_the_raising():
    hand = Hand("holdem", 48, CALL, 100)  # 150 behind each, and a bet of 100
    assert (hand.seen.to_call, *hand.raises) == (100, 50, 50)
    assert (hand.play(50).seen.to_call, *hand.raises) == (50, 0, 0)
    assert hand.play(CALL).state.status == SHOWDOWN
    assert steps.payoff(hand.state, BUTTON) == 200


def test_the_minimum_raise_rises_only_in_no_limit_and_starts_afresh_each_street():
    assert Hand("holdem", 10).raises == (10, 188)
    assert Hand("holdem", 10, CALL).raises == (2, 188)
    assert Hand("holdem-capped", 10).raises == (2, 388)


def test_limit_has_four_bets_a_street_with_the_big_blind_as_the_first():
    assert Hand("holdem-limit", 2, 2, 2).raises == (0, 0)
    assert Hand("holdem-limit", CALL, CALL, 2, 2, 2).raises == (2, 2)
    assert Hand("holdem-limit", CALL, CALL, 2, 2, 2, 2).raises == (0, 0)
    assert Hand("holdem-limit", *[CALL] * 4).raises == (4, 4)


def test_reaching_the_cap_is_not_all_in():
    hand = Hand("holdem-capped", 398)
    assert hand.raises == (0, 0)
    assert hand.play(CALL).raises == (2, 5000)


def test_pressure_counts_raises_and_calls_of_raises():
    assert Hand("holdem", CALL).seen.pressure == 1
    hand = Hand("holdem", 4, 6)  # by 4 into 4, then by 6 into 12
    assert hand.state.pressure.tolist() == [1.5, 2]
    assert hand.play(CALL).state.pressure.tolist() == [1.5, 2.5]
    assert hand.play(CALL, CALL).state.pressure.tolist() == [1.5, 2.5]


def test_tendency_counts_a_completed_blind_as_a_call():
    state = Hand("holdem", CALL, CALL, 2, FOLD).state
    assert (state.lean.tolist(), state.actions.tolist()) == ([-1, 0], [2, 2])


def test_uncalled_chips_go_back_to_the_deeper_stack():
    hand = Hand("holdem", 198, stack=(200, 30))
    assert (hand.seen.to_call, *hand.raises) == (28, 0, 0)
    assert [steps.payoff(hand.play(CALL).state, 0), steps.payoff(hand.state, 1)] == [30, -30]


@given(
    st.sampled_from(list(GAMES)),
    st.tuples(st.integers(1, 300), st.integers(1, 300)),
    st.lists(st.integers(-1, 3) | st.integers(0, 6000), max_size=30),
)
def test_any_offer_becomes_a_legal_action_and_chips_are_conserved(game, stacks, offers):
    hand = Hand(game, **({"stack": stacks} if game == "holdem" else {}))
    state, paid = hand.state, hand.state["put"].copy()
    for offered in [*offers, *[CALL] * 9]:
        if state.status != PLAYING:
            break
        seen = hand.seen
        action = steps.legal(hand.record, seen, offered)
        assert seen.pot == paid.sum()
        assert action <= CALL or 0 < seen.min_raise <= action <= seen.max_raise
        assert action != FOLD or seen.to_call > 0 or GAMES[game].bet_or_quit
        paid[seen.seat] += 0 if action == FOLD else seen.to_call + action
        hand.play(action)
        assert (paid == state["put"]).all()
        assert (paid <= state.stack).all()
    assert state.status != PLAYING
    payoffs = [steps.payoff(state, best) for best in (0, 1, SPLIT)]
    if state.status == SHOWDOWN:
        assert payoffs == [paid.min(), -paid.min(), 0]
    else:
        assert payoffs == [paid[1] if state.seat else -paid[0]] * 3
