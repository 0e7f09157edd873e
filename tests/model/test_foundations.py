"""What rules and outside players can build on, and how compiled code is kept fresh."""

import ast
import dis
import importlib
import pkgutil
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import TypingError

import blufflab.agents
import blufflab.model
from blufflab.agents import CALL, FOLD, offer
from blufflab.agents.jit import kernel, new_record
from blufflab.agents.jit.cache import compiled_sources
from blufflab.agents.rule import Rule
from blufflab.agents.rules.truncnorm import action_for
from blufflab.agents.rules.truncnorm_sampler import quick_action
from blufflab.agents.view import MAX_BETTING, VIEW
from blufflab.model.engine.interactive import NEXT_HAND
from blufflab.model.engine.lineup import Lineup
from blufflab.model.play.interactive import WaitingTables
from blufflab.model.queries.match import Match
from blufflab.runs import Experiment, run


@pytest.mark.parametrize("players", [("bluff=0.3", "rule=utility"), ("raiser", "raiser")])
def test_a_view_tells_the_betting_so_far(players):
    for hand in Match(*players, hands=100).hands():
        for count, decision in enumerate(hand.decisions):
            betting, kept = decision.seen["betting"], min(count, MAX_BETTING)
            earlier = [(d.action, d.seen["street"]) for d in hand.decisions[:kept]]
            told = list(zip(betting["action"], betting["street"], strict=True))
            assert (betting["count"], told) == (count, earlier + [(0, 0)] * (MAX_BETTING - kept))


def test_shared_deals_show_each_pairing_its_own_betting(here):
    def echo(view, traits, actions):
        raised = view.betting.action.sum()
        offer(actions, FOLD if raised > 12 else 2 + raised if view.strength > 0.6 else CALL, 1)

    players = [{"rule": echo}, "random", "confidence=0.3"]
    stored = run(Experiment(players=players, rounds=1, hands=500)).matches
    for opponent in (1, 2):
        alone = Match(players[0], players[opponent], hands=500).results()["profit"].item()
        assert stored.query(f"id == 0 and opponent == {opponent}")["winnings"].item() == alone * 500


def test_an_outsider_who_repeats_a_players_actions_plays_that_players_hands():
    match = Match("rule=utility,precision=2", "bluff=0.3", hands=200, duplicate=False, seed=5)
    table = WaitingTables(Lineup(match.settings.played_game, match.players[1:]), seat=0)
    table.seed(5)
    for hand in match.hands():
        table.advance([NEXT_HAND])
        if hand.players[0] == 0:
            for decision in hand.decisions:
                if decision.seen["seat"] == 0:
                    assert table.view()["strength"] == decision.seen["strength"]
                    table.act(decision.action)
            assert table.sittings["reward"].item() == hand.payoff / 2


def test_the_samplers_arithmetic_gives_the_rules_action():
    rng, seen = np.random.default_rng(1), new_record(VIEW)
    for _ in range(3000):
        seen["unit"], seen["to_call"], most = rng.integers([1, 0, 0], [6, 9, 20])
        seen["min_raise"], seen["max_raise"] = min(rng.integers(1, 9), most), most
        stake = rng.integers(120) / 4
        assert quick_action(stake, seen) == action_for(stake, seen)


def test_a_built_in_rule_that_does_not_compile_fails_loudly():
    @kernel
    def broken(view, traits, actions):
        offer(actions, CALL, view.no_such_field)

    with pytest.raises((TypingError, KeyError), match="no_such_field"):
        Rule(broken).code  # noqa: B018


def modules():
    for package in (blufflab.agents, blufflab.model):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            yield importlib.import_module(found.name)


def test_a_kernels_cache_follows_all_that_it_reads_and_no_wording():
    checked = 0
    for module in modules():
        file = Path(module.__file__)
        kernels = [f.py_func for f in vars(module).values() if hasattr(f, "py_func")]
        steps = [s for f in kernels if f.__module__ == module.__name__ for s in dis.Bytecode(f)]
        read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        watched = compiled_sources(file, set()) if read else set()
        assert not {"errors.py", "traits.py", "notation.py"} & {path.name for path in watched}
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, ast.ImportFrom) and read & {name.name for name in node.names}:
                source = importlib.import_module("." * node.level + node.module, module.__package__)
                assert Path(source.__file__) in watched, (module.__name__, node.module)
                checked += 1
    assert checked > 20


def cagey(view, traits, actions):
    offer(actions, CALL, 1 - traits.bluff)
    offer(actions, 6, traits.bluff)


@pytest.mark.parametrize("rule", ["truncnorm", "utility", cagey])
def test_players_who_differ_only_in_bluffing_play_shared_deals_as_they_do_alone(here, rule):
    grid = {"confidence": [0, 0.2], "bluff": [0, 0.3, 0.9]}
    results = run(Experiment(rule=rule, grid=grid, rounds=1, hands=600, benchmarks=[]))
    players = [{"rule": rule} | row for row in results.players[list(grid)].to_dict("records")]
    assert len(results.matches) == 15
    for row in results.matches.itertuples():
        alone = Match(players[row.id], players[row.opponent], hands=600).results()
        assert row.winnings == pytest.approx(600 * alone["profit"].item())
