"""What a fit cannot tell, in a few words for its row and in full for the notes."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ...agents.traits import Trait
from ...model.inputs.players import MAX_NAME, NAMED
from ...model.inputs.roster import SUMMARIES
from ...model.inputs.sheets import squeezed
from ...model.measures import MIN_UNITS

MIN_DECISIONS, MIN_DEALS = 100, 20  # to fit a person alone
MIN_PEOPLE, MAX_PEOPLE = 10, 10_000  # to fit a group, which takes 0.1 MB for each
MAX_TREATMENTS = 50
# Shares of a trait's range. An interval wider than the first says little. One that runs into an
# end of the range and is wider than the second bounds the trait on one side only.
UNINFORMATIVE, ONE_SIDED = 1 / 2, 1 / 3
NEARLY_EVEN = 0.27  # No group's sd can pass an even spread's, which is 0.29 of the range.
MOST_NAMED = 5  # players in one note

_TOO_FEW, SHOWDOWN = "too few decisions", "cards seen at showdown"
NO_GAIN, SLIPS = "no better than the baseline", "mostly slips"
_SHRUNK = "shrunk toward the group"
UNIDENTIFIED, _AT_LIMIT, _NO_EFFECT = " not identified", " at its limit", " has no effect"
CONFOUNDED = " cannot be told apart"
FEW_UNITS = "too few independent units"
POOLED_NOISE = "A pooled player's noise includes the differences between its people."
MEANINGS = {
    FEW_UNITS: f"An interval needs {MIN_UNITS} participants, or as many clusters, since one "
    "person's decisions say nothing of how people differ. So there is none.",
    _TOO_FEW: f"A fit needs {MIN_DECISIONS} decisions with known cards, from {MIN_DEALS} deals. "
    "The traits are left empty.",
    _NO_EFFECT: "It changes none of these decisions, so it is neither estimated nor counted.",
    SHOWDOWN: "These cards bias the estimate, since folded hands are never shown, and the "
    "intervals do not allow for it.",
    NO_GAIN: "On held-out decisions the rule does not clearly beat a baseline that knows only "
    "the street and whether there is a bet to call. Do not read much into these traits.",
    SLIPS: "Over half of the decisions are put down to chance, so the rule describes this play "
    "poorly. A roster plays the traits without the slips.",
    _SHRUNK: "Each estimate borrows from the others, so they vary less than the people do, and are "
    "not independent. For how far people differ, read the group's sd.",
    UNIDENTIFIED: "A wide range of values fits about equally well. Read the interval, "
    "not the estimate.",
    CONFOUNDED: "In these decisions, a change in one can be undone by the others, however many "
    "there are. Only their ranges limit them. Fix one, or use a richer game.",
    _AT_LIMIT: "The interval reaches an end of the trait's range, so the play may be more extreme "
    "than the rule can express.",
}


def caveats_of(
    row: Mapping[str, Any], traits: Mapping[str, Trait], shown: bool, shrunk: bool
) -> list[str]:
    """Return the caveats of one player's row."""
    caveats = [SHOWDOWN] if shown else []
    if math.isnan(row["slips"]):
        return [_TOO_FEW, *caveats]
    caveats += [FEW_UNITS] if math.isnan(row["slips_low"]) else []
    caveats += [name + _NO_EFFECT for name in traits if math.isnan(row[name])]
    for name, trait in traits.items():
        found = on_interval(name, trait, row[f"{name}_low"], row[f"{name}_high"])
        caveats += [caveat for caveat in found if not shrunk or caveat.endswith(UNIDENTIFIED)]
    if shrunk:  # The others are said of the group.
        return [_SHRUNK, *caveats]
    caveats += [SLIPS] if row["slips"] > 0.5 else []
    return [*caveats, NO_GAIN] if row["log_loss_gain_low"] <= 0 else caveats


def group_caveats(row: Mapping[str, Any], trait: Trait) -> list[str]:
    """Return the caveats of the group's mean and sd of one parameter."""
    name, caveats = row["trait"], [SLIPS] if row["mean"] > 0.5 else []
    if name != "slips":
        caveats = on_interval(name, trait, row["mean_low"], row["mean_high"])
    if not caveats and row["sd_high"] > NEARLY_EVEN * (trait.high - trait.low):
        return [f"the sd of {name}{_AT_LIMIT}"]
    return caveats


def on_interval(name: str, trait: Trait, low: float, high: float) -> list[str]:
    width = (high - low) / (trait.high - trait.low)
    # Reaching a bluff of 0, say, is nothing unusual.
    at_limit = ({low, high} & {trait.low, trait.high}) - {trait.default}
    if width > (ONE_SIDED if at_limit else UNINFORMATIVE):
        return [name + UNIDENTIFIED]
    return [name + _AT_LIMIT] if at_limit else []


def notes_on(labels: Iterable[str], caveats: Iterable[str]) -> list[str]:
    """Return a note for each caveat of some rows, which names them by their `labels`."""
    concerned: dict[str, dict[str, None]] = {}
    for label, own in zip(labels, caveats, strict=True):
        for caveat in filter(None, own.split("; ")):
            concerned.setdefault(caveat, {})[label] = None
    alike: dict[tuple[str, str], list[str]] = {}
    for caveat, names in concerned.items():
        meaning = next(text for ending, text in MEANINGS.items() if caveat.endswith(ending))
        alike.setdefault((listed(names), meaning), []).append(caveat)
    return [f"For {who}: {'; '.join(what)}. {meaning}" for (who, meaning), what in alike.items()]


def listed(labels: Iterable[str]) -> str:
    """Return the first few labels, and how many more there are."""
    every = list(labels)
    more = f" and {len(every) - MOST_NAMED:,} more" if len(every) > MOST_NAMED else ""
    return ", ".join(every[:MOST_NAMED]) + more


def roster_names(names: list[str]) -> tuple[list[str], list[str]]:
    """Return names that a roster accepts, and a note for each that had to change."""
    given, notes = [], []
    for name in names:
        new = name
        if name in NAMED[:2] or squeezed(name) in SUMMARIES:
            while new in names:
                new = f"{new} (fitted)"[-MAX_NAME:]
            notes.append(f"A roster keeps the name {name!r} for itself, so it is {new!r} here.")
        given.append(new)
    return given, notes
