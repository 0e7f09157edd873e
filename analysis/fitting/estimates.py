"""`fit`: each player's traits, with intervals and with what a reader must know about them."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ...agents.errors import InputError
from ...agents.rule import Rule
from ...agents.traits import Trait
from ...model.defaults import DEFAULT_RULE
from ...model.inputs.files import Files
from ...model.inputs.players import FOLLOWERS, RuleLike, read_rule
from ...model.queries.match import Progress
from ...runs.histories.reading import ACTIONS, AMOUNTS, File, read_hands
from .caveats import MIN_DEALS, MIN_DECISIONS, caveats_of, notes_on, roster_names
from .held_out import held_out_losses
from .likelihood import SLIPS, Likelihood, Sample
from .profile import Z, estimate_with_intervals
from .search import maximise, starting_points

_NEEDED = ("name", "hand", "deal", "cards", "seat", "street", "strength", "potential", "pressure")
_LOSSES = ("log_loss", "baseline_log_loss", "log_loss_gain")
_ENDS = ("", "_se", "_low", "_high")


def fit(
    hands: pd.DataFrame | File | Iterable[File],
    rule: RuleLike = DEFAULT_RULE,
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return a row for each player, with traits by maximum likelihood. It works as a roster.

    `hands` is what `read_hands` takes, or any rows of what it returns.
    """
    chosen = read_rule(rule, Files())
    if chosen in FOLLOWERS:
        raise InputError(
            f"The rule {chosen.name!r} needs a hand's whole betting, which `fit` does not keep. "
            "Fit another, such as utility."
        )
    if chosen.memory:
        raise InputError(
            f"The rule {chosen.name!r} has a memory, and `fit` takes each decision by itself. "
            "Fit a rule that has none, such as utility."
        )
    if taken := sorted({"decisions", "cards_known", "caveats", *_LOSSES} & {*chosen.traits}):
        raise InputError(
            f"Rule {chosen.name!r}: a fit has a column {taken[0]!r}. Rename the trait."
        )
    decisions = _checked(hands) if isinstance(hands, pd.DataFrame) else read_hands(hands)
    players = [own for _, own in decisions.groupby("name") if (own["cards"] != "unknown").any()]
    if not players:
        raise InputError(
            "No player's hole cards are known at any decision, so there is nothing to fit. "
            "Give histories that hold the cards, such as a player's own or a dealer's log."
        )
    rows, done, total = [], 0, sum(map(len, players))
    for own in players:
        rows.append(_row(chosen, own))
        if progress:
            progress(done := done + len(own), total)
    table = pd.DataFrame(rows)
    table = table.sort_values("decisions", ascending=False, kind="stable", ignore_index=True)
    table["name"], renamed = roster_names(table["name"].tolist())
    unseen = decisions["name"].nunique() - len(players)
    table.attrs = {
        "title": f"Traits fitted under the rule {chosen.name}",
        "show": ["name", "decisions", *chosen.traits, "slips", *_LOSSES[:2]],
        "sample": f"{decisions['hand'].nunique():,} hands; held-out log loss in nats a decision",
        "notes": [*decisions.attrs.get("notes", ()), *notes_on(table, unseen), *renamed],
    }
    return table


def _checked(decisions: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in (*_NEEDED, *AMOUNTS, "action") if name not in decisions]:
        raise InputError(f"The table lacks {', '.join(missing)}. Give one from read_hands.")
    if not decisions["action"].isin(ACTIONS).all():
        raise InputError(f"Each action in the table must be one of: {', '.join(ACTIONS)}.")
    return decisions


def _row(rule: Rule, own: pd.DataFrame) -> dict[str, Any]:
    name, known = own["name"].iloc[0], own[own["cards"] != "unknown"]
    # A fold where a check was free counts as the check that every rule would make of it.
    free = (known["action"] == "fold") & (known["to_call"] == 0)
    known = known.assign(action=known["action"].mask(free, "call"))
    deals, units = pd.factorize(known["deal"])
    parameters = {**rule.traits, "slips": SLIPS}
    row = {"name": name, "rule": rule.name, "decisions": len(known)}
    enough = len(known) >= MIN_DECISIONS and len(units) >= MIN_DEALS
    if enough:
        sample = Sample(Likelihood(rule, name, known))
        maximise(sample, starting_points(rule, name, known))
        point, ends = estimate_with_intervals(sample, deals)
        values = dict(zip(parameters, point.tolist(), strict=True))
        for (trait, value), (low, high) in zip(values.items(), ends.tolist(), strict=True):
            row |= _columns(trait, value, (high - low) / (2 * Z), low, high)
        row |= held_out_losses(sample.likelihood, point, known, deals)
    else:  # A roster cannot have gaps, so it gets the defaults, with every value left possible.
        for trait, declared in parameters.items():
            row |= _unknown(trait, declared)
        row |= {loss + end: math.nan for loss in _LOSSES for end in _ENDS}
    dealt = own.loc[own["cards"] == "dealt", "hand"].nunique()
    row |= {"cards_known": dealt / own["hand"].nunique()}
    row |= {"independent_unit": "deal", "n_units": len(units)}
    return row | {"caveats": "; ".join(caveats_of(row, rule.traits, enough))}


def _unknown(trait: str, declared: Trait) -> dict[str, float]:
    return _columns(trait, declared.default, math.nan, declared.low, declared.high)


def _columns(name: str, *values: float) -> dict[str, float]:
    return {name + end: float(value) for end, value in zip(_ENDS, values, strict=True)}
