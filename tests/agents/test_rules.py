"""The built-in rules against plain twins of their formulas, and against their samplers."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from blufflab.agents.bluff import believed
from blufflab.agents.jit import new_record
from blufflab.agents.record import read_as
from blufflab.agents.rules import RULES, utility_sampler
from blufflab.agents.view import ACTIONS, CALL, FOLD, UNSURE, VIEW
from blufflab.model.engine.choice import decide
from blufflab.model.engine.lineup import Lineup
from blufflab.model.games import GAMES
from blufflab.model.inputs.files import Files
from blufflab.model.inputs.players import PlayerReader
from blufflab.model.queries.explain import distribution

GAME = GAMES["holdem"]


def lineup_of(player):
    return Lineup(GAME, [PlayerReader(GAME, Files()).read(player)])


def view_of(**fields):
    seen = new_record(VIEW)
    defaults = {"potential": math.nan, "pressure": 1, "unit": 2, "min_raise": 2, "max_raise": 100}
    for name, value in (defaults | fields).items():
        seen[name] = value
    return seen


def situations(count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        to_call = int(rng.choice([0, 1, rng.integers(2, 40)]))
        least = max(to_call, 2)
        most = int(rng.choice([0, 1, least + 1, 200]))
        seen = view_of(
            strength=rng.choice([0, 1, rng.random(), rng.random(), rng.random()]),
            potential=rng.choice([math.nan, rng.random()]),
            pressure=1 + 2 * rng.random(),
            pot=to_call + 2 * rng.integers(1, 40),
            to_call=to_call,
            min_raise=min(least, most),
            max_raise=most,
            unit=rng.choice([1, 2, 2, 5]),
        )
        yield {"confidence": rng.uniform(-1, 1), "risk_appetite": rng.uniform(-1, 1)}, seen


def plain_truncnorm(traits, seen, draws):
    mean = seen.strength + traits["confidence"]
    base = seen.strength if math.isnan(seen.potential) else seen.potential
    ceiling = max(mean, base + traits["risk_appetite"])
    if ceiling <= 1e-12:
        return np.full(len(draws), FOLD if seen.to_call else CALL)
    sd = ceiling / 3
    r = stats.truncnorm.ppf(draws, -mean / sd, (ceiling - mean) / sd, mean, sd)
    x = (np.floor(r * seen.pot + 0.5) - seen.to_call) // seen.unit * seen.unit
    raised = np.where(
        (seen.max_raise == 0) | (x < seen.min_raise), CALL, np.minimum(x, seen.max_raise)
    )
    return np.where(r * seen.pot < seen.to_call, FOLD, raised).astype(int)


def plain_utility(traits, seen):
    alpha, beta, whole = traits["confidence"], traits["risk_appetite"], seen.pot + seen.to_call
    values = {FOLD: 0.0} if seen.to_call else {}
    sizes = (whole // 2, whole, 2 * whole) if seen.max_raise else ()
    for x in [0, *(min(max(size, seen.min_raise), seen.max_raise) for size in sizes)]:
        q = seen.strength ** (seen.pressure + x / whole)
        p = q * math.exp(4 * alpha) / (q * math.exp(4 * alpha) + 1 - q)
        win, loss = (seen.pot + x) / whole, (seen.to_call + x) / whole
        utility = p * math.exp(beta * win) + (1 - p) * math.exp(-beta * loss)
        values[x] = math.log(utility) / beta if beta else p * win - (1 - p) * loss
    weights = {x: math.exp(traits.get("precision", 10) * value) for x, value in values.items()}
    return {x: weight / sum(weights.values()) for x, weight in weights.items()}


def sampled(lineup, seen, draws, bluff_draw=0.5):
    actions = new_record(ACTIONS)
    strength = believed(seen, lineup.records[0], bluff_draw)
    return [decide(GAME.record, lineup.records[0], seen, strength, u, actions) for u in draws]


def by_inverse_cdf(chances, draws):
    places = np.searchsorted(np.cumsum(list(chances.values())), draws)
    return np.array(list(chances))[places].tolist()


def test_truncnorm_sampler_definition_and_twin_pick_the_same_action_for_each_draw():
    rng = np.random.default_rng(1)
    for traits, seen in situations(300, seed=2):
        lineup, draws = lineup_of(traits), rng.random(200)
        expected = plain_truncnorm(traits, seen, draws).tolist()
        assert sampled(lineup, seen, draws) == expected
        assert by_inverse_cdf(distribution(lineup, 0, seen), draws) == expected


@pytest.mark.parametrize("ceiling", [0.3, 0.1, 0.01, 1e-3, 5e-5, 1e-8, 1e-11])
def test_truncnorm_keeps_its_shape_far_into_the_tail(ceiling):
    # Far below 0 the draw is exponential with rate -μ / (c / 3)². The pot is scaled to show it.
    lineup = lineup_of({"confidence": -1, "risk_appetite": ceiling})
    scale = (ceiling / 3) ** 2
    to_call = 1 if scale > 1e-17 else 0
    seen = view_of(
        strength=0, pot=round(1 / max(scale, 1e-17)), to_call=to_call, min_raise=0, max_raise=0
    )
    chances = distribution(lineup, 0, seen)
    assert sum(chances.values()) == pytest.approx(1)
    assert chances[CALL] == pytest.approx(math.exp(-to_call), abs=0.01)
    draws = np.linspace(0.001, 0.999, 50)
    assert sampled(lineup, seen, draws) == by_inverse_cdf(chances, draws)


def test_truncnorm_with_no_ceiling_checks_or_folds():
    lineup = lineup_of("confidence=-0.5,risk_appetite=-0.5")
    assert distribution(lineup, 0, view_of(strength=0.5, pot=8, to_call=0)) == {CALL: 1}
    assert distribution(lineup, 0, view_of(strength=0.5, pot=8, to_call=2)) == {FOLD: 1}


def test_quick_powers_and_logarithms_are_within_their_stated_error():
    rng = np.random.default_rng(4)
    for x in [0, 700, -700, *rng.uniform(-700, 700, 5000), *rng.normal(0, 1, 5000)]:
        assert abs(utility_sampler.quick_exp(float(x)) / math.exp(x) - 1) < utility_sampler.ERROR
        if x > -690:
            assert abs(utility_sampler.quick_log(math.exp(x)) - x) < utility_sampler.ERROR


def test_utilitys_sampler_gives_the_definitions_action_even_beside_a_boundary():
    rng = np.random.default_rng(5)
    nearness = np.outer([-1, 1], 10.0 ** -np.arange(2, 13)).ravel()
    for traits, seen in situations(600, seed=6):
        traits["risk_appetite"] = rng.choice([-3, 3, 0, 2e-8, -1e-5, rng.uniform(-3, 3)])
        traits["precision"] = rng.choice([0, 10, 100])
        seen.strength = rng.choice([seen.strength, 1 - 1e-4 * rng.random(), 1e-3])
        lineup = lineup_of(traits | {"rule": "utility"})
        chances = distribution(lineup, 0, seen)
        draws = (np.cumsum(list(chances.values()))[:, None] + nearness).ravel()
        draws = [*draws[(draws > 1e-10) & (draws < 1 - 1e-10)], *rng.random(10)]
        assert sampled(lineup, seen, draws) == by_inverse_cdf(chances, draws)


def test_utilitys_sampler_seldom_needs_the_definition():
    record = lineup_of("rule=utility,confidence=0.1,risk_appetite=-0.1").records[0]
    traits, seen = read_as(record, RULES["utility"].dtype), view_of(strength=0.6, pot=9, to_call=3)
    actions = [utility_sampler.sample(seen, traits, u) for u in np.linspace(0.01, 0.99, 2000)]
    assert actions.count(UNSURE) < 20


@pytest.mark.parametrize(
    "change", [{}, {"risk_appetite": 0}, {"risk_appetite": -3}, {"precision": 2}]
)
def test_utility_matches_its_formula(change):
    for traits, seen in situations(100, seed=3):
        found = distribution(lineup_of(traits | change | {"rule": "utility"}), 0, seen)
        assert found == pytest.approx(plain_utility(traits | change, seen), abs=1e-10)


@pytest.mark.parametrize("player", ["bluff=0.4,confidence=0.1", "bluff=0.4,rule=utility", "random"])
def test_sampled_actions_follow_the_stated_probabilities_bluffs_included(player):
    lineup, seen = lineup_of(player), view_of(strength=0.3, pot=24, to_call=4, min_raise=4)
    rng, size = np.random.default_rng(4), 10_000
    counts = Counter(sampled(lineup, seen, [u], b)[0] for b, u in rng.random((size, 2)))
    chances = distribution(lineup, 0, seen)
    assert set(counts) <= set(chances)
    for action, p in chances.items():
        assert abs(counts[action] - size * p) <= 4 * math.sqrt(size * p * (1 - p)) + 1


def test_a_bluff_mirrors_only_weak_hands():
    honest, bluffer = lineup_of("ideal"), lineup_of("bluff=1")
    for strength, acted in ((0.25, 0.75), (0.5, 0.5), (0.75, 0.75)):
        assert distribution(bluffer, 0, view_of(strength=strength, pot=20, to_call=0)) == (
            distribution(honest, 0, view_of(strength=acted, pot=20, to_call=0))
        )


@pytest.mark.parametrize(
    ("player", "free", "facing", "closed"),
    [
        ("caller", [CALL], [CALL], [CALL]),
        ("raiser", [2], [6], [CALL]),
        ("folder", [CALL], [FOLD], [FOLD]),
        ("random", [CALL, 2], [FOLD, CALL, 6], [FOLD, CALL]),
    ],
)
def test_named_players(player, free, facing, closed):
    views = (
        view_of(pot=8, to_call=0),
        view_of(pot=14, to_call=6, min_raise=6),
        view_of(pot=14, to_call=6, min_raise=0, max_raise=0),
    )
    for seen, actions in zip(views, (free, facing, closed), strict=True):
        expected = dict.fromkeys(actions, 1 / len(actions))
        assert distribution(lineup_of(player), 0, seen) == pytest.approx(expected)
