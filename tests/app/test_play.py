"""What stands behind /play, without a browser."""

import itertools
import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pokerkit
import pytest
from scipy import stats

from blufflab.agents.errors import InputError
from blufflab.agents.view import VIEW
from blufflab.analysis import fit
from blufflab.app.browser.live import Live
from blufflab.app.browser.play import sitting as sitting_module
from blufflab.app.browser.play import visitors
from blufflab.app.browser.play.download import file_name, file_of
from blufflab.app.browser.play.luck import luck
from blufflab.app.browser.play.moves import table_of
from blufflab.app.browser.play.opponents import opponent_for, rules_of
from blufflab.app.browser.play.portrait import portrait_of
from blufflab.app.browser.play.sitting import own_decisions, winnings
from blufflab.app.browser.play.visitors import Visitor, visitor_with
from blufflab.model.engine.lineup import Lineup
from blufflab.model.games import GAMES
from blufflab.model.inputs.files import Files
from blufflab.model.inputs.players import PlayerReader
from blufflab.runs import Experiment, read_hands

HOLDEM, KUHN = GAMES["holdem"], GAMES["kuhn"]
TRAITS = {"confidence": 0.1, "risk_appetite": 0.3, "bluff": 0.2}
BIASED = {"rule": "equilibrium", **TRAITS, "noise": 0.5}


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(sitting_module, "new_seed", itertools.count(1).__next__)


def player(game, given):
    return PlayerReader(game, Files()).read(given)


def seated(game, opponent, name="Ann", visitor=None):
    visitor = visitor or Visitor()
    visitor.name = name
    visitor.move_to(visitor.sit(game, player(game, opponent)), visitor.choice)
    return visitor


def play(visitor, hands, like="random", seed=0):
    """Press the buttons as a player would choose among them. Return every table that was shown."""
    sitting, rng, tables = visitor.sitting, np.random.default_rng(seed), []
    lineup = Lineup(sitting.game, [player(sitting.game, like)])
    while True:
        tables.append(table := table_of(sitting, visitor.name))
        if len(sitting.hands) >= hands:
            return tables
        move, size = "deal", None
        if table["moves"]:
            chances = lineup.chances(np.array([sitting.view], VIEW))[0, 0]
            move = rng.choice(["fold", "call", "raise"], p=chances)
            assert move in table["moves"]
        if move == "raise":
            size = table["moves"]["raise"]["sizes"][rng.choice(4, p=[0.5, 0.25, 0.2, 0.05])][1]
        visitor.move(visitor.turn, move, size)


def downloaded(visitor):
    game = visitor.sitting.game
    (path := Path(file_name(visitor.name, game))).write_bytes(file_of(visitor.played(game)))
    return path


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_game_hides_the_cards_and_downloads_what_fit_reads(game, here, blufflab):
    visitor = seated(game, "learner", "=Zoë, <b>")
    tables = play(visitor, 40)
    seated(game, "random", visitor.name, visitor)
    tables += play(visitor, 170 if game.ranks == 2 else 70 if game.is_small else 40)
    assert len(rules_of(game)) == 2
    for table in tables:
        scene = json.loads(json.dumps(table, allow_nan=False))["scene"]
        if scene["street"] != "Showdown":
            assert not any(scene["seats"][1 - scene["own"]]["cards"])
        elif not game.second_unseen:
            assert all(scene["seats"][1 - scene["own"]]["cards"])

    path, portrait = downloaded(visitor), portrait_of(visitor.played(game), [])
    (row,) = blufflab.table(portrait["command"].removeprefix("blufflab ")).to_dict("records")
    assert (row["name"], row["decisions"]) == (visitor.name, portrait["decisions"])
    assert row["cards_known"] == 1 and row["rule"] == portrait["rule"] == "equilibrium"
    # With two cards, the pot is the same size at every decision that depends on the card.
    traits = [trait for trait in TRAITS if game.ranks > 2 or trait != "risk_appetite"]
    for trait, shown in zip(traits, portrait["traits"], strict=True):
        ends = [row[trait], row[f"{trait}_low"], row[f"{trait}_high"]]
        assert [shown["value"], shown["low"], shown["high"]] == ends
    if not game.is_small:
        rows, hands = read_hands(path).query("cards != 'unknown'"), visitor.played(game).hands
        seen = [(winnings(game, hand), d.seen) for hand in hands for d in own_decisions(hand)]
        assert rows["profit"].tolist() == [won for won, _ in seen]
        assert rows["strength"].tolist() == [view["strength"] for _, view in seen]
        for amount in ("pot", "to_call", "min_raise", "max_raise"):
            assert (2 * rows[amount]).tolist() == [view[amount] for _, view in seen]


def test_pokerkit_pays_the_same_chips_even_after_all_ins_and_a_long_war(here):
    visitor = seated(HOLDEM, "random")
    tables = play(visitor, 40) + play(seated(HOLDEM, "raiser", visitor=visitor), 8, "raiser")
    ends = [table["scene"] for table in tables if not table["moves"]]
    visitor.move(visitor.turn, "deal")
    while moves := (table := table_of(visitor.sitting, "Ann"))["moves"]:
        least = moves.get("raise", {}).get("least")
        visitor.move(visitor.turn, "raise" if least else "call", least)
    ends.append(table["scene"])
    assert len(table["actions"]) == 100 and [end["pot"] for end in ends[40:]] == [200] * 9
    with downloaded(visitor).open("rb") as file, warnings.catch_warnings(action="ignore"):
        for history, end in zip(pokerkit.HandHistory.load_all(file), ends, strict=True):
            assert list(history)[-1].stacks == [2 * seat["stack"] for seat in end["seats"][::-1]]
            hidden = [action for action in history.actions if "????" in action]
            assert len(hidden) == (end["street"] != "Showdown")


def test_a_class_pools_without_its_opponents_and_its_traits_are_covered(here):
    for seed, name in enumerate(["Ann", "Bo"]):
        visitor = seated(HOLDEM, "solver", name)
        play(visitor, 150, BIASED, seed)
        downloaded(visitor)
    people, (everyone,) = fit(here), fit(here, pool=True).to_dict("records")
    assert sorted(people["name"]) == ["Ann", "Bo"] and everyone["cards_known"] == 1
    assert everyone["decisions"] == people["decisions"].sum()
    assert "too few independent units" in everyone["caveats"]
    for trait, true in TRAITS.items():
        assert (abs(people[trait] - true) < 4 * people[f"{trait}_se"]).all()
    assert (people["confidence_high"] - people["confidence_low"] < 0.4).all()


def test_someone_who_plays_like_solver_is_shown_its_frequencies():
    visitor = seated(GAMES["holdem-limit"], "random")
    play(visitor, 150, "solver")
    portrait = portrait_of(visitor.played(visitor.sitting.game), [])
    actions = [action for situation in portrait["situations"] for action in situation["actions"]]
    missed = [
        action for action in actions if not action["low"] <= action["solver"] <= action["high"]
    ]
    assert len(actions) == 16 and len(missed) <= 2


def test_few_hands_give_no_traits_and_no_interval():
    visitor = seated(KUHN, "solver")
    assert portrait_of(visitor.played(KUHN), [])["situations"] == []
    play(visitor, 9)
    assert portrait_of(visitor.played(KUHN), [])["traits"] == []
    told = luck(KUHN, np.full(9, 2.0))
    assert "Too few" in told["verdict"] and "mean_low" not in told and told["total"] == 18


def test_traits_are_placed_among_the_players_of_the_same_rule(here):
    visitor = seated(KUHN, "solver")
    play(visitor, 400, BIASED)
    population = [player(KUHN, BIASED | {"confidence": c}) for c in (-1, -1, -1, 1)]
    population.append(player(KUHN, "rule=utility"))
    portrait = portrait_of(visitor.played(KUHN), population)
    assert portrait["peers"] == 4 and portrait["traits"][0]["place"] == "above 75% of players"


@pytest.mark.parametrize("hands", [10, 50, 500])
def test_the_interval_of_winnings_covers_though_large_pots_are_rare(hands):
    """The game is even: many small pots are won, and a few stacks lost."""
    rng, pots, chances = np.random.default_rng(1), [1.0, 3, -1, -100], [0.29, 0.37, 0.329, 0.011]
    chances = np.array(chances) / sum(chances)
    pots = np.array(pots) - np.dot(pots, chances)
    told = [luck(HOLDEM, rng.choice(pots, hands, p=chances)) for _ in range(300)]
    covered = np.mean([each["mean_low"] <= 0 <= each["mean_high"] for each in told])
    assert covered > 0.95 - 2 * np.sqrt(0.95 * 0.05 / 300)
    assert covered == np.mean([each["verdict"].startswith("Luck alone") for each in told])


def test_a_steady_loser_is_told_so():
    assert "losing by more than luck" in luck(KUHN, np.tile([-2.0, -1, 1], 30))["verdict"]
    games = [GAMES[name] for name in ("kuhn", "leduc", "holdem-limit", "holdem")]
    most = [game.most_at_stake / game.big_blind for game in games]
    assert most == [1 + 1, 1 + 4 + 8, 4 + 4 + 8 + 8, 100]


def test_a_move_acts_once_and_a_bad_one_changes_nothing():
    visitor = seated(HOLDEM, "caller")
    turn, before = visitor.turn, table_of(visitor.sitting, "")
    for size in ("", "ten", 1, 100.5, 2.25, None):
        with pytest.raises(InputError, match="The size"):
            visitor.move(turn, "raise", size)
    visitor.move(turn, "deal")  # A bad hand cannot be dealt away.
    assert (visitor.turn, table_of(visitor.sitting, "")) == (turn, before)
    for _ in range(2):
        visitor.move(turn, "raise", "7.5")
    assert table_of(visitor.sitting, "")["scene"]["pot"] == 15


def test_an_opponent_waits_with_its_hand_and_its_memory():
    visitor = seated(KUHN, "learner")
    play(visitor, 600, "raiser")
    visitor.move(visitor.turn, "deal")
    sitting, table = visitor.sitting, table_of(visitor.sitting, "")
    seated(KUHN, "learner", visitor=seated(HOLDEM, "caller", visitor=visitor))
    assert visitor.sittings == [sitting] and table_of(visitor.sitting, "") == table
    won = np.array([winnings(KUHN, hand) for hand in sitting.hands])
    assert luck(KUHN, won[300:])["mean_high"] < 3 / 8  # what it would win from a coin


def test_memory_is_bounded_and_hands_are_forgotten_last(monkeypatch):
    monkeypatch.setattr(visitors, "_visitors", type(visitors._visitors)())
    monkeypatch.setattr(visitors, "MAX_VISITORS", 3)
    monkeypatch.setattr(visitors, "MAX_HANDS", 5)
    first = seated(KUHN, "solver", visitor=visitor_with("first"))
    with pytest.raises(InputError, match="Download them"):
        play(first, 6)
    for token in "abcdef":
        visitor_with(token)
    assert list(visitors._visitors) == ["first", "e", "f"] and visitor_with("first") is first
    assert len(first.played(KUHN).hands) == 5


def test_the_leader_heads_the_leaderboard_and_its_lock_is_not_waited_for():
    players = ["folder", "name=best,rule=equilibrium,confidence=0.01"]
    live = Live(Experiment(game="kuhn", hands=100, players=players))
    with pytest.raises(InputError, match="no leader yet"):
        opponent_for(KUHN, "leader", "", live)
    live.step()
    leader = opponent_for(HOLDEM, "leader", "", live)
    assert leader.name == "best" and leader.behaviour == player(HOLDEM, players[1]).behaviour
    with live.lock, ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="Try again"):
        pool.submit(opponent_for, KUHN, "leader", "", live).result()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("rule=mine.py:calls", "cannot name a file"),
        ("table=policy.csv", "cannot name a file"),
        ("bluff=3", "from 0 to 1"),
        ("callr", "Did you mean 'caller'"),
    ],
)
def test_a_bad_personality_is_named(typed, said):
    with pytest.raises(InputError, match=said):
        opponent_for(KUHN, "personality", typed, Live(Experiment(players=["caller", "folder"])))


@pytest.mark.study
@pytest.mark.parametrize("game", ["kuhn", "leduc", "coin-toss", "vajda", "holdem"])
def test_someone_who_plays_like_solver_is_shown_no_bias(game):
    biased = []
    for seed in range(3):
        visitor = seated(GAMES[game], "solver")
        play(visitor, 350 if GAMES[game].ranks == 2 else 110, "solver", seed)
        traits = portrait_of(visitor.played(GAMES[game]), [])["traits"]
        biased += [not trait["low"] <= 0 <= trait["high"] for trait in traits]
    assert len(biased) >= 6 and sum(biased) <= stats.binom.isf(0.01, len(biased), 0.05)


def test_overconfidence_is_shown_as_such():
    visitor = seated(HOLDEM, "solver")
    play(visitor, 150, {"rule": "equilibrium", "confidence": 0.1})
    found = portrait_of(visitor.played(HOLDEM), [])["traits"][0]
    assert 0 < found["low"] <= 0.1 <= found["high"]
