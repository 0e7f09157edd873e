"""Ranges, equities and local best response, against plain enumeration and the real cards."""

import numpy as np
import pytest

from blufflab.agents import CALL, InputError, offer
from blufflab.agents.jit import new_record
from blufflab.agents.view import VIEW
from blufflab.model.cards.deck import card_set, parse_cards
from blufflab.model.cards.equity import fill_equities
from blufflab.model.cards.evaluator import evaluate
from blufflab.model.cards.starting import HOLDINGS, card_tables
from blufflab.model.engine.deals import DEAL, appraise, forget
from blufflab.model.engine.hand import DECISION, HAND_IN_PLAY, NOBODY, log_to, play_hand
from blufflab.model.engine.lineup import Lineup
from blufflab.model.games.betting import SHOWDOWN, start
from blufflab.model.queries.explain import distribution
from blufflab.model.queries.match import Match
from blufflab.model.solvers.bound import NEVER, RIVER, TURN, bounds, exploited, played
from blufflab.model.solvers.exploiter import exploiter_of
from blufflab.model.solvers.local_response import take_over
from blufflab.model.solvers.ranges import RANGE, move_to, observe, open_range

BLUFFER = "confidence=0.2,risk_appetite=0.2,bluff=0.3"


def lineup_of(early, player, **keys):
    contest = Match(early, player, **keys)
    return Lineup(contest.settings.played_game, contest.players)


def plain_equity(hole, other, board):
    """Try every river, if there is one to come."""
    rest = [[card] for card in range(52) if card not in (*hole, *other, *board)]
    boards = [card_set([*board, *more]) for more in (rest if len(board) == 4 else [[]])]
    mine, theirs = card_set(hole), card_set(other)
    return np.mean([np.sign(evaluate(mine | b) - evaluate(theirs | b)) + 1 for b in boards]) / 2


class LateHands:
    """Random hands in which a lineup's first player acts on a street, in either seat."""

    def __init__(self, lineup, street):
        self.lineup, self.street, self.game = lineup, street, lineup.game.record
        self.hand, self.held = new_record(HAND_IN_PLAY), new_record(RANGE)
        self.log, self.rng = np.zeros(256, DECISION), np.random.default_rng(1)
        self.deal, self.state = self.hand["deal"], self.hand["state"]

    def play(self):
        """Play until there is such a hand, and return the player's decisions before the street."""
        while True:
            self.seat = int(self.rng.integers(2))
            self.seated = self.lineup.records[self.seat], self.lineup.records[1 - self.seat]
            self.deal["key"] = self.rng.integers(2**63)
            self.use(self.rng.permutation(52)[:9])
            start(self.game, self.state), log_to(self.hand, self.log)
            play_hand(self.game, card_tables(), self.hand, self.seated, NOBODY, new_record(VIEW))
            seen = self.log["seen"][: self.hand["logged"]]
            own = seen["seat"] == self.seat
            if (places := np.flatnonzero(own & (seen["street"] == self.street))).size:
                self.place = int(places[0])
                return self.log[: self.place][~own[: self.place]]

    def use(self, cards):
        self.deal["cards"][:9] = cards
        forget(self.deal)
        self.holes, self.board = cards[:4].reshape(2, 2).tolist(), cards[4:].tolist()

    def take_over(self):
        """Return the score by street."""
        won, hand = np.zeros(4), self.hand
        take_over(self.game, card_tables(), hand, self.seated, self.place, self.held, 1.0, won)
        return won

    def real_winnings(self):
        stake = self.state["put"].min()
        if self.state["status"] != SHOWDOWN:
            return -stake if self.state["seat"] == self.seat else stake
        mine, theirs = self.holes[self.seat], self.holes[1 - self.seat]
        return stake * (2 * plain_equity(mine, theirs, self.board) - 1)


@pytest.mark.parametrize(
    "cards",
    [
        "AsKd 2c7d9hJs",
        "Th9h 8h7h2c2d",
        "Ac3d 5c6c7cKd",
        "2s2d AsKsQsJs",
        "9c9d 9h9s4c4d",
        "Ah4d 2h3h5hKhKd",
    ],
)
def test_equities_equal_a_plain_enumeration(cards):
    hole, board = map(parse_cards, cards.split())
    others = [other for other in HOLDINGS if not set(other) & {*hole, *board}]
    found, sets = np.zeros(len(others)), np.array([card_set(other) for other in others])
    fill_equities(card_tables(), card_set(hole), card_set(board), sets, found)
    assert found[::5] == pytest.approx([plain_equity(hole, other, board) for other in others[::5]])


def plain_weight(late, other, decisions):
    """Return the chance of some decisions with one holding, by asking the rule about each."""
    deal, weight = new_record(DEAL), 1.0
    deal["cards"][:9] = *other, *late.holes[late.seat], *late.board
    for decision in decisions:
        seen, street = decision["seen"].copy(), decision["seen"]["street"]
        appraise(late.game, card_tables(), deal, street, 0)
        seen["strength"] = deal["strength"][street, 0]
        seen["potential"] = deal["potential"][street, 0]
        weight *= distribution(late.lineup, 1, seen).get(decision["action"], 0.0)
    return weight


@pytest.mark.parametrize(("player", "street"), [(BLUFFER, TURN), ("solver", RIVER)])
def test_a_range_is_bayes_rule_holding_by_holding(player, street):
    late = LateHands(lineup_of("caller", player), street)
    held, tables = late.held, card_tables()
    for _ in range(2):
        decisions = late.play()
        open_range(held, late.deal, late.seat, street)
        for decision in decisions:
            observe(late.game, tables, late.lineup.records[1], held, decision)
        move_to(late.game, tables, held, street)

        hole, board = late.holes[late.seat], late.board[: street + 2]
        others = [other for other in HOLDINGS if not set(other) & {*hole, *board}]
        weights = np.array([plain_weight(late, other, decisions) for other in others])
        weights /= weights.sum()
        holdings, kinds = held["holdings"], held["kinds"]
        listed, sorts = slice(holdings["number"]), slice(kinds["number"])
        shares = holdings["weight"][listed] / holdings["weight"][listed].sum()
        found = dict(zip(holdings["hole"][listed], shares, strict=True))
        assert [found.get(card_set(other), 0) for other in others] == pytest.approx(weights)
        equity = weights @ [plain_equity(hole, other, board) for other in others]
        assert kinds["weight"][sorts] @ kinds["equity"][sorts] == pytest.approx(equity)
        assert weights.max() > 1.1 * weights.min()


@pytest.mark.parametrize("street", [TURN, RIVER])
def test_it_reads_neither_the_players_cards_nor_the_river_to_come(street):
    late, choices = LateHands(lineup_of("caller", BLUFFER), street), set()
    for _ in range(40):
        late.play()
        cards, log, chosen = late.deal["cards"][:9].copy(), late.log.copy(), set()
        hidden = [2 - 2 * late.seat, 3 - 2 * late.seat, *range(street + 6, 9)]
        unseen = np.setdiff1d(np.arange(52), np.delete(cards, hidden))
        for _ in range(4):
            cards[hidden], late.log[:] = late.rng.permutation(unseen)[: len(hidden)], log
            late.use(cards), log_to(late.hand, late.log)
            late.take_over()
            betting = late.state["betting"]
            chosen.add(betting["action"][late.place] if betting["count"] > late.place else "fold")
        assert len(chosen) == 1
        choices |= chosen
    assert len(choices) > 5


@pytest.mark.parametrize("hands", [1000, pytest.param(20_000, marks=pytest.mark.study)])
@pytest.mark.parametrize(
    ("game", "player", "street"), [("holdem", "ideal", RIVER), ("holdem-limit", "solver", TURN)]
)
def test_its_score_is_what_the_real_cards_win_with_less_variance(game, player, street, hands):
    late = LateHands(lineup_of("caller", player, game=game), street)
    scored, real = np.zeros((2, hands, 4))
    for hand in range(hands):
        late.play()
        scored[hand] = late.take_over()
        real[hand, late.state["street"]] = late.real_winnings()
    for errors in (*(scored - real).T[street:], (scored - real).sum(axis=1)):
        assert abs(errors.mean()) < 3.5 * errors.std() / hands**0.5
    assert scored.sum(axis=1).var() < 0.8 * real.sum(axis=1).var()


def test_against_a_caller_it_bets_the_river_with_the_better_half_of_its_hands():
    # Both check until then, with a big blind at stake. A bet adds two, and is always called.
    deal, rng, edges = new_record(DEAL), np.random.default_rng(1), np.zeros(10_000)
    lineup = lineup_of("caller", "caller", game="holdem-limit")
    for index in range(len(edges)):
        deal["cards"][:9], deal["known"] = rng.permutation(52)[:9], 0
        appraise(lineup.game.record, card_tables(), deal, RIVER, 0)
        edges[index] = 2 * deal["strength"][RIVER, 0] - 1
    gains = 2 * np.maximum(edges, 0)
    value, error, _, _ = played(lineup, RIVER, 1, 30_000).total.values()
    assert abs(value - gains.mean()) < 3 * np.hypot(error, gains.std() / len(gains) ** 0.5) < 0.25


def test_a_bound_is_measured_on_other_deals_than_its_pilot():
    lineup = lineup_of("raiser", "ideal")
    pilot, fresh = (played(lineup, NEVER, 1, 500, pilot) for pilot in (True, False))
    assert pilot.deals == fresh.deals and (pilot.won != fresh.won).any()


def test_the_pilot_chooses_local_best_response_only_where_that_wins_more():
    solver, raiser = (lineup := lineup_of("solver", "raiser", game="holdem-limit")).players
    assert exploited(lineup.game, raiser, 1, 5000).takeover == NEVER
    found = exploited(lineup.game, solver, 1, 100_000)
    assert found.takeover != NEVER and found.total["exploitability_bound_low"] > 0.05


def test_workers_do_not_change_a_bound(few_deals):
    few_deals(2000)
    lineup = lineup_of("solver", "rule=equilibrium,bluff=0.1", game="holdem-limit")
    one, two = (bounds(lineup.game, lineup.players, 3, workers) for workers in (1, 2))
    np.testing.assert_equal(one, two)


def test_a_rule_that_fails_only_against_a_late_raise_gets_a_message():
    def timid(view, traits, actions):
        offer(actions, CALL, 0.5 if view.street == 3 and view.to_call else 1.0)

    lineup = lineup_of("caller", {"rule": timid})
    played(lineup, NEVER, 1, 500)
    with pytest.raises(InputError, match=r"'timid' failed.*sum to 0.5.*street 3"):
        played(lineup, RIVER, 1, 500)


@pytest.mark.study
def test_a_rule_in_plain_python_meets_only_the_banded_exploiter():
    calls = []

    def counted(view, traits, actions):
        calls.append(view.street)
        offer(actions, CALL, 1.0)

    lineup = lineup_of("caller", {"rule": counted}, stack=2)
    exploiter_of(lineup.game, lineup.players[1])
    to_fit = len(calls)
    exploited(lineup.game, lineup.players[1], 1, 100)
    assert len(calls) - 2 * to_fit <= 200 * 5  # It acts at most five times in each hand.


@pytest.mark.study
def test_the_interval_covers_though_small_pots_are_only_sampled():
    game, ideal = (lineup := lineup_of("ideal", "ideal")).game, lineup.players[1]
    lineup = Lineup(game, [exploiter_of(game, ideal), ideal])
    found = [list(played(lineup, RIVER, seed, 4000).total.values()) for seed in range(100)]
    values, _, low, high = np.transpose(found)
    assert ((low < values.mean()) & (values.mean() < high)).sum() >= 89  # 95 ± 2.2
