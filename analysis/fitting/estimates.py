"""`fit`: people's traits under one rule or several, with what a reader must know about them."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.inputs.players import RuleLike, checked_name
from ...model.progress import report
from .caveats import MAX_PEOPLE, MAX_TREATMENTS, MIN_DECISIONS, MIN_PEOPLE
from .decisions import Decisions, Hands, with_units
from .fitted import Fitted, People
from .hierarchical import fit_group
from .moods import with_known_moods
from .separately import fit_separately, is_enough
from .tables import EVERYONE, FitTables
from .theory import Theory, checked_rule, freed_and_fixed, moods_among
from .treatments import fit_treatments

TABLES = ("people", "rules", "group", "states", "contrasts")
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
    by: str | None = None,
    cluster: str | None = None,
    without: str | Sequence[str] = (),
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
    by
        A column, such as a treatment. One pooled player is fitted to each of its values.
    cluster
        With `by` or `pool`, the column of independent units, in place of the participants.
    without
        The names of people to leave out.
    table
        `"people"`, or else `"rules"`, the `"group"`, a small game's `"states"`, or the
        `"contrasts"` between the values of `by`.
    **keys
        Keys of play that the hands were played with: a small game's own, and `bluff_calls`.

    Returns
    -------
    By default a row for each person and rule, with the fitted traits. One rule's rows are a roster.
    """
    keys |= {"free": free, "fix": fix, "pool": pool, "shrink": shrink, "shown": shown}
    keys |= {"by": by, "cluster": cluster, "without": without}
    planned = Fit(hands, rule, game=game, columns=columns, **keys)
    planned.check(table)
    return planned.run().table(table)


class Part(NamedTuple):
    decisions: Decisions
    people: People
    theories: list[Theory]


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
        by: str | None = None,
        cluster: str | None = None,
        without: str | Sequence[str] = (),
        **keys: Any,
    ) -> None:
        given = rule if isinstance(rule, Sequence) and not isinstance(rule, str) else [rule]
        rules = list(dict.fromkeys(map(checked_rule, given)))
        names = [rule if isinstance(rule, str) else rule.name for rule in rules]
        if not rules or len(set(names)) < len(names):
            raise InputError("Give one rule or more, each with a name of its own.")
        freed, fixed = freed_and_fixed(rules, free, fix or {})
        if sum(map(bool, (pool, shrink, by))) > 1:
            raise InputError("Give only one of --pool, --shrink and --by.")
        if cluster and not (pool or by):
            raise InputError("Clusters matter only where people are pooled. Add --by or --pool.")
        extra = {k: v for k, v in {"treatment": by, "cluster": cluster}.items() if v is not None}
        read = Decisions.read(hands, game, columns or {}, shown, extra, **keys)
        left_out = list(map(checked_name, [without] if isinstance(without, str) else without))
        if moods_among(rules, [*freed, *fixed]):
            read = list(map(with_known_moods, read))
        self.by, self.pool = by, pool
        #: One for each game that was played.
        self.parts = [
            Part(one, self._people(one), [Theory(rule, one, freed, fixed) for rule in rules])
            for one in with_units(read, left_out)
        ]
        sizes = Counter(name for part in self.parts for name in part.people)
        if by and (len(sizes) > MAX_TREATMENTS or sizes.total() > len(sizes)):
            raise InputError(
                f"{by} has {len(sizes):,} values, and the most is {MAX_TREATMENTS}."
                if len(sizes) > MAX_TREATMENTS
                else f"{by} = {sizes.most_common(1)[0][0]!r} has rows of several games. Split it."
            )
        self.treatments = len(sizes) if by else 0
        decisions, people, _ = self.parts[0]
        few = np.median([*map(len, people.values())]) < MIN_DECISIONS
        is_class = decisions.game.is_small and few and len(people) >= MIN_PEOPLE and not by
        self.shrink = bool(is_class if shrink is None else shrink)
        if self.shrink and not MIN_PEOPLE <= len(people) <= MAX_PEOPLE:
            raise InputError(
                f"Shrinking needs {MIN_PEOPLE} people, and takes up to {MAX_PEOPLE:,}. There are "
                f"{len(people):,}. Fit each alone with --no-shrink, or use --pool."
            )

    def _people(self, decisions: Decisions) -> People:
        rows = decisions.rows[decisions.rows["usable"]]
        if self.pool:
            return {EVERYONE: np.arange(len(rows))}
        return dict(
            sorted(rows.groupby("treatment" if self.by else "name", observed=True).indices.items())
        )

    def check(self, table: str) -> None:
        """Refuse a table that this fit will not have."""
        if table not in TABLES:
            raise unknown("table", table, TABLES)
        if table == "group" and not self.shrink:
            raise InputError(
                "There is a group only when people are shrunk toward it: add --shrink."
            )
        if table == "states" and not self.parts[0].decisions.game.is_small:
            raise InputError("Only the small games have a table of states, and a figure of it.")
        if table == "contrasts" and self.treatments < 2:
            raise InputError("Contrasts need --by, and a column that has two values or more.")
        if table in ("states", "rules") and len(self.parts) > 1:
            raise InputError(f"The table of {table} is of one game. Fit each game without --by.")

    def run(self) -> FitTables:
        work = [(part, self._fittable(part)) for part in self.parts]
        whole = sum(len(p) * len(part.theories) for part, some in work for p in some.values())
        done = 0.0
        method: Callable[..., Fitted] = fit_group if self.shrink else fit_separately
        if self.by:
            units = 1 + max(int(part.decisions.rows["unit"].max()) for part in self.parts)
            method = functools.partial(fit_treatments, units=units)

        def advance(decisions: float) -> None:
            nonlocal done
            done += decisions
            report("Fitting", round(done) / whole)

        tables = []
        for (decisions, people, theories), some in work:
            fits = [method(theory, some, advance) for theory in theories]
            tables.append(FitTables(decisions, people, fits, self.pool, self.by))
        return tables[0].beside(tables[1:])

    def _fittable(self, part: Part) -> People:
        """Return those who have enough decisions, once the strategies that they need are solved."""
        rows = part.theories[0].rows
        people = {n: p for n, p in part.people.items() if self.shrink or is_enough(rows.iloc[p])}
        places = np.concatenate([np.zeros(0, int), *people.values()])
        for theory in part.theories:  # Solving has a bar of its own.
            for strategy in theory.rows["strategy"].iloc[places].unique():
                theory.policy_for(strategy)
        return people
