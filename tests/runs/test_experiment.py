import pickle
import tomllib

import numpy as np
import pytest

from blufflab.agents import InputError
from blufflab.model import PokerModel
from blufflab.model.games.small import GAME_KEYS
from blufflab.runs import Experiment
from blufflab.runs.experiment import BUNDLED


def read(folder, text, **changes):
    (folder / "e.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return Experiment.read(folder / "e.toml", changes)


def field(experiment):
    return [(agent.name, agent.traits) for agent in PokerModel(experiment).agents]


def test_the_defaults_are_the_bundled_tournament():
    bundled, default = Experiment.read(), Experiment()
    assert field(bundled) == field(default)
    assert bundled.to_dict() == default.to_dict() | {
        "grid": bundled.grid,
        "benchmarks": ["ideal", "solver"],
    }
    assert (len(field(default)), default.game, default.rounds * default.hands) == (
        48,
        "holdem",
        1e5,
    )
    assert {traits["bluff"] for _, traits in field(default)} == {0, 1 / 6, 1 / 3}


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_experiment_survives_being_written_and_sent(tmp_path, name):
    experiment = Experiment.read(name)
    assert read(tmp_path, experiment.to_toml()).identity == experiment.identity
    assert pickle.loads(pickle.dumps(experiment)) == experiment


def test_every_commented_line_of_the_template_is_valid(tmp_path):
    lines = BUNDLED["tournament"].read_text().splitlines()
    live = [
        line[2:] if line.startswith("# [") or (" = " in line[:32] and line[0] == "#") else line
        for line in lines
    ]
    (tmp_path / "players.csv").write_text("name,bluff\nA,0\n")
    (tmp_path / "casino.py").write_text(
        "from blufflab.model import PokerModel\nclass Casino(PokerModel):\n    rake = 0.0"
    )
    experiment = read(tmp_path, "\n".join(live), **{"sampling.size": 2})
    assert set(tomllib.loads("\n".join(live))) == Experiment.model_fields.keys() - GAME_KEYS
    assert experiment.cells[0].settings.initial_population.size == 1 + 1 + 48 + 100


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    text = '[[players]]\r\nname = "Zoë"\r\n[[players]]\r\nplay = "caller"\r\n'
    assert [name for name, _ in field(read(tmp_path, text.encode(encoding)))] == ["Zoë", "caller"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hnads = 10", "Unknown key 'hnads'. Did you mean 'hands'"),
        ("[evolution]\nselectoin = 1", r"\[evolution\].*Did you mean 'selection'"),
        ("[grid]\nconfidnce = [0, 1]", "Did you mean 'confidence'"),
        ("[population]\nbluff = { men = 0.1 }", "population.bluff.*Did you mean 'mean'"),
        ("[grid]\nbluff = [0, 1]\nseed = 2", "Move it above"),
        ("[network]\nhands = 2", "Move it above"),
        ('game = "holdm"', "Did you mean 'holdem'"),
        ("hands = 0", "hands = 0 should be greater than or equal to 1"),
        ("hands = 101", "must be even"),
        ("hands = true", "whole number"),
        ("rounds = 2.5", "rounds = 2.5"),
        ("seed = -1", "seed = -1"),
        ("bankroll = nan", "bankroll = nan should be a number"),
        ("[grid]\nbluff = [0, 3]", "one in 3 is written 1/3"),
        ("[grid]\nconfidence = [0, nan]", "confidence = nan is not a number"),
        ("[grid]\nconfidence = [0, 0]", "2 players have the name"),
        ("[grid]\nconfidence = []", "no values"),
        ('[[players]]\nname = "a"\n[[players]]\nname = "a"\nbluff = 1', "have the name 'a'"),
        ('[[players]]\nname = "a"', "at least 2 players"),
        ('[[players]]\nplay = "caller"\nbluff = 1', "entry 1: .* cannot also have bluff"),
        ('roster = "gone.csv"', "no file .*gone.csv"),
        ("[population]\nsize = 2001", "limit for a round-robin is 2,000"),
        ("[population]\nsize = 1000000000", "less than or equal to 200000"),
        ("[population]\nbluff = { low = 0.5, high = 0.1 }", "in order"),
        ('pairing = "network"\n[network]\ndegree = 3', "must be even"),
        ('pairing = "network"\n[network]\nkind = "lattice"\n[population]\nsize = 13', "Use 16"),
        ("[sweep]\nhnads = [2, 4]", "in the cell hnads=2: Unknown key"),
        ("[sweep]\nhands = [2, 3]", "in the cell hands=3: .* even"),
        ("[sweep]\nhands = 2", "list of values"),
        (f"[sweep]\nseed = {[*range(300)]}\nrounds = {[*range(1, 301)]}", "90,000 cells"),
        ("[sampling]\nsize = 10\nranges = { stack = [5, 50] }", "power of 2"),
        ("[sampling]\nranges = { stack = [50, 5] }", "low below high"),
        ("game = holdem", "(?s)line 1.*Put text in quotes"),
        ("[grid]\nbluff = [0, 1/3]", "(?s)line 2.*fraction"),
        ("game = “kuhn”", "straight quotes"),
        (b"\x89PNG\x00\x01\x02", "not valid TOML"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_mistakes_name_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(tmp_path, text)
    assert "e.toml" in str(raised.value)


def test_a_grid_of_dotted_keys_however_they_are_written(tmp_path):
    quoted = read(tmp_path, '[sweep]\n"population.size" = [3, 4]\ngame = ["kuhn", "leduc"]')
    bare = read(tmp_path, '[sweep]\npopulation.size = [3, 4]\ngame = ["kuhn", "leduc"]')
    assert quoted.identity == bare.identity
    cells = [(cell.settings.initial_population.size, cell.settings.game) for cell in bare.cells]
    assert cells == [(3, "kuhn"), (3, "leduc"), (4, "kuhn"), (4, "leduc")]


def test_sweeping_tables_gives_one_cell_for_each():
    tables = [{"update": "moran"}, {"update": "ruin", "mutation": 0}]
    cells = Experiment(sweep={"evolution": tables}).cells
    assert [cell.settings.evolution.update for cell in cells] == ["moran", "ruin"]


def test_a_listed_player_is_swept_by_name():
    experiment = Experiment(players=[{"name": "x"}, "caller"], sweep={"players.x.bluff": [0, 1]})
    assert [field(cell.settings)[0][1]["bluff"] for cell in experiment.cells] == [0, 1]


def test_setting_a_swept_key_holds_it_fixed():
    experiment = Experiment(sweep={"game": ["kuhn", "leduc"], "seed": [1, 2]})
    assert [cell.settings.game for cell in experiment.replace({"game": "vajda"}).cells] == [
        "vajda"
    ] * 2


def test_a_latin_hypercube_has_one_point_in_each_slice_and_whole_numbers_stay_whole():
    ranges = {"bankroll": [0, 10], "hands": [100, 200]}
    cells = Experiment(sampling={"method": "latin-hypercube", "size": 10, "ranges": ranges}).cells
    assert sorted(int(cell.values["bankroll"]) for cell in cells) == list(range(10))
    assert all(cell.values["hands"] in range(100, 201, 2) for cell in cells)


def test_the_identity_follows_the_files_and_not_the_replicates(tmp_path):
    def identity(roster, **changes):
        (tmp_path / "r.csv").write_text(roster)
        return read(tmp_path, 'roster = "r.csv"', **changes).identity

    first = identity("bluff\n0\n1\n")
    assert identity("bluff\n0\n1\n", replicates=5) == first
    assert first not in (identity("bluff\n0\n0.5\n"), identity("bluff\n0\n1\n", seed=2))


def test_numpy_values_are_welcome():
    experiment = Experiment(hands=np.int64(10), grid={"bluff": np.linspace(0, 1, 3)})
    assert experiment == Experiment(hands=10, grid={"bluff": [0, 0.5, 1]})


def test_a_swept_table_does_not_undo_a_key_within_it():
    tables = {"evolution": [{"update": "moran"}, {"update": "ruin"}]}
    swept = Experiment(sweep={"evolution.mutation": [0, 0.5]} | tables)
    assert [cell.settings.evolution.mutation for cell in swept.cells] == [0, 0, 0.5, 0.5]
    changed = Experiment(sweep=tables).replace({"evolution.mutation": 0.3})
    assert [cell.settings.evolution.mutation for cell in changed.cells] == [0.3, 0.3]


def test_a_bundled_experiment_finds_files_in_the_working_folder(here):
    (here / "r.csv").write_text("name,bluff\nA,0\n")
    assert field(Experiment.read("tournament", {"roster": "r.csv"}))[0][0] == "A"


def test_an_unused_network_gets_a_note_and_none_an_error(caplog):
    Experiment(network={"kind": "lattice"}, pairing="random")
    assert "[network] has no effect" in caplog.text
    with pytest.raises(InputError, match="None is not a value"):
        Experiment(sweep={"evolution": [None, {}]})
