"""What `blufflab otree` writes. test_otree_served.py runs it in the real oTree."""

import collections
import itertools
import random
import runpy
import sys
from pathlib import Path

import pytest
from scipy.stats import chisquare

from blufflab.app import write_otree
from blufflab.model.engine.lineup import Lineup
from blufflab.model.settings.play import PlaySettings
from blufflab.model.solvers.tree import tree_of
from blufflab.model.solvers.values import policies_of

GAMES = [{"game": game} for game in ("vajda", "coin-toss", "kuhn", "leduc")]
GAMES += [
    {"game": "vajda", "ante": 3, "bet": 2},
    {"game": "kuhn", "ante": 2, "bet": 5, "ranks": 13, "suits": 2, "raises": 4},
    {"game": "leduc", "bet": 1, "second_bet": 3, "ranks": 4, "suits": 1, "raises": 1},
    {"game": "leduc", "ranks": 2, "suits": 3, "raises": 3},
]
BIASED = "rule=equilibrium,confidence=0.2,bluff=0.3"


def written(**options):
    """Return the names in a new project's game.py, and its game's data."""
    folder = write_otree("study", **options).resolve()
    module = runpy.run_path(str(folder / "poker/game.py"))
    return module, module["read_game"](next(folder.glob("games/*")).stem)


def positions(position, chance):
    """Yield each point of a hand, with the chance that the computer's play leads there."""
    yield position, chance
    if position.seat is not None:
        own, _, *board = position.seen_by(position.seat)
        chances = position.node["chances"][" ".join([own or "unseen", *filter(None, board)])]
        for move, share in zip(position.node["moves"], chances, strict=True):
            if move in position.moves:
                betting = f"{position.betting} {move}".strip()
                after = type(position)(position.game, position.cards, betting)
                yield from positions(after, chance * share)


@pytest.mark.parametrize("keys", GAMES, ids=str)
def test_the_data_plays_the_same_game_as_the_engine(keys, here):
    module, game = written(against=BIASED, **keys)
    deals = [*itertools.permutations(game["ranks"] * game["suits"], 2 + game["board_cards"])]
    states, squares, first_wins = {}, 0, 0
    for cards, count in collections.Counter(deals).items():
        start = module["Position"](game, [*cards], "")
        for position, chance in positions(start, count / len(deals)):
            if position.seat is None:
                won = position.winnings[0] / game["ante"]
                first_wins, squares = first_wins + chance * won, squares + chance * won**2
            else:
                states[position.state] = [*position.moves]
                assert position.timeout_move() == min(
                    position.moves, key=["check", "fold", "call", "bet", "raise"].index
                )
            for seat in (0, 1):
                _, other, *_ = position.seen_by(seat)
                showdown = position.seat is None and not position.betting.endswith("fold")
                assert other == (cards[1 - seat] if showdown else None)

    settings = PlaySettings(**keys)
    tree = tree_of(settings.played_game)
    assert states == {state.label: [*state.actions] for state in tree.states}
    plan = tree.plans(policies_of(Lineup(tree.game, [settings.reader.read(BIASED)])))[0]
    reach = plan[0, tree.endings["sequence"][:, 0]] * plan[1, tree.endings["sequence"][:, 1]]
    totals = tree.endings["totals"]
    expected = reach @ totals["winnings"], reach @ totals["squares"]
    assert (first_wins, squares) == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_deals_are_even_and_follow_no_seed(here):
    module, game = written(game="leduc")

    def deals(count):
        random.seed(0)
        module["CHANCE"].seed(0)
        return [" ".join(module["deal"](game)) for _ in range(count)]

    assert deals(20) != deals(20)
    counts = collections.Counter(deals(12_000))
    # Of the 120 deals of six cards, 8 give any three ranks, and 4 give any with a pair.
    expected = [800 if len(set(cards.split())) == 3 else 400 for cards in counts]
    assert chisquare([*counts.values()], expected).pvalue > 1e-9


@pytest.mark.parametrize(
    ("options", "size"), [("", 2), ("--against caller", 1)], ids=["pairs", "against"]
)
def test_the_options_become_the_settings(blufflab, options, size):
    blufflab(f"otree a/b --game vajda --set bet=2 --hands 7 {options}")
    settings = runpy.run_path("a/b/settings.py")
    config = settings["SESSION_CONFIG_DEFAULTS"] | settings["SESSION_CONFIGS"][0]
    found = [config[key] for key in ("name", "game", "hands", "group_size")]
    assert found == ["poker", "vajda-bet-2", 7, size]
    assert Path("a/b/games/vajda-bet-2.json").exists()


def test_no_secret_is_shipped_and_a_network_needs_a_password(here, monkeypatch):
    for name in ("OTREE_ADMIN_PASSWORD", "OTREE_SECRET_KEY"):
        monkeypatch.delenv(name, raising=False)
    one, two = (str(write_otree(name) / "settings.py") for name in "ab")
    assert not list(here.rglob("*.env"))
    keys = [runpy.run_path(file)["SECRET_KEY"] for file in (one, one, two)]
    assert keys[0] == keys[1] != keys[2]
    monkeypatch.setattr(sys, "argv", ["otree", "prodserver"])
    with pytest.raises(SystemExit, match="OTREE_ADMIN_PASSWORD"):
        runpy.run_path(one)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--game holdem", "small enough"),
        ("--game khun", "kuhn"),
        ("--against learner", "memory"),
        ("--against risk_after_loss=0.5", "mood"),
        ("--against nobody", "nobody"),
        ("--hands 0", "hands"),
        ("--set session=5", "session"),
        ("--set bte=2", "bte"),
        ("--set second_bet=2", "second_bet"),
    ],
)
def test_a_refused_project_writes_nothing(blufflab, here, options, message):
    assert message in blufflab.error(f"otree study {options}")
    assert not list(here.iterdir())


def test_other_files_are_left_alone(blufflab, here):
    (here / "settings.py").write_text("mine")
    assert "settings.py" in blufflab.error("otree .")
    assert "cannot be written" in blufflab.error("otree settings.py")
    assert [file.read_text() for file in here.iterdir()] == ["mine"]
