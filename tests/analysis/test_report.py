import html
import re
import shlex
import shutil

import pandas as pd
import pytest
from browsing import browser  # noqa: F401
from matplotlib.figure import Figure

from blufflab.analysis import rank
from blufflab.analysis.report import writing
from blufflab.analysis.report.methods import methods, obstacles
from blufflab.analysis.report.page import page as write_page
from blufflab.analysis.report.section import Exhibit, Section
from blufflab.analysis.report.writing import contents
from blufflab.app.cli import main
from blufflab.runs import Experiment, load, run

DRAWN = {"size": 8, "confidence": {"distribution": "normal", "mean": 0.1, "sd": 0.2}}
EVOLVING = {"population": DRAWN, "pairing": "random", "evolution": {}}
RULE = """
import pathlib
from blufflab.agents import CALL, offer

pathlib.Path({trace!r}).touch()

def meek(view, traits, actions):
    offer(actions, CALL, 1.0)
"""


def played(folder, **keys):
    return run(Experiment(**{"game": "kuhn", "rounds": 5, "hands": 20} | keys), folder, workers=1)


def exhibits(results, cell=None):
    found = [exhibit for section in contents(results, cell) for exhibit in section.exhibits]
    return {e.name: e.figure for e in found if e.figure}, {
        e.name: e.table for e in found if not e.figure
    }


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reported")
    names = ["<b>x</b>", "=1+1", "tight_50% & co"]
    played(folder, players=[{"name": n, "bluff": k / 4} for k, n in enumerate(names)], seed=1234)
    assert main(["report", str(folder)]) == 0
    return folder


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are slow to save, and the tests of the folder do not look at them."""
    monkeypatch.setattr(writing.figure_files, "rendered", lambda figure, kind: b"figure")


def test_the_page_needs_nothing_else_and_links_every_file(reported):
    folder = reported / "report"
    page = (folder / "index.html").read_text("utf-8")
    sources = re.findall(r'src="([^"]*)"', page)
    assert sources and all(source.startswith("data:image/svg+xml") for source in sources)
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert set(re.findall(r'href="([^"#]+)"', page)) == files - {"index.html"}
    assert {f"figures/ranking.{kind}" for kind in ("pdf", "svg", "png")} <= files
    assert {f"tables/ranking.{kind}" for kind in ("csv", "tex", "md", "xlsx", "docx")} <= files
    assert ">&lt;b&gt;x&lt;/b&gt;</td>" in page and "<b>x</b>" not in page
    assert str(reported) not in page
    stored = pd.read_csv(folder / "tables/ranking.csv")
    assert stored["profit"].tolist() == pytest.approx(rank(reported)["profit"].tolist())


def test_users_text_stays_text_everywhere_on_the_page(reported):
    text = '"></pre></title><script>{{ 7 * 7 }}&amp;'
    results, table = load(reported), pd.DataFrame({text: [text] * 61})
    results.manifest["name"] = results.manifest["experiment"]["name"] = text
    table.attrs = {"title": text, "notes": [f"{text} `{text}`"]}
    shown = [Exhibit("t", table), Exhibit("f", table, Figure(), text)]
    sections = [Section(text, shown, [text])]
    written = write_page(results, sections, text, {"figures/f.svg": b""})
    assert "<script" not in written
    escaped = "&#34;&gt;&lt;/pre&gt;&lt;/title&gt;&lt;script&gt;{{ 7 * 7 }}&amp;amp;"
    for tag in ("td", "th", "code", "p"):
        assert f"<{tag}>{escaped}</{tag}>" in written
    assert f'alt="{escaped}"' in written
    assert "the first 60 of 61 rows" in written


def test_the_pages_command_reproduces_the_results(reported, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(reported, tmp_path / "sent to a referee"))
    page = (reported / "report/index.html").read_text("utf-8")
    command = html.unescape(re.search("<pre>blufflab (.*)", page)[1])
    assert main([*shlex.split(command), "--workers", "1"]) == 0
    pd.testing.assert_frame_equal(rank("rerun"), rank(reported))


def test_the_methods_state_the_design(reported):
    text = methods(load(reported))
    for fact in ("Kuhn poker", "3 players", "5 rounds", "20 hands", "seed 1234", "ideal and nash"):
        assert fact in text
    assert "stack" not in text and "evolved" not in text


def test_exact_results_claim_no_intervals(tmp_path):
    results = played(tmp_path, players=["caller", "nash"], exact=True)
    assert "exact expected values" in methods(results) and "Intervals" not in methods(results)
    drawn, tables = exhibits(results)
    assert set(tables) == {"ranking", "payoffs"}
    assert "heat-map" not in drawn


def test_an_evolution_shows_its_traits_and_no_ranking_of_redrawn_founders(tmp_path):
    results = played(tmp_path, replicates=2, **EVOLVING)
    drawn, tables = exhibits(results)
    assert set(drawn) == {"traits-over-time", "effects-ends", "bankrolls"}
    assert set(tables) == {"effects"}
    assert "confidence normal, mean 0.1, SD 0.2" in methods(results)


def test_a_sweep_sums_up_every_cell_and_details_the_chosen_one(tmp_path):
    keys = {"grid": {"bluff": [0, 0.5]}, "sweep": {"game": ["holdem", "kuhn"], "hands": [20, 40]}}
    results = played(tmp_path, **keys)
    _, tables = exhibits(results, cell=3)
    everyone = rank(results)
    means = everyone.groupby("cell")["profit_vs_ideal"].mean()
    cells = tables["cells"].query("outcome == 'profit' and against == 'ideal'")
    assert cells["effect"].tolist() == pytest.approx(means.tolist())
    assert cells["profit_unit"].tolist() == ["big blinds"] * 2 + ["antes"] * 2
    assert "ranking" not in exhibits(results)[1]
    assert tables["ranking"]["profit"].tolist() == everyone.query("cell == 3")["profit"].tolist()
    assert "in Kuhn poker, cell 3 (game kuhn, hands 40)" in tables["ranking"].attrs["title"]
    assert "20 or 40 hands" in methods(results)
    best = tables["cells"].query("kind == 'best'")
    first = everyone.query("rank == 1").groupby("cell")["bluff"].mean()
    assert best["effect"].tolist() == first.tolist()


def test_a_sampled_sweep_has_its_sobol_indices(tmp_path):
    sampling = {"size": 2, "ranges": {"population.confidence.mean": [-0.3, 0.3]}}
    results = played(tmp_path, sampling=sampling, benchmarks=[], **EVOLVING | {"replicates": 2})
    drawn, tables = exhibits(results)
    assert tables["cells"]["cell"].nunique() == 6
    assert {"effects-sobol-confidence", "cells-gini-population-confidence-mean"} <= set(drawn)
    assert "mean -0.3 to 0.3" in methods(results)


def test_unfinished_results_say_so_in_every_table_and_figure(tmp_path):
    played(tmp_path, population=DRAWN, pairing="network", replicates=2)
    max((tmp_path / "progress").glob("*.json")).unlink()
    results = load(tmp_path)
    drawn, tables = exhibits(results)
    assert "unfinished" in methods(results)
    assert all(table.attrs["notes"][0] == results.unfinished for table in tables.values())
    assert {figure.get_suptitle() for figure in drawn.values()} == {"Unfinished results"}


def test_a_report_runs_no_code_of_the_experiment(tmp_path, undrawn):
    trace, file = tmp_path / "trace", tmp_path / "mine.py"
    file.write_text(RULE.format(trace=str(trace)))
    results = played(tmp_path / "out", rule=f"{file}:meek", grid={"bluff": [0, 0.5]}, exact=True)
    trace.unlink()
    assert main(["report", str(results.folder)]) == 0
    assert not trace.exists()
    (copy,) = (results.folder / "inputs").glob("outside/*mine.py")
    assert copy.read_text() == file.read_text()
    assert not obstacles(results)


def test_a_new_report_replaces_the_old_one_and_no_other_file(reported, tmp_path, undrawn, capsys):
    out = shutil.copytree(reported / "report", tmp_path / "paper")
    (out / "figures/mine.pdf").write_text("mine")
    other = played(tmp_path / "other", **EVOLVING).folder
    assert main(["report", str(other), "--out", str(out)]) == 0
    assert not (out / "figures/ranking.pdf").exists()
    assert (out / "figures/mine.pdf").read_text() == "mine"
    (out / "index.html").write_text("my own page")
    assert main(["report", str(other), "--out", str(out)]) == 2
    assert "left as it is" in capsys.readouterr().err
    assert (out / "index.html").read_text() == "my own page"


def test_mistakes_get_a_message_and_write_nothing(reported, tmp_path, capsys):
    (tmp_path / "file").touch()
    for arguments, message in [
        ([tmp_path], "no results"),
        ([reported, "--out", tmp_path / "file/report"], "not a folder"),
        ([reported, "--out", tmp_path / "new", "--cell", 5], "no cell 5"),
    ]:
        assert main(["report", *map(str, arguments)]) == 2
        assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_printed_sweep_shows_every_cell_and_cuts_no_number(tmp_path, undrawn, browser):  # noqa: F811
    keys = {"population.size": 4, "hands": 20, "rounds": 1, "replicates": 5, "game": "kuhn"}
    results = run(Experiment.read("field-bias", keys), tmp_path, workers=1)
    page = browser.new_page(viewport={"width": 680, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    page.goto(writing.write_report(results).as_uri())
    tables = page.locator("table")
    assert "Each cell's best confidence" in page.locator("figcaption").first.inner_text()
    assert max(tables.evaluate_all("all => all.map((t) => t.getBoundingClientRect().right)")) <= 680
    assert "The best player's traits by population" in page.locator(".caption").first.inner_text()
    assert set(tables.last.locator("td:first-child").all_inner_texts()) == set("01234")
    broken = "all => all.filter((span) => span.getClientRects().length > 1).length"
    assert "c-0" in page.locator("td .unbroken").all_inner_texts()
    assert page.locator("span.unbroken").evaluate_all(broken) == 0
    assert "c is confidence" in page.locator(".note").last.inner_text()
    page.close()


def test_a_report_follows_the_question_and_names_the_cards_of_a_changed_deck(tmp_path):
    keys = {"grid": {"bluff": [0, 0.5]}, "exact": True, "ranks": 13, "against": "nash"}
    drawn, tables = exhibits(played(tmp_path, **keys))
    title = "Players ranked by profit against nash in Kuhn poker (ranks 13)"
    assert tables["ranking"].attrs["title"] == title
    assert {"profit-by-bluff", "profit-vs-field-by-bluff"} <= set(drawn)
    for ax in drawn["actions"].axes:
        assert "".join(label.get_text() for label in ax.get_xticklabels()) == "23456789TJQKA"
