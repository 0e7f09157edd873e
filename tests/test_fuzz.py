"""Whatever the readers are given, they return a result or raise an InputError."""

import contextlib

import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from blufflab.agents import InputError
from blufflab.app.commands.experiments import parse_change
from blufflab.model import explain
from blufflab.model.games import GAMES
from blufflab.model.inputs.edges import read_edges
from blufflab.model.inputs.files import Files
from blufflab.model.inputs.players import PlayerReader
from blufflab.model.inputs.roster import read_roster
from blufflab.runs import Experiment

fuzz = settings(max_examples=300)
clear_error = contextlib.suppress(InputError)

WORDS = [
    "name", "confidence", "risk_appetite", "bluff", "precision", "rule", "play", "table", "utility",
    "ideal", "nash", "caller", "kuhn", "0", "1", "0.5", "-1", "1/3", "1/0", "25%", "1e999", "nan",
    "0,5", "", " ", '"', "a.py:f", "state", "action", "probability", "low", "bet", "A", "B",
]  # fmt: skip
KEYS = [
    *Experiment.model_fields, *WORDS[:8], "size", "mean", "sd", "low", "high", "distribution",
    "kind", "file", "degree", "update", "selection", "method", "ranges", "population.size",
    "grid.bluff", "players.0.bluff", "hands.x",
]  # fmt: skip
word = st.sampled_from(WORDS) | st.text(max_size=4)


def joined(parts, separators):
    return st.builds(str.join, st.sampled_from(separators), st.lists(parts, max_size=5))


sheets = st.binary(max_size=60) | st.builds(
    lambda text, encoding: text.encode(encoding, "replace"),
    joined(joined(word, ",;\t "), ["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
scalars = word | st.sampled_from(["network", "random"]) | st.booleans() | st.floats() | st.dates()
scalars |= st.integers(-1, 8) | st.integers()
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=6,
)


def reader(game="kuhn", **contents):
    files = Files()
    files.contents |= contents
    return PlayerReader(GAMES[game], files)


@fuzz
@given(joined(joined(word, "="), ","))
def test_players(here, text):
    with clear_error:
        player = reader().read(text)
        assert all(t.low <= player.traits[name] <= t.high for name, t in player.rule.traits.items())


@fuzz
@given(*[st.text("AKT1092shdcx♠ ,ß", max_size=10)] * 2, *[st.none() | st.integers(-2, 500)] * 2)
def test_cards_and_situations(hole, board, pot, to_call):
    for cards in ((hole, board), ("AsKd", ""), ("AsKd", "2c3c4c")):
        with clear_error:
            table = explain("bluff=0.5", *cards, pot=pot, to_call=to_call)
            assert abs(table["probability"].sum() - 1) < 1e-9


@fuzz
@given(sheets)
def test_rosters_policy_tables_and_edge_lists(here, data):
    with clear_error:
        assert read_roster("f", reader(f=data), 100)
    with clear_error:
        assert len(reader("vajda", f=data).read("table=f").table) == 3
    with clear_error:
        assert read_edges(data, "f", ["A", "B"]) == [(0, 1)]


@settings(max_examples=1000)
@given(st.dictionaries(st.sampled_from(list(Experiment.model_fields)), values, max_size=2))
def test_experiments(here, keys):
    (here / "e.toml").write_text(tomli_w.dumps(keys), encoding="utf-8")
    with clear_error:
        experiment = Experiment.read("e.toml")
        assert experiment.cells
        assert experiment.to_toml()


@fuzz
@given(
    st.binary(max_size=40) | joined(joined(word, "=["), "\n").map(str.encode), joined(word, "=.[")
)
def test_experiment_text_and_set(here, data, change):
    (here / "e.toml").write_bytes(data)
    with clear_error:
        assert Experiment.read("e.toml").cells
    with clear_error:
        assert Experiment.read("tournament", dict([parse_change(change)])).cells
