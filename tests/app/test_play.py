"""What stands behind /play, without a browser."""

import itertools
import json
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pokerkit
import pytest
import solara.lab
from scipy import stats

from blufflab.agents.errors import InputError
from blufflab.agents.view import VIEW
from blufflab.analysis import fit
from blufflab.app.browser.live import Live
from blufflab.app.browser.play import saved, visitors
from blufflab.app.browser.play import sitting as sitting_module
from blufflab.app.browser.play.download import file_name, file_of
from blufflab.app.browser.play.luck import luck
from blufflab.app.browser.play.moves import table_of
from blufflab.app.browser.play.opponents import checked_choice, opponent_for, opponents_in
from blufflab.app.browser.play.portrait import portrait_of
from blufflab.app.browser.play.sitting import own_decisions, winnings
from blufflab.app.browser.play.visitors import Visitor
from blufflab.app.browser.play.words import rules_of, state_in_words
from blufflab.app.browser.starts import start_named
from blufflab.app.browser.tab import Tab
from blufflab.model import match, solve
from blufflab.model.engine.lineup import Lineup
from blufflab.model.games import GAMES
from blufflab.model.inputs.files import Files
from blufflab.model.inputs.players import PlayerReader
from blufflab.model.queries.solver_play import action_costs
from blufflab.model.settings.play import PlaySettings
from blufflab.model.solvers.tree import tree_of
from blufflab.runs import Experiment, read_hands

HOLDEM, KUHN = GAMES["holdem"], GAMES["kuhn"]
TRAITS = {"confidence": 0.1, "risk_appetite": 0.3, "bluff": 0.2}
BIASED = {"rule": "equilibrium", **TRAITS, "noise": 0.5}


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(sitting_module, "new_seed", itertools.count(1).__next__)


@pytest.fixture
def restart(monkeypatch, tmp_path):
    """Hands are kept in an empty folder. Calling this forgets all else, as a restart does."""
    monkeypatch.setattr(saved.platformdirs, "user_state_path", lambda name: tmp_path / "state")
    saved._known.clear()
    return saved._known.clear


def changed(game, **keys):
    return PlaySettings(game=game, **keys).played_game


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
    names = ["Ann", "Bo", "Cy", "Di", "Ed"]  # A pool of fewer has no interval.
    for seed, name in enumerate(names):
        visitor = seated(HOLDEM, "solver", name)
        play(visitor, 80, BIASED, seed)
        downloaded(visitor)
    people, (everyone,) = fit(here), fit(here, pool=True).to_dict("records")
    assert sorted(people["name"]) == names and everyone["cards_known"] == 1
    assert everyone["decisions"] == people["decisions"].sum()
    assert everyone["independent_unit"] == "participant" and everyone["n_units"] == 5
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
    bluffs = portrait["bluffs"]
    assert bluffs["count"] > 30 and bluffs["low"] <= bluffs["solver"] <= bluffs["high"]


def test_bluffs_and_mistakes_are_those_in_the_download(here):
    visitor = seated(KUHN, "solver")
    play(visitor, 60)
    portrait, rows = portrait_of(visitor.played(KUHN), []), pd.read_csv(downloaded(visitor))
    made = Counter(zip(rows["state"], rows["action"], strict=True))
    chances = rows[rows["state"].isin(["J", "J: check"])]
    bluffs, nash = portrait["bluffs"], solve("kuhn").set_index(["state", "action"])["probability"]
    assert (bluffs["times"], bluffs["count"]) == ((chances["action"] == "bet").sum(), len(chances))
    assert bluffs["solver"] == pytest.approx(np.mean([nash[s, "bet"] for s in chances["state"]]))
    assert 0 < bluffs["times"] < bluffs["count"]
    worst, *others = portrait["mistakes"]
    assert worst["label"].startswith("You hold K.") and worst["word"] == "fold"
    assert worst["times"] == max(made["K: bet", "fold"], made["K: check bet", "fold"])
    assert worst["cost"] == pytest.approx(3) and others and portrait["unpriced"] == 0


def test_kuhns_mistakes_cost_what_pencil_and_paper_give():
    """With 2 in the pot after a bet, a call wins or loses 2, and a fold loses 1."""
    costs = {
        (state.label, word): action_costs(KUHN)[place, kind]
        for place, state in enumerate(tree_of(KUHN).states)
        for kind, word in enumerate(["fold", "check or call", "bet"])
        if action_costs(KUHN)[place, kind] > 0
    }
    # After a check the second player faces J and Q in the ratio (1 - α) : 1. Q calls α + 1/3.
    alpha = solve("kuhn").set_index(["state", "action"])["probability"]["J", "bet"]
    assert costs == pytest.approx(
        {
            **{(f"K: {betting}", "fold"): 3 for betting in ("bet", "check bet")},
            **{(f"J: {betting}", "check or call"): 1 for betting in ("bet", "check bet")},
            ("Q", "bet"): 1 / 6,
            ("Q: check", "bet"): (1 - 3 * alpha) / (2 - 4 * alpha),
            ("K: check", "check or call"): (alpha + 1 / 3) / (2 - alpha),
        }
    )


@pytest.mark.parametrize(
    "keys", [{"game": "leduc"}, {"game": "kuhn", "ante": 3, "bet": 2, "ranks": 5}], ids=str
)
def test_costs_add_up_to_what_is_lost_to_the_equilibrium(keys):
    visitor = seated(game := changed(**keys), "solver")
    play(visitor, 1000)
    tree, costs = tree_of(game), action_costs(game)
    lost = [
        sum(costs[tree.places(d.seen["information"]), min(d.action, 1) + 1] for d in own)
        for own in map(own_decisions, visitor.sitting.hands)
    ]
    exact = match("random", "nash", exact=True, **keys)["profit"].iloc[0]
    assert np.mean(lost) == pytest.approx(-exact, abs=3 * stats.sem(lost))
    assert stats.sem(lost) < -exact / 10


def test_rules_and_states_are_in_words():
    def told(game, label):
        return state_in_words(game, next(s for s in tree_of(game).states if s.label == label))

    assert told(KUHN, "J") == "You hold J. You are first."
    assert told(KUHN, "J: bet") == "You hold J. It bet."
    assert told(KUHN, "Q: check bet") == "You hold Q. You checked, it bet."
    assert told(GAMES["vajda"], "unseen: bet") == "It bet."
    assert told(changed("leduc", ranks=4), "T: bet raise call / T: check") == (
        "You hold 10. It bet, you raised, it called. 10 is shared. It checked."
    )
    assert "J, Q, K, with 1 of each, and K is highest" in rules_of(KUHN)[0]
    assert "A is highest" in rules_of(changed("kuhn", ranks=13))[0]
    assert (
        "2 chips, then 4 chips, with up to 2 bets and raises a round" in rules_of(GAMES["leduc"])[1]
    )


def test_odd_stakes_are_whole_chips_and_their_hands_stay_apart(here, blufflab):
    visitor = seated(KUHN, "solver")
    play(visitor, 20)
    usual = downloaded(visitor)
    seated(game := changed("kuhn", ante=3, bet=2), "solver", visitor=visitor)
    tables = play(visitor, 110)
    assert "3 chips in the pot" in rules_of(game)[0] and "bet is 2 chips" in rules_of(game)[1]
    assert {table["scene"]["pot"] for table in tables} == {6, 8, 10}
    assert {move["effect"] for table in tables for move in table["moves"].values()} == {
        "Stop, and lose your 3 in the pot",
        "Pay 2 to stay in",
        "Stay in, and pay nothing",
        "Pay 2. It must match or fold",
    }
    assert {abs(winnings(game, hand)) for hand in visitor.sitting.hands} == {3, 5}
    portrait, path = portrait_of(visitor.played(game), []), downloaded(visitor)
    calls = [mistake["cost"] for mistake in portrait["mistakes"] if mistake["word"] == "call"]
    assert max(calls) == pytest.approx(2)  # With J, the bet is thrown away.
    assert path != usual and portrait["command"].endswith("--set ante=3 --set bet=2")
    both = portrait["command"].replace(f"blufflab fit {path}", "fit .")
    assert blufflab.table(both)["decisions"].tolist() == [portrait["decisions"]]
    assert "kuhn (ante=3, bet=2)" in blufflab.error(f"fit {path} --game kuhn")


def test_the_theories_are_offered_only_where_they_can_play():
    live = Live(Experiment(players=["caller", "folder"]))
    kinds = [kind for kind in opponents_in(KUHN) if kind not in opponents_in(HOLDEM)]
    found = [opponent_for(KUHN, kind, "", live).behaviour for kind in kinds]
    typed = "rule=qre", "rule=level-k,depth=1", "rule=level-k,depth=2"
    assert found == [player(KUHN, each).behaviour for each in typed]
    given = {
        "game": "holdem",
        "keys": {"bet": 2, "rule": "x.py:f"},
        "opponent": "qre",
        "traits": "",
    }
    assert checked_choice(given) == given | {"keys": {}, "opponent": "solver"}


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
    population.append(player(KUHN, BIASED | {"name": "Ann (fitted)"}))  # who is not her own peer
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


def test_hands_are_limited(monkeypatch):
    monkeypatch.setattr(visitors, "MAX_HANDS", 5)
    with pytest.raises(InputError, match="Download them"):
        play(visitor := seated(KUHN, "solver"), 6)
    assert visitor.hand_count == 5


@pytest.mark.parametrize(
    ("game", "opponent"),
    [
        (HOLDEM, "learner"),
        (HOLDEM, "confidence=0.1,risk_after_loss=0.5"),
        (GAMES["coin-toss"], "random"),  # It may give up before the person has a turn.
        (changed("kuhn", ante=3, bet=2), "bayesian"),
    ],
    ids=lambda given: getattr(given, "name", given),
)
def test_after_a_restart_play_goes_on_as_if_there_had_been_none(restart, game, opponent):
    visitor = seated(game, "raiser")
    play(visitor, 3)
    play(seated(game, opponent, visitor=visitor), 40)
    visitor.move(visitor.turn, "deal")
    saved.save("Ann's", visitor)
    restart()
    back = saved.visitor_at("Ann's")
    assert back is not visitor and saved.visitor_at("Bo's").hand_count == 0
    assert file_of(back.played(game)) == file_of(visitor.played(game))  # with no opponent rebuilt
    seated(game, opponent, back.name, back)
    assert play(back, 80, seed=1) == play(visitor, 80, seed=1)
    assert np.array_equal(back.sitting._tables.memories, visitor.sitting._tables.memories)
    seated(game, "raiser", back.name, back)  # Its session keeps its number.
    assert file_of(back.played(game)) == file_of(visitor.played(game))


def test_a_second_server_is_noticed_and_any_cookie_stays_in_the_folder(restart, tmp_path):
    visitor = seated(KUHN, "solver", visitor=saved.visitor_at("../../x"))
    saved.save("../../x", visitor)
    (path,) = (path for path in tmp_path.rglob("*") if path.is_file())
    early = path.read_bytes()
    play(visitor, 3)
    visitor.choice = visitor.choice | {"opponent": "leader"}
    saved.save("../../x", visitor)
    assert saved.visitor_at("../../x") is visitor and path.parent == tmp_path / "state" / "hands"
    restart()
    assert saved.visitor_at("../../x").choice["opponent"] == "solver"  # The leader has gone.
    path.write_bytes(early)
    assert saved.visitor_at("../../x").hand_count == 0


@pytest.mark.parametrize("damage", [(b"]]", b""), (b'"seed": 1', b'"seed": 2'), (b"kuhn", b"go")])
def test_a_file_that_gives_other_hands_is_set_aside(restart, tmp_path, damage):
    play(visitor := seated(KUHN, "caller"), 10, "caller")
    saved.save("", visitor)
    (path,) = tmp_path.rglob("*.json")
    path.write_bytes(damaged := path.read_bytes().replace(*damage))
    saved.save("", fresh := saved.visitor_at(""))
    (aside,) = tmp_path.rglob("*.unread")
    assert fresh.hand_count == 0 and str(aside) in fresh.notice and aside.read_bytes() == damaged


def test_play_goes_on_with_a_warning_if_hands_cannot_be_kept(restart, tmp_path):
    (tmp_path / "state").write_text("a file, where the folder should be")
    play(visitor := seated(KUHN, "solver", visitor=saved.visitor_at("")), 2)
    saved.save("", visitor)
    assert saved.visitor_at("") is visitor and "Download them" in visitor.notice


def test_an_entered_player_is_in_each_later_tab_of_that_browser_alone(monkeypatch):
    def opened(cookie):
        monkeypatch.setattr(solara.lab, "cookies", solara.Reactive({"solara-session-id": cookie}))
        return Tab(start_named("drawn players"))

    (first := opened("Ann's")).enter({"name": "Ann (fitted)", **BIASED})
    again, other = opened("Ann's"), opened("Bo's")
    again.step(), again.wait()
    assert again.live.value.founders[again.entered].name == "Ann (fitted)"
    assert len(again.live.value.players) == 41 and len(other.live.value.players) == 40
    again.withdraw()
    assert opened("Ann's").entered is None
    first.close(), again.close()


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
