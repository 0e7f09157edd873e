import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy import stats

from blufflab.agents.errors import InputError
from blufflab.analysis import effects, figures, payoffs, rank
from blufflab.analysis.figures.style import styled
from blufflab.runs import Experiment, run


def played(folder, **keys):
    return run(Experiment(game="kuhn", rounds=5, hands=200, **keys), folder, workers=1)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    traits = itertools.product([-0.2, 0.2], [0.3, 0.5], [0, 0.4])
    players = [
        {"name": f"_$A Very Long Name$ that goes on {k} and on and on and on"}
        | {"confidence": c, "risk_appetite": r, "bluff": b}
        for k, (c, r, b) in enumerate(traits)
    ]
    return played(tmp_path_factory.mktemp("few"), players=players)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    drawn = {"size": 200, "confidence": {"sd": 0.2}, "risk_appetite": {"sd": 0.2}}
    return played(tmp_path_factory.mktemp("many"), population=drawn, pairing="random")


DRAW = {
    "ranking": lambda r, ax=None: figures.ranking(rank(r), ax),
    "heat_map": lambda r, ax=None: figures.heat_map(rank(r), ax),
    "payoff_matrix": lambda r, ax=None: figures.payoff_matrix(payoffs(r), ax),
    "scatter": lambda r, ax=None: figures.profit_against_hands_won(rank(r), ax),
    "bankrolls": lambda r, ax=None: figures.bankrolls(r.rounds, ax),
    "traits": lambda r, ax=None: figures.traits_over_time(r.population, ax),
    "effects": lambda r, ax=None: figures.trait_effects(effects(r), ax),
    "actions": lambda r, ax=None: figures.actions(r.curves, ax, player=0),
}


def labels_of(ax):
    texts = [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts]
    texts += ax.get_legend().get_texts() if ax.get_legend() else []
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
        texts += [label for place, label in ticks if low <= place <= high]
    return [text for text in texts if text.get_text()]


@pytest.mark.parametrize("field", ["few", "many"])
@pytest.mark.parametrize("name", DRAW)
def test_no_label_is_clipped_or_overlaps_another(name, field, request):
    figure = DRAW[name](request.getfixturevalue(field)).figure
    with styled():
        FigureCanvasAgg(figure).draw()
        boxes = [(t.get_text(), t.get_window_extent()) for a in figure.axes for t in labels_of(a)]
    assert figure.get_figwidth() == 3.4
    for text, box in boxes:
        assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners()), text
    for (a, first), (b, second) in itertools.combinations(boxes, 2):
        assert not first.padded(-0.5).overlaps(second.padded(-0.5)), (a, b)


@pytest.mark.parametrize("name", DRAW)
def test_given_axes_are_used_and_settings_are_left_alone(name, few):
    ax, before = Figure().add_subplot(), dict(matplotlib.rcParams)
    assert DRAW[name](few, ax) is ax
    assert ax.has_data()
    assert dict(matplotlib.rcParams) == before


def test_the_ranking_draws_the_measure_ranked_by_with_its_interval(few):
    table = rank(few, by="hands_won")
    ax = figures.ranking(table)
    bars, points = ax.collections
    assert np.allclose(points.get_offsets()[:, 0], 100 * table["hands_won"])
    ends = np.array(bars.get_segments())[:, :, 0]
    assert np.allclose(ends, 100 * table[["hands_won_low", "hands_won_high"]])
    assert len({label.get_text() for label in ax.get_yticklabels()}) == len(table)


def test_the_heat_map_has_confidence_across_and_risk_appetite_upward():
    table = pd.DataFrame(
        {"confidence": [0, 0, 1, 0], "risk_appetite": [0, 0, 0, 1], "profit": [1.0, 3, 5, -7]}
    )
    mesh = figures.heat_map(table).collections[0]
    assert mesh.get_array().tolist() == [[-7, None], [2, 5]]
    assert mesh.get_clim() == (-7, 7)


def test_the_matrix_shows_what_the_row_wins_and_dots_what_is_unsure():
    table = pd.DataFrame({"player": ["a", "b"], "opponent": ["b", "a"], "profit": [-2.0, 2]})
    ax = figures.payoff_matrix(table.assign(profit_low=[-3, 1], profit_high=[-1, 3]))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "a"]
    assert [c.get_array().tolist() for c in ax.collections] == [[[None, 2], [-2, None]]]
    for unsure in (table, table.assign(profit_low=-5, profit_high=5)):
        assert len(figures.payoff_matrix(unsure).collections[1].get_offsets()) == 2


def test_the_band_of_a_trait_is_students_interval_over_replicates():
    values = [0.1, 0.4, 0.2, 0.5, 0.35]
    table = pd.DataFrame(
        {"round": round, "replicate": k, "bluff_mean": value}
        for round in (0, 1)
        for k, value in enumerate(values)
    )
    band = figures.traits_over_time(table).collections[-1].get_paths()[0].vertices[:, 1]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (band.min(), band.max()) == pytest.approx(tuple(expected))
    assert not figures.traits_over_time(table[table["replicate"] < 4]).collections


def test_a_bankroll_path_is_the_history():
    table = pd.DataFrame({"round": [0, 1, 2], "agent": 0, "name": "_a", "bankroll": [100, 90, 120]})
    ax = figures.bankrolls(table)
    assert list(ax.lines[0].get_ydata()) == [100, 90, 120]
    assert ax.get_legend().get_texts()[0].get_text().endswith("_a")


def test_nash_calls_a_bet_in_kuhn_never_with_a_jack_and_always_with_a_king(few):
    nash = few.players.set_index("name").loc["nash", "id"]
    calls = figures.actions(few.curves, player=nash).containers[1]
    assert [bar.get_height() for bar in calls] == pytest.approx([0, 1 / 3, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")]
)
def test_the_same_figure_gives_the_same_file(kind, start, few, tmp_path):
    first, second = (figures.save(DRAW["actions"](few), tmp_path / f"{n}.{kind}") for n in "ab")
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()


def test_mistakes_get_a_message_and_no_file(few, tmp_path):
    table = rank(few)
    for mistake, message in [
        (lambda: figures.ranking(few), "takes a DataFrame"),
        (lambda: figures.bankrolls(table), "results.rounds"),
        (lambda: figures.ranking(table.assign(cell=table.index)), "one cell"),
        (lambda: figures.ranking(table.head(0)), "no rows"),
        (lambda: figures.actions(few.curves), "Choose a player"),
        (lambda: figures.trait_effects(effects(few), kind="slop"), "Did you mean 'slope'"),
        (lambda: figures.save(Figure(), tmp_path / "a.gif"), "Unknown extension"),
        (lambda: figures.save(Figure(), tmp_path / "no" / "a.pdf"), "no folder"),
    ]:
        with pytest.raises(InputError, match=message):
            mistake()
    assert not list(tmp_path.iterdir())


def test_a_legend_entry_never_stands_for_several_lines_of_a_panel():
    levels = [[-0.1, 0, 0.1], [-0.3, 0.3], [0, 0.5]]
    index = pd.MultiIndex.from_product(levels, names=["confidence", "risk_appetite", "bluff"])
    table = index.to_frame(index=False).assign(profit=range(12))

    def joined(ax):
        return [len(line.get_xdata()) for line in ax.lines if line.get_linewidth() == 0.8]

    panels = figures.profit_against_trait(table).figure.axes
    assert [ax.get_title() for ax in panels] == ["Bluff: 0", "Bluff: 0.5"]
    assert list(map(joined, panels)) == [[3, 3], [3, 3]]
    assert joined(figures.profit_against_trait(table, Figure().add_subplot())) == []
