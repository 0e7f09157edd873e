"""How types fare: their scores, their shares, and the intervals of both."""

import numpy as np
import pytest
from scipy import stats
from stored import covered, subsamples

from blufflab.agents import InputError
from blufflab.analysis import compare, effects, export, figures, rank
from blufflab.model import PokerModel
from blufflab.model.measures import share_interval
from blufflab.runs import Experiment, run

pytestmark = pytest.mark.usefixtures("here")
TYPES = {
    "cautious": {"confidence": {"mean": -0.1, "sd": 0.1}},
    "reckless": {"share": 0.3, "confidence": {"mean": 0.2, "sd": 0.1}},
}
KUHN = {"game": "kuhn", "benchmarks": [], "population": {"size": 10}, "types": TYPES, "hands": 200}


def results(folder=None, **keys):
    return run(Experiment(**KUHN | keys), folder, workers=1)


def test_a_types_score_is_a_t_interval_over_the_replicates_that_drew_it():
    stored = results(rounds=1, replicates=6, pairing="network", network={"kind": "scale-free"})
    means = rank(stored).groupby(["type", "replicate"])["profit"].mean()
    table = rank(stored, group="type").set_index("type")
    assert table["members"].to_dict() == {"cautious": 7, "reckless": 3}
    assert table["profit"].to_dict() == pytest.approx(means.groupby("type").mean().to_dict())
    assert set(table["independent_unit"]) == {"replicate"}

    stored = results(rounds=1, replicates=6)
    means = rank(stored).groupby(["type", "replicate"])["profit"].mean()
    found = compare(stored, "reckless", "type=cautious").iloc[0]
    expected = stats.ttest_rel(means["reckless"], means["cautious"]).confidence_interval()
    assert (found.difference_low, found.difference_high) == pytest.approx(tuple(expected))


@pytest.mark.study
def test_type_means_cover_over_replicates():
    stored = results(rounds=1, replicates=60)
    truth = rank(stored, group="type").set_index("type").at["reckless", "profit"]
    tables = (rank(some, group="type") for some in subsamples(stored, 6, 120))
    hits = [covered(table.query("type == 'reckless'"), "profit", truth) for table in tables]
    assert 0.91 <= np.mean(hits) <= 0.99


@pytest.mark.study
def test_type_means_cover_over_blocks():
    def reckless(seed, **keys):
        types = {"cautious": {"confidence": -0.1}, "reckless": {"share": 0.3, "confidence": 0.2}}
        model = PokerModel(**KUHN | {"types": types, "hands": 2000}, rounds=1, rng=seed, **keys)
        model.step()
        return rank(model, group="type").query("type == 'reckless'")

    truth = reckless(0, exact=True)["profit"].item()
    assert (
        0.91 <= np.mean([covered(reckless(seed), "profit", truth) for seed in range(150)]) <= 0.99
    )


@pytest.fixture(scope="module")
def drifting(tmp_path_factory):
    types = {"cautious": {"confidence": -0.1}, "reckless": {"share": 0.3, "confidence": 0.2}}
    evolution = {"selection": 0, "mutation": 0}
    keys = {"types": types, "evolution": evolution, "exact": True, "collect_every": 99}
    return results(tmp_path_factory.mktemp("drifting"), rounds=10, replicates=100, **keys)


@pytest.mark.study
def test_final_shares_cover_and_find_no_selection_where_there_is_none(drifting):
    truth = drifting.population.query("round == 10")["share.reckless"].mean()
    assert truth == pytest.approx(0.3, abs=3 * np.sqrt(0.3 * 0.7 / 100))
    tables = [rank(some, group="type") for some in subsamples(drifting, 10, 150)]
    hits = [covered(table.query("type == 'reckless'"), "final_share", truth) for table in tables]
    assert 0.91 <= np.mean(hits) <= 0.99


def test_every_analysis_gives_the_same_share(drifting):
    ranked = rank(drifting, group="type").set_index("type").loc["reckless"]
    final, change = (
        effects(drifting, outcome="share.reckless", kind=k).iloc[0] for k in ("final", "change")
    )
    ends = np.array([ranked.final_share_low, ranked.final_share_high])
    assert (final.effect_low, final.effect_high) == pytest.approx(ends)
    assert (change.effect_low, change.effect_high) == pytest.approx(ends - 0.3)
    gap = compare(drifting, "reckless", "cautious").iloc[0]
    assert gap.measure == "final_share"
    assert (gap.difference_low, gap.difference_high) == pytest.approx(2 * ends - 1)
    lines = rank(drifting).groupby("type")["final_share"].sum()
    assert lines["reckless"] == pytest.approx(ranked.final_share)
    assert figures.shares_over_time(drifting.population).lines[1].get_ydata()[-1] == pytest.approx(
        ranked.final_share
    )


@pytest.mark.parametrize("wins", [0, 1, 7, 20])
def test_a_share_that_is_all_or_nothing_has_wilsons_interval(wins):
    values = (np.arange(20) < wins)[None] * 1.0
    found = share_interval("p", values.mean(axis=1), (values - values.mean()) / 20, 20)
    expected = stats.binomtest(wins, 20).proportion_ci(method="wilson")
    assert (found["p_low"][0], found["p_high"][0]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("a", "b"), [(0.05, 0.95), (0.3, 0.7), (30, 70)])
@pytest.mark.parametrize("replicates", [10, 40])
def test_share_intervals_cover_however_the_replicates_pile_up(a, b, replicates):
    rng = np.random.default_rng(1)
    values = rng.binomial(20, rng.beta(a, b, (4000, replicates))) / 20
    means = values.mean(axis=1)
    found = share_interval("p", means, (values - means[:, None]) / replicates, replicates)
    assert 0.91 <= np.mean(covered(found, "p", a / (a + b))) <= 0.99


def test_a_sweep_over_shares_has_each_type_in_each_cell():
    sweep = {"types.reckless.share": [0, 0.3, 0.6]}
    stored = results(rounds=1, replicates=5, sweep=sweep)
    table = rank(stored, group="type")
    assert table.groupby("cell")["members"].apply(sorted).tolist() == [[10], [3, 7], [4, 6]]
    means = effects(stored, outcome="profit", kind="mean").set_index(["cell", "type"])["effect"]
    assert means.to_dict() == pytest.approx(table.set_index(["cell", "type"])["profit"].to_dict())
    assert compare(stored, "reckless", "cautious")["cell"].tolist() == [1, 2]
    between = compare(stored, 1, 2).set_index("name")["difference"]
    assert between["(type reckless)"] == pytest.approx(means[1, "reckless"] - means[2, "reckless"])
    assert "Share = 0.6" in export(effects(stored))
    legend = figures.across_cells(effects(stored)).get_legend()
    assert [text.get_text()[1:] for text in legend.get_texts()] == ["cautious", "reckless"]


def test_questions_that_make_no_sense(drifting):
    plain = run(Experiment(game="kuhn", players=["caller", "raiser"], rounds=1, hands=2))
    for call, message in (
        (lambda: rank(plain, group="type"), "have no types"),
        (lambda: rank(plain, by="final_share"), "population that changes"),
        (lambda: rank(plain, selection=2), "for ranking by alpha_rank"),
        (lambda: rank(drifting, group="rule"), "Unknown group"),
        (lambda: rank(drifting, by="alpha_rank", group="type"), "single players"),
        (lambda: compare(drifting, "reckless", "cautios"), "Unknown type .*'cautious'"),
        (lambda: figures.shares_over_time(drifting.population, type="wild"), "Unknown type"),
    ):
        with pytest.raises(InputError, match=message):
            call()
