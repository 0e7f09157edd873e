"""Invasion, alpha-rank and the best traits."""

import itertools

import numpy as np
import pytest
from scipy import optimize, stats
from stored import covered

from blufflab.agents import CALL, InputError, Trait, offer, with_traits
from blufflab.analysis import export, figures, invade, optimise, payoffs, rank
from blufflab.analysis.metagame.alpha_rank import alpha_ranks
from blufflab.analysis.metagame.invasion import Selection
from blufflab.model import PokerModel, match
from blufflab.runs import Experiment, load, run

pytestmark = pytest.mark.usefixtures("here")
KUHN = {"game": "kuhn", "exact": True}


@pytest.mark.study
@pytest.mark.parametrize("mutant", ["confidence=-0.2", "confidence=0.2"])
def test_fixation_agrees_with_the_evolving_model(mutant):
    size, selection, runs = 4, 8, 300
    players = [f"name=mutant,{mutant}", {"name": "resident", "count": size - 1}]
    keys = {"update": "moran", "selection": selection, "mutation": 0, "collect_every": 999}
    fixed = 0
    for seed in range(runs):
        model = PokerModel(
            players=players, benchmarks=[], rounds=999, rng=seed, workers=1, **KUHN, **keys
        )
        while len(left := {agent.player.type for agent in model.agents}) > 1:
            model.step()
        fixed += left == {"mutant"}
    found = invade(mutant, "ideal", size=size, selection=selection, **KUHN).iloc[0]
    assert stats.binomtest(fixed, runs, found.fixation).pvalue > 0.001
    assert stats.binomtest(fixed, runs, found.neutral).pvalue < 0.05


@pytest.mark.parametrize("profit", [-1e4, -3, -0.01, 0, 1e-300, 0.02, 1e4])
def test_fixation_is_that_of_the_birth_death_chain(profit):
    n, s = 12, 0.7
    mutants = np.arange(1, n)
    ratios = s * (-mutants * profit - (n - mutants) * profit) / (n - 1)  # log of down over up
    expected = np.exp(-np.logaddexp.reduce([0, *np.cumsum(ratios)]))
    assert Selection(size=n, selection=s).fixation(profit) == pytest.approx(expected, rel=1e-9)


@pytest.mark.study
def test_the_interval_of_fixation_covers_and_is_neutral_without_selection():
    truth = invade("bluff=0.3", "ideal", game="leduc", exact=True)["fixation"].item()
    tables = [invade("bluff=0.3", "ideal", game="leduc", hands=4000, seed=s) for s in range(200)]
    assert 0.91 <= np.mean([covered(table, "fixation", truth) for table in tables]) <= 0.99
    none = invade("bluff=0.3", "ideal", game="leduc", hands=4000, size=25, selection=0).iloc[0]
    assert none.fixation_low == none.fixation_high == none.neutral == 0.04


def square(results):
    table = (
        payoffs(results)
        .query("not benchmark")
        .pivot(index="player", columns="opponent", values="profit")
    )
    return table.fillna(0)


@pytest.mark.parametrize(("size", "selection"), [(100, 1), (10, 20), (5, 0.1)])
def test_alpha_rank_agrees_with_openspiel(size, selection):
    from open_spiel.python.egt import alpharank

    grid = {"confidence": [-0.3, 0, 0.3], "bluff": [0, 0.5]}
    results = run(Experiment(game="leduc", exact=True, rounds=1, grid=grid, players=["raiser"]))
    table = square(results)
    theirs = alpharank.compute(
        [table.to_numpy()], m=size, alpha=selection, use_local_selection_model=False
    )[2]
    ours = rank(results, "alpha_rank", size=size, selection=selection).set_index("name")
    assert ours["alpha_rank"][table.index].to_numpy() == pytest.approx(theirs, abs=1e-9)
    assert ours["alpha_rank"].is_monotonic_decreasing


def test_alpha_rank_of_a_cycle_is_even_and_of_a_ladder_in_order():
    strong = Selection(size=1000, selection=10)
    cycle = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    assert alpha_ranks(cycle, strong) == pytest.approx([1 / 3] * 3)
    assert alpha_ranks(
        cycle * np.arange(3)[:, None] * np.arange(3), Selection(selection=0)
    ) == pytest.approx([1 / 3] * 3)
    skill = np.array([0.2, 0, 0.5, 0.3])
    expected = np.exp(
        100 * skill
    )  # Where profits are differences of skill, the chain is reversible.
    found = alpha_ranks(skill[:, None] - skill, Selection())
    assert found == pytest.approx(expected / expected.sum(), rel=1e-9, abs=0)


@pytest.mark.study
def test_alpha_rank_intervals_cover():
    keys = {
        "game": "leduc",
        "rounds": 1,
        "hands": 4000,
        "benchmarks": [],
        "grid": {"confidence": [-0.2, 0, 0.2]},
    }

    def ranked(seed, **more):
        model = PokerModel(rng=seed, workers=1, **keys, **more)
        model.step()
        return rank(load(model), "alpha_rank", size=20).sort_values("id", ignore_index=True)

    truth, tables = ranked(0, exact=True), [ranked(seed) for seed in range(100)]
    assert 0.91 <= np.mean([covered(t, "alpha_rank", truth["alpha_rank"]) for t in tables]) <= 0.99
    assert np.mean([all(covered(t, "rank", truth["rank"])) for t in tables]) >= 0.91


def test_the_nash_average_shows_its_weights():
    results = run(Experiment(**KUHN, rounds=1, grid={"bluff": [0, 0.5]}))
    assert "Nash weight" in export(rank(results, "nash_average"), format="markdown")


def test_the_invasibility_figure_marks_the_value_that_nothing_invades():
    levels = [-0.4, -0.2, 0, 0.2]
    results = run(Experiment(game="leduc", exact=True, rounds=1, grid={"confidence": levels}))
    wins = np.array(
        [
            [
                match(f"confidence={a}", f"confidence={b}", game="leduc", exact=True)["profit"][0]
                for b in levels
            ]
            for a in levels
        ]
    )
    ax = figures.invasibility(payoffs(results, trait="confidence"))
    assert ax.collections[0].get_array().tolist() == np.sign(wins.round(9)).tolist()
    (stars,) = ax.lines
    assert stars.get_label() == "Nothing invades it"
    assert stars.get_xdata().tolist() == np.flatnonzero(wins.max(axis=0) < 1e-9).tolist()
    two = run(Experiment(**KUHN, rounds=1, grid={"confidence": levels, "bluff": [0, 1]}))
    with pytest.raises(InputError, match="differ only in confidence"):
        figures.invasibility(payoffs(two, trait="confidence"))


def exact_profit(opponents, **traits):
    return np.mean([match(traits, other, **KUHN)["profit"].item() for other in opponents])


@pytest.mark.study
def test_optimise_finds_the_exact_optimum_in_kuhn():
    field = ["ideal", "bluff=0.6"]
    found = optimise("confidence,bluff", field, **KUHN).iloc[0]
    assert found.profit == pytest.approx(
        exact_profit(field, confidence=found.confidence, bluff=found.bluff)
    )

    def loss(point):
        return -exact_profit(field, confidence=point[0], bluff=point[1])

    starts = sorted(itertools.product(np.linspace(-1, 1, 11), (0, 0.5, 1)), key=loss)[:4]
    peaks = (optimize.minimize(loss, start, bounds=[(-1, 1), (0, 1)]) for start in starts)
    best = min(peaks, key=lambda peak: peak.fun)
    assert found.profit == pytest.approx(-best.fun, abs=1e-7)
    assert (found.confidence, found.bluff) == pytest.approx(best.x, abs=1e-3)


@pytest.mark.study
def test_the_profit_covers_and_the_region_holds_the_optimum():
    truth = optimise("confidence", "ideal", **KUHN)["confidence"].item()
    tables = [
        optimise("confidence", "ideal", game="kuhn", hands=2000, seed=s, workers=1)
        for s in range(200)
    ]
    hits = [
        covered(t, "profit", exact_profit(["ideal"], confidence=t["confidence"][0])) for t in tables
    ]
    assert 0.91 <= np.mean(hits) <= 0.99
    assert np.mean([covered(table, "confidence", truth) for table in tables]) >= 0.91
    assert np.median([table["confidence_high"] - table["confidence_low"] for table in tables]) < 1


def test_a_trait_that_does_nothing_has_its_whole_range_for_a_region():
    @with_traits(idle=Trait(default=10, low=0, high=1e6))
    def bettor(view, traits, actions):
        offer(actions, view.min_raise if view.strength > 0.5 else CALL, 1.0)

    found = optimise("bluff,idle", "caller", start={"rule": bettor}, game="kuhn", hands=2000)
    assert (found.idle_low[0], found.idle_high[0]) == pytest.approx((0, 1e6), abs=1e-6)


def test_the_score_is_that_of_a_match_on_any_workers(blufflab, here):
    (here / "two.csv").write_text("name,bluff\nA,0\nB,0.5\n")
    line = (
        "optimise --over confidence --from rule=utility,bluff=0.1 --game holdem-limit --hands 2000"
    )
    one, two = (blufflab.table(f"{line} --against two.csv --workers {n}") for n in (1, 2))
    assert one.equals(two)
    player = {"rule": "utility", "bluff": 0.1, "confidence": one["confidence"].item()}
    each = [
        match(player, f"bluff={b}", game="holdem-limit", hands=2000)["profit"] for b in (0, 0.5)
    ]
    assert one["profit"].item() == pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("optimise --over confidense", "Did you mean 'confidence'"),
        ("optimise --over bluff,bluff", "once"),
        ("optimise --over bluff --from caller", "no traits"),
        ("optimise --over bluff --against missing.csv", "missing.csv"),
        ("optimise --over risk_after_loss --game kuhn --exact", "no exact value"),
        ("invade caller raiser --size 1", "size = 1"),
        ("invade caller raiser --selection -1", "selection = -1"),
        ("invade caller raiser --set rounds=2", "key for --set"),
    ],
)
def test_mistakes(blufflab, line, message):
    assert message in blufflab.error(line)
