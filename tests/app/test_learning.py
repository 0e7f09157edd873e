"""The environments as libraries and users meet them."""

import copy
import gc
import pickle
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import FlattenObservation, RecordEpisodeStatistics
from pettingzoo.test import api_test, render_test, seed_test

from blufflab.agents import CALL, InputError, offer
from blufflab.app import PokerAECEnv, PokerEnv, PokerVectorEnv
from blufflab.model.games import GAMES
from blufflab.model.settings.run import Settings

POPULATION = {"size": 5, "confidence": {"distribution": "normal", "sd": 0.2}}


def run(envs, steps, seed=1):
    """Return all that a vector environment gives a learner who raises and calls in turn."""
    record = [envs.reset(seed=seed)]
    return record + [envs.step(np.full(envs.num_envs, 1 + step % 2)) for step in range(steps)]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("game", GAMES)
def test_gymnasium_finds_no_fault(game):
    check_env(gymnasium.make("blufflab/Poker-v0", game=game, population=POPULATION).unwrapped)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_finds_no_fault(game):
    api_test(PokerAECEnv(game))
    seed_test(lambda: PokerAECEnv(game))
    render_test(lambda render_mode: PokerAECEnv(game, render_mode=render_mode))


@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasiums_vector_wrappers_work():
    made = gymnasium.make_vec("blufflab/Poker-v0", num_envs=16, game="leduc")
    assert isinstance(made, PokerVectorEnv)
    envs = FlattenObservation(RecordEpisodeStatistics(made))
    steps = run(envs, 20)[1:]
    assert sum(ended.sum() for _, _, ended, _, _ in steps) > 16
    for seen, reward, ended, _, info in steps:
        assert seen in envs.observation_space
        if ended.any():
            assert np.array_equal(info["episode"]["r"], reward)


@pytest.mark.parametrize("game", ["holdem", "leduc"])
def test_a_table_acts_as_gymnasium_would_vectorise_a_single_one(game):
    theirs = gymnasium.vector.SyncVectorEnv([lambda: PokerEnv(game, population=POPULATION)])
    ours = PokerVectorEnv(game, population=POPULATION, num_envs=1)
    assert ours.observation_space == theirs.observation_space
    assert data_equivalence(run(ours, 200), run(theirs, 200), exact=True)


def test_seeds_reproduce_and_share_no_tables():
    def rows(seed, size):
        steps = run(PokerVectorEnv(population=POPULATION, num_envs=size), 12, seed)
        return np.hstack([step[0]["observation"] for step in steps])

    assert np.array_equal(rows(1, 4), rows(np.int64(1), 9)[:4])
    assert len(np.unique(np.vstack([rows(seed, 9) for seed in (1, 2, None, None)]), axis=0)) == 36


def test_the_learners_play_does_not_change_later_hands():
    def hands(action):
        env = PokerEnv(population=POPULATION)
        env.reset(seed=1)
        for _ in range(30):
            while not env.step(action)[2]:
                pass
            seen, info = env.reset()
            yield seen["observation"].tolist(), info

    assert list(hands(0)) == list(hands(2))


@pytest.mark.parametrize("kind", [PokerEnv, PokerVectorEnv, PokerAECEnv])
def test_a_generator_that_is_set_decides_the_hands_after_it(kind):
    def hands(seed, generator):
        env = kind(num_envs=2) if kind is PokerVectorEnv else kind()
        for _ in range(seed):
            env.reset(seed=seed), env.reset()
        env.np_random = np.random.default_rng(generator)
        for _ in range(3):
            given = env.reset()
            yield (given[0] if given else env.observe("player_0"))["observation"].tobytes()

    assert list(hands(0, 5)) == list(hands(1, 5)) == list(hands(2, 5))
    assert len({*hands(1, 5), *hands(1, 6)}) == 6


def test_a_generator_that_is_set_between_steps_decides_the_next_deals_and_not_the_present():
    def seen(generator):
        envs = PokerVectorEnv(opponent="raiser", seat=0, num_envs=4)
        envs.reset(seed=1)
        envs.np_random = np.random.default_rng(generator)
        return [envs.step([0] * 4)[0]["observation"].tolist() for _ in range(2)]

    assert seen(5) == seen(5)
    assert [a == b for a, b in zip(seen(5), seen(6), strict=True)] == [True, False]


@pytest.mark.parametrize(("bluff_calls", "won"), [(False, 1), (True, 2)])
def test_a_bluffer_calls_with_the_jack_only_under_bluff_calls(bluff_calls, won):
    options = {"seat": 0, "num_envs": 200, "bluff_calls": bluff_calls}
    envs = PokerVectorEnv("kuhn", "bluff=1", **options)
    states = envs.reset(seed=1)[1]["state"]
    rewards = envs.step([2] * 200)[1]
    assert rewards[[envs.states[state].startswith("Q") for state in states]].max() == won


def test_a_reset_mask_deals_only_at_its_tables():
    envs = PokerVectorEnv(num_envs=4)
    before = run(envs, 1)[-1][0]["observation"]
    where = np.array([True, False, False, True])
    after = envs.reset(options={"reset_mask": where})[0]["observation"]
    assert np.array_equal((before != after).any(axis=1), where)
    with pytest.raises(InputError, match="a seed or a reset_mask"):
        envs.reset(seed=1, options={"reset_mask": where})
    with pytest.raises(InputError, match="4 booleans"):
        envs.reset(options={"reset_mask": [0, 3]})


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_plays_on_without_its_original_or_its_files(here, clone):
    (here / "players.csv").write_text("name,confidence\nbold,0.3\n")
    envs = PokerVectorEnv("leduc", "nash", roster="players.csv", num_envs=50)
    run(envs, 3)
    (here / "players.csv").unlink()
    twin, actions = clone(envs), np.ones(50, int)
    expected = [envs.step(actions) for _ in range(10)]
    del envs
    gc.collect()
    assert data_equivalence([twin.step(actions) for _ in range(10)], expected, exact=True)


def test_a_population_is_the_one_that_an_experiment_draws():
    field = Settings(population=POPULATION, seed=7).initial_population.players(0)
    opponents = PokerEnv(population=POPULATION, population_seed=7).opponents
    assert list(opponents["confidence"]) == [player.traits["confidence"] for player in field]
    assert list(PokerEnv(population={"size": 1}).opponents["name"]) == ["p1"]
    assert list(PokerEnv().opponents["name"]) == ["ideal"]


def test_seats_and_opponents_are_drawn_evenly_and_really_play():
    envs = PokerVectorEnv("holdem", ["folder", "caller", "raiser"], num_envs=6000)
    seen, info = envs.reset(seed=1)
    counts = np.bincount(3 * info["seat"] + info["opponent"])
    assert np.abs(counts - 1000).max() < 4 * np.sqrt(6000 * 1 / 6 * 5 / 6)
    put = np.expm1(seen["observation"][:, envs.observation_parts["opponent_put"]]).ravel()
    second = info["seat"] == 1
    assert put[second] == pytest.approx(np.array([0.5, 1, 2])[info["opponent"][second]])


def test_a_users_rule_is_an_opponent(here):
    (here / "mine.py").write_text(
        "from blufflab.agents import offer\n\n"
        "def shove(view, traits, actions):\n    offer(actions, view.max_raise, 1.0)\n"
    )
    env = PokerEnv("holdem", "rule=mine.py:shove", seat=1, stack=30)
    row = env.reset(seed=1)[0]["observation"]
    assert np.expm1(row[env.observation_parts["to_call"]]) == pytest.approx(29)


def test_a_failing_rule_is_named_and_needs_a_reset():
    def broken(view, traits, actions):
        offer(actions, CALL, 0.5)

    env = PokerEnv("kuhn", {"rule": broken}, seat=0)
    env.reset(seed=1)
    with pytest.raises(InputError, match=r"'broken' failed.*sum to 0\.5"):
        env.step(1)
    with pytest.raises(ResetNeeded):
        env.step(1)
    assert env.reset()[1]["state"] >= 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "kun"}, "Did you mean 'kuhn'"),
        ({"oponent": "caller"}, "Did you mean 'opponent'"),
        ({"opponent": "nash"}, "small enough to solve"),
        ({"opponent": "confidence=7"}, "confidence"),
        ({"opponent": []}, "no players"),
        ({"opponent": 3}, "not a player"),
        ({"population": {"sise": 3}}, "Did you mean 'size'"),
        ({"population": 5}, "table of keys"),
        ({"roster": "missing.csv"}, "missing.csv"),
        ({"seat": 2}, "seat = 2"),
        ({"stack": 0}, "stack = 0"),
        ({"raises": [1, -1]}, "greater than 0"),
        ({"raises": [float("nan")]}, "raises"),
        ({"render_mode": "rgb_array"}, "ansi"),
        ({"num_envs": 0}, "num_envs = 0"),
    ],
)
def test_bad_options_are_named(here, options, message):
    with pytest.raises(InputError, match=message):
        PokerVectorEnv(**options)


@pytest.mark.parametrize("seed", [-1, 1.5, "1", [1, 2], True])
@pytest.mark.parametrize("kind", [PokerEnv, PokerVectorEnv, PokerAECEnv])
def test_bad_seeds_are_named(kind, seed):
    with pytest.raises(InputError, match="one whole number"):
        kind("kuhn").reset(seed=seed)


@pytest.mark.parametrize(
    "actions", [[1, 3], [1, -1], [1, -2], [1.0, 1.0], [1], 1, None, [[1], [1]], [1, [1]], "ab"]
)
def test_a_bad_action_plays_nothing(actions):
    envs, twin = (PokerVectorEnv("leduc", num_envs=2) for _ in range(2))
    envs.reset(seed=1), twin.reset(seed=1)
    with pytest.raises(InputError, match=r"no action|2 whole numbers"):
        envs.step(actions)
    assert data_equivalence(envs.step([1, 1]), twin.step([1, 1]), exact=True)


@pytest.mark.parametrize("kind", [PokerEnv, PokerVectorEnv, PokerAECEnv])
def test_a_step_needs_a_reset(kind):
    with pytest.raises(ResetNeeded):
        kind("kuhn").step(1)


def test_each_render_mode(capsys):
    line = "seat 1, put in 1 against 2 antes"
    for kind, text in ((PokerEnv, line), (PokerVectorEnv, (line, line))):
        size = {} if kind is PokerEnv else {"num_envs": 2}
        for mode, returned in ((None, None), ("ansi", text), ("human", None)):
            env = kind("vajda", "raiser", seat=1, render_mode=mode, **size)
            env.reset(seed=1)
            assert (line in capsys.readouterr().out) == (mode == "human")
            assert env.render() == returned
            capsys.readouterr()


def test_a_hand_pays_once():
    env = PokerEnv("holdem", "caller", seat=0)
    env.reset(seed=1)
    assert env.step(0)[1:3] == (-0.5, True)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_the_learner_in_the_docs_beats_a_biased_player():
    page = (Path(__file__).parents[2] / "docs" / "learning.md").read_text(encoding="utf-8")
    found = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, found)
    assert 0 < found["nash"] < found["profit"] <= found["ceiling"] + 1e-12
    printed = "learnt {profit:.4f}, nash {nash:.4f}, best response {ceiling:.4f}"
    assert printed.format(**found) in page


def test_the_package_loads_no_environment_until_asked():
    done = python(
        "import sys, blufflab.app as app\n"
        "assert 'PokerEnv' in dir(app) and not hasattr(app, 'Poker')\n"
        "assert not {'numba', 'mesa', 'pandas', 'gymnasium'} & set(sys.modules)"
    )
    assert done.returncode == 0, done.stderr


def test_a_missing_extra_is_named():
    done = python("import sys; sys.modules['gymnasium'] = None; from blufflab.app import PokerEnv")
    assert 'pip install ".[rl]"' in done.stderr.splitlines()[-1]


def test_environments_take_a_small_games_keys_and_the_bayesian_player():
    keys = {"ranks": 5, "raises": 2, "ante": 2}
    env = PokerEnv("kuhn", "bayesian", candidates=["raiser"], session=400, **keys)
    assert len(env.states) == len(PokerAECEnv("kuhn", **keys).states) == 5 * 6
    env.reset(seed=1)
    rewards = []
    while len(rewards) < 400:
        _, reward, ended, _, _ = env.step(2)
        if ended:
            rewards.append(reward)
            env.reset()
    assert np.mean(rewards) < 0
