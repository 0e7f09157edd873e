"""A fit's tables as a reader gets them: with a title, the columns to show, and notes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...agents.traits import format_number
from ...model.measures import MIN_UNITS
from ...model.notes import APPROXIMATE, Note
from ...model.solvers.strategies import name_of
from ...model.table import Table
from . import caveats
from .caveats import MIN_DEALS, MIN_DECISIONS, MIN_PEOPLE
from .decisions import Decisions
from .fitted import Fitted, People
from .frequencies import frequencies
from .held_out import baseline_losses
from .rows import CRITERIA, EXCESS, LOSSES, by_person, by_rule, by_trait
from .separately import independent_units
from .treatments import contrasts, in_order

EVERYONE = "everyone"
_OTHER_DEPTHS = "Some stacks differ from their strategy's. The intervals are widened for that."


class FitTables:
    def __init__(
        self,
        decisions: Decisions,
        people: People,
        fits: Sequence[Fitted],
        pool: bool,
        by: str | None = None,
    ) -> None:
        self._by, self._parts = by, [self]
        self._decisions, self._people, self._fits, self._pool = decisions, people, fits, pool
        self._rows = rows = fits[0].theory.rows
        self._baseline = np.zeros(len(rows))
        for places in people.values():
            self._baseline[places] = baseline_losses(decisions.game, rows.iloc[places])
        hands = decisions.rows.drop_duplicates(["name", "hand", "cards", *["treatment"] * bool(by)])
        self._hands = hands[hands["name"].isin(rows["name"])]
        self._several, self._shrunk = len(fits) > 1, fits[0].group is not None

    def beside(self, others: Sequence["FitTables"]) -> "FitTables":
        """Add the treatments that played other games."""
        self._parts += others
        return self

    @property
    def summaries(self) -> list[str]:
        """The tables that sum up this fit, beside that of the people."""
        compared = self._several and self._fits[0].estimates and len(self._parts) == 1
        contrasted = sum(len(part._fits[0].spreads) for part in self._parts) > 1
        wanted = {"group": self._shrunk, "rules": compared, "contrasts": contrasted}
        return [name for name, so in wanted.items() if so]

    def table(self, name: str) -> pd.DataFrame:
        tables = {"people": self.people, "rules": self.rules, "group": self.group}
        return (tables | {"states": self.states, "contrasts": self.contrasts})[name]()

    def _by_person(self) -> pd.DataFrame:
        owners = self._hands["treatment" if self._by else "name"]
        owners = np.full(len(owners), EVERYONE) if self._pool else owners
        known = (self._hands["cards"] == "dealt").groupby(owners, observed=True).mean()
        return by_person(self._fits, self._people, self._baseline, dict(known))

    def contrasts(self) -> pd.DataFrame:
        table = contrasts([fitted for part in self._parts for fitted in part._fits])
        if not any(fitted.theory.traits for fitted in self._fits):
            raise InputError("No trait is free, so there is nothing to contrast. Add --free.")
        if table.empty:
            raise InputError(
                f"Contrasts need a trait that was fitted for two values of {self._by}, each with "
                f"{MIN_DECISIONS} decisions from {MIN_DEALS} deals."
            )
        unit = independent_units(pd.concat(part._rows for part in self._parts))[0]
        table.insert(len(table.columns) - 1, "independent_unit", unit)
        notes = [f"A difference is the trait of the group less that of the other {self._by}."]
        if table["trait"].nunique() > 1 or table["group"].nunique() > 1:
            notes.append("Each interval holds by itself, with no allowance for their number.")
        show = ["rule", "trait", "group", "versus", "difference"]
        notes += Table.of(self.people()).notes
        return self._dressed(table, f"Contrasts by {self._by}", show, notes)

    def people(self) -> pd.DataFrame:
        table = pd.concat((part._by_person() for part in self._parts), ignore_index=True)
        if self._by:
            order = {name: place for place, name in enumerate(in_order({*table["name"]}))}
            table = table.sort_values("name", key=lambda names: names.map(order), kind="stable")
            table = table.reset_index(drop=True)
        table["name"], renamed = caveats.roster_names(table["name"].tolist())
        labels = table["name"].map(repr)
        if self._several and not self._shrunk and self._fits[0].estimates:
            labels += " under " + table["rule"]
        notes = caveats.notes_on(labels, table["caveats"])
        rows = self._decisions.rows
        seen = self._rows if self._decisions.game.is_small else rows[rows["cards"] != "unknown"]
        if unseen := sorted({*rows["name"]} - {*seen["name"], *self._decisions.left_out}, key=str):
            lacking = "choice to make" if self._decisions.game.is_small else "known hole cards"
            notes.append(f"Left out {caveats.listed(map(repr, unseen))}, with no {lacking}.")
        if self._shrunk:
            notes += Table.of(self.group()).notes
        elif not self._by and len(self._people) > max(2 * len(self._fits[0].estimates), 2):
            shrink = "--shrink or " if len(self._people) >= MIN_PEOPLE else ""
            text = "Most people have too few decisions to be fitted alone."
            notes.append(Note(text, advice=f"Try {shrink}--pool."))
        traits = dict.fromkeys(trait for fitted in self._fits for trait in fitted.theory.traits)
        show = ["name", "rule", "decisions", *traits, "slips", *LOSSES[:2]]
        if self._several:  # There is no room for both the traits and the comparison.
            comparison = ["decisions", *CRITERIA, LOSSES[0], EXCESS]
            show = ["name", "rule", *(comparison if len(self._people) > 1 else [*traits, "slips"])]
        return self._dressed(table, "Traits fitted", show, notes + renamed)

    def rules(self) -> pd.DataFrame:
        if not self._fits[0].estimates:
            raise InputError(
                f"Nobody has {MIN_DECISIONS} decisions from {MIN_DEALS} deals, so no rule was "
                "fitted. With several people, try --pool."
            )
        table = by_rule(self._fits, self._baseline)
        notes = []
        if left_out := len(self._people) - len(self._fits[0].estimates):
            notes.append(f"The comparison leaves out {left_out:,} with too few decisions.")
        if (self._rows["cards"] == "shown").any():
            notes.append(caveats.MEANINGS[caveats.SHOWDOWN])
        if (table["n_units"] < MIN_UNITS).any():
            notes.append(
                f"{caveats.MEANINGS[caveats.FEW_UNITS]} Each person's own rows have theirs."
            )
        weak = table.loc[table["log_loss_gain_low"] <= 0, "rule"]
        notes += caveats.notes_on("the rule " + weak, [caveats.NO_GAIN] * len(weak))
        show = ["rule", *CRITERIA, LOSSES[0], EXCESS if self._several else LOSSES[1]]
        return self._dressed(table, "Fit", show, notes)

    def group(self) -> pd.DataFrame:
        table = by_trait(self._fits)
        notes = caveats.notes_on("the group under " + table["rule"], table["caveats"])
        notes += Table.of(self.rules()).notes
        return self._dressed(table, "The group's traits", ["rule", "trait", "mean", "sd"], notes)

    def states(self) -> pd.DataFrame:
        table = pd.concat(map(frequencies, self._fits), ignore_index=True)
        notes = []
        if not table["reached"].all():
            notes.append("In states that its own play never reaches, the equilibrium is set even.")
        if left_out := len(self._people) - len(self._fits[0].estimates):
            notes.append(f"Fitted leaves out {left_out:,} with too few decisions.")
        show = ["rule", "state", "action", "decisions", "observed", "nash", "fitted"]
        return self._dressed(table, "Play by state, and as fitted", show, notes)

    def _dressed(
        self, table: pd.DataFrame, title: str, show: list[str], notes: list[str]
    ) -> pd.DataFrame:
        game, rules = self._decisions.game, ", ".join(fitted.theory.name for fitted in self._fits)
        parts = (f"{len(p._rows):,} decisions in {p._decisions.game.label}" for p in self._parts)
        sample = " and ".join(parts)
        sample = sample if game.is_small else f"{self._decisions.rows['hand'].nunique():,} hands"
        for fitted in self._fits:
            theory = fitted.theory
            notes = [*notes, *theory.notes, *fitted.notes]
            if held := ", ".join(f"{t} = {format_number(v)}" for t, v in theory.fixed.items()):
                notes.append(f"These were held fixed: {held}.")
            if theory.follows_solver:
                used = ", ".join(map(name_of, theory.games))
                notes += [APPROXIMATE, f"Each hand is held to the nearest strategy of: {used}."]
                notes += [_OTHER_DEPTHS] if theory.rows["off_depth"].any() else []
            if (self._pool or self._by) and "noise" in theory.traits:
                notes.append(caveats.POOLED_NOISE)
            if (self._pool or self._by) and theory.has_moods:
                text = (
                    "Pooling can pass differences between people off as moods, since those who "
                    "play worse are more often behind."
                )
                notes.append(Note(text, advice="Fit them alone, or use --shrink."))
        if game.is_small and game.ranks > 2 and ("nash" in show or "equilibrium" in rules):
            notes = [*notes, "The equilibrium is nash, which is one of this game's many."]
        if LOSSES[0] in show:
            sample += "; held-out log loss in nats a decision"
        title = f"{title} under the rule{'s' if self._several else ''} {rules}"
        show = [column for column in show if column != "rule" or self._several]
        read = [note for part in self._parts for note in part._decisions.notes]
        return Table(table, title, show, (), sample).noting(*read, *notes).frame()
