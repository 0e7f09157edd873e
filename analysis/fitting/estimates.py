"""`fit`: people's traits under one rule or several, with what a reader must know about them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.inputs.players import RuleLike
from ...model.queries.match import Progress
from ...model.settings.play import PlaySettings
from .caveats import MAX_PEOPLE, MIN_DECISIONS, MIN_PEOPLE
from .decisions import Decisions, Hands
from .moods import with_known_moods
from .separately import fit_separately, is_enough
from .shrinkage import fit_group
from .tables import EVERYONE, FitTables
from .theory import Theory, checked_moods, checked_rule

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
    pool: bool = False,
    shrink: bool | None = None,
    shown: bool = False,
    bluff_calls: bool = False,
    table: str = "people",
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return a row for each player and rule, with the fitted traits. One rule's rows are a roster.

    `hands` is what `read_hands` takes, or any rows of what it returns. With a small `game` it is a
    table of decisions, as files or a DataFrame, and `columns` gives any other headings, as in
    `{"name": "participant.code"}`. `free` names mood traits to fit too. `shown` adds the
    decisions whose cards are known only at showdown, which are a biased sample. `bluff_calls` is
    the key of play, for hands that were played with it.

    `pool` fits one player to everyone. `shrink` fits people as draws from one group, which is the
    default for a small game with many people and few decisions each. In place of `"people"`, the
    `table` may compare the `"rules"`, or describe the `"group"` or a small game's `"states"`.
    Each call fits anew.
    """
    planned = Fit(hands, rule, game, columns, free, pool, shrink, shown, bluff_calls)
    planned.check(table)
    return planned.run(progress).table(table)


class Fit:
    """The arguments of `fit`, checked. One `run` gives all of its tables."""

    def __init__(
        self,
        hands: Hands,
        rule: RuleLike | Sequence[RuleLike] = FITTED_RULE,
        game: str | None = None,
        columns: Mapping[str, str] | None = None,
        free: str | Sequence[str] = (),
        pool: bool = False,
        shrink: bool | None = None,
        shown: bool = False,
        bluff_calls: bool = False,
    ) -> None:
        given = rule if isinstance(rule, Sequence) and not isinstance(rule, str) else [rule]
        rules, moods = list(dict.fromkeys(map(checked_rule, given))), checked_moods(free)
        names = [rule if isinstance(rule, str) else rule.name for rule in rules]
        if not rules or len(set(names)) < len(names):
            raise InputError("Give one rule or more, each with a name of its own.")
        if moods and all(isinstance(rule, str) for rule in rules):
            raise InputError(f"{names[0]} has no traits for a mood to move. Fit equilibrium.")
        if pool and shrink:
            raise InputError("Either pool everyone into one player or shrink each, not both.")
        bluff_calls = PlaySettings(bluff_calls=bluff_calls).bluff_calls
        self.decisions = Decisions.read(hands, game, columns or {}, shown)
        if moods:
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
        self.theories = [Theory(rule, self.decisions, moods, bluff_calls) for rule in rules]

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

    def run(self, progress: Progress | None = None) -> FitTables:
        rows, done = self.theories[0].rows, 0.0
        people = {n: p for n, p in self.people.items() if self.shrink or is_enough(rows.iloc[p])}
        places = np.concatenate([np.zeros(0, int), *people.values()])
        for theory in self.theories:  # Solving has a bar of its own.
            for strategy in theory.rows["strategy"].iloc[places].unique():
                theory.data_for(strategy)

        def advance(decisions: float) -> None:
            nonlocal done
            done += decisions
            if progress:
                progress(round(done), len(places) * len(self.theories))

        method = fit_group if self.shrink else fit_separately
        fits = [method(theory, people, advance) for theory in self.theories]
        return FitTables(self.decisions, self.people, fits, self.pool)
