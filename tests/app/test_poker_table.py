"""The poker table and the hand panel, without a browser."""

import numpy as np
import pytest

from blufflab.agents.view import CALL, FOLD
from blufflab.app.browser.hands import hand_of
from blufflab.app.browser.live import Live
from blufflab.app.browser.poker_table import holding, scenes
from blufflab.model.cards.deck import parse_cards
from blufflab.model.games import GAMES
from blufflab.model.play.transcript import Decision, Hand
from blufflab.model.solvers import strategies
from blufflab.runs import Experiment

HOLDEM = GAMES["holdem"]


def played(rounds=1, **keys):
    live = Live(Experiment(rounds=rounds, **keys))
    for _ in range(rounds):
        live.step()
    return live


def scripted(actions, payoff, holes=("AsKd", "AhQc"), board="Ad7c2h9s3d", stacks=(200, 200)):
    decisions = [Decision(None, 0, action) for action in actions]
    cards = tuple(map(parse_cards, holes)), parse_cards(board)
    hand = Hand(0, (0, 1), list(stacks), *cards, decisions, actions[-1] != FOLD, payoff)
    return scenes(HOLDEM, hand, ["Ann", "Bo"], 0)


def column(scene, key):
    return [seat[key] for seat in scene["seats"]]


def test_a_hand_reads_as_players_tell_it_and_in_big_blinds():
    shown = scripted([CALL, 4, CALL, CALL, 5, CALL, 69, 120, CALL], 200, stacks=(200, 260))
    assert column(shown[0], "said") == ["posts 0.5", "posts 1"]
    assert (column(shown[0], "stack"), shown[0]["pot"]) == ([99.5, 129], 1.5)
    assert [tuple(scene["action"].values()) for scene in shown[1:-1]] == [
        (0, "Pre-flop", "calls 0.5"),
        (1, "Pre-flop", "raises to 3"),
        (0, "Pre-flop", "calls 2"),
        (1, "Flop", "checks"),
        (0, "Flop", "bets 2.5"),
        (1, "Flop", "calls 2.5"),
        (1, "Turn", "bets 34.5"),
        (0, "Turn", "raises to 94.5, all-in"),
        (1, "Turn", "calls 60"),
    ]
    assert [len(scene["board"]) for scene in shown] == [0, 0, 0, 0, 3, 3, 3, 4, 4, 4, 5]
    assert (column(shown[-2], "all_in"), column(shown[-2], "bet")) == ([True, False], [94.5] * 2)
    assert all(sum(column(scene, "stack")) + scene["pot"] == 230 for scene in shown[:-1])
    end = shown[-1]
    assert (end["pot"], column(end, "stack"), column(end, "won")) == (200, [200, 30], [100, -100])
    assert end["result"] == "Ann wins the pot with a pair of aces, on the kicker."


def test_an_uncalled_bet_goes_back_and_a_tie_is_split():
    end = scripted([10, FOLD], 2, board="")[-1]
    assert (end["pot"], column(end, "stack"), end["result"]) == (2, [101, 99], "Ann wins the pot.")
    end = scripted([198, CALL], 0, holes=("AsKd", "AhKc"))[-1]
    assert end["result"] == "The pot is split: both have a pair of aces."


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("AsJd 9c7h5s3d2c", "ace high"),
        ("6s6d Ac7h5s3d2c", "a pair of sixes"),
        ("KsKd 5c5h2s2dAc", "two pair, kings and fives"),
        ("2s2d 2cAhKs9d7c", "three twos"),
        ("As2d 3c4h5s9dKc", "a straight, five high"),
        ("AsKd QcJhTs9d8c", "a straight, ace high"),
        ("Qs2s 7s9s4sAdAc", "a flush, queen high"),
        ("3s3d 3cAhAsKdKc", "a full house, threes full of aces"),
        ("TsTd TcThAs2d3c", "four tens"),
        ("5h6h 7h8h9hTdAh", "a straight flush, nine high"),
    ],
)
def test_holdings_have_their_names(cards, name):
    assert holding(HOLDEM, *map(parse_cards, cards.split())) == name


def test_holdings_in_the_small_games():
    assert [holding(GAMES["kuhn"], [card], []) for card in (0, 2)] == ["a jack", "a king"]
    leduc = [holding(GAMES["leduc"], [2], [card]) for card in (3, 4)]
    assert leduc == ["a pair of queens", "a queen"]


@pytest.mark.parametrize(
    "keys",
    [{}, {"game": "leduc"}, {"pairing": "network", "evolution": {"update": "imitation"}}],
    ids=str,
)
def test_the_hands_shown_add_up_to_what_the_player_won_in_the_last_round(keys):
    drawn = {"size": 9, "confidence": {"mean": 0, "sd": 0.2}, "bluff": 0.1}
    live, won = played(3, population=drawn, hands=20, **keys), []
    for other in hand_of(live, 4, None, 1)["opponents"]:
        for number in range(1, 21) if other["name"] not in ("ideal", "nash") else ():
            end = hand_of(live, 4, other["place"], number)["scenes"][-1]
            won.append(end["seats"][end["own"]]["won"])
    assert np.mean(won) == pytest.approx(live.model.in_order()[4].profit)


def test_a_bluff_has_the_chances_of_the_card_that_it_pretends_to():
    def openings(bluff):
        live = played(game="kuhn", hands=80, players=[{"name": "a", "bluff": bluff}, "caller"])
        hands = (hand_of(live, 0, 1, number) for number in range(1, 81, 2))
        firsts = ((hand["scenes"][0]["seats"][0]["cards"], hand["decisions"][0]) for hand in hands)
        return {(*card, told["believed"], told["bluff"]): told["chances"] for card, told in firsts}

    honest = openings(0)
    assert honest["K", "1.00", False] != honest["J", "0.00", False]
    assert openings(0.5) == honest | {("J", "1.00", True): honest["K", "1.00", False]}


def test_the_second_player_in_vajda_has_no_card_and_no_strength():
    live, results = played(game="vajda", hands=40, players=["random", "caller"]), set()
    for number in range(1, 41, 2):
        hand = hand_of(live, 0, 1, number)
        assert all(scene["seats"][1]["cards"] == [] for scene in hand["scenes"])
        assert all(told["strength"] == told["believed"] == "" for told in hand["decisions"][1:])
        results.add((hand["scenes"][1]["action"]["said"], hand["scenes"][-1]["result"]))
    assert results == {
        ("bets 1", "random wins the pot with the high card."),
        ("bets 1", "caller wins the pot against the low card."),
        ("gives up", "caller wins the pot."),
    }


def test_a_hand_beyond_the_last_is_the_last_and_says_so():
    live = played(game="kuhn", hands=100, players=["random", "caller"])
    hand = hand_of(live, 0, 1, 500)
    assert (hand["number"], hand["hands"]) == (100, 100) and hand == hand_of(live, 0, 1, 100)


@pytest.mark.parametrize("game", ["holdem", "leduc"])
def test_solver_would_do_what_solver_does(game):
    live, others = played(game=game, hands=20, players=["solver", "random"]), []
    for number in range(1, 21):
        hand = hand_of(live, 0, 1, number)
        for told, scene in zip(hand["decisions"], hand["scenes"][1:], strict=False):
            if scene["action"]["seat"] == scene["own"]:
                assert told["solver"] == told["chances"] != ""
            else:
                others.append(told["solver"] != told["chances"])
    assert any(others)


def test_a_hand_never_waits_for_solving(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(strategies, "solved", lambda game: pytest.fail("It began to solve."))
    hand = hand_of(played(stack=37, hands=2, players=["random", "caller"]), 0, 1, 1)
    assert hand["unsolved"] == "holdem-37" and hand["decisions"][0]["solver"] == ""
