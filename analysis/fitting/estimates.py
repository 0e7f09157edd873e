"""`fit`: people's traits under one rule or several, with what a reader must know about them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.inputs.players import RuleLike
from ...model.progress import report
from .caveats import MAX_PEOPLE, MIN_DECISIONS, MIN_PEOPLE
from .decisions import Decisions, Hands
from .hierarchical import fit_group
from .moods import with_known_moods
from .separately import fit_separately, is_enough
from .tables import EVERYONE, FitTables
from .theory import Theory, checked_rule, freed_and_fixed, moods_among

TABLES = ("people", "rules", "group", "states")
#: Its zero is optimal play. Under the other rules, optimal play itself would be called biased.
FITTED_RULE = "equilibrium"


def fit(
    hands: Hands,
    rule: RuleLike | Sequence[RuleLike] = FITTED_RULE,
    *,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    free: str | Sequence[str] = (),
    fix: Mapping[str, Any] | None = None,
    pool: bool = False,
    shrink: bool | None = None,
    shown: bool = False,
    table: str = "people",
    **keys: Any,
) -> pd.DataFrame:
    """Estimate people's traits from their decisions. Each call fits anew.

    Parameters
    ----------
    hands
        What `read_hands` takes, or any rows of what it returns. With a small `game`, a table of
        decisions, as files or a DataFrame.
    rule
        The rule to fit, or a list of rules to compare.
    game, columns
        The small game of a table, and any other headings, as in `{"name": "participant.code"}`.
    free
        Traits to fit too, such as those of mood, or `cursedness` under `qre`.
    fix
        Traits to hold at a value, as in `{"precision": 5}`.
    pool
        Fit one player to everyone.
    shrink
        Fit people as draws from one group. That is the default in a small game with many people
        and few decisions each.
    shown
        Add the decisions whose cards are known only at showdown, which are a biased sample.
    table
        `"people"`, or else `"rules"`, the `"group"` or a small game's `"states"`.
    **keys
        Keys of play that the hands were played with: a small game's own, and `bluff_calls`.

    Returns
    -------
    By default a row for each person and rule, with the fitted traits. One rule's rows are a roster.
    """
    keys |= {"free": free, "fix": fix, "pool": pool, "shrink": shrink, "shown": shown}
    planned = Fit(hands, rule, game=game, columns=columns, **keys)
    planned.check(table)
    return planned.run().table(table)


class Fit:
    """The arguments of `fit`, checked. One `run` gives all of its tables."""

    def __init__(
        self,
        hands: Hands,
        /,
        rule: RuleLike | Sequence[RuleLike] = FITTED_RULE,
        *,
        game: str | None = None,
        columns: Mapping[str, str] | None = None,
        free: str | Sequence[str] = (),
        fix: Mapping[str, Any] | None = None,
        pool: bool = False,
        shrink: bool | None = None,
        shown: bool = False,
        **keys: Any,
    ) -> None:
        given = rule if isinstance(rule, Sequence) and not isinstance(rule, str) else [rule]
        rules = list(dict.fromkeys(map(checked_rule, given)))
        names = [rule if isinstance(rule, str) else rule.name for rule in rules]
        if not rules or len(set(names)) < len(names):
            raise InputError("Give one rule or more, each with a name of its own.")
        freed, fixed = freed_and_fixed(rules, free, fix or {})
        if pool and shrink:
            raise InputError("Either pool everyone into one player or shrink each, not both.")
        self.decisions = Decisions.read(hands, game, columns or {}, shown, **keys)
        if moods_among(rules, [*freed, *fixed]):
            self.decisions = with_known_moods(self.decisions)
        rows = self.decisions.rows[self.decisions.rows["usable"]]
        self.pool = pool
        by_name = dict(sorted(rows.groupby("name", observed=True).indices.items()))
        self.people = {EVERYONE: np.arange(len(rows))} if pool else by_name
        few = np.median([*map(len, self.people.values())]) < MIN_DECISIONS
        is_class = self.decisions.game.is_small and few and len(self.people) >= MIN_PEOPLE
        self.shrink = bool(is_class if shrink is None else shrink)
        if self.shrink and not MIN_PEOPLE <= len(self.people) <= MAX_PEOPLE:
            raise InputError(
                f"Shrinking needs {MIN_PEOPLE} people, and takes up to {MAX_PEOPLE:,}. There are "
                f"{len(self.people):,}. Fit each alone with --no-shrink, or use --pool."
            )
        self.theories = [Theory(rule, self.decisions, freed, fixed) for rule in rules]

    def check(self, table: str) -> None:
        """Refuse a table that this fit will not have."""
        if table not in TABLES:
            raise unknown("table", table, TABLES)
        if table == "group" and not self.shrink:
            raise InputError(
                "There is a group only when people are shrunk toward it: add --shrink."
            )
        if table == "states" and not self.decisions.game.is_small:
            raise InputError("Only the small games have a table of states, and a figure of it.")

    def run(self) -> FitTables:
        rows, done = self.theories[0].rows, 0.0
        people = {n: p for n, p in self.people.items() if self.shrink or is_enough(rows.iloc[p])}
        places = np.concatenate([np.zeros(0, int), *people.values()])
        for theory in self.theories:  # Solving has a bar of its own.
            for strategy in theory.rows["strategy"].iloc[places].unique():
                theory.policy_for(strategy)

        def advance(decisions: float) -> None:
            nonlocal done
            done += decisions
            report("Fitting", round(done) / (len(places) * len(self.theories)))

        method = fit_group if self.shrink else fit_separately
        fits = [method(theory, people, advance) for theory in self.theories]
        return FitTables(self.decisions, self.people, fits, self.pool)
