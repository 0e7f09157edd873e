"""Whatever the readers are given, they return a result or raise an InputError."""

import contextlib

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from blufflab.agents import InputError
from blufflab.app.commands.experiments import parse_change
from blufflab.model import explain, solve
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
def test_rosters_and_edge_lists(here, data):
    with clear_error:
        assert read_roster("f", reader(f=data), 100)
    with clear_error:
        assert read_edges(data, "f", ["A", "B"]) == [(0, 1)]


@st.composite
def policy_tables(draw):
    """Return the chances of a player of Vajda's game, and a file that holds them."""
    bluff, call = draw(st.integers(0, 100)), draw(st.integers(0, 100))
    percent = {
        "low": {"fold": 100 - bluff, "bet": bluff},
        "high": {"bet": 100},
        "unseen: bet": {"fold": 100 - call, "call": call},
    }
    spellings = st.sampled_from(["{}%".format, "{}/100".format, lambda n: str(n / 100)])
    cells = {s: {a: draw(spellings)(n) for a, n in row.items()} for s, row in percent.items()}
    if draw(st.booleans()):
        header = ["state", "action", "probability"]
        rows = [[state, *cell] for state, row in cells.items() for cell in row.items()]
    else:
        header = ["state", *draw(st.permutations(["fold", "call", "bet"]))]
        rows = [[state, *(row.get(a, "") for a in header[1:])] for state, row in cells.items()]
    separator, line_end = draw(st.sampled_from(",;\t")), draw(st.sampled_from(["\n", "\r\n"]))
    text = line_end.join(map(separator.join, [header, *draw(st.permutations(rows))]))
    chances = {(s, a): n / 100 for s, row in percent.items() for a, n in row.items()}
    return chances, text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@st.composite
def damaged_policy_tables(draw):
    _, data = draw(policy_tables())
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(word).encode() + data[start + draw(st.integers(0, 3)) :]


def chances_in(folder, data):
    (folder / "f").write_bytes(data)
    return solve("vajda", "table=f").set_index(["state", "action"])["player_probability"]


@fuzz
@given(policy_tables())
def test_a_policy_table_is_played_as_written(here, table):
    chances, data = table
    assert chances_in(here, data).to_dict() == pytest.approx(chances)


@fuzz
@given(damaged_policy_tables() | sheets)
def test_a_damaged_policy_table_is_refused_or_still_gives_chances(here, data):
    with clear_error:
        chances = chances_in(here, data)
        assert chances.between(0, 1).all()
        assert chances.groupby("state").sum().tolist() == pytest.approx([1, 1, 1])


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
