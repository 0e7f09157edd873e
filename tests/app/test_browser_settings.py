"""The page's settings, without a browser."""

import tomllib

import pytest

from blufflab.agents.errors import InputError
from blufflab.app.browser.draft import Draft
from blufflab.app.browser.starts import DRAWN, default_experiment, first_run, questions, start_from
from blufflab.model.progress import SOLVING, Abandoned, watched
from blufflab.runs import Experiment
from blufflab.runs.experiment import BUNDLED


def small(**changes):
    return default_experiment().replace({"population.size": 9, "hands": 20} | changes)


def keys(draft):
    return {control.key for control in draft.controls}


def edited(experiment, edits):
    draft = Draft(experiment)
    for key, value in edits.items():
        draft = draft.edited(key, value)
    return draft


@pytest.mark.parametrize("name", BUNDLED)
def test_untouched_controls_change_nothing(name):
    experiment, _ = first_run(Experiment.read(name))
    assert Draft(experiment).outcome == experiment


def test_an_edit_leaves_the_rest_of_a_distribution_at_full_precision():
    traits = {"confidence": {"mean": 0.123456789, "sd": 0.2}, "bluff": {"high": 0.4}}
    base = Experiment(population={"size": 5, "risk_appetite": "1/3", **traits})
    edits = {"population.confidence.sd": "0", "population.bluff.low": "40%"}
    player = edited(
        base, edits | {"population.risk_appetite.sd": "0"}
    ).outcome.initial_population.players(0)[0]
    assert player.traits == {"confidence": 0.123456789, "risk_appetite": 1 / 3, "bluff": 0.4}


def test_controls_that_are_hidden_again_have_no_effect():
    there = {"rule": "utility", "population.precision.mean": "3", "pairing": "network"}
    there |= {"network.degree": "x", "evolution.update": "ruin", "evolution.mutation": "0.1"}
    draft = edited(small(), there)
    assert list(draft.errors) == ["network.degree"]
    for key, value in ("rule", "truncnorm"), ("pairing", "round-robin"):
        draft = draft.edited(key, value)
    assert draft.outcome.evolution.mutation == 0.1
    assert draft.edited("evolution.update", "none").outcome == small()


def test_changing_the_rule_drops_traits_that_it_lacks():
    base = Experiment(rule="utility", population={"size": 4, "precision": 3})
    assert edited(base, {"rule": "truncnorm"}).outcome.population == {"size": 4}


def test_drawn_players_join_the_listed_ones():
    assert edited(Experiment(), {"population.size": "5"}).outcome.initial_population.size == 48 + 5
    both = Experiment(players=["caller", "raiser"], population={"size": 3})
    assert edited(both, {"population.size": "0"}).outcome.initial_population.names == [
        "caller",
        "raiser",
    ]


def test_the_page_cannot_name_a_file():
    assert edited(small(), {"rule": "other.py:rule", "roster": "other.csv"}).edits == {}


@pytest.mark.parametrize("name", BUNDLED)
def test_every_control_changed_and_changed_back_changes_nothing(name):
    draft = Draft(experiment := first_run(Experiment.read(name))[0])
    for control in draft.controls:
        other = control.choices[-1] if control.choices else "41"
        draft = draft.edited(control.key, other).edited(control.key, control.text())
    assert draft.outcome == experiment


def test_numbers_are_downloaded_as_numbers():
    edits = {"population.size": "13", "population.bluff.mean": "1/4", "hands": "2e1"}
    written = tomllib.loads(edited(small(), edits | {"seed": str(2**63 - 1)}).outcome.to_toml())
    assert (written["population"]["size"], written["hands"], written["seed"]) == (13, 20, 2**63 - 1)
    assert written["population"]["bluff"] == {"mean": 0.25, "sd": 0.1}
    assert edited(small(), {"population.size": "9.0", "hands": " 20"}).outcome == small()


@pytest.mark.parametrize(
    ("key", "text", "said"),
    [
        ("hands", "ten", "Type a whole number, such as 100."),
        ("hands", "2.5", "Type a whole number"),
        ("hands", "7", "Must be even"),
        ("rounds", "1e99", "Must be at most 10,000,000."),
        ("seed", "", "Type a whole number"),
        ("seed", "-1", "Must be at least 0."),
        ("population.size", "0", "Must be at least 1."),
        ("population.size", "1", "There must be at least 2"),
        ("population.size", "5000", "There are 5,000 players, and the limit for a round-robin"),
        ("population.bluff.mean", "3", "Must be from 0 to 1."),
        ("population.confidence.sd", "-1", "Must be at least 0."),
        ("population.confidence.sd", "0,2", "Type a number, such as 0.25"),
        ("population.half_life.mean", "0", "Must be from"),
        ("evolution.mutation", "2", "Must be from 0 to 1"),
    ],
)
def test_a_bad_value_is_explained_under_its_own_box(key, text, said):
    draft = edited(small(), {"evolution.update": "moran", key: text, "session": "10"})
    assert isinstance(draft.outcome, InputError)
    assert list(draft.errors) == [key] and draft.errors[key].startswith(said)


def test_every_bad_box_is_marked_at_once():
    bad = {"hands": "ten", "population.confidence.sd": "-1", "rounds": "1e99"}
    assert edited(small(), bad | {"seed": "3"}).errors.keys() == bad.keys()


def test_ruin_offers_no_selection():
    assert "evolution.selection" in keys(edited(small(), {"evolution.update": "moran"}))
    assert "evolution.selection" not in keys(edited(small(), {"evolution.update": "ruin"}))


def test_moods_the_learner_stacks_and_the_solver_are_offered_folded_away():
    edits = {"rule": "equilibrium", "population.risk_after_loss.mean": "0.5", "session": "10"}
    edits |= {"carry_stacks": True, "benchmarks.solver": True, "benchmarks.learner": True}
    draft = edited(small(), edits | {"benchmarks.ideal": False})
    wanted = {"rule": "equilibrium", "population.risk_after_loss": {"mean": 0.5, "sd": 0}}
    wanted |= {"session": 10, "carry_stacks": True, "benchmarks": ["learner", "solver"]}
    assert draft.outcome == small(**wanted)
    first, *folded = draft.sidebar()
    assert len(first["controls"]) == 7 and not first["name"]
    assert edits.keys() <= {control["key"] for group in folded for control in group["controls"]}
    assert edited(small(), {"rule": "learner"}).outcome.design.sessions
    assert not {"carry_stacks", "benchmarks.solver"} & keys(edited(small(), {"game": "kuhn"}))


def test_each_starting_point_asks_its_question_in_one_sentence():
    assert list(questions()) == [DRAWN, *BUNDLED]
    assert questions()["evolution"] == "Which temperaments survive?"
    assert not any({"\n", "#", "."} & set(question) for question in questions().values())
    assert start_from(Experiment.read("tilt")).question == questions()["tilt"]
    assert start_from(Experiment.read("tilt", {"seed": 2})).question == ""


def test_thousands_and_fractions_are_read_and_place_their_sliders():
    draft = edited(small(), {"hands": "1,000", "population.bluff.mean": "1/10"})
    assert draft.outcome == small(hands=1000)
    controls = [c for g in draft.edited("population.size", "x").sidebar() for c in g["controls"]]
    positions = {control["key"]: control["position"] for control in controls}
    assert (positions["population.bluff.mean"], positions["population.size"]) == (0.1, 9)


@pytest.mark.parametrize(
    ("edits", "key", "said"),
    [
        ({"pairing": "network", "population.size": "3"}, "network.degree", "below the 3 players"),
        ({"rule": "qre", "seed": "2"}, "rule", "needs a game small enough"),
        ({"game": "leduc", "ranks": "2", "suits": "1", "bet": "3"}, "suits", "a hand needs 3"),
        ({"game": "kuhn", "bet": "51", "ranks": "5"}, "bet", "over 50 antes"),
        ({"game": "kuhn", "ranks": "14"}, "ranks", "Must be at most 13."),
    ],
)
def test_an_error_of_several_settings_is_under_the_one_at_fault(edits, key, said):
    errors = edited(small(), edits).errors
    assert list(errors) == [key] and said in errors[key]


def test_another_game_drops_the_keys_that_it_lacks():
    draft = edited(small(game="leduc", second_bet=6), {"ranks": "5", "game": "kuhn"})
    assert draft.outcome == small(game="kuhn", ranks=5) and "second_bet" not in keys(draft)
    assert (draft := draft.edited("game", "holdem")).outcome == small()
    assert "Bets and deck" not in [group["name"] for group in draft.sidebar()]


def test_a_start_is_ranked_against_the_field_once_its_benchmark_is_left_out():
    draft = edited(Experiment.read("bluffing"), {"benchmarks.ideal": False})
    assert draft.outcome.against == "learner"
    assert draft.edited("benchmarks.learner", False).outcome.against is None


def test_bayesian_is_prepared_at_reset_where_that_can_be_watched_and_stopped(monkeypatch, tmp_path):
    def stop(task, share):
        assert task == SOLVING
        raise Abandoned

    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    draft = edited(small(candidates=["confidence=0.123"]), {"benchmarks.bayesian": True})
    assert "bayesian" in draft.outcome.benchmarks
    with watched(stop), pytest.raises(Abandoned):
        draft.begin()
