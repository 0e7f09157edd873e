"""What learners see, may do and win, against `match`, the game tree and worked hands."""

import copy

import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import data_equivalence

from blufflab.app import PokerAECEnv, PokerEnv, PokerVectorEnv
from blufflab.model import explain, match, solve
from blufflab.model.cards.deck import format_cards
from blufflab.model.engine.deals import UNKNOWN
from blufflab.model.games import GAMES

SMALL = [name for name, game in GAMES.items() if game.is_small]
BIASED = "confidence=-0.1,risk_appetite=0.3,bluff=0.2"
FOLD, CALL, RAISE = range(3)


def at_random(rng, seen):
    return (rng.random(seen["action_mask"].shape) * seen["action_mask"]).argmax(axis=-1)


def first_hands(envs, policy):
    """Return the reward of one hand at each table."""
    seen, info = envs.reset(seed=1)
    rewards = np.full(envs.num_envs, np.nan)
    while np.isnan(rewards).any():
        seen, reward, ended, _, info = envs.step(policy(seen, info))
        rewards = np.where(ended & np.isnan(rewards), reward, rewards)
    return rewards


def after(game, actions, **options):
    env = PokerAECEnv(game, **options)
    env.reset(seed=1)
    for action in actions:
        env.step(action)
    return env


def part(env, name, agent=None):
    return env.observe(agent or env.agent_selection)["observation"][env.observation_parts[name]]


@pytest.mark.parametrize(
    ("game", "stack", "player", "action"),
    [(game, 100, "caller", CALL) for game in GAMES]
    + [(game, 100, "raiser", RAISE) for game in GAMES]
    + [("holdem", 1, "caller", CALL), ("holdem", 100, "folder", FOLD)],
)
def test_a_learner_wins_exactly_what_the_same_player_does_in_a_match(game, stack, player, action):
    rewards = []
    for seat in range(2):
        env = PokerEnv(game, BIASED, seat=seat, stack=stack)
        for hand in range(100):
            env.reset(seed=None if hand else 5)
            while not (step := env.step(action))[2]:
                assert step[1] == 0
            rewards.append(step[1])
    played = match(player, BIASED, game=game, stack=stack, hands=200, seed=5, workers=1)
    assert np.mean(rewards) == pytest.approx(played["profit"][0], abs=1e-12)


@pytest.mark.parametrize(
    ("game", "stack", "opponent"),
    [("holdem", 100, "folder"), ("holdem", 1, BIASED), ("holdem", 100, BIASED)]
    + [(game, 100, BIASED) for game in SMALL],
)
def test_mean_reward_estimates_profit_per_hand(game, stack, opponent):
    envs = PokerVectorEnv(game, opponent, stack=stack, num_envs=10_000)
    rewards = first_hands(envs, lambda seen, info: np.full(10_000, CALL))
    played = match("caller", opponent, game=game, stack=stack, exact=game in SMALL, workers=1)
    error = np.hypot(rewards.std() / np.sqrt(len(rewards)), played["profit_se"][0])
    assert abs(rewards.mean() - played["profit"][0]) < 4 * error


def test_an_equilibrium_learner_earns_kuhns_value():
    envs = PokerVectorEnv("kuhn", "nash", seat=0, num_envs=50_000)
    policy, rng = np.zeros((len(envs.states) + 1, 3)), np.random.default_rng(1)
    kinds = {"fold": FOLD, "check": CALL, "call": CALL, "bet": RAISE}
    for row in solve("kuhn").itertuples():
        policy[envs.states.index(row.state), kinds[row.action]] = row.probability

    def play(seen, info):
        return (rng.random((50_000, 1)) < policy[info["state"]].cumsum(axis=1)).argmax(axis=1)

    rewards = first_hands(envs, play)
    assert abs(rewards.mean() + 1 / 18) < 4 * rewards.std() / np.sqrt(len(rewards))


@pytest.mark.parametrize("action", [FOLD, CALL, 6])
def test_a_hand_without_a_turn_is_an_episode_of_one_step(action):
    env = PokerEnv("holdem", "folder", seat=1)
    seen, _ = env.reset(seed=1)
    assert seen["observation"][env.observation_parts["over"]] == 1
    assert list(np.flatnonzero(env.action_masks())) == [CALL]
    _, reward, ended, _, info = env.step(action)
    assert (reward, ended, info["illegal"]) == (0.5, True, False)


@pytest.mark.parametrize("game", GAMES)
def test_hidden_cards_change_no_observation(game):
    rules, rng, changes = GAMES[game], np.random.default_rng(1), 0
    env = after(game, [], render_mode="ansi")
    deal, hole = env._base.sittings["hand"]["deal"][0], rules.hole_cards
    dealt = 2 * hole + rules.board_cards[-1]

    def seen_with(cards, agent):
        deal["cards"][:dealt], deal["known"], deal["best"] = cards[:dealt], 0, UNKNOWN
        return env.observe(agent), env._base.infos(), env._lines()

    for _ in range(25):
        env.reset()
        for _ in env.agent_iter():
            real = deal["cards"][:dealt].copy()
            deck = np.append(real, np.setdiff1d(np.arange(rules.ranks * rules.suits), real))
            board = rules.board_cards[part(env, "street").argmax()]
            for seat, agent in enumerate(env.possible_agents):
                hidden = np.ones(len(deck), bool)
                hidden[seat * hole : (seat + 1) * hole] = rules.second_unseen and seat == 1
                hidden[2 * hole : 2 * hole + board] = False
                other = deck.copy()
                other[hidden] = rng.permutation(deck[hidden])
                changes += not np.array_equal(other[:dealt], real)
                assert data_equivalence(seen_with(other, agent), seen_with(deck, agent), exact=True)
            seen, _, ended, _, _ = env.last()
            env.step(None if ended else at_random(rng, seen))
    assert changes > 20


@pytest.mark.parametrize("game", SMALL)
def test_observations_and_information_states_match_one_to_one(game):
    envs, rng = PokerVectorEnv(game, "random", num_envs=8000), np.random.default_rng(1)
    seen, info = envs.reset(seed=1)
    rows = []
    for _ in range(30):
        row = np.column_stack([info["state"], seen["action_mask"], seen["observation"]])
        rows.append(row[info["state"] >= 0])
        seen, _, _, _, info = envs.step(at_random(rng, seen))
    rows = pd.DataFrame(np.vstack(rows)).drop_duplicates().sort_values(0).to_numpy()
    assert list(rows[:, 0]) == list(range(len(envs.states)))
    assert len(np.unique(rows[:, 4:], axis=0)) == len(envs.states)

    legal = solve(game).groupby("state")["action"].agg(set)
    words = [{"fold"}, {"check", "call"}, {"bet", "raise"}]
    for label, row in zip(envs.states, rows, strict=True):
        assert [bool(legal[label] & either) for either in words] == list(row[1:4])
        hole = np.flatnonzero(row[4:][envs.observation_parts["hole"]])
        assert label.startswith(GAMES[game].rank_names[hole[0]] if len(hole) else "unseen")


@pytest.mark.parametrize(
    ("game", "stack"), [(game, 100) for game in GAMES] + [("holdem", 1), ("holdem", 10_000)]
)
def test_observations_stay_in_their_space_and_masks_foretell_illegal_actions(game, stack):
    envs = PokerVectorEnv(game, ["raiser", "random", BIASED], stack=stack, num_envs=300)
    rng, over = np.random.default_rng(1), envs.observation_parts["over"].start
    seen, _ = envs.reset(seed=1)
    for _ in range(60):
        actions = rng.integers(len(envs.action_names), size=300)
        actions[:50] = RAISE
        masked = (seen["action_mask"][range(300), actions] == 0) & (
            seen["observation"][:, over] == 0
        )
        seen, _, _, _, info = envs.step(actions)
        assert seen in envs.observation_space and seen["action_mask"].any(axis=1).all()
        assert np.array_equal(info["illegal"], masked)


@pytest.mark.parametrize(
    ("options", "before", "mask", "put"),
    [
        # Half of the called pot of 2 big blinds is also the least raise.
        ({}, [], [1, 1, 1, 0, 1, 1, 1], [0.5, 1, 2, 2, 3, 5, 100]),
        ({}, [CALL], [0, 1, 1, 0, 1, 1, 1], [1, 1, 2, 2, 3, 5, 100]),
        ({}, [4, CALL], [0, 1, 1, 1, 1, 1, 1], [3, 3, 4, 6, 9, 15, 100]),
        ({}, [6], [1, 1, 0, 0, 0, 0, 0], [1, 100, 100, 100, 100, 100, 100]),
        ({"stack": 4}, [], [1, 1, 1, 0, 1, 0, 1], [0.5, 1, 2, 2, 3, 4, 4]),
        ({"stack": 4}, [4], [1, 1, 1, 0, 0, 0, 0], [1, 3, 4, 4, 4, 4, 4]),
        ({"raises": [3, "3/4", 3]}, [], [1, 1, 1, 1, 1, 1], [0.5, 1, 2, 2.5, 7, 100]),
        ({"raises": []}, [], [1, 1, 1, 1], [0.5, 1, 2, 100]),
        # 0.29 of 100 chips is 29, although 0.29 * 100 < 29.
        ({"raises": [0.29, 12]}, [4, CALL], [0, 1, 1, 1, 0, 1], [25, 25, 26, 39.5, 100, 100]),
    ],
)
def test_what_each_no_limit_action_puts_in(options, before, mask, put):
    env = after("holdem", before, **options)
    agent = env.agent_selection
    assert list(env.observe(agent)["action_mask"]) == mask
    for action, big_blinds in enumerate(put):
        twin = copy.deepcopy(env)
        twin.step(action)
        assert np.expm1(part(twin, "put", agent)) == pytest.approx(big_blinds, rel=1e-5)
        assert twin.infos[agent]["illegal"] == (not mask[action])


def test_a_worked_holdem_observation():
    # Raise to 3 big blinds and call; check, check; on the turn the big blind bets half the pot.
    env = after("holdem", [4, CALL, CALL, CALL, 3], render_mode="ansi")
    cards = env._base.sittings["hand"]["deal"]["cards"][0]
    assert env.agent_selection == "player_0" and not env.observe("player_1")["action_mask"].any()
    assert set(np.flatnonzero(part(env, "hole"))) == set(cards[:2])
    assert set(np.flatnonzero(part(env, "board"))) == {*cards[4:7], 52 + cards[7]}
    assert list(part(env, "street")) == [0, 0, 1, 0]
    assert [part(env, "seat", agent) for agent in env.agents] == [0, 1]
    amounts = [np.expm1(part(env, name)[0]) for name in ("put", "opponent_put", "to_call")]
    assert amounts == pytest.approx([3, 6, 3])
    assert np.exp(part(env, "pressure")) == pytest.approx(1 + 1 + 0.5)
    told = explain("ideal", format_cards(cards[:2]), format_cards(cards[4:8]))
    for name in ("strength", "potential"):
        assert part(env, name) == pytest.approx(told[name][0])
    betting = np.zeros((4, 8, 3))
    betting[0, 0, RAISE], betting[2, 0, RAISE] = np.log1p([2, 3])
    betting[0, 1, CALL] = betting[1, :2, CALL] = 1
    assert part(env, "betting") == pytest.approx(betting.ravel())
    assert env.render().endswith(f"{format_cards(cards[7:8])}, put in 3 against 6 big blinds")

    env.step(FOLD)
    assert env.rewards == {"player_0": -3, "player_1": 3}
    assert part(env, "betting").reshape(4, 8, 3)[2, 1, FOLD] == 1


def test_a_long_street_shows_its_latest_action_last():
    betting = part(after("holdem", [RAISE] * 11 + [4]), "betting").reshape(4, 8, 3)
    assert np.expm1(betting[0, :, RAISE]) == pytest.approx([1] * 7 + [24])
    assert not betting[1:].any()


@pytest.mark.parametrize("game", GAMES)
def test_two_learners_play_the_hands_of_a_match(game):
    env, won = PokerAECEnv(game), []
    for raiser in env.possible_agents:
        for hand in range(30):
            env.reset(seed=None if hand else 5)
            for agent in env.agent_iter():
                _, reward, ended, _, _ = env.last(observe=False)
                won += [reward] * (ended and agent == raiser)
                assert len(env.agents) == 1 or sum(env.rewards.values()) == 0
                env.step(None if ended else RAISE if agent == raiser else CALL)
    played = match("raiser", "caller", game=game, hands=60, seed=5, workers=1)
    assert np.mean(won) == pytest.approx(played["profit"][0], abs=1e-12)
    assert np.std(won, ddof=1) == pytest.approx(played["profit_sd"][0], rel=0.02)
