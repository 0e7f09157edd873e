import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from blufflab.app import console
from blufflab.app.commands.experiments import BUNDLED_HELP, parse_change
from blufflab.app.commands.play import GameOption
from blufflab.model.games import GAMES
from blufflab.runs.experiment import BUNDLED

SMALL = "run --set rounds=2 --set hands=500"
CONTEXT = ["profit_unit", "independent_unit", "n_units"]


def with_intervals(*measures):
    return [f"{measure}{end}" for measure in measures for end in ("", "_se", "_low", "_high")]


def test_run_prints_one_ranking_and_says_where_the_results_are(blufflab, here):
    lines = blufflab(SMALL).splitlines()
    assert sum("±" in line and line.count("±") == 4 for line in lines) == 48
    assert max(map(len, lines)) <= 100
    (folder,) = (here / "results").iterdir()
    assert f"The results are in results/{folder.name}" in blufflab.err
    assert folder.name.startswith("tournament-")
    assert blufflab(f"rank {folder}").splitlines() == lines
    assert blufflab(SMALL).splitlines() == lines
    assert "stored already" in blufflab.err


def test_columns_and_formats(blufflab):
    table = blufflab.table(f"{SMALL} --out r")
    fixed = [
        "rank",
        "rank_low",
        "rank_high",
        "name",
        "rule",
        "confidence",
        "risk_appetite",
        "bluff",
    ]
    measures = with_intervals("profit", "hands_won", "tendency", "profit_vs_ideal")
    assert {*fixed, *measures, *CONTEXT} <= set(table)
    csv = pd.read_csv(io.StringIO(blufflab("rank r --format csv")), dtype=str)
    assert csv[measures].map(float).equals(table[measures])
    assert blufflab("rank r --to r.json") == ""
    assert pd.read_json("r.json", precise_float=True)["profit"].equals(table["profit"])

    measures = with_intervals("profit", "profit_sd", "hands_won", "showdowns", "tendency")
    assert {"hands", *measures, *CONTEXT} <= set(blufflab.table("match caller ideal --hands 1e3"))
    wanted = {"strength", "potential", "action", "amount", "probability"}
    assert wanted <= set(blufflab.table("explain ideal AsKd 7h8h2c --pot 20 --to-call 4"))
    assert json.loads(blufflab("explain ideal AsKd --format json"))[0]["potential"] is None
    wanted = {"value", "state", "action", "probability", "exploitability"}
    assert wanted <= set(blufflab.table("solve kuhn --player caller"))


@pytest.mark.parametrize("name", BUNDLED)
def test_new_then_run_then_every_analysis(blufflab, here, name):
    blufflab(f"new mine.toml --like {name}")
    assert "exists already" in blufflab.error("new mine.toml")
    size = "exact, about" if name == "theories" else "hands, about"
    assert size in blufflab("run mine.toml --dry-run")
    assert not (here / "results").exists()
    small = "--set rounds=1 --set hands=10 --set replicates=1 --set exploitability=false"
    blufflab(f"run mine.toml --out r --workers 1 {small}")
    a, b = blufflab.table("rank r")["name"][:2]
    assert "Difference" in blufflab(f'compare r "{a}" "{b}"')
    assert ("Neutral" if name == "evolution" else "Effect") in blufflab("effects r")


def test_solve_shows_the_pure_plans_where_they_are_few(blufflab):
    assert "low: fold, high: bet" in blufflab("solve vajda")
    assert len(blufflab.table("solve coin-toss --pure")) == 8


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run tournement", "bundled experiments are"),
        ("run gone.toml", "no file gone.toml"),
        ("run --set hands", "KEY=VALUE"),
        ("run --set hnads=2", "Did you mean 'hands'"),
        ("run --set hands.x=2", "not a table"),
        ("run --workers 0", "workers = 0"),
        ("run --seed x", "--seed"),
        ("run --format xml", "Unknown format"),
        ("run --to nowhere/r.csv", "no folder nowhere"),
        ("run --to r.xyz", "Unknown extension"),
        ("new x.toml --like nope", "tournament"),
        ("match confidence=2 ideal", "from -1 to 1"),
        ("match confidence=0,1 ideal", "decimals take a point"),
        ("match bluff=0,bluff=1 ideal", "twice"),
        ("match idael ideal", "Did you mean 'ideal'"),
        ("match ideal ideal --hands 0", "hands = "),
        ("match ideal ideal --game stud", "Unknown game"),
        ("explain ideal AsAs", "As appears twice"),
        ("rank .", "no results"),
        ("effects gone", "no results"),
    ],
)
def test_mistakes_get_status_2_before_any_work(blufflab, here, line, message):
    assert message in blufflab.error(line)
    assert not list(here.iterdir())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("k=10", 10),
        ("k=kuhn", "kuhn"),
        ("k = [0, 0.5]", [0, 0.5]),
        ("k=[0,1/3,kuhn]", [0, "1/3", "kuhn"]),
        ("k={ mean = 1 }", {"mean": 1}),
        ("k=false", False),
        ("k=rules.py:mine", "rules.py:mine"),
    ],
)
def test_values_of_set(text, value):
    assert parse_change(text) == ("k", value)


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_shows_progress_on_standard_error(blufflab, monkeypatch, terminal):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    monkeypatch.setattr(console, "LOG_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert "Playing" not in blufflab("match caller ideal")
    assert "Playing" in blufflab.err
    assert "100%" in blufflab.err


def test_short_commands_import_no_mesa_and_once_compiled_no_compiler(blufflab):
    blufflab("run --set rounds=1 --set hands=20 --out out")
    lines = ["explain ideal AsKd 7h8h2c", "match bluff=0.2 ideal --hands 100", "rank out"]
    for line in lines:
        blufflab(line)
    heavy = "{'mesa', 'networkx', 'matplotlib', 'numba.np.linalg'}"
    script = (
        "import sys; from blufflab.app.cli import main; "
        f"assert not any(main(line.split()) for line in {lines}); print({heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_help_imports_nothing_heavy_and_lists_what_exists():
    heavy = "{'numba', 'mesa', 'pandas', 'numpy', 'matplotlib'}"
    script = (
        "import sys; from blufflab.app.cli import main, COMMANDS; main(['--help']); "
        "[main([command.__name__, '--help']) for command in COMMANDS]; "
        f"assert not {heavy} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert all(name in BUNDLED_HELP for name in BUNDLED)
    assert all(name in GameOption.__metadata__[0].help for name in GAMES)
