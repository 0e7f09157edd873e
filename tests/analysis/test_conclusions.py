"""Conclusions that must not be drawn: from extinct lines, noise, drift, rare deals or a misfit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from SALib.analyze import sobol as salib
from stored import covered, subsamples

from blufflab.agents import InputError
from blufflab.analysis import compare, effects, export, figures, payoffs, rank
from blufflab.analysis.inference.estimates import Estimates
from blufflab.analysis.inference.regression import Regression
from blufflab.analysis.inference.surface import fit_surface
from blufflab.analysis.report.methods import methods
from blufflab.analysis.trait_effects.sobol import sobol_indices
from blufflab.model import PokerModel, match
from blufflab.runs import Experiment, run
from blufflab.runs.sweeps import Sampling, cell_values

pytestmark = pytest.mark.usefixtures("here")
EXACT = {"game": "kuhn", "exact": True, "benchmarks": []}
CLONES = [{"name": "clone", "count": 19}, {"name": "bold", "confidence": 0.2}]
SELECTING = EXACT | {"players": CLONES, "rounds": 15, "collect_every": 99}
SELECTING["evolution"] = {"mutation": 0, "selection": 10}


def results(folder=None, **keys):
    return run(Experiment(**keys), folder, workers=1)


def said(table, words):
    return any(words in note for note in table.attrs["notes"])


def at_most_its_level(alarms):
    return np.mean(alarms) <= 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / len(alarms))


def test_lines_rank_by_what_is_left_of_them():
    stored = results(**SELECTING | {"players": ["folder", "ideal", "nash", "raiser"]})
    table = rank(stored)
    left = stored.rounds.query("round == 15")["name"].value_counts(normalize=True)
    assert (
        table.set_index("name")["final_share"].to_dict()
        == left.reindex(table["name"], fill_value=0).to_dict()
    )
    assert table["final_share"].is_monotonic_decreasing
    assert table["extinct"].tolist() == [name not in left for name in table["name"]]
    assert {"final_share", "extinct"} <= set(table.attrs["show"])
    assert figures.ranking(table).get_yticklabels()[-1].get_text().endswith("†")
    assert said(rank(stored, by="profit"), "no measure of success")
    assert (
        "a pairing" not in rank(results(**SELECTING | {"exact": False, "hands": 2})).attrs["sample"]
    )


@pytest.mark.study
def test_clones_are_seldom_told_apart():
    splits = {"final_share": [], "profit": []}
    for some in subsamples(results(**SELECTING, replicates=200), 20, 60):
        for by, found in splits.items():
            clones = rank(some, by).query("type == 'clone'").dropna(subset="rank_low")
            found.append(len(clones) and clones["rank_low"].max() > 2)
    assert all(map(at_most_its_level, splits.values()))


def replicated(truth, noise, replicates):
    values = {k: truth + noise() for k in range(replicates)}
    return Estimates.of_replicates(values), values


DESIGN = pd.DataFrame([(x, y) for x in (-1, 0, 0.5, 2) for y in (0, 1, 3)], columns=["x", "y"])


def test_a_surface_agrees_with_statsmodels():
    rng = np.random.default_rng(1)
    means, values = replicated(DESIGN["x"].to_numpy() ** 3, lambda: rng.normal(size=12), 8)
    fit = Regression(fit_surface(DESIGN))
    for rows in np.split(np.arange(12), 4):
        fit.add(means.take(rows))
    ours = fit.coefficients.columns("effect")
    rows = pd.concat((DESIGN - DESIGN.mean()).assign(z=z, unit=k) for k, z in values.items())
    model = smf.ols("z ~ x + y + I(x**2) + I(y**2) + I(x*y)", rows)
    theirs = model.fit(
        cov_type="cluster", cov_kwds={"groups": rows["unit"], "use_correction": False}
    )
    assert ours["effect"] == pytest.approx(theirs.params.to_numpy()[1:])
    assert ours["effect_se"] == pytest.approx(theirs.bse.to_numpy()[1:] * np.sqrt(8 / 7))


@pytest.mark.parametrize("cubic", [0, 1])
def test_lack_of_fit_covers_and_is_none_for_a_quadratic(cubic):
    x, y = DESIGN.to_numpy(float).T
    truth = x * x - x * y + cubic * x**3 * y
    share = 1 - smf.ols("z ~ x * y + I(x**2) + I(y**2)", DESIGN.assign(z=truth)).fit().rsquared
    rng, found = np.random.default_rng(2), []
    for _ in range(200):  # The cells share part of their luck.
        fit = Regression(fit_surface(DESIGN))
        fit.add(replicated(truth, lambda: rng.normal(size=12) + rng.normal() * y, 20)[0])
        found.append(fit.lack_of_fit())
    hits = covered(pd.DataFrame(found), "lack_of_fit", round(share, 12))
    assert 0.91 <= np.mean(hits) <= (0.99 if cubic else 1)


def test_a_slope_is_called_an_average_and_a_poor_fit_is_warned_of():
    def fitted(values):
        stored = results(**EXACT, rounds=1, grid={"confidence": values})
        return rank(stored), effects(stored, outcome="profit")

    ranking, table = fitted(np.linspace(-1, 1, 11).round(1))
    missed = 1 - smf.ols("profit ~ confidence + I(confidence**2)", ranking).fit().rsquared
    assert table["lack_of_fit"].tolist() == pytest.approx([missed] * 2)
    assert "average slope" in export(table)
    assert said(table, "fits poorly") and not said(table, "centre")
    assert not said(fitted([0.1, 0.11, 0.12, 0.13])[1], "fits poorly")


@pytest.fixture(scope="module")
def selections(tmp_path_factory):
    sweep = {"evolution.selection": [0, 0.1, 1, 10], "population.confidence.mean": [0, 0.2, 0.4]}
    keys = {"population": {"size": 6}, "evolution": {}, "rounds": 6, "replicates": 5}
    return results(tmp_path_factory.mktemp("selections"), **EXACT, **keys, sweep=sweep)


def test_no_curve_is_drawn_through_a_gap_but_a_log_scale_has_none(selections):
    plain = effects(selections, outcome="confidence", kind="curvature")
    assert plain["term"].tolist() == ["population.confidence.mean²"]
    assert said(plain, "--log evolution.selection")
    table = effects(selections, outcome="confidence", log="evolution.selection")
    cells = table.query("kind == 'final'")
    x = np.log10(cells["evolution.selection"] + 0.1)
    curve = table.set_index("term").at["log10(evolution.selection + 0.1)²", "effect"]
    assert curve == pytest.approx(np.polyfit(x, cells["effect"], 2)[0])
    assert figures.across_cells(table).get_xscale() == "symlog"


def test_a_sweep_prints_its_cells_first_as_one_key_by_another(selections, blufflab):
    text = blufflab(f"effects {selections.folder} --outcome confidence --format markdown")
    cells, fitted = text.split("**Fitted effects")
    head, _, *rows = (line for line in cells.splitlines() if line.startswith("|"))
    assert head.count("Selection = ") == 4 and len(rows) == 3
    last = effects(selections, outcome="confidence", kind="final")["effect"].iloc[-1]
    assert float(rows[-1].split("|")[-2].split()[0]) == pytest.approx(last, abs=0.01)
    assert "average slope" in fitted and "final" not in fitted

    cut = blufflab.table(f"effects {selections.folder} --outcome gini --kind final")
    assert len(cut) == 12 and blufflab.err == ""
    assert "Did you mean 'confidence'" in blufflab.error(
        f"effects {selections.folder} --outcome confidense"
    )
    assert "no effect of the kind" in blufflab.error(f"effects {selections.folder} --kind noise")


def test_the_figures_of_a_sweep_tell_every_cell_apart(selections):
    table = effects(selections, outcome="bluff", kind="final")
    ax = figures.across_cells(table)
    drawn = {line.get_label()[1:]: line for line in ax.lines if line.get_marker() != "None"}
    assert (
        list(drawn)
        == [t.get_text()[1:] for t in ax.get_legend().get_texts()]
        == ["0", "0.2", "0.4"]
    )
    own = table[table["population.confidence.mean"] == 0.2]
    assert (
        drawn["0.2"].get_xydata().tolist() == own[["evolution.selection", "effect"]].values.tolist()
    )

    ax = figures.traits_over_time(selections.population, trait="bluff", cells=selections.cells)
    assert len(ax.figure.axes) == 3 and len(ax.figure.legends[0].get_texts()) == 4
    ends = [line.get_ydata()[-1] for line in ax.figure.axes[1].lines[:4]]
    assert ends == pytest.approx(own["effect"].tolist())


def test_effects_are_drawn_over_each_keys_range():
    keys = {
        "grid": {"confidence": [0, 0.2]},
        "sweep": {"stack": [10, 110]},
        "rounds": 1,
        "hands": 400,
    }
    stored = results(**keys)
    ax = figures.trait_effects(effects(stored, "ideal"), kind="slope")
    profit = rank(stored).set_index(["confidence", "stack"])["profit_vs_ideal"]
    expected = [profit.groupby(key).mean().diff().iloc[-1] for key in ("confidence", "stack")]
    assert list(ax.collections[-1].get_offsets()[:, 0]) == pytest.approx(expected)


def sobol(formula, noise, seed):
    sampling = Sampling.checked({"size": 32, "ranges": {"a": [0, 1], "b": [0, 1]}})
    a, b = pd.DataFrame(cell_values({}, sampling, seed)).to_numpy().T
    rng = np.random.default_rng(seed)
    means, _ = replicated(formula(a, b), lambda: noise * rng.normal(size=len(a)), 6)
    return sobol_indices(["a", "b"], [means.take([k]) for k in range(len(a))])


def test_without_noise_the_sobol_indices_are_those_of_salib():
    sampling = Sampling.checked({"size": 32, "ranges": {"a": [0, 1], "b": [0, 1]}})
    a, b = pd.DataFrame(cell_values({}, sampling, 3)).to_numpy().T
    problem = {"num_vars": 2, "names": ["a", "b"], "bounds": [[0, 1]] * 2}
    theirs = salib.analyze(problem, a + 2 * a * b, calc_second_order=False, seed=1)
    ours = sobol(lambda a, b: a + 2 * a * b, 0, 3)["effect"][:4]
    assert list(ours) == pytest.approx([*theirs["S1"], *theirs["ST"]])


@pytest.mark.study
@pytest.mark.parametrize(("slope", "truth"), [(0, [0, 0, 0, 0, 1]), (1, [0.5, 0, 0.5, 0, 0.5])])
def test_noise_is_shown_and_not_credited_to_the_keys(slope, truth):
    # The mean of six replicates then has the variance of a uniform number.
    tables = [sobol(lambda a, b: slope * a, np.sqrt(0.5), seed) for seed in range(25)]
    assert tables[0]["kind"].iloc[-1] == "noise"
    assert np.mean([covered(table, "effect", np.array(truth)) for table in tables]) >= 0.91
    found = np.array([table["effect"] for table in tables])
    assert (np.abs(found.mean(axis=0) - truth) < 4 * found.std(axis=0) / np.sqrt(25)).all()


def test_one_replicate_gives_no_sobol_indices():
    sampling = {"size": 2, "ranges": {"evolution.selection": [1, 1.1], "stack": [100, 110]}}
    keys = {"population": {"size": 6}, "evolution": {}, "rounds": 3, "hands": 200}
    table = effects(results(**keys, sampling=sampling), kind="sobol_total")
    assert table["effect"].isna().all() and said(table, "one replicate")


def test_a_key_that_does_nothing_has_no_effect():
    keys = EXACT | {"rounds": 1, "benchmarks": ["ideal"], "players": [{"name": "x"}, "caller"]}
    ranges = {"players.x.confidence": [-1, 1], "bankroll": [1, 1000]}
    sampling, alarms = {"method": "latin-hypercube", "size": 16, "ranges": ranges}, []
    for seed in range(8):  # By the luck of the design, the surface's misses line up with bankroll.
        table = effects(results(**keys, sampling=sampling, seed=seed), "ideal")
        alarms += [
            not hit for hit in covered(table[table["term"].str.contains("bankroll")], "effect", 0)
        ]
    assert at_most_its_level(alarms)
    for exact in (True, False):
        grid = {"exact": exact, "grid": {"bluff": [0, 0.3, 1]}, "sweep": {"bankroll": [1, 7, 9]}}
        table = effects(results(**keys | grid))
        idle = table[table["term"].str.contains("bankroll")]
        assert (idle[["effect", "effect_low", "effect_high"]] == 0).all(axis=None)


def test_a_trait_that_died_out_has_no_final_value():
    players = ["name=a,rule=utility,confidence=1,bluff=1", {"play": "nash", "count": 3}]
    stored = results(**SELECTING | {"players": players, "rounds": 40, "replicates": 5})
    assert stored.population.query("round == 40")["precision_mean"].isna().all()
    table = effects(stored, outcome="precision", kind="final")
    assert np.isnan(table["effect"].item()) and table["n_units"].item() == 0
    assert said(table, "0 of 5 replicates ended with any precision")


@pytest.mark.study
@pytest.mark.parametrize("update", ["imitation", "moran"])
def test_with_no_selection_a_change_is_its_neutral_drift(update):
    population = {"size": 4, "confidence": {"low": 0.6, "high": 1}}
    evolution = {"update": update, "selection": 0, "mutation": {"confidence": 0.2, "bluff": 0.1}}
    stored = results(
        **EXACT,
        population=population,
        evolution=evolution,
        rounds=12,
        replicates=100,
        collect_every=99,
    )
    table = effects(stored, kind="change").set_index("outcome")
    assert table.at["bluff", "effect_low"] > 0 > table.at["confidence", "effect_high"]
    gaps = (table["effect"] - table["neutral_drift"]) / table["effect_se"]
    assert gaps[["bluff", "confidence"]].abs().max() < 3
    assert table.loc["risk_appetite", ["effect", "effect_se", "neutral_drift"]].tolist() == [
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(("hands", "warned"), [(20, True), (2000, False)])
def test_short_rounds_are_said_to_select_luck(hands, warned):
    model = PokerModel(
        size=20, confidence_sd=0.1, update="moran", pairing="random", hands=hands, rng=1
    )
    model.run_model()
    assert (
        said(effects(model), "rewards variance") == said(rank(model), "rewards variance") == warned
    )


def test_few_differing_deals_give_no_interval():
    keys = {"game": "leduc", "hands": 1000}
    for seed in range(10):
        table = match("bluff=0.002", "ideal", seed=seed, **keys)
        assert table[["profit_se", "hands_won_se"]].isna().all(axis=None) and said(
            table, "no interval"
        )
    assert match("ideal", "name=twin", **keys)["profit_se"].item() == 0
    stored = results(**keys, rounds=1, grid={"bluff": [0, 0.002]})
    assert rank(stored).sort_values("id")["profit_vs_ideal_se"].fillna(-1).tolist() == [0, -1]
    assert compare(stored, "bluff=0", "bluff=0.002")["difference_se"].isna().all()
    assert effects(stored)["effect_se"].isna().all()
    assert payoffs(stored).query("not benchmark")["profit_se"].isna().all()


def test_each_row_has_its_own_unit():
    keys = {
        "grid": {"bluff": [0, 0.5]},
        "rounds": 2,
        "hands": 20,
        "sweep": {"game": ["holdem", "kuhn"]},
    }
    fixed, evolved = results(**keys), results(**keys, evolution={})
    for table in (
        rank(fixed),
        payoffs(fixed),
        effects(fixed, kind="mean"),
        effects(evolved, kind="final"),
        compare(fixed, "bluff=0", "bluff=0.5"),
    ):
        assert set(zip(table["game"], table["profit_unit"], strict=True)) == {
            ("holdem", "big blinds"),
            ("kuhn", "antes"),
        }
        assert "profit_unit" in table.attrs["show"]
    panels = figures.across_cells(effects(fixed, "ideal", kind="mean")).figure.axes
    assert ["antes" in ax.get_ylabel() for ax in panels] == [False, True]


@pytest.mark.parametrize("kind", ["lattice", "scale-free", "small-world"])
def test_methods_give_only_settings_that_took_effect(kind):
    stored = results(
        **EXACT, rounds=1, population={"size": 9}, pairing="network", network={"kind": kind}
    )
    assert ("rewiring" in methods(stored)) == (kind == "small-world")


def test_figures_of_one_trait_keep_its_levels():
    levels = np.arange(8) / 8
    table = rank(results(**EXACT, rounds=1, grid={"bluff": levels}))
    assert figures.heat_map(table, x="bluff").collections[0].get_array().shape == (1, 8)
    line = figures.profit_against_trait(table, trait="bluff").lines[0]
    assert (
        line.get_xydata().tolist()
        == table.sort_values("bluff")[["bluff", "profit"]].values.tolist()
    )
    with pytest.raises(InputError, match="no column 'nerve'"):
        figures.profit_against_trait(table, trait="nerve")


@pytest.mark.study
def test_a_rare_type_that_never_won_is_no_sign_of_selection():
    types = {"rare": {"count": 1, "confidence": 0.4}, "rest": {}}
    keys = {"population": {"size": 10}, "types": types, "evolution": {"selection": 0}}
    stored = results(**EXACT, **keys, rounds=25, replicates=60, collect_every=99)
    truth = effects(stored, outcome="confidence", kind="change")["effect"].item()
    tables = (
        effects(some, outcome="confidence", kind="change") for some in subsamples(stored, 10, 60)
    )
    assert at_most_its_level([not covered(table, "effect", truth)[0] for table in tables])


def test_a_slope_between_two_sure_takeovers_is_not_exact():
    types = {"a": {"share": 0.5}, "b": {"bluff": 0.3}}
    keys = {"population": {"size": 6}, "types": types, "sweep": {"types.a.bluff": [0, 0.9]}}
    stored = results(**EXACT, **keys, evolution={"selection": 50, "mutation": 0}, replicates=5)
    table = effects(stored, outcome="share.a", kind="slope")
    assert table["effect"].item() == pytest.approx(-1 / 0.9)
    assert table["effect_high"].item() > -0.5 and "xact" not in table.attrs["sample"]


def test_a_types_swept_trait_is_named_as_acting_through_the_opponents():
    keys = {"population": {"size": 10}, "types": {"a": {}, "b": {"share": 0.3}}, "rounds": 1}
    table = effects(
        results(**EXACT, **keys, sweep={"types.b.confidence": [0, 0.1, 0.3]}), kind="slope"
    )
    assert "opponents' confidence of b" in export(table) and said(table, "own traits fixed")
    assert table["n_units"].dtype.kind == "i"


def test_a_log_axis_has_plain_numbers():
    table = rank(results(**EXACT, rounds=1, grid={"bluff": np.geomspace(0.001, 1, 10)}))
    ax = figures.profit_against_trait(table, trait="bluff", log=True)
    assert {"0.01", "0.1", "1"} <= {label.get_text() for label in ax.get_xticklabels()}
