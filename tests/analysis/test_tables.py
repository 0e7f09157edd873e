import io
import itertools
import math
import re
import subprocess
import sys
from collections import Counter

import docx
import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from blufflab import analysis, model
from blufflab.agents.errors import InputError
from blufflab.analysis import export
from blufflab.analysis.tables import FORMATS
from blufflab.analysis.tables.latex import PREAMBLE
from blufflab.analysis.tables.layout import header, layout
from blufflab.app.cli import main
from blufflab.model.table import Table
from blufflab.runs import Experiment, run

NAMES = ["tight_50% & co", "[a]", "*b", "a<b|c", "α-Zoë", "=1+1", "<b>x</b>"]
NAMES += ["(a) b--c", r"\x{y}~^#$", 'a "b"', "_c_ `d`", "Łódź"]
CAVEAT = "These results are unfinished: 50% & more."


def estimates(values, margins, **columns):
    values, margins = pd.Series(values, dtype=float), pd.Series(margins, dtype=float)
    ends = {
        "profit_se": margins / 2,
        "profit_low": values - margins,
        "profit_high": values + margins,
    }
    return pd.DataFrame(columns | {"profit": values} | ends)


def cells(table, name="profit"):
    return next(column.cells for column in layout(Table.of(table)).columns if column.name == name)


@pytest.fixture
def named():
    table = estimates([k / 7 - 1 for k in range(len(NAMES))], [0.05] * len(NAMES), name=NAMES)
    table = table.assign(profit_unit="antes", independent_unit="block", n_units=100)
    table.attrs = {"title": "Top 5% & <α>", "notes": [CAVEAT], "seed": 7, "sample": "200 hands"}
    return table


@pytest.fixture(scope="module")
def every_kind(tmp_path_factory):
    grid = {"confidence": [-0.2, 0, 0.2], "bluff": [0, 1 / 3]}
    experiment = Experiment(game="kuhn", rounds=5, hands=200, grid=grid)
    results = run(experiment, tmp_path_factory.mktemp("kinds"), workers=1)
    ranking, pairs = analysis.rank(results), analysis.payoffs(results)
    claim = "Against ideal, slight underconfidence and a lower appetite for risk do best. " * 3
    return {
        "match": model.match("bluff=0.2", game="kuhn", hands=200),
        "explain": model.explain("ideal", "K", game="kuhn"),
        "solve": model.solve("kuhn", "ideal"),
        "rank": ranking,
        "compare": analysis.compare(results, *ranking["name"][:2]),
        "effects": analysis.effects(results),
        "payoffs": pairs,
        "square": pairs.pivot(index="player", columns="opponent", values="profit"),
        "claims": pd.DataFrame({"claim": [claim] * 3, "why": claim, "x": [1e-7, math.inf, None]}),
        "odd": pd.DataFrame({0: ["a\nb\x00", None], 1: [True, False], 2: [1.5, "x" * 300]}),
        "empty": ranking.head(0),
    }


@pytest.fixture(scope="module")
def latex(needs):
    packages = ",".join(re.findall(r"{(.*?)}", PREAMBLE)).split(",")
    needs("pdflatex", "pdftotext", *(f"{package}.sty" for package in packages))


def compiled(folder, tables, options="", first="", engine="pdflatex"):
    """Return the text of each page, having checked that nothing is an error or too wide."""
    for name, table in tables.items():
        export(table, folder / f"{name}.tex")
    inputs = "".join(rf"\input{{{name}}}" for name in tables)
    (folder / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}{PREAMBLE}"
        rf"\begin{{document}}{first}\par{inputs}\end{{document}}"
    )
    for _ in range(2):
        command = [engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert not re.findall("Overfull.*|Float too large.*", done.stdout)
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder)
    return text.decode().split("\f")[:-1]


@pytest.mark.parametrize("options", ["", "twocolumn"])
@pytest.mark.usefixtures("latex")
def test_the_pdf_shows_every_name_the_caption_and_the_note(named, tmp_path, options):
    (page,) = compiled(tmp_path, {"names": named}, options, r"See \ref{tab:names}.")
    tight = "".join(page.split())
    for text in [*NAMES, "Table 1: Top 5% & <α>", "See 1.", CAVEAT, "antes", "seed 7", "200 hands"]:
        assert "".join(text.split()) in tight
    assert "−1.000±0.050" in tight


@pytest.mark.usefixtures("latex")
def test_every_kind_of_table_compiles_and_fits(every_kind, tmp_path):
    text = "".join(compiled(tmp_path, every_kind))
    numbers = set(re.findall(r"Table (\d+):", text))
    assert numbers == {str(k + 1) for k in range(len(every_kind))}


@pytest.mark.usefixtures("latex")
def test_a_long_and_wide_table_breaks_across_pages_and_loses_nothing(tmp_path):
    table = pd.DataFrame({"name": [f"player{k}" for k in range(120)]})
    for column in range(16):
        table[f"count_{column}"] = 1_000_000 + 1000 * column + table.index
    table.attrs["notes"] = [CAVEAT]
    pages = compiled(tmp_path, {"long": table})
    assert len(pages) > 3
    assert all("Name" in page and "Table 1" in page for page in pages)
    assert sorted(map(int, re.findall(r"\d{7}", "".join(pages)))) == sorted(
        table.iloc[:, 1:].to_numpy().ravel()
    )
    assert CAVEAT in pages[-1]


@pytest.mark.usefixtures("latex")
def test_wherever_a_table_ends_its_last_page_has_the_header_a_row_and_the_note(tmp_path):
    tables = {f"t{n}": pd.DataFrame({"name": ["someone"] * n}) for n in range(38, 46)}
    for table in tables.values():
        table.attrs["notes"] = [CAVEAT * 5]
    for page in compiled(tmp_path, tables, first=r"\AddToHook{file/after}{\clearpage}"):
        assert "Name" in page and "someone" in page


@pytest.mark.usefixtures("latex")
def test_decimal_points_line_up_in_the_pdf(tmp_path):
    compiled(tmp_path, {"points": estimates([-1234.5, 1.23456, 12.345], [11, 0.0012, 0.12])})
    boxes = subprocess.check_output(["pdftotext", "-bbox", "paper.pdf", "-"], cwd=tmp_path)
    signs = [float(x) for x in re.findall(r'xMin="([\d.]+)"[^>]*>±<', boxes.decode())[:3]]
    words = re.findall(r'xMin="([\d.]+)"[^>]*xMax="([\d.]+)"[^>]*>([^<]*)<', boxes.decode())
    at = {word: (float(left), float(right)) for left, right, word in words}
    digit = (at["1.235"][1] - at["1.235"][0]) / (4 + 5 / 9)  # A point is 5/9 of a digit.
    points = [
        at["1.235"][0] + digit,
        at["12.35"][0] + 2 * digit,
        at["−1,234.5"][1] - digit * 14 / 9,
    ]
    assert max(points) - min(points) < 0.2
    assert len(signs) == 3 and max(signs) - min(signs) < 0.2


@pytest.mark.usefixtures("latex")
def test_letters_that_pdflatex_lacks_are_shown_by_code_and_reported(tmp_path, caplog):
    (page,) = compiled(tmp_path, {"far": pd.DataFrame({"name": ["中", "Nguyễn"]})})
    assert "[U+4E2D]" in page
    assert "中" in caplog.text


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
@pytest.mark.usefixtures("latex")
def test_a_cyrillic_name_stays_in_its_column_and_prints_where_it_can(tmp_path, needs, engine):
    needs("lualatex", "luaotfload.sty", "DejaVuSerif.ttf")
    short = estimates([0.1, 0.2], [0.01] * 2, name=["Достоевский", "Bo"], Кто=["x", "y"])
    short.attrs["title"] = "Игрок"
    tables = {"short": short, "long": pd.concat([short] * 30, ignore_index=True)}
    text = "".join(compiled(tmp_path, tables, first=r"\listoftables", engine=engine))
    if engine == "pdflatex":
        assert text.count("[U+0414]") == 31
    else:
        assert text.count("Достоевский") == 31 and "Игрок" in text and "U+" not in text


def test_markdown_keeps_its_columns_and_its_text(named):
    tokens = MarkdownIt("commonmark").enable("table").parse(export(named, format="markdown"))
    inside = [after for token, after in itertools.pairwise(tokens) if token.type == "td_open"]
    assert all(child.type == "text" for token in inside for child in token.children)
    texts = ["".join(child.content for child in token.children) for token in inside]
    assert texts[::2] == NAMES
    assert texts[1] == "-1.000 ± 0.050"
    assert CAVEAT in tokens[-2].children[-1].content


def test_a_workbook_holds_numbers_as_numbers_and_names_as_text(named, tmp_path):
    path = export(named, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(path)
    assert [cell.value for cell in book["Table"][1]] == [
        "Name",
        "Profit",
        "Profit, low",
        "Profit, high",
    ]
    assert [(c.value, c.data_type) for c in book["Table"]["A"][1:]] == [(n, "s") for n in NAMES]
    assert book["Table"]["B3"].value == pytest.approx(-6 / 7, rel=1e-14)
    assert book["Table"]["B3"].number_format == "0.000"
    assert CAVEAT in [cell.value for cell in book["Notes"]["A"]]
    pd.testing.assert_frame_equal(pd.read_excel(path, "Data"), named, check_dtype=False)


def test_a_word_document_holds_the_table_and_its_caveat(named, tmp_path):
    document = docx.Document(export(named, tmp_path / "t.docx"))
    (table,) = document.tables
    assert [cell.text for cell in table.columns[0].cells] == ["Name", *NAMES]
    assert table.cell(1, 1).text.split() == ["−1.000", "±", "0.050"]
    assert document.paragraphs[0].text == "Top 5% & <α>"
    assert CAVEAT in document.paragraphs[-1].text


@pytest.mark.parametrize("format", FORMATS)
def test_every_kind_of_table_is_written_in_every_format(every_kind, format, tmp_path):
    for name, table in every_kind.items():
        before = table.copy()
        export(table, path := tmp_path / f"{name}{FORMATS[format].extension}")
        pd.testing.assert_frame_equal(table, before)
        assert table.attrs == before.attrs
        if format == "xlsx":
            assert len(pd.read_excel(path, "Data")) == len(table)
        elif format == "docx":
            assert len(docx.Document(path).tables[0].rows) == len(table) + 1
        elif format in ("csv", "json"):
            assert len(getattr(pd, f"read_{format}")(path)) == len(table)
        elif format == "markdown":
            page = MarkdownIt("commonmark").enable("table").render(path.read_text("utf-8"))
            assert page.count("<tr>") == len(table) + 1
        elif format == "latex":
            text = path.read_text("utf-8")
            rows = sum(" & " in line for line in text.splitlines()) - text.count(r"\toprule")
            assert rows == len(table) * len(re.findall(r"\\end{(tabular|longtable)}(}|\n)", text))
        else:  # Long text takes further lines, and a single row is turned on end.
            assert len(path.read_text("utf-8").splitlines()) > len(table)


def printed(table, monkeypatch, width=100):
    monkeypatch.setenv("COLUMNS", str(width))
    return export(table).splitlines()


def test_the_terminal_lines_numbers_up_between_the_title_and_the_note(monkeypatch):
    table = pd.DataFrame({"name": ["王伟", "", "Bo"], "risk_appetite": [1 / 3, None, -10.5]})
    table.attrs = {"title": "Players", "seed": 7}
    assert printed(table, monkeypatch) == [
        "Players",
        "",
        "          Risk",
        "Name  appetite",
        "----  --------",
        "王伟     1/3",
        "",
        "Bo       -10.5",
        "",
        "Seed 7.",
    ]


@pytest.mark.parametrize("width", [1, 20, 60, 200])
def test_a_narrow_terminal_breaks_no_word_and_no_number(monkeypatch, width):
    names = ["x" * 70, "a long name " * 6, "[bold]a[/bold] :smile: [/]", "王" * 30, "Bo"]
    table = estimates([-1234.5, 1.23456, 12.345, 0, 1], [11, 0.0012, 0.12, 1, 1], name=names)
    lines = printed(table.assign(why="because " * 8), monkeypatch, width)
    words = " ".join(lines).split()
    assert Counter(" ".join(names).split()) <= Counter(words)
    assert words.count("because") == 40
    for number in cells(table):
        assert any(number in " ".join(line.split()) for line in lines)
    assert len({cell_len(line[: line.index(".")]) for line in lines if " ± " in line}) == 1


def test_long_text_is_wrapped_to_the_terminal(monkeypatch):
    table = pd.DataFrame({"claim": ["short", "one two " * 10, "last"], "n": [1, 22, 3]})
    lines = printed(table, monkeypatch, 50)
    assert max(map(len, lines)) <= 50
    assert [line.split()[-1] for line in lines[2:]] == ["1", "22", "two", "3"]


def test_the_terminal_gets_text_as_it_is_and_no_colour(named, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    named.loc[0, "name"] = "\x1b[31mred"
    text = "\n".join(printed(named.rename(columns={"name": "[b]:smile:"}), monkeypatch))
    assert all(name in text for name in [*NAMES[1:], "[b]:smile:", "Top 5% & <α>"])
    assert "\x1b" not in text


def test_one_wide_row_is_turned_on_end(monkeypatch):
    table = pd.DataFrame([{"name": "Bo", "a": 1, "b": 2.5, "c": None, "d": "x"}])
    assert printed(table, monkeypatch) == ["Name  Bo", "A     1", "B     2.5", "C", "D     x"]


def test_digits_follow_each_rows_precision():
    table = estimates([1.23456] * 4 + [4321.9], [0.052, 0.048, 0.051, 0.00012, 170])
    assert cells(table)[0] == "1.235 ± 0.052"
    assert cells(table)[3:] == ["1.2346 ± 0.0001", "4,322 ± 170"]


def test_exact_values_and_those_without_an_interval_claim_none():
    assert cells(estimates([1 / 3, -1e-17], [0, 0])) == ["0.3333", "0.0000"]
    assert cells(estimates([12.3456], [math.nan])) == ["12.3"]
    assert "interval" not in layout(Table.of(estimates([1], [0]))).note


def test_a_lopsided_interval_is_written_out():
    table = pd.DataFrame({"bluff": [0.01], "bluff_low": 0.0, "bluff_high": 0.2})
    assert cells(table, "bluff") == ["0.01 [0.00, 0.20]"]


def test_headers_are_words():
    assert header("profit_vs_nash") == "Profit against Nash"
    assert header("population.confidence.sd") == "Population confidence SD"
    assert header("c+0.1 r-0.3 b0") == "c+0.1 r-0.3 b0"


def test_columns_picked_by_hand_and_a_named_index_are_shown(every_kind):
    picked = every_kind["rank"][["name", "tendency", "tendency_se"]]
    assert [c.header for c in layout(Table.of(picked)).columns] == [
        "Name",
        "Tendency",
        "Tendency SE",
    ]
    square = pd.read_csv(io.StringIO(export(every_kind["square"], format="csv")))
    assert list(square["player"]) == list(every_kind["square"].index)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--format", "latx"], "Did you mean 'latex'"),
        (["--format", "xlsx"], "Name a file"),
        (["--to", "t.pdf"], "Unknown extension"),
        (["--to", "missing/t.tex"], "no folder"),
        (["--to", "t.tex", "--format", "markdown"], "Give just one"),
    ],
)
def test_a_bad_format_or_path_writes_nothing(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["solve", "vajda", *options]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_command_line_prints_latex(capsys):
    assert main(["solve", "vajda", "--format", "latex"]) == 0
    assert r"first & low & bet & 0.3333 \\" in capsys.readouterr().out


def test_a_missing_extra_is_named(named, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "docx", None)
    with pytest.raises(InputError, match="'office' extra"):
        export(named, tmp_path / "t.docx")


def test_certain_unknown_and_exact_ranks_are_told_apart():
    ranks = {"rank": [1, 2, 3], "rank_low": [math.nan, 2, 1], "rank_high": [math.nan, 2, 3]}
    profits = {
        "profit": [3.0, 2, 1],
        "profit_low": [math.nan, 1, 0],
        "profit_high": [math.nan, 3, 2],
    }
    laid = layout(Table(table := pd.DataFrame(ranks | profits)))
    assert laid.rows == [("1 (?)", "3.0 ± ?"), ("2 (2–2)", "2.0 ± 1.0"), ("3 (1–3)", "1.0 ± 1.0")]
    assert "question mark" in laid.note
    assert layout(Table(table.assign(independent_unit="exact"))).columns[0].cells == ["1", "2", "3"]


def test_no_line_of_latex_or_word_can_end_at_a_minus_sign(tmp_path):
    name = "c-0.1 r-0.3 b1/6 " + "and some more words " * 9
    table = pd.DataFrame({"name": [name.strip()], "x": [1]})
    assert r"c\mbox{-}0.1 r\mbox{-}0.3" in export(table, format="latex")
    cell = docx.Document(export(table, tmp_path / "t.docx")).tables[0].cell(1, 0)
    assert cell.text == name.strip() and cell._tc.xml.count("noBreakHyphen") == 2
