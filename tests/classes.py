"""Tables of decisions as a laboratory would record them, played by the engine itself."""

import numpy as np
import pandas as pd

from blufflab.agents.rules import RULES
from blufflab.model.queries.match import Match
from blufflab.model.queries.solve import solve
from blufflab.model.settings.distributions import Distribution
from blufflab.model.solvers.tree import tree_of


def played(name, player, game, hands, seed, opponent="nash", session=500, **keys):
    """Return a row for each of one player's decisions, and for each hand in which it had none."""
    keys |= {"game": game, "hands": hands, "seed": seed, "session": session, "duplicate": False}
    match = Match(player, opponent, **keys)
    states = {int(s.seen["information"]): s for s in tree_of(match.settings.played_game).states}
    rows = []
    for hand in match.hands():
        seat = hand.players.index(0)
        row = {"name": name, "session": hand.number // session, "hand": hand.number}
        row["profit"] = hand.payoff * (1 - 2 * seat)
        own = [decision for decision in hand.decisions if decision.seen["seat"] == seat]
        for decision in own:
            state = states[int(decision.seen["information"])]
            word = next(word for word, action in state.actions.items() if action == decision.action)
            rows.append(row | {"state": state.label, "action": word})
        rows += [] if own else [row]
    return pd.DataFrame(rows)


def a_class(rule, group, seed, people=40, decisions=30, game="kuhn", opponent="nash"):
    """Return a table of decisions, and each person's traits. `group` gives each `(mean, sd)`."""
    draws = np.random.default_rng(seed)
    traits = pd.DataFrame(index=[f"s{number:02}" for number in range(people)])
    for trait, (mean, sd) in group.items():
        given = Distribution(trait, RULES[rule].possible_traits[trait], {"mean": mean, "sd": sd})
        traits[trait] = given.quantiles(draws.random(people))
    players = {name: {"rule": rule, **own} for name, own in traits.iterrows()}
    return class_of(players, draws, decisions, game, opponent), traits


def class_of(players, draws, decisions=30, game="kuhn", opponent="nash", **keys):
    """Return the first decisions of each of some players, who are given by name."""
    tables = []
    for name, player in players.items():
        table = played(name, player, game, 2 * decisions, draws.integers(2**62), opponent, **keys)
        tables.append(table[table["action"].notna().cumsum() <= decisions])
    return pd.concat(tables, ignore_index=True)


def slipping(game, slips, player="nash"):
    """Return a player who makes that share of its decisions at even odds."""
    policy = solve(game, player)
    even = 1 / policy.groupby("state")["action"].transform("size")
    policy["chance"] = (1 - slips) * policy["player_probability"] + slips * even
    states = policy.set_index("action").groupby("state")["chance"]
    return {"table": {state: chances.to_dict() for state, chances in states}}


def with_habits(game, draws):
    """Return a player who follows no rule: its chances in each state are drawn at random."""
    table = {}
    for state, chances in slipping(game, 1)["table"].items():
        table[state] = dict(zip(chances, draws.dirichlet(np.ones(len(chances))), strict=True))
    return {"table": table}
