import numpy as np
import pytest
from scipy import stats

from blufflab.agents import InputError
from blufflab.analysis import compare, effects, export, rank
from blufflab.model import PokerModel
from blufflab.runs import Experiment, run

pytestmark = pytest.mark.usefixtures("here")
GRID = {"confidence": [-0.2, 0, 0.2], "bluff": [0, 0.4]}
EVOLVING = {
    "game": "kuhn",
    "population": {"size": 6, "confidence": {"mean": 0.3}},
    "pairing": "random",
    "evolution": {},
    "rounds": 4,
    "hands": 20,
    "replicates": 5,
}


def results(**keys):
    return run(Experiment(**{"rounds": 1, "hands": 200, "benchmarks": []} | keys), workers=1)


def planter(stored, formula):
    """Return a function from noise to results whose profit is `formula` of traits and cells."""
    scores, players = stored.scores, stored.players
    rows = scores.merge(players, on=["cell", "replicate", "id"]).merge(
        stored.cells, on="cell", suffixes=("", "_")
    )
    signal = formula(rows)
    return rows, lambda noise: stored.with_tables(
        players=players, scores=scores.assign(winnings=(signal + noise) * scores["hands"])
    )


def covers(table, truth):
    table = table[table["outcome"] == "profit"].set_index("term")
    return [
        table.effect_low[term] <= value <= table.effect_high[term] for term, value in truth.items()
    ]


@pytest.mark.study
def test_planted_effects_are_recovered_and_covered_when_cells_share_their_luck():
    stored = results(
        grid=GRID, hands=40, sweep={"stack": [50, 150], "game": ["holdem", "holdem-limit"]}
    )

    def formula(rows):
        c, b, limit = (
            rows["confidence"],
            rows["bluff"] - 0.2,
            (rows["game"] == "holdem-limit") - 0.5,
        )
        return 2 * c - 5 * c**2 + 3 * c * b + 0.01 * (rows["sweep.stack"] - 100) + 4 * b * limit

    rows, planted = planter(stored, formula)
    found = effects(planted(0)).query("outcome == 'profit'").set_index("term")["effect"]
    truth = dict.fromkeys(found.index, 0) | {
        "confidence": 2, "confidence²": -5, "confidence × bluff": 3, "stack": 0.01,
        "bluff × game=holdem-limit": 4,
    }  # fmt: skip
    assert found.to_dict() == pytest.approx(truth, abs=1e-9)
    assert "bluff²" not in found

    rng, hits = np.random.default_rng(1), []
    for _ in range(100):  # Luck that all cells share, unit by unit, and a little of their own.
        shared = rng.normal(size=(6, 20))[rows["id"], rows["unit"]]
        hits.append(covers(effects(planted(shared + 0.2 * rng.normal(size=len(rows)))), truth))
    assert 0.91 <= np.mean(hits) <= 0.99


@pytest.mark.study
def test_with_drawn_players_the_intervals_rest_on_replicates():
    stored = results(population={"size": 8, "confidence": {"sd": 0.3}}, hands=10, replicates=8)
    rows, planted = planter(stored, lambda rows: 2 * rows["confidence"])
    rng, hits = np.random.default_rng(2), []
    for _ in range(100):  # Each replicate's field has a slope of its own, which no block can see.
        table = effects(planted(rng.normal(size=8)[rows["replicate"]] * rows["confidence"]))
        hits += covers(table, {"confidence": 2})
    assert set(table["independent_unit"]) == {"replicate"}
    assert np.mean(hits) >= 0.95 - 3 * np.sqrt(0.95 * 0.05 / 100)


@pytest.mark.study
def test_sobol_indices_of_a_known_function():
    ranges = {"bankroll": [0, 1], "players.0.bluff": [0, 1]}
    stored = results(
        players=[{"name": "x"}, "caller"],
        benchmarks=["ideal"],
        hands=2,
        sampling={"size": 64, "ranges": ranges},
    )
    _, planted = planter(
        stored, lambda rows: 2 * rows["sweep.bankroll"] + rows["sweep.players.0.bluff"]
    )
    table = effects(planted(0)).query("outcome == 'profit' and kind.str.startswith('sobol')")
    assert table["term"].tolist() == [*ranges] * 2
    assert (np.abs(table["effect"] - [0.8, 0.2, 0.8, 0.2]) < table["effect_se"]).all()


def test_where_traits_end_up_is_a_t_interval_over_replicates():
    stored = results(**EVOLVING, sweep={"evolution.selection": [0, 4]})
    table = effects(stored).query("outcome == 'confidence'").set_index("kind")
    means = stored.rounds.groupby(["round", "cell", "replicate"])["confidence"].mean()

    def interval(row):
        return pytest.approx((row.effect_low, row.effect_high))

    def expected(sample):
        return tuple(stats.ttest_1samp(sample, 0).confidence_interval())

    assert expected(means[4, 1]) == interval(table.loc["final"].iloc[1])
    assert expected(means[4, 0] - means[0, 0]) == interval(table.loc["change"].iloc[0])
    assert expected((means[4, 1] - means[4, 0]) / 4) == interval(table.loc["slope"])
    paired = (
        compare(stored, "evolution.selection=4", 0).set_index("measure").loc["final confidence"]
    )
    assert expected(means[4, 1] - means[4, 0]) == pytest.approx(
        (paired.difference_low, paired.difference_high)
    )


def test_comparing_players_is_a_paired_t_test_and_sharper_than_overlap():
    stored = results(grid={"confidence": [0, 0.01, 0.3]}, hands=20_000)
    found = compare(stored, "confidence=0.01", "c0 r0 b0").iloc[0]
    blocks = stored.scores.pivot(index="unit", columns="id", values="winnings") / 400
    expected = stats.ttest_rel(blocks[1], blocks[0]).confidence_interval()
    assert (found.difference_low, found.difference_high) == pytest.approx(tuple(expected))
    assert found.difference_se < rank(stored)["profit_se"].min()
    # Studies of the hands needed, each in 500 blocks, detect this difference four times in five.
    gaps, studies = blocks[1] - blocks[0], 10_000
    spread = gaps.std() * np.sqrt((20_000 / len(gaps)) / (found.hands_needed / 500))
    samples = np.random.default_rng(3).normal(gaps.mean(), spread, (500, studies))
    detected = stats.ttest_1samp(samples, 0).pvalue < 0.05
    assert detected.mean() == pytest.approx(0.8, abs=3 * np.sqrt(0.8 * 0.2 / studies))


def test_cells_share_their_random_numbers():
    sweep = {"stack": [100, 101], "bankroll": [1, 2]}
    stored = results(grid=GRID, hands=2000, benchmarks=["ideal"], bluff_calls=True, sweep=sweep)
    assert (compare(stored, 0, 1)[["difference", "difference_se"]] == 0).all(axis=None)
    close = compare(stored, "stack=101,bankroll=1", "cell=0", against="ideal").set_index("name")
    alone = rank(stored).query("cell == 0").set_index("name")["profit_vs_ideal_se"]
    assert (
        close["difference_se"].drop("(whole field)") <= alone.sort_index().loc[close.index[1:]] / 2
    ).all()


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("c0 r0 b0", "c0 r0 b0.5", "Unknown player .* Did you mean"),
        ("bluff=0.4,rule=utility", "c0 r0 b0", "Unknown player"),
        ("0", "c0 r0 b0", "two players, or two cells"),
        ("0", "7", "from 0 to 1"),
        ("game=kuhn", "game=holdem", "antes"),
    ],
)
def test_comparisons_that_make_no_sense(a, b, message):
    with pytest.raises(InputError, match=message):
        compare(results(grid=GRID, sweep={"game": ["kuhn", "holdem"]}), a, b)


def test_nothing_varies():
    with pytest.raises(InputError, match="Nothing varies"):
        effects(results(players=["caller", "raiser"]))


def test_rules_and_their_own_traits_keep_their_effects_in_a_mixed_field():
    keys = {"game": "kuhn", "exact": True, "players": ["ideal", "bluff=0.2"]}
    grid = {"rule": "utility", "precision": [1, 10, 30], "bluff": [0, 0.2]}
    found = effects(results(**keys, grid=grid)).query("outcome == 'profit'").set_index("term")
    assert found["effect"]["precision"] > 0
    del keys["players"]
    grid = {"rule": ["utility", "truncnorm"], "confidence": [0, 0.2]}
    alone, swept = (
        effects(results(**keys, grid=grid, sweep=sweep)).set_index(["outcome", "term"])["effect"]
        for sweep in (None, {"rule": ["truncnorm", "utility"]})
    )
    assert swept[alone.index].tolist() == pytest.approx(alone.tolist())


def test_swept_fractions_are_numbers():
    stored = results(grid={"confidence": [0, 0.1]}, sweep={"grid.bluff": [0, "1/4", "50%"]})
    assert stored.cells["sweep.grid.bluff"].tolist() == [0, 0.25, 0.5]


def test_listed_players_in_a_redrawn_field_are_compared_over_replicates():
    stored = results(**EVOLVING | {"players": ["raiser", "folder"]})
    (found,) = compare(stored, "raiser", "folder", by="profit").itertuples()
    profits = rank(stored).pivot(index="replicate", columns="name", values="profit")
    expected = stats.ttest_rel(profits["raiser"], profits["folder"]).confidence_interval()
    assert (found.difference_low, found.difference_high) == pytest.approx(tuple(expected))
    assert len(compare(stored, "p1", "folder", by="profit")) == 5


def test_a_difference_has_no_interval_if_either_side_has_too_few_units():
    table = compare(results(**EVOLVING, sweep={"replicates": [1, 5]}), 0, 1)
    assert table["difference_se"].isna().all()


def test_a_live_model_ends_up_where_it_stands_now():
    model = PokerModel(
        size=6, confidence_sd=0.3, update="imitation", hands=2, collect_every=9, rng=1
    )
    model.step()
    final = effects(model).query("kind == 'final' and outcome == 'confidence'")["effect"].item()
    assert final == pytest.approx(
        np.mean([a.player.traits["confidence"] for a in model.in_order()])
    )


def test_a_poor_fit_gives_way_to_the_best_traits_unless_it_is_asked_for():
    stored = results(grid={"confidence": [-0.2, -0.1, 0, 0.1, 0.2]}, hands=40)
    rows, planted = planter(stored, lambda rows: 1.0 * (rows["confidence"] == 0.1))
    spiked = planted(np.random.default_rng(4).normal(0, 0.01, len(rows)))
    table = effects(spiked)
    best = table.query("kind == 'best'")
    assert best[["effect", "effect_low", "effect_high"]].values.tolist() == [[0.1] * 3]
    printed = export(table, format="markdown")
    assert "slope" in set(table["kind"]) and "slope" not in printed
    assert "best player's traits" in printed and "no fitted effects are shown" in printed
    assert "average slope" in export(effects(spiked, kind="slope"))


def test_best_traits_of_redrawn_players_are_a_t_interval_over_replicates():
    stored = results(population={"size": 6, "confidence": {"sd": 0.3}}, hands=2, replicates=5)
    _, planted = planter(stored, lambda rows: rows["confidence"])
    (found,) = effects(planted(0), kind="best").itertuples()
    boldest = stored.players.groupby("replicate")["confidence"].max()
    expected = stats.ttest_1samp(boldest, 0).confidence_interval()
    assert (found.effect_low, found.effect_high) == pytest.approx(tuple(expected))


def test_a_sweep_over_rule_and_game_opens_with_its_winners_and_has_no_holes(blufflab):
    sweep = "--set sweep.rule=[truncnorm,utility] --set sweep.game=[holdem,kuhn]"
    printed = blufflab(
        f"run {sweep} --set grid.bluff=[0] --set hands=20 --set rounds=1 --workers 1"
    )
    assert printed.startswith("The best player's traits") and "tendency" not in printed
    means = [line for line in printed.splitlines() if line.startswith("profit ")]
    assert len(means) == 4 and all(line.count("±") == 2 for line in means)
    assert "rule truncnorm." not in " ".join(printed.split())
