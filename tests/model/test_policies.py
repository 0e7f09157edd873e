"""A rule's policy may depend on its player's traits, and then follows them everywhere."""

import functools

import numpy as np
import pandas as pd
import pytest

from blufflab.agents import Trait
from blufflab.agents.player import Policy
from blufflab.agents.rule import Rule
from blufflab.agents.rules import RULES, equilibrium
from blufflab.analysis import fit, optimise
from blufflab.model import PokerModel, match
from blufflab.model.inputs.policies import policy_from_mapping
from blufflab.model.solvers.equilibrium import table_rows
from blufflab.model.solvers.policies import POLICIES
from blufflab.model.solvers.tree import tree_of


def table(nerve):
    return {"low": {"bet": nerve, "fold": 1 - nerve}, "unseen: bet": {"call": 2 / 3, "fold": 1 / 3}}


@functools.cache
def rows(game, nerve):
    return table_rows(tree_of(game), policy_from_mapping(tree_of(game), table(nerve)))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    traits = equilibrium.EXTRA_TRAITS | {"nerve": Trait(0.5, 0, 1)}
    rule = Rule(equilibrium.equilibrium, traits, name="nervous", with_data=True)
    monkeypatch.setitem(RULES, "nervous", rule)
    monkeypatch.setitem(
        POLICIES, rule, lambda game, _: Policy(functools.partial(rows, game), ("nerve",))
    )


def profit(nerve):
    return match({"table": table(nerve)}, "caller", game="vajda", exact=True)["profit"].item()


def test_offspring_and_changed_agents_play_the_policy_of_their_own_traits():
    evolution = {"mutation": {"nerve": 0.2}}
    keys = {"game": "vajda", "exact": True, "benchmarks": ["caller"], "evolution": evolution}
    model = PokerModel(population={"size": 6, "rule": "nervous"}, rng=1, **keys)
    model.step()
    model.in_order()[0].set_traits(nerve=0.9)
    nerves = [agent.traits["nerve"] for agent in model.in_order()]
    assert len(set(nerves)) > 2
    model.step()
    against = model.dealer.ledger.pairings[model.dealer.pairs[:, 1] == 6]
    assert against["winnings"] / against["hands"] == pytest.approx(list(map(profit, nerves)))


def test_so_do_the_trials_of_a_search():
    best = optimise("nerve", "caller", start="rule=nervous", game="vajda", exact=True).iloc[0]
    assert (best.nerve, best.profit) == pytest.approx((0, profit(0)), abs=1e-6)


def test_and_those_of_a_fit():
    actions = np.where(np.arange(1000) < 800, "bet", "fold")
    decisions = pd.DataFrame({"name": "Ann", "state": "low", "action": actions})
    found = fit(decisions, "nervous", game="vajda").iloc[0]
    assert found.nerve_low <= 0.8 <= found.nerve_high
    assert "nerve has no effect" not in found.caveats
